"""Which row of a grid, if any, names the columns. The first does, unless there is evidence."""

from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.profiles import profile_rows, word_count
from onrecord.errors import InputError

TITLE_ROWS = 10
LONGEST_NAME = 200


class Row(NamedTuple):
    number: int  # as the user's editor shows it
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True)
class Clues:
    """How many of a row's cells speak for its being a header, and how many against."""

    asked_for: int  # names that the user gave
    names: int  # those, and conventional ones
    unlike: int
    like: int
    has_text: bool
    is_numbering: bool  # 0, 1, 2, as pandas heads columns that have no names

    @classmethod
    def of(cls, rows: list[Row], place: int, options: ReadOptions) -> Clues:
        row = rows[place]
        # Files that were joined end to end repeat their header.
        below = [other.cells for other in rows[place + 1 :] if other.cells != row.cells]
        pairs = list(zip(row.cells, profile_rows(below, len(row.cells)), strict=True))
        like = [(cell, column) for cell, column in pairs if column.is_like(cell)]
        others = [(cell, column) for cell, column in pairs if not column.is_like(cell)]
        filled = [cell.strip() for cell in row.cells if cell.strip()]
        return cls(
            asked_for=sum(
                options.is_named(cell) and cell.strip().casefold() not in column.counts
                for cell, column in pairs
            ),
            names=sum(options.is_column_name(cell) for cell, _ in others),
            unlike=sum(
                column.is_unlike(cell) or options.is_column_name(cell) for cell, column in others
            ),
            like=len(like),
            has_text=any(word_count(cell) > 1 and not column.repeats for cell, column in like),
            is_numbering=filled == [str(number) for number in range(max(len(filled), 2))],
        )

    @property
    def is_header(self) -> bool | None:
        """None where it could be either."""
        if self.asked_for or self.names > 1 or self.is_numbering:
            return True
        if not self.like or (self.names and not self.has_text):
            return True
        # A header is published, so a row that may hold a text needs a known name to pass for one.
        if self.unlike > self.like and (self.names or not self.has_text):
            return True
        return False if self.like > self.unlike else None


def find_header(rows: list[Row], name: str, options: ReadOptions) -> tuple[int, bool]:
    """How many rows lie above the table, and whether its first row is a header."""
    if options.header is False:
        return 0, False
    usual, clues = median_high(row.filled for row in rows[:200]), []
    for place, row in enumerate(rows[: TITLE_ROWS + 1]):
        clues.append(found := Clues.of(rows, place, options))
        is_plain_header = found.names > 1 and row.filled >= usual
        is_data = found.is_header is False and row.filled > 1
        if is_plain_header or is_data:
            break  # a title can lie only above these
    start = table_start(rows, clues, usual, options)
    if options.header:
        return start, True
    row, found = rows[start], clues[start]
    if max(map(len, row.cells)) > LONGEST_NAME and not found.asked_for and found.names < 2:
        return start, False
    if len(row.cells) == 1:  # with no label beside it, a short text looks like a name
        is_one_word = word_count(row.cells[0]) == 1 and len(rows) > TITLE_ROWS
        return start, bool(found.names or found.asked_for or (found.unlike and is_one_word))
    if found.is_header is None and any(map(str.isdigit, options.named)):
        return start, False  # columns go by number only where they have no names
    if found.is_header is None:
        raise InputError(
            f"{name}, row {row.number}: this could be a header or data. Say which with --header "
            "or --no-header."
        )
    return start, found.is_header


def table_start(rows: list[Row], clues: list[Clues], usual: int, options: ReadOptions) -> int:
    """The first row, unless it is narrower than the table or a later one is plainly the header."""
    for place, found in enumerate(clues):
        is_plain = found.asked_for or (found.names > 1 and not options.header)
        if is_plain and not found.has_text and (rows[place].filled > 1 or usual == 1):
            return place
    for place, (row, found) in enumerate(zip(rows, clues, strict=False)):
        is_narrow = row.filled < usual and (row.filled == 1 or 2 * row.filled <= usual)
        # pandas leaves the name of its index blank.
        heads_index = not row.cells[0].strip() and row.filled == usual - 1
        if not is_narrow or (heads_index and found.is_header):
            return place
    return 0
