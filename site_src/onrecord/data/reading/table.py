"""A table of literal strings, and how values of other types become strings."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from onrecord.data.reading.names import TEXT, plain
from onrecord.data.reading.nested import Flattener, cell_text, paths_into, plain_items
from onrecord.errors import InputError, listed, suggestion
from onrecord.limits import MAX_COLUMNS
from onrecord.wording import counted

# Columns of our own. A NUL cannot begin a column's name in any file we read.
FILE, ROW, FILENAME_LABEL, GIVEN_LABEL, GIVEN_DOMAIN, GIVEN_PART = (
    f"\0{name}" for name in ("file", "row", "filename", "label", "domain", "part")
)
# A list's cell has its items joined by spaces, as token ids need. Labels may hold spaces, so a
# second column has each list's items after an ITEM_MARK, and is blank where the cell was no list.
ITEMS_OF, ITEM_MARK = "\0items of ", "\x1f"
BROKEN_CHARACTER = re.compile("[\ud800-\udfff]")  # half of an emoji, or a byte that is not UTF-8


@dataclass
class Table:
    frame: pl.DataFrame
    name: str
    notes: list[str] = field(default_factory=list)
    label_columns: set[str] = field(default_factory=set)  # the format itself says that they are

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith("\0")]

    @property
    def list_columns(self) -> list[str]:
        present = set(self.frame.columns)
        return [name for name in self.columns if ITEMS_OF + name in present]

    def printed(self, name: str) -> pl.Series:
        """The column, with any lists in it printed as JSON."""
        if (items := self.frame.get_column(ITEMS_OF + name, default=None)) is None:
            return self.frame[name]
        lists = {cell: list(filter(None, cell.split(ITEM_MARK))) for cell in items.unique() if cell}
        texts = {cell: json.dumps(found, ensure_ascii=False) for cell, found in lists.items()}
        return self.frame[name].zip_with(items == "", items.replace(texts))

    def rename(self, names: Mapping[str, str]) -> None:
        of_items = {ITEMS_OF + old: ITEMS_OF + new for old, new in names.items()}
        self.frame = self.frame.rename({**names, **of_items}, strict=False)

    def find(self, name: str) -> str | None:
        matches = [column for column in self.columns if plain(column) == plain(name)]
        return name if name in matches else next(iter(matches), None)

    def column(self, name: str, option: str) -> str:
        if (found := self.find(name)) is None:
            hint = suggestion(name, self.columns)
            raise InputError(f"{self.name} has no column {name!r} for {option}. {hint}")
        return found

    def place(self, index: int) -> str:
        return f"{self.frame[FILE][index]}, row {self.frame[ROW][index]}"

    def note(self, message: str, count: int, noun: str) -> None:
        """Tell the user what was done to so many things, if to any. They take the place of {}."""
        if count:
            self.notes.append(f"{self.name}: {message.format(counted(count, noun))}.")

    def with_constant(self, column: str, value: str | None) -> Table:
        if value is not None:
            self.frame = self.frame.with_columns(pl.lit(value).alias(column))
        return self

    def given_or_read(self, given: str, column: str | None) -> pl.Series:
        """The value that the settings give a whole file, or else the row's own."""
        present = [pl.col(c).replace("", None) for c in (given, column) if c in self.frame.columns]
        return self.frame.with_columns(pl.coalesce(*present, pl.lit("")).alias(given))[given]

    def numbered(self, rows: Iterable[int]) -> Table:
        self.frame = pl.DataFrame([*self.frame, pl.Series(ROW, rows, pl.Int64)])
        return self.with_constant(FILE, self.name)

    def add_column(self, column: pl.Series) -> None:
        name = column_name(column.name)
        column = column.alias(name)
        if name in self.frame.columns:
            raise InputError(f"{self.name} has two columns named {name!r}. Rename one.")
        if isinstance(column.dtype, pl.List | pl.Array):
            column = column.cast(pl.List(pl.String))
            if not is_text(name):
                self.add_items(name, (ITEM_MARK + column.list.join(ITEM_MARK)).fill_null(""))
            column = column.list.join(" ")
        elif column.dtype.is_float():
            column = column.fill_nan(None)
        self.frame = pl.DataFrame([*self.frame, column.cast(pl.String).fill_null("")])

    def add_items(self, name: str, items: pl.Series) -> None:
        self.frame = pl.DataFrame([*self.frame, items.alias(ITEMS_OF + name)])

    def add_values(self, rows: Iterable[Mapping[Any, Any]], named: Collection[str]) -> int:
        """A column for each key and dotted path of the rows. Returns how many rows there were."""
        flatten, count = Flattener(named), 0
        lists: dict[str, dict[int, str]] = {}
        columns: dict[str, list[str]] = {}
        for count, row in enumerate(rows, start=1):
            for name, value in flatten(row):
                cells = columns.setdefault(name, [])
                if len(cells) != count - 1:  # earlier rows lacked the key, or this has it twice
                    cells[count - 1 :] = [""] * (count - 1 - len(cells))
                items = None if isinstance(value, str) or is_text(name) else plain_items(value)
                cells.append(cell_text(value if items is None else items))
                if items is not None:
                    lists.setdefault(name, {})[count - 1] = ITEM_MARK + ITEM_MARK.join(items)
            if len(columns) > MAX_COLUMNS:
                raise InputError(
                    f"{self.name} has more than {MAX_COLUMNS:,} different keys. Give each row the "
                    'same ones, as in {"text": "...", "label": "..."}.'
                )
        for name, cells in columns.items():
            cells += [""] * (count - len(cells))
            self.add_column(pl.Series(column_name(name), self.mended(cells), pl.String))
        for name, by_row in lists.items():
            cells = [BROKEN_CHARACTER.sub("\ufffd", by_row.get(row, "")) for row in range(count)]
            self.add_items(column_name(name), pl.Series(cells, dtype=pl.String))
        return count

    def mended(self, cells: list[str]) -> list[str]:
        broken = 0
        for place, cell in enumerate(cells):
            if not cell.isascii() and BROKEN_CHARACTER.search(cell):
                cells[place] = BROKEN_CHARACTER.sub("\ufffd", cell)
                broken += 1
        self.note("replaced a broken character, such as half of an emoji, in {}", broken, "row")
        return cells


def make_table(
    frame: pl.DataFrame, name: str, rows: Iterable[int] | None = None, named: Collection[str] = ()
) -> Table:
    """`rows` numbers the rows as the user's editor does, and `named` may hold dotted paths."""
    table = Table(pl.DataFrame(), name)
    for column in frame:
        wanted = set(paths_into(column.name, named)) - set(frame.columns)
        if wanted or not is_flat(column.dtype):
            table.add_values(({column.name: value} for value in column.to_list()), named)
        else:
            table.add_column(column)
    return table.numbered(rows or range(1, len(frame) + 1))


def from_rows(rows: Iterable[Mapping[Any, Any]], name: str, named: Collection[str] = ()) -> Table:
    table = Table(pl.DataFrame(), name)
    return table.numbered(range(1, table.add_values(rows, named) + 1))


def is_text(name: str) -> bool:
    return plain(name) in TEXT


def is_flat(kind: Any) -> bool:
    """Whether Polars can write it as text."""
    inner = kind.inner if isinstance(kind, pl.List | pl.Array) else kind
    return not inner.is_nested() and inner not in (pl.Binary, pl.Object, pl.Duration)


def column_name(name: str) -> str:
    """Polars takes `*` and `^...$` for patterns. With a space after them, they are only names."""
    name = BROKEN_CHARACTER.sub("\ufffd", name).strip().lstrip("\0")
    return f"{name} " if re.fullmatch(r"\*|\^.*\$", name, re.DOTALL) else name


def from_frame(frame: Any, name: str, named: Collection[str] = ()) -> Table:
    """A Polars or pandas frame. Going through rows spares pandas users PyArrow."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return make_table(frame.lazy().collect(), name, named=named)
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"{name} is a {type(frame).__name__}, not a pandas or Polars frame.")
    if frame.columns.has_duplicates:
        raise InputError(f"{name} repeats a column name: {listed(frame.columns)}.")
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return from_rows(rows, name, named)


def stack(tables: list[Table]) -> Table:
    """One table from many, matching their columns by name."""
    spellings: dict[str, str] = {}
    frames, labels = [], set()
    for table in tables:
        names = {column: spellings.get(plain(column), column) for column in table.columns}
        spellings |= {plain(column): column for column in names.values()}
        table.rename(names)
        frames.append(table.frame)
        labels |= {names[column] for column in table.label_columns if column in names}
    frame = pl.concat(frames, how="diagonal").with_columns(pl.col(pl.String).fill_null(""))
    name = tables[0].name + (" and the other files" if len(tables) > 1 else "")
    return Table(frame, name, [note for table in tables for note in table.notes], labels)
