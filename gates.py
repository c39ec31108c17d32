"""Logic gates: a perceptron learns AND and OR, fails on XOR, and learns it from new features.

After "Build a Simple Perceptron" and "Perceptron: How a Single Neuron Makes Decisions".
"""

from collections.abc import Sequence

from perceptron import Perceptron, Row, check_X_y  # pasted below the class? Then delete this line

INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND = [0, 0, 0, 1]
OR = [0, 1, 1, 1]
NAND = [1, 1, 1, 0]
NOR = [1, 0, 0, 0]
XOR = [0, 1, 1, 0]
GATES = {"and": AND, "or": OR, "nand": NAND, "nor": NOR, "xor": XOR}


class StrictPerceptron(Perceptron):
    """A perceptron with the other step function: a tie (net input = 0) is class 0."""

    def predict(self, x: Row) -> int:
        """Return 1 if the net input is greater than 0, else 0."""
        return 1 if self.net_input(x) > 0 else 0


def learn(X: Sequence[Row], y: Sequence[int], kind: type[Perceptron] = Perceptron) -> Perceptron:
    """Return a perceptron trained as in both articles: from zero weights, with eta 0.1."""
    X, y = check_X_y(X, y)
    return kind(eta=0.1, epochs=100).fit(X, y, initial_weights=[0.0] * len(X[0]))


def hidden_layer(X: Sequence[Row]) -> list[list[int]]:
    """Return the outputs of a trained OR and a trained NAND. XOR is the AND of the two."""
    or_gate = learn(INPUTS, OR)
    nand_gate = learn(INPUTS, NAND)
    return [[or_gate.predict(x), nand_gate.predict(x)] for x in X]


def with_product(X: Sequence[Row]) -> list[list[float]]:
    """Return each sample with a third feature, x1 * x2, which makes XOR linearly separable."""
    return [[x1, x2, x1 * x2] for x1, x2 in X]


def _print_results(title: str, p: Perceptron, X: Sequence[Row], y: Sequence[int]) -> None:
    print(title)
    for inputs, x, label in zip(INPUTS, X, y, strict=True):
        features = "" if X is INPUTS else f" -> {x}"
        print(f"  {inputs}{features} -> predicted {p.predict(x)}, actual {label}")
    weights = ", ".join(str(weight).removesuffix(".0") for weight in p.weights)
    bias = str(p.bias).removesuffix(".0")  # unrounded, since its last digit can decide a class
    print(f"  Weights: {weights}   Bias: {bias}   Accuracy: {p.accuracy(X, y)}")
    if p.converged_epoch:
        print(f"  Converged after {p.converged_epoch} epoch(s)\n")
    else:
        print(f"  Did not converge in {p.epochs} epochs\n")


def _run_demo() -> None:
    print('"Build a Simple Perceptron": 1 if the net input is > 0\n')
    _print_results("OR", learn(INPUTS, OR, StrictPerceptron), INPUTS, OR)
    _print_results("XOR", learn(INPUTS, XOR, StrictPerceptron), INPUTS, XOR)

    print('"Perceptron: How a Single Neuron Makes Decisions": 1 if the net input is >= 0\n')
    _print_results("AND", learn(INPUTS, AND), INPUTS, AND)
    print("By hand the bias is -0.2, so [1, 0] has a net input of 0 and is misclassified.")
    print("Floats cannot hold 0.1 exactly, and their rounding error puts it just below 0.\n")
    _print_results("XOR", learn(INPUTS, XOR), INPUTS, XOR)

    print("XOR is not linearly separable, so give the perceptron other features.\n")
    hidden = hidden_layer(INPUTS)
    _print_results("XOR by two layers: AND of OR and NAND", learn(INPUTS, AND), hidden, XOR)
    extended = with_product(INPUTS)
    _print_results("XOR by a product feature", learn(extended, XOR), extended, XOR)


if __name__ == "__main__":
    _run_demo()
