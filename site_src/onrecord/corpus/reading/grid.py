"""Finding the table in a grid of cells: titles, the header and empty rows."""

import re
from collections import Counter
from collections.abc import Collection

import polars as pl

from onrecord.corpus.reading.names import is_conventional, plain
from onrecord.corpus.reading.table import Table, make_table
from onrecord.errors import InputError
from onrecord.wording import counted

Row = tuple[int, list[str]]  # its number in the file, and its cells

TITLE_ROWS = 10
LONGEST_NAME = 80
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")


def filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def from_grid(grid: list[Row], name: str, header: bool | None, named: Collection[str]) -> Table:
    """`named` holds the column names that the user gave, which mark a header too."""
    rows = [row for row in grid if any(map(str.strip, row[1]))]
    if not rows:
        raise InputError(f"{name} is empty.")
    notes = [f"{name}: skipped {counted(n, 'empty row')}." for n in [len(grid) - len(rows)] if n]
    known = {plain(column) for column in named}
    if titles := title_rows(rows, known):
        notes.append(f"{name}: skipped {counted(titles, 'row')} above the table.")
    rows = rows[titles:]
    if header is None and not (header := has_header(rows, name, known)):
        notes.append(f"{name}: no header, so the columns are named by number (see --header).")
    usual_width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    width = max(usual_width, len(rows[0][1])) if header else usual_width
    names = (rows.pop(0)[1] if header else []) + [""] * width
    for number, cells in rows:
        if len(cells) > width and filled(cells[width:]):
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells in a table of {width} columns. "
                "Put double quotes around a text that holds the delimiter."
            )
    columns: dict[str, list[str]] = {}
    for place in range(width):
        column = names[place].strip() or str(place + 1)
        values = [cells[place] if place < len(cells) else "" for _, cells in rows]
        if column in columns:
            raise InputError(f"{name} has two columns named {column!r}. Rename one.")
        if names[place].strip() or any(values):
            columns[column] = values
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    table = make_table(frame, name, [number for number, _ in rows])
    table.notes = notes
    return table


def known_names(cells: list[str], known: set[str]) -> list[int]:
    return [
        place
        for place, cell in enumerate(cells)
        if is_conventional(cell) or (plain(cell) in known and not cell.strip().isdigit())
    ]


def title_rows(rows: list[Row], known: set[str]) -> int:
    top = [cells for _, cells in rows[:TITLE_ROWS]]
    unmistakable = (place for place, cells in enumerate(top) if len(known_names(cells, known)) > 1)
    wide = (place for place, cells in enumerate(top) if filled(cells) > 1)
    mostly_wide = 2 * sum(filled(cells) > 1 for _, cells in rows[:200]) > len(rows[:200])
    return next(unmistakable, next(wide, 0) if mostly_wide else 0)


def has_header(rows: list[Row], name: str, known: set[str]) -> bool:
    """A header's cells are short, and unlike the cells beneath them."""
    number, first = rows[0]
    below = [
        [cells[place].strip().casefold() for _, cells in rows[1:] if place < len(cells)]
        for place in range(len(first))
    ]
    top = [cell.strip().casefold() for cell in first]
    recurs = [bool(cell) and cell in column for cell, column in zip(top, below, strict=True)]
    names = known_names(first, known)
    if len(names) > 1 or any(not recurs[place] for place in names):
        return True
    if any(recurs) or max(map(len, top)) > LONGEST_NAME or len(first) == 1:
        return False
    for cell, column in zip(top, below, strict=True):
        if not NUMBER.fullmatch(cell) and all(map(NUMBER.fullmatch, column[:200])):
            return True
        if cell and 2 * len(set(column)) <= len(column):
            return True
    raise InputError(
        f"{name}, row {number}: this could be a header or data. Say which with --header or "
        "--no-header."
    )
