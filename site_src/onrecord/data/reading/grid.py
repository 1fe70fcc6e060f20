"""From a grid of cells to a table, counting every row that is not part of it."""

from collections import Counter

import polars as pl

from onrecord.data.reading.header import Row, find_header
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.profiles import Profile, kind_of
from onrecord.data.reading.table import Table, make_table
from onrecord.errors import InputError


def from_grid(grid: list[Row], name: str, options: ReadOptions) -> Table:
    filled = [row for row in grid if any(map(str.strip, row.cells))]
    if not filled:
        raise InputError(f"{name} is empty.")
    titles, has_header = find_header(filled, name, options)
    header = filled[titles].cells if has_header else []
    below = filled[titles + has_header :]
    rows = [row for row in below if row.cells != header or len(header) == 1]
    width = max(usual_width(rows), len(header))
    repeats, blanks = len(below) - len(rows), len(grid) - len(filled)
    if options.keeps_empty_rows:
        top = filled[titles].number if titles or has_header else 0
        empty = empty_rows([row for row in grid if row.number > top], width)
        rows, blanks = sorted(rows + empty), blanks - len(empty)
    check_widths(rows, width, name)

    frame = pl.DataFrame(columns_of(rows, header, width, name))
    table = make_table(frame, name, [row.number for row in rows], options.named)
    table.note("skipped {}", blanks, "empty row")
    table.note("skipped {} above the table", titles, "row")
    table.note("skipped {} of the header", repeats, "repeat")
    if options.header is None and not has_header:
        table.notes.append(f"{name}: no header, so the columns are named by number (see --header).")
    return table


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if row.cells)
    return max(widths, key=lambda width: (widths[width], -width), default=0)


def empty_rows(grid: list[Row], width: int) -> list[Row]:
    """Rows of blank cells. In a table of one column, a blank line before the last is one too."""
    last = max((row.number for row in grid if row.cells), default=0)
    blank = (row for row in grid if not row.filled)
    return [row for row in blank if len(row.cells) >= width or (width == 1 and row.number < last)]


def check_widths(rows: list[Row], width: int, name: str) -> None:
    odd = [row for row in rows if len(row.cells) != width and row.filled]
    first_column = Profile.of(row.cells[0] for row in rows if odd and len(row.cells) == width)
    for row in odd:
        if any(map(str.strip, row.cells[width:])):
            raise InputError(
                f"{name}, row {row.number}: {len(row.cells)} cells in a table of {width} columns. "
                "Put double quotes around a text that holds the delimiter, or name another "
                "with --delimiter."
            )
        # Blank cells may be left off the end of a row, and a footer may follow the last.
        is_inside = len(row.cells) < width and row is not rows[-1]
        if is_inside and kind_of(row.cells[0]) == "prose" and first_column.kind != "prose":
            raise InputError(
                f"{name}, row {row.number}: this looks like the rest of the row above. "
                "Put double quotes around a text that holds a line break."
            )


def columns_of(rows: list[Row], header: list[str], width: int, name: str) -> list[pl.Series]:
    """A column with no name goes by its number, and is dropped if it is empty too."""
    names = [cell.strip() for cell in header] + [""] * (width - len(header))
    columns = []
    for place, given in enumerate(names):
        if given and given in names[:place]:
            raise InputError(f"{name} has two columns named {given!r}. Rename one.")
        number = str(place + 1)
        cells = [row.cells[place] if place < len(row.cells) else "" for row in rows]
        if given or any(cells):
            unnamed = f"unnamed {number}" if number in names else number
            columns.append(pl.Series(given or unnamed, cells, pl.String))
    return columns
