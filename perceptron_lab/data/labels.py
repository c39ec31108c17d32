"""Select the two classes from the label column."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from ..formatting import format_list, sanitize
from ..options import format_option_name, format_options
from .columns import ColumnProfile, Profiles, format_references, normalize_text
from .table import MISSING_LABELS, Cells, Table

type ClassKey = float | str
type ClassKeys = list[ClassKey]

MAX_CLASS_COUNT = 10  # a column with more distinct numbers is taken for a measurement


@lru_cache(4096)
def get_class_key(label: str) -> ClassKey:
    """Return a key that is equal for labels of one class: 1 and 1.0, or "Cat " and "cat"."""
    text = normalize_text(label).replace("\u2212", "-")
    is_number = re.fullmatch(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", text)
    return float(text.replace(",", ".")) if is_number else text


class Classes(NamedTuple):
    """The two selected classes."""

    names: Cells
    keys: ClassKeys  # of class 0 and class 1, or of class 1 alone if the rest is class 0
    all_keys: ClassKeys  # of every label in the column
    other_names: Cells  # of the labels that `keys` leaves out

    def encode_labels(self, cells: Cells) -> list[int | None]:
        """Return 0 or 1 for each cell, or None if it is missing or of another class."""
        codes = {}
        for cell in set(cells):
            key = get_class_key(cell)
            if cell.lower() not in MISSING_LABELS and (key in self.keys or len(self.keys) == 1):
                codes[cell] = int(key == self.keys[-1])
        return list(map(codes.get, cells))


def select_classes(
    table: Table, profiles: Profiles, label: ColumnProfile, requested: Cells | None
) -> Classes:
    """Return the `requested` classes, or else the only two that the label column has."""
    names, counts = count_labels(label.cells)
    text_keys = [key for key in names if isinstance(key, str)]
    if text_keys:  # the alphabet puts no before yes and false before true, but + before -
        all_keys = sorted(names, key=lambda key: (key == "+", normalize_text(names[key])))
    else:
        all_keys = sorted(names, key=float)
    keys = all_keys if requested is None else list(map(get_class_key, requested))
    absent = [key for key in keys if key not in names]

    def create_error(cause: str) -> ValueError:
        entries = [describe_class(table, label, names[key], counts[key]) for key in all_keys[:7]]
        return ValueError(
            f"the label column, {label.name}, has the values [{format_list(entries, 6)}]. "
            f"{cause}. {suggest_label(table, profiles, label)}"
        )

    is_typo = len(names) > 2 and sum(counts[key] for key in text_keys) == 1
    if is_typo and (requested is None or text_keys[0] not in keys):
        raise create_error(f"{text_keys[0]!r:.40} is not a number")
    if len(names) > MAX_CLASS_COUNT and not text_keys and (absent or requested is None):
        raise create_error("It looks like a measurement")
    if requested is not None and not 1 <= len(set(keys)) == len(keys) <= 2:
        raise ValueError(f"{format_option_name('classes')} takes one class, or two different ones")
    # If the data has only one class, the user may name the other.
    if absent and not len(absent) == len(names) == len(keys) - 1:
        raise create_error(f"It has no class {absent[0]!r:.40}")
    if len(keys) != 2 and (requested is None or len(names) < 2):
        raise create_error(
            f"With {format_option_name('classes')}, name two classes, or one against the rest"
        )

    for name in requested or []:
        names.setdefault(get_class_key(name), name)
    selected = [sanitize(names[key]) for key in keys]
    rest = [sanitize(names[key]) for key in all_keys if key not in keys]
    if len(keys) == 1:
        selected.insert(0, rest[0] if len(rest) == 1 else f"not {selected[0]}")
    return Classes(selected, keys, all_keys, rest)


def count_labels(cells: Cells) -> tuple[dict[ClassKey, str], Counter[ClassKey]]:
    """Return the most frequent spelling of each class, and its number of rows."""
    names: dict[ClassKey, str] = {}
    counts = Counter[ClassKey]()
    for cell, count in Counter(cells).most_common():
        if cell.lower() not in MISSING_LABELS:
            names.setdefault(get_class_key(cell), cell)
            counts[get_class_key(cell)] += count
    return names, counts


def describe_class(table: Table, label: ColumnProfile, name: str, row_count: int) -> str:
    """Describe a class by its size or, if it occurs once, by its location."""
    if row_count > 1:
        return f"{sanitize(name)} ({row_count:,} rows)"
    index = label.cells.index(name)
    hint = ", which may be a header" if index == 0 and not table.header else ""
    return f"{sanitize(name)} ({table.locate_row(index)}{hint})"


def suggest_label(table: Table, profiles: Profiles, label: ColumnProfile) -> str:
    """Suggest other columns with few values: the first and the last, then those with fewest."""
    ends = 0, len(profiles) - 1
    candidates = sorted(
        [
            other
            for other in profiles
            if other is not label and 1 < len(other.values) <= MAX_CLASS_COUNT
        ],
        key=lambda other: (other.position not in ends, len(other.values)),
    )
    if not candidates:
        return "If the labels are in another file, join them to these rows as one more column"
    return f"If the label is another column, use {format_label_choices(table, candidates[:3])}"


def format_label_choices(table: Table, candidates: Profiles) -> str:
    """Format the option that makes each candidate the label, with its name and its values."""
    return " or ".join(
        f"{format_options(label=format_references(table, [column.position])[0])} ({column.name}: "
        f"{sanitize(format_list(sorted(column.values), 3)):.60})"
        for column in candidates
    )
