// Run the demo, the notebook and `check` from the uninstalled wheel, in Pyodide.
// Usage, where the npm package pyodide is installed: node pyodide.mjs PROJECT WHEEL
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { loadPyodide } from "pyodide";

const [project, wheel] = process.argv.slice(2);
let lines = [];
const pyodide = await loadPyodide({ stdout: line => lines.push(line) });

function runPython(code) {
  lines = [];
  pyodide.runPython(code);
  return lines.join("\n");
}

pyodide.FS.mkdir("submissions");
for (const path of [wheel, join(project, "docs/lab.ipynb")]) {
  pyodide.FS.writeFile(basename(path), readFileSync(path));
}
for (const name of ["a.py", "b.py"]) {
  pyodide.FS.writeFile(`submissions/${name}`, readFileSync(join(project, "docs/data/handed-in", name)));
}

// The notebook's first cell puts the wheel on sys.path.
const notebook = runPython(readFileSync(join(project, "tests/notebook_kernel.py"), "utf8"));
assert.match(notebook, /not attempted/);
assert.match(notebook, /bias's update is reversed/);
assert.match(notebook, /Linearly separable: no/);

const demo = runPython(`
import runpy, sys
sys.argv[1:] = ["--offline"]
del sys.modules["perceptron"]
runpy.run_module("perceptron", run_name="__main__", alter_sys=True)
`);
assert.match(demo, /Weights: -0.3514, 0.9183/);

const grades = runPython(`
from perceptron_lab import check, plot
print([verdict.correct for verdict in check("submissions").verdicts.values()])
print(plot("iris").svg()[:4], "<script>" in plot("iris").html())
`);
assert.equal(grades, "[True, False]\n<svg True");
console.log(`Pyodide ${pyodide.version}: passed`);
