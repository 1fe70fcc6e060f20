"""What the user has said about how to read a file. It always wins over inference."""

from collections.abc import Collection
from dataclasses import dataclass

from onrecord.data.reading.names import is_conventional, plain


@dataclass(frozen=True)
class ReadOptions:
    header: bool | None = None
    encoding: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    sheet: str | None = None
    named: Collection[str] = ()  # the columns and dotted paths that were asked for
    keeps_empty_rows: bool = False  # new rows get an answer each, even if they are empty

    def is_named(self, cell: str) -> bool:
        """A number names a column by its place, so it says nothing about a header."""
        return plain(cell) in map(plain, self.named) and not cell.strip().isdigit()

    def is_column_name(self, cell: str) -> bool:
        return is_conventional(cell) or self.is_named(cell)
