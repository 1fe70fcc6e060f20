"""Tables as CSV and Markdown. In each, data stays text."""

import csv
import io
import re
from collections.abc import Iterable

from onrecord.records.values import Cited
from onrecord.site.tables import Cell, DisplayTable

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
UNITS = {"seconds": " (seconds)", "bytes": " (bytes)"}


def inert(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(cell, str) and FORMULA.match(cell) and not PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    return "\ufeff" + text.getvalue()


def table_csv(table: DisplayTable) -> str:
    """Unrounded numbers, with the ends of each interval in columns of their own."""
    columns = []
    for place, heading in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        kind = next((cell.figure.kind for cell in cells if isinstance(cell, Cited)), "")
        title = heading + UNITS.get(kind, "")
        columns.append([title, *(c.figure.value if isinstance(c, Cited) else c for c in cells)])
        if any(isinstance(cell, Cited) and cell.interval for cell in cells):
            for end in ("low", "high"):
                bounds = (getattr(c.figure, end) if isinstance(c, Cited) else None for c in cells)
                columns.append([f"{title} {end}", *bounds])
    columns += [[title, *[value] * len(table.rows)] for title, value in table.constants]
    return as_csv(zip(*columns, strict=True))


def one_line(cell: Cell) -> str:
    is_undefined = isinstance(cell, Cited) and cell.figure.value is None
    return "undefined" if is_undefined else " ".join(str(cell).split())


def markdown_text(cell: Cell) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~{])", r"\\\1", one_line(cell))


def table_markdown(table: DisplayTable) -> str:
    def line(cells: Iterable[Cell]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    caption = markdown_text(table.caption)
    rule = "|---|" + "---:|" * (len(table.columns) - 1)
    return "\n".join([line(table.columns), rule, *map(line, table.rows), "", caption, ""])
