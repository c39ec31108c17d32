const select = selector => document.querySelector(selector);
const slider = select("#slider"), lastIndex = frames.length - 1;
const rings = [...select(".misclassified").children], diamonds = [...select(".ties").children];
const hasManySamples = rings.length > 20;
const maxWeight = Math.max(...states.flatMap(state => state.weights.map(Math.abs))) || 1;
let frameIndex = 0, timer = null;

function showFrame(index) {
  slider.value = frameIndex = index;
  const frame = frames[index], state = states.at(frame.state);
  const previousState = frame.kind === "update" ? states[frames[index - 1].state] : null;
  slider.setAttribute("aria-valuetext", frame.title);
  document.body.className = frame.kind;
  showText(frame, state);
  showPlane(frame, state, previousState);
  showVectors(state, previousState);
  select("#vectors").hidden = frame.kind === "end";
  select("#history").hidden = frame.kind !== "end";
}

function showText(frame, state) {
  select("#title").textContent = frame.title;
  select("#remark").textContent = `${frame.remark} ${state.note}`.trim();
  select("#arithmetic").replaceChildren();
  if (frame.kind === "update") {
    addLines(frames[frameIndex - 1].lines, "");  // the mistake stays above its update
    addLines(frame.lines, "new");
  } else {
    addLines(frame.lines, "");
  }
}

function addLines(lines, className) {
  for (const [heading, text] of lines) {
    const row = select("#arithmetic").insertRow();
    row.className = className;
    row.appendChild(document.createElement("th")).textContent = heading;
    row.insertCell().textContent = text;
  }
}

function showPlane(frame, state, previousState) {
  for (const [className, points] of Object.entries(state.points)) {
    select("." + className).setAttribute("points", points);
  }
  select("#previous").setAttribute("points", previousState?.points.line ?? "");
  select("#current").style.display = frame.pixel ? "" : "none";
  if (frame.pixel) {
    const scale = hasManySamples ? 0.55 : 1;
    select("#current").setAttribute("transform", `translate(${frame.pixel}) scale(${scale})`);
  }
  showMarks(rings, BigInt(state.misclassified));
  showMarks(diamonds, BigInt(state.ties));
}

function showMarks(marks, mask) {
  marks.forEach((mark, index) => {
    mark.style.display = (mask >> BigInt(index)) & 1n ? "" : "none";
  });
}

function showVectors(state, previousState) {
  const before = previousState?.weights, after = state.weights;
  select("#weights-after").setAttribute("points", computeArrow([0, 0], after));
  select("#weights-before").setAttribute("points", before ? computeArrow([0, 0], before) : "");
  select("#weights-update").setAttribute("points", before ? computeArrow(before, after) : "");
}

// Return the points of an arrow between two weight vectors, including its head.
function computeArrow(from, to) {
  const toPixel = ([w1, w2 = 0]) => [95 + 80 * w1 / maxWeight, 95 - 80 * w2 / maxWeight];
  const tail = toPixel(from), tip = toPixel(to);
  const [dx, dy] = [tail[0] - tip[0], tail[1] - tip[1]];
  const headLength = Math.min(10, Math.hypot(dx, dy)), angle = Math.atan2(dy, dx);
  const computeCorner = offset => [
    tip[0] + headLength * Math.cos(angle + offset),
    tip[1] + headLength * Math.sin(angle + offset),
  ];
  return [tail, tip, computeCorner(0.5), tip, computeCorner(-0.5)].join(" ");
}

// Show the frame at `index` or, if "Mistakes only" hides it, the next one in `direction`.
function showVisibleFrame(index, direction) {
  index = Math.min(Math.max(index, 0), lastIndex);
  while (select("#mistakes").checked && frames[index].kind === "correct") index += direction;
  showFrame(index);
}

function pausePlayback() {
  clearTimeout(timer);
  timer = null;
  select("#play").textContent = "Play";
}

function playNextFrame() {
  select("#play").textContent = "Pause";
  showVisibleFrame(frameIndex === lastIndex ? 0 : frameIndex + 1, 1);
  const speedup = hasManySamples && frames[frameIndex].kind === "correct" ? 20 : 1;
  timer = setTimeout(playNextFrame, select("#speed").value / speedup);
  if (frameIndex === lastIndex) pausePlayback();
}

function seekFrame(index, direction = 1) {
  pausePlayback();
  showVisibleFrame(index, direction);
}

const seekPrevious = () => seekFrame(frameIndex - 1, -1), seekNext = () => seekFrame(frameIndex + 1);
const togglePlayback = () => (timer === null ? playNextFrame() : pausePlayback());
const keyActions = {
  ArrowLeft: seekPrevious, PageUp: seekPrevious, ArrowRight: seekNext, PageDown: seekNext,
  Home: () => seekFrame(0), End: () => seekFrame(lastIndex), " ": togglePlayback,
};
const sliderKeyActions = { ...keyActions, ArrowDown: seekPrevious, ArrowUp: seekNext };

select("#back").onclick = seekPrevious;
select("#next").onclick = seekNext;
select("#play").onclick = togglePlayback;
slider.oninput = () => seekFrame(Number(slider.value));
// After a mouse click, the space bar should play, and not activate the same control again.
select("nav").onclick = event => {
  if (event.detail && event.target.matches("button, #mistakes")) event.target.blur();
};
document.onkeydown = event => {
  const action = (event.target === slider ? sliderKeyActions : keyActions)[event.key];
  const isBrowserShortcut = event.altKey || event.ctrlKey || event.metaKey;
  const activatesControl = event.key === " " && event.target.matches("button, #mistakes");
  if (!action || isBrowserShortcut || activatesControl) return;
  event.preventDefault();
  if (event.target === select("#speed")) event.target.blur();  // otherwise Firefox opens it
  action();
};

slider.max = lastIndex;
select("#w2").style.display = states[0].weights.length > 1 ? "" : "none";
showFrame(0);
