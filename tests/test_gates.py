"""The gates against runs of the two articles' own code."""

import pytest

from gates import AND, GATES, INPUTS, OR, XOR, StrictPerceptron, hidden_layer, learn, with_product
from perceptron import Perceptron


@pytest.mark.parametrize(
    "y, kind, weights, bias, errors",
    [
        (OR, StrictPerceptron, [0.1, 0.1], 0.0, [1, 2, 1, 0]),
        (XOR, StrictPerceptron, [-0.1, 0.0], 0.1, [2, 3, 4, 4]),
        (AND, Perceptron, [0.2, 0.1], -0.20000000000000004, [2, 3, 3, 0]),
        (XOR, Perceptron, [-0.1, 0.0], 0.0, [3, 3, 4, 4]),
    ],
)
def test_learn_matches_the_articles_runs(y, kind, weights, bias, errors):
    p = learn(INPUTS, y, kind)
    assert (p.weights, p.bias, p.errors_per_epoch[:4]) == (weights, bias, errors)
    assert [p.predict(x) for x in INPUTS] == ([1, 1, 0, 0] if y is XOR else y)
    assert p.accuracy(INPUTS, y) == (0.5 if y is XOR else 1)


def test_learn_matches_the_article_on_six_points():
    p = learn([[1, 2], [2, 3], [3, 1], [4, 3], [5, 2], [6, 4]], [0, 0, 0, 1, 1, 1])
    assert [*p.weights, p.bias] == pytest.approx([0.4, -0.2, -1.0])


def test_truth_tables_match_bitwise_operators():
    for i, (a, b) in enumerate(INPUTS):
        truth = {"and": a & b, "or": a | b, "nand": 1 - (a & b), "nor": 1 - (a | b), "xor": a ^ b}
        assert {name: y[i] for name, y in GATES.items()} == truth


def test_hidden_layer_and_product_feature_solve_xor():
    lifted = with_product(INPUTS)
    assert list(map(learn(lifted, XOR).predict, lifted)) == [0, 1, 1, 0]
    assert list(map(learn(INPUTS, AND).predict, hidden_layer(INPUTS))) == [0, 1, 1, 0]


def test_learn_runs_100_epochs():
    assert learn(INPUTS, XOR).errors_per_epoch == [3, 3] + [4] * 98


def test_learn_rejects_empty_data():
    with pytest.raises(ValueError, match="0 samples"):
        learn([], [])
