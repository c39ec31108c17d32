"""Find the files to grade, and what belongs to the author of each."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

UNREADABLE_SUFFIXES = re.compile(
    r"\.(zip|rar|7z|tar|t?gz|bz2|xz|pdf|docx?|odt|rtf|pages|html?)$", re.IGNORECASE
)


def find_submissions(patterns: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each file to grade, with what is its author's own: a directory, or the file alone."""
    paths = []
    for pattern in patterns:  # the shells of Windows do not expand wildcards
        paths += [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]
    names = list(map(os.path.basename, paths))
    for path in paths:
        if not os.path.isdir(path):
            os.stat(path)  # raises FileNotFoundError
            # Files of one name, as in */lab.ipynb, can be told apart only by their directories.
            has_own_directory = names.count(os.path.basename(path)) > 1 and os.path.dirname(path)
            yield path, has_own_directory or path
            continue
        files = []
        for directory, subdirectories, file_names in os.walk(path):
            subdirectories[:] = set(subdirectories) - list_ignored(directory, subdirectories)
            files += [os.path.join(directory, name) for name in file_names if name[0] != "."]
        files = sorted(filter(is_submission, files))
        if not files:
            raise ValueError(f"{path} contains no .py or .ipynb file")
        for file in files:
            yield file, os.path.join(path, Path(file).relative_to(path).parts[0])


def list_ignored(directory: str, names: list[str]) -> set[str]:
    """Return the entries that are hidden, or that are virtual or conda environments."""
    return {
        name
        for name in names
        if name[0] == "."
        or any(
            os.path.exists(os.path.join(directory, name, marker))
            for marker in ("pyvenv.cfg", "conda-meta")
        )
    }


def is_submission(path: str) -> bool:
    """Return whether a file may be someone's work, and so needs a row in the table."""
    name = os.path.basename(path).lower()
    if (
        re.search(r"\.(py|ipynb)($|[.\s(])", name)
        or UNREADABLE_SUFFIXES.search(name)
        or not os.access(path, os.R_OK)
    ):
        return True
    with open(path, "rb") as file:
        head = file.read(2**16)
    return b"\0" not in head and bool(re.search(rb'"cell_type"|\bdef \w+\(|\bclass \w+[:(]', head))
