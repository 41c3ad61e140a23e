"""Which row is the header, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from empath_audit.errors import AbsentColumnsError, SettingsError
from empath_audit.prose import counted
from empath_audit.text import fold_name, tidy

_FIGURE = re.compile(r"\s*[+-]?\d[\d.,:/ TZ%+-]*")
_RESERVED = ("_file", "_row")


@dataclass(frozen=True)
class Header:
    index: int  # among the rows that were searched
    matches: int  # expected names that it holds


def is_figure(cell: str) -> bool:
    """Whether a cell is a number or a date, which column names seldom are."""
    return _FIGURE.fullmatch(cell) is not None


def among(header: Collection[str]) -> Callable[[str], bool]:
    """A test of whether a name is in the header, however it is spelt."""
    names = set(map(fold_name, header))
    return lambda name: fold_name(name) in names


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> Header | None:
    """The first row that holds the most expected names, else the first that fills the table's width.

    None if every row is blank.
    """
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        return None
    first_wide = _first_wide(rows, filled)
    wanted = {fold_name(name) for name in expected if not is_figure(name)}
    # A query's words include values, so a row of data can hold more of them than the header above it does.
    candidates = [
        Header(index, len(wanted.intersection(map(fold_name, cells))))
        for index, cells in enumerate(filled)
        if cells and (index <= first_wide or not any(map(is_figure, cells)))
    ]
    best = max(candidates, key=lambda header: (header.matches, header.index == first_wide))
    # In joined exports a later header can hold a name more. The rows above it are data, not titles.
    earlier = (one for one in candidates if one.index < best.index - 1 and one.matches > max(1, best.matches / 2))
    return next(earlier, best)


def own_header(rows: Sequence[Sequence[str]], names: Sequence[str], label: str) -> int | None:
    """The row that heads a file after all, although its columns are declared. It may differ in a name or two."""
    declared = list(map(fold_name, names))
    wide = [(at, list(map(fold_name, row))) for at, row in enumerate(rows) if sum(map(bool, row)) > len(names) // 2]
    if not wide:
        return None
    (index, first), below = wide[0], [row for _, row in wide[1:] if row != wide[0][1]]
    if first[: len(declared)] == declared:
        return index
    shared = {cell for cell in first if cell in declared and not any(cell in row for row in below)}
    if len(shared) < 2 or any(map(is_figure, first)):
        return None
    if any(first.index(name) != declared.index(name) for name in shared):
        raise SettingsError(
            f"{label} has a header of its own, with its columns in another order than `header` gives. "
            "Take `header` out of the settings, or correct it."
        )
    return index


def wrong_width(label: str, names: Sequence[str], cells: int) -> AbsentColumnsError:
    return AbsentColumnsError(
        f"{label}: `header` gives {counted(len(names), 'name')}, but its rows have {counted(cells, 'cell')}. "
        "Name every column, in order, and check `delimiter`.",
        tuple(names),
    )


def _first_wide(rows: Sequence[Sequence[str]], filled: Sequence[Sequence[str]]) -> int:
    """Titles and export details fill a cell or two; a header fills nearly all, but for an unnamed index."""
    lengths = Counter(len(row) for row, cells in zip(rows, filled, strict=True) if cells)
    usual = max(lengths, key=lambda length: length * lengths[length])
    width = max(len(cells) for row, cells in zip(rows, filled, strict=True) if len(row) == usual)
    return next(
        index
        for index, (row, cells) in enumerate(zip(rows, filled, strict=True))
        if cells and len(cells) + (not row[0].strip()) >= 0.75 * width
    )


def name_columns(cells: Sequence[str]) -> dict[str, list[int]]:
    """Each column's name, in its first spelling, with the positions that bear it."""
    names = [tidy(cell.replace("\0", "")) for cell in cells]
    taken = {*map(fold_name, names), *_RESERVED}
    columns: dict[str, tuple[str, list[int]]] = {}
    for position, name in enumerate(names):
        if not name or fold_name(name) in _RESERVED:
            name = name or f"column_{position + 1}"
            while fold_name(name) in taken:
                name += "_"
        columns.setdefault(fold_name(name), (name, []))[1].append(position)
    return dict(columns.values())
