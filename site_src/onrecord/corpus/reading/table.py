"""A table of literal strings, and how values of other types become strings."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from onrecord.corpus.reading.names import plain
from onrecord.errors import InputError, listed, suggestion

# Columns of our own. A NUL cannot begin a column's name in any file we read.
FILE, ROW, GIVEN_LABEL, GIVEN_DOMAIN, GIVEN_PART = (
    f"\0{name}" for name in ("file", "row", "label", "domain", "part")
)


@dataclass
class Table:
    frame: pl.DataFrame
    name: str
    list_columns: set[str] = field(default_factory=set)  # some cell held several values
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith("\0")]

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

    def with_constant(self, column: str, value: str | None) -> "Table":
        if value is not None:
            self.frame = self.frame.with_columns(pl.lit(value).alias(column))
        return self


def make_table(frame: pl.DataFrame, name: str, rows: Iterable[int] | None = None) -> Table:
    """`rows` numbers the rows as the user's editor does."""
    lists = {
        column
        for column, kind in frame.schema.items()
        if kind == pl.List and (frame[column].list.len() > 1).any()
    }
    strings = pl.DataFrame([as_strings(column) for column in frame])
    numbers = pl.Series(ROW, rows or range(1, len(frame) + 1), pl.Int64)
    return Table(strings.with_columns(numbers, pl.lit(name).alias(FILE)), name, lists)


def as_strings(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Array:
        column = column.arr.to_list()
    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        column = column.cast(pl.List(pl.String)).list.join(" ")
    elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        column = pl.Series(column.name, [cell_text(value) for value in column.to_list()], pl.String)
    elif column.dtype.is_float():
        column = column.fill_nan(None)
    return column.cast(pl.String).fill_null("").alias(column.name.strip())


def normalised(column: pl.Series, form: Literal["NFC", "NFKC"]) -> pl.Series:
    """ASCII is already normal, and normalising is slow."""
    others = (column.str.len_bytes() != column.str.len_chars()).arg_true()
    return (
        column.clone().scatter(others, column[others].str.normalize(form))
        if len(others)
        else column
    )


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | tuple):
        try:
            return " ".join(value)
        except TypeError:
            return " ".join(map(cell_text, value))
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return cell_text(value.tolist())
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)


def from_records(records: Iterable[Mapping[Any, Any]], name: str) -> Table:
    columns: dict[str, list[str]] = {}
    lists, count = set(), 0
    for count, record in enumerate(records, start=1):
        for key, value in record.items():
            cells = columns.setdefault(str(key).strip(), [])
            cells += [""] * (count - 1 - len(cells)) + [cell_text(value)]
            if isinstance(value, list | tuple) and len(value) > 1:
                lists.add(str(key).strip())
    padded = {key: cells + [""] * (count - len(cells)) for key, cells in columns.items()}
    try:
        table = make_table(pl.DataFrame(padded, dict.fromkeys(padded, pl.String)), name)
    except (UnicodeError, TypeError, pl.exceptions.ShapeError) as error:
        raise InputError(f"{name} holds a broken character or a repeated key: {error}") from error
    table.list_columns = lists
    return table


def from_frame(frame: Any, name: str) -> Table:
    """A Polars or pandas frame. Going through records spares pandas users PyArrow."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return make_table(frame.lazy().collect(), name)
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"{name} is a {type(frame).__name__}, not a pandas or Polars frame.")
    if frame.columns.has_duplicates:
        raise InputError(f"{name} repeats a column name: {listed(frame.columns)}.")
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    return from_records(frame.astype(object).where(frame.notna(), None).to_dict("records"), name)


def stack(tables: list[Table]) -> Table:
    """One table from many, matching their columns by name."""
    spellings: dict[str, str] = {}
    frames, lists = [], set()
    for table in tables:
        names = {column: spellings.get(plain(column), column) for column in table.columns}
        spellings |= {plain(column): column for column in names.values()}
        frames.append(table.frame.rename(names))
        lists |= {names[column] for column in table.list_columns}
    frame = pl.concat(frames, how="diagonal").with_columns(pl.col(pl.String).fill_null(""))
    name = tables[0].name + (" and the other files" if len(tables) > 1 else "")
    return Table(frame, name, lists, [note for table in tables for note in table.notes])
