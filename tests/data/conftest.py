import pytest

from perceptron_lab import load


@pytest.fixture
def load_text(tmp_path):
    """Return a function that saves text or bytes in a file, and loads it."""

    def save_and_load(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, **options)

    return save_and_load
