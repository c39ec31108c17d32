"""Run lab.ipynb as a kernel does, print each cell's value, and draw four epochs of its `fit`."""

import ast
import json


def run_cells(path):
    namespace = {}
    with open(path, encoding="utf-8") as file:
        cells = [cell for cell in json.load(file)["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        statements = ast.parse("".join(cell["source"])).body
        last = statements.pop().value if isinstance(statements[-1], ast.Expr) else None
        exec(compile(ast.Module(statements, []), "cell", "exec"), namespace)
        if last:
            print(repr(eval(compile(ast.Expression(last), "cell", "eval"), namespace)))
    return namespace


if __name__ == "__main__":
    namespace = run_cells("lab.ipynb")
    X, y = namespace["points"], namespace["labels"]
    for epochs in range(1, 5):
        print(namespace["plot"]((X, y), model=namespace["fit"](X, y, 1, epochs)))
