"""A workbook as its user sees it: visible sheets, with a merged cell in each of its rows."""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from onrecord.data.reading.grid import from_grid
from onrecord.data.reading.header import TITLE_ROWS, Row
from onrecord.data.reading.names import PARTS, plain
from onrecord.data.reading.nested import cell_text
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import GIVEN_PART, Table, stack
from onrecord.errors import InputError, listed, suggestion
from onrecord.wording import counted, joined, quoted


@dataclass(frozen=True)
class Sheet:
    name: str
    is_visible: bool
    grid: list[Row]

    @cached_property
    def height(self) -> int:
        return sum(any(row.cells) for row in self.grid)

    @property
    def top_rows(self) -> set[tuple[str, ...]]:
        top = (row.cells for row in self.grid[:TITLE_ROWS] if row.filled > 1)
        return {tuple(plain(cell) for cell in cells if cell) for cells in top}


def read_workbook(raw: bytes, name: str, options: ReadOptions) -> Table:
    sheets = load_sheets(raw, name)
    chosen = choose_sheets(sheets, name, options.sheet)
    tables = []
    for sheet in chosen:
        part = PARTS[plain(sheet.name)] if len(chosen) > 1 else None
        tables.append(from_grid(sheet.grid, name, options).with_constant(GIVEN_PART, part))
    table = stack(tables)
    if others := sum(sheet.height for sheet in sheets) - sum(sheet.height for sheet in chosen):
        table.notes.append(
            f"{name}: read {joined(quoted(sheet.name) for sheet in chosen)}, and passed over "
            f"{counted(others, 'row')} on other sheets (see --sheet)."
        )
    return table


def load_sheets(raw: bytes, name: str) -> list[Sheet]:
    if b"opendocument" in raw[:100]:
        raise InputError(f"{name} is an OpenDocument file. Save it as xlsx or CSV.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        return [
            Sheet(about.name, about.visible == SheetVisibleEnum.Visible, grid_of(book, about.name))
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet
        ]
    except CalamineError as error:
        raise InputError(f"{name} is not a whole workbook. Save it again as xlsx.") from error


def grid_of(book: CalamineWorkbook, name: str) -> list[Row]:
    sheet: Any = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = [list(map(as_shown, row)) for row in sheet.to_python(skip_empty_area=False)]
    # Only downwards: a title merged across the columns must stay one cell.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    margin = sheet.start[1] if sheet.start else 0
    return [Row(number, cells[margin:]) for number, cells in enumerate(rows, start=1)]


def as_shown(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return cell_text(value)


def choose_sheets(sheets: list[Sheet], name: str, asked: str | None) -> list[Sheet]:
    if asked is not None:
        if found := [sheet for sheet in sheets if plain(sheet.name) == plain(asked)]:
            return found[:1]
        hint = suggestion(asked, [sheet.name for sheet in sheets])
        raise InputError(f"{name} has no sheet {asked!r}. {hint}")
    visible = [sheet for sheet in sheets if sheet.is_visible and sheet.height]
    if not visible:
        raise InputError(f"{name} is empty, apart from any hidden sheets (see --sheet).")
    if len(parts := [sheet for sheet in visible if plain(sheet.name) in PARTS]) > 1:
        return parts
    longest = max(visible, key=lambda sheet: sheet.height)
    tables = (sheet for sheet in visible if sheet.height > TITLE_ROWS)
    alike = [sheet.name for sheet in tables if sheet.top_rows & longest.top_rows]
    if len(alike) > 1:
        raise InputError(
            f"{name}: the sheets {listed(alike)} have the same columns. Name one with --sheet."
        )
    return [longest]
