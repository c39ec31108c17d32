"""Saving a picture loses nothing."""

import os

import pytest
from helpers import run_python

from perceptron_lab import plot

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs links and resource limits")


def test_save_never_overwrites_the_input(tmp_path):
    path = tmp_path / "data.svg"
    path.write_text("1,a\n2,b\n")
    os.link(path, tmp_path / "link.svg")
    for name, message in ("data.svg", "input"), ("link.svg", "input"), ("x.png", ".svg or .html"):
        with pytest.raises(ValueError, match=message):
            plot(path).save(tmp_path / name)
    assert path.read_text() == "1,a\n2,b\n"
    assert not (tmp_path / "x.png").exists()


def test_save_works_remove_inode_numbers(tmp_path, monkeypatch):
    def remove_inode(real):
        def get_status(*args, **options):
            mode, _, *rest = real(*args, **options)
            return os.stat_result([mode, 0, *rest])

        return get_status

    data, old = tmp_path / "data.svg", tmp_path / "old.svg"
    data.write_text("1,a\n2,b\n")
    old.write_text("old")
    monkeypatch.setattr(os, "stat", remove_inode(os.stat))
    monkeypatch.setattr(os, "fstat", remove_inode(os.fstat))
    plot(data).save(old)
    assert old.read_text().startswith("<svg")
    with pytest.raises(ValueError, match="input"):
        plot(data).save(data)


@requires_posix
def test_failed_save_keeps_the_existing_file(tmp_path):
    old = tmp_path / "old.svg"
    old.write_text("old")
    run = run_python(
        "-B",
        "-c",
        "import resource; from perceptron_lab.__main__ import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); main(['plot', 'and', '-o', "
        f"{str(old)!r}])",
    )
    assert run.stderr == f"error: {old}: File too large\n"
    assert (old.read_text(), list(tmp_path.iterdir())) == ("old", [old])


@requires_posix
def test_save_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real.svg", tmp_path / "link.svg"
    real.touch(0o600)
    link.symlink_to(real)
    plot("and").save(link)
    assert link.is_symlink()
    assert real.stat().st_size
    assert real.stat().st_mode & 0o777 == 0o600
