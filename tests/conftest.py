import pytest

from perceptron_lab.options import IS_COMMAND_LINE


@pytest.fixture
def command_line():
    """Make the lab's functions format options as the command line does."""
    token = IS_COMMAND_LINE.set(True)
    yield
    IS_COMMAND_LINE.reset(token)
