"""The replay's controls, with real clicks and keys in Chromium. Skipped where there is none."""

import json
import os
import shutil
import subprocess
import time

import pytest

from perceptron_lab import plot

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--remote-debugging-pipe",
]  # the DevTools protocol: JSON and a NUL, on descriptors 3 and 4

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium")


class Page:
    def __init__(self, browser):
        self.browser, self.session, self.events = browser, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Runtime.enable")
        self.call("Network.enable")

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.browser.stdin.write(json.dumps(request).encode() + b"\0")
        self.browser.stdin.flush()
        while True:
            response = json.loads(
                b"".join(iter(lambda: self.browser.stdout.read(1) or b"\0", b"\0"))
            )
            if "id" in response:
                return response["result"]
            self.events.append(response)

    def open(self, path, width=1280, height=800):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call("Page.navigate", url=path.as_uri())
        self.wait_for("#title", "Before the first step")

    def read(self, selector, attribute="textContent"):
        return self.run(f"document.querySelector('{selector}')?.{attribute}")

    def run(self, code):
        response = self.call("Runtime.evaluate", expression=code, returnByValue=True)
        return response["result"].get("value")

    def wait_for(self, selector, text):
        deadline = time.monotonic() + 60
        while self.read(selector) != text:
            assert time.monotonic() < deadline, self.read(selector)
            time.sleep(0.02)

    def click(self, selector):
        x, y, width, height = (
            self.read(selector, f"getBoundingClientRect().{side}")
            for side in ("x", "y", "width", "height")
        )
        for kind in "mousePressed", "mouseReleased":
            self.call(
                "Input.dispatchMouseEvent",
                type=kind,
                button="left",
                clickCount=1,
                x=x + width / 2,
                y=y + height / 2,
            )
        return self.get_frame_index()

    def press(self, key):
        for kind in "keyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, key=key)
        return self.get_frame_index()

    def get_frame_index(self):
        return self.read("#slider", "valueAsNumber")


@pytest.fixture
def page(tmp_path):
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)  # as root, it does not start otherwise
    with subprocess.Popen(
        ["sh", "-c", 'exec "$@" 3<&0 4>&1 <&- >&2', "sh", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as browser:
        try:
            yield Page(browser)
        finally:
            browser.terminate()


def save_replay(directory, data, **options):
    plot(data, **options).save(directory / "replay.html")
    return directory / "replay.html"


def test_controls_and_keys_select_frames(page, tmp_path):
    # From zero, XOR's frames are: start; mistake, update; mistake, update; correct; mistake.
    path = save_replay(tmp_path, "xor", init="zeros", epochs=4)
    page.open(path)
    assert [page.click("#back"), page.click("#next"), page.press("PageDown")] == [0, 1, 2]
    assert page.press("ArrowRight") == 3
    assert "Error1 - 0 = 1" in page.read("#arithmetic")
    shown = page.run("rings.map(ring => ring.getBoundingClientRect().width > 0)")
    assert shown == [False, True, True, False]  # a bias of -0.1 alone predicts 0 for every sample
    assert page.press("ArrowRight") == 4
    assert "0 + 0.1×1×1 = 0.1" in page.read("#arithmetic")
    (x, y), (tip_x, tip_y), *_ = map(
        eval, page.read("#weights-after", "getAttribute('points')").split()
    )
    assert tip_x == x
    assert tip_y < y
    line = page.read(".line", "getAttribute('points')")
    assert [page.press("ArrowRight"), page.press("PageUp")] == [5, 4]
    page.click("#mistakes")
    page.read("#slider", "focus()")
    assert [page.press("ArrowUp"), page.press("ArrowDown"), page.press("ArrowRight")] == [6, 4, 6]
    page.press("ArrowRight")
    assert page.read("#previous", "getAttribute('points')") == line
    assert page.read("#history", "hidden")
    assert page.press("End") == page.press("ArrowRight")
    assert "Did not converge" in page.read("[aria-live=polite]")
    assert not page.read("#history", "hidden")

    assert page.press("Home") == 0
    page.click("#play")
    assert page.read("#play") == "Pause"
    paused = page.press(" ")
    time.sleep(1)
    assert (page.read("#play"), page.get_frame_index()) == ("Play", paused)
    assert paused > 0
    page.run("speed.focus(); speed.selectedIndex = 2")
    page.press(" ")
    page.wait_for("#title", "Did not converge in 4 epochs")
    assert page.read("#play") == "Play"

    assert not [event for event in page.events if event["method"] == "Runtime.exceptionThrown"]
    assert [
        event["params"]["request"]["url"]
        for event in page.events
        if event["method"] == "Network.requestWillBeSent"
    ] == [path.as_uri()]


# For each frame: how far the page scrolls, its smallest text in pixels, and where its controls are.
MEASURE = """frames.map((frame, k) => {
  showFrame(k);
  const all = selector => [...document.querySelectorAll(selector)];
  const scale = e => e.ownerSVGElement?.getScreenCTM().a ?? 1;
  const size = e => parseFloat(getComputedStyle(e).fontSize) * scale(e);
  const shown = e => e.getBoundingClientRect().width > 0;
  const box = e => ["left", "top", "right", "bottom"].map(side => e.getBoundingClientRect()[side]);
  return {
    scroll: Math.max(...all("html, main").map(e => e.scrollHeight - e.clientHeight)),
    text: Math.min(...all("text, p, li, h1, nav > *").filter(shown).map(size)),
    arithmetic: Math.min(...all("td, th").map(size)),
    controls: all("nav > *").map(box),
  };
})"""


def test_projector_text_is_large_enough(page, tmp_path):
    page.open(save_replay(tmp_path, "iris"), 1024, 768)
    for frame in page.run(MEASURE):
        assert frame["scroll"] == 0
        assert frame["text"] >= 16
        assert frame["arithmetic"] >= 22
        assert frame["controls"][0][3] > 740


@pytest.mark.parametrize("options", [{}, {"standardize": True}, {"signed": True, "init": "zeros"}])
@pytest.mark.parametrize("data", ["iris", "xor"])
def test_small_laptop_needs_no_scrolling(data, options, page, tmp_path):
    plot(data, epochs=8, **options).save(tmp_path / "replay.html")
    page.open(tmp_path / "replay.html", 1024, 640)
    assert {frame["scroll"] for frame in page.run(MEASURE)} == {0}


# In each frame, how far the plot or the last line of text reaches past the controls or the side.
OVERFLOW = """frames.map((frame, k) => {
  showFrame(k);
  const box = selector => select(selector).getBoundingClientRect();
  return Math.max(...["#plane", "#remark"].map(selector => Math.max(
    box(selector).bottom - box("nav").top, box(selector).right - innerWidth)));
})"""


@pytest.mark.parametrize("size", [(664, 340), (683, 328), (512, 384), (940, 460)])
def test_small_screens_keep_plot_and_text_visible(size, page, tmp_path):
    page.open(save_replay(tmp_path, "iris"), *size)
    assert max(page.run(OVERFLOW)) <= 1
    assert page.read("#plane", "clientHeight") > 0.6 * size[1]
    assert all(frame["arithmetic"] >= 14 for frame in page.run(MEASURE))


def test_slider_is_monotonic_with_mistakes_only(page, tmp_path):
    page.open(save_replay(tmp_path, "iris"))
    page.click("#mistakes")
    shown = page.run(
        "frames.map((_, k) => { slider.value = k; slider.oninput(); return frameIndex; })"
    )
    assert shown == sorted(shown)
    assert len(set(shown)) == 2 * (1 + 3 + 3 + 2 + 1) + 2


def test_phone_controls_are_fixed_and_large_enough(page, tmp_path):
    page.open(save_replay(tmp_path, "iris", standardize=True), 390, 664)
    frames = page.run(MEASURE)
    assert all(frame["controls"] == frames[0]["controls"] for frame in frames)
    for left, top, right, bottom in frames[0]["controls"]:
        assert right <= 390
        assert bottom <= 664
        assert min(right - left, bottom - top) >= 44


def test_forced_colors_keep_a_white_plot(page, tmp_path):
    page.call(
        "Emulation.setEmulatedMedia",
        features=[
            {"name": "forced-colors", "value": "active"},
            {"name": "prefers-color-scheme", "value": "dark"},
        ],
    )
    page.open(save_replay(tmp_path, "or"))
    assert page.run("getComputedStyle(plane).backgroundColor") == "rgb(255, 255, 255)"
