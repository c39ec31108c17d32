"""Advice names an option as a flag on the command line, and as a keyword in Python."""

import re

import pytest
from helpers import CASES, ROOT, run_python

from perceptron_lab import explain, load, plot, trace, train


def test_python_advice_is_valid_keywords():
    keywords = re.search("Next: train with (.*), which", repr(explain("iris")))[1]
    assert eval(f"train('iris', {keywords})", {"train": train}).converged_epoch


def test_command_line_advice_uses_flags():
    assert "--init zeros --epochs" in run_python("-m", "perceptron_lab", "explain", "iris").stdout


def test_column_advice_is_valid_keywords():
    path = CASES / "short-counter.csv"
    with pytest.raises(ValueError) as raised:
        train(path)
    keywords = re.search(r"features=\[.*?\]", str(raised.value))[0]
    assert len(eval(f"train(path, {keywords})", {"train": train, "path": path}).features) == 1


@pytest.mark.parametrize("command", [train, explain, trace, plot])
def test_commands_pass_data_options_to_load(command):
    options = {"classes": ["virginica", "setosa"], "features": [2, 4], "label": "species"}
    assert repr(command("iris", **options)) == repr(command(load("iris", **options)))


def test_no_message_hard_codes_a_flag():
    for path in ROOT.glob("perceptron_lab/*/*.py"):
        assert not re.search(r"(?<![`\w-])--[a-z]", path.read_text("utf-8")), path
