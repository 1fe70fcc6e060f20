"""What a column's cells are like: the evidence behind every guess about a table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl

Kind = Literal["number", "date", "word", "prose"]

SAMPLE_ROWS = 1_000
CELL_START = 400  # enough of a long text to tell what it is
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?%?", re.IGNORECASE)
CALENDAR_WORDS = (
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?"
    r"|[ap]m|utc|gmt|[a-z]{1,2}[sd]t|st|nd|rd|th|at|t|z"
)
DATE = re.compile(
    rf"(?=.*(\d:\d\d|\d[-/.]\w+[-/.]\d|(?<!\d)\d{{4}}[-/]\d|[a-z].*\d{{4}}))"
    rf"([\d\s:/.,+-]|({CALENDAR_WORDS})(?![a-z]))+",
    re.IGNORECASE,
)
# A character of a script that is written without spaces, or else a run between spaces.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s{UNSPACED}]+")
TOKEN_IDS = re.compile(r"\[?\d+(,\d+){2}")


def word_count(cell: str) -> int:
    return len(WORD.findall(cell[:CELL_START]))


def kind_of(cell: str) -> Kind:
    if NUMBER.fullmatch(cell):
        return "number"
    if len(cell) < 50 and DATE.fullmatch(cell):
        return "date"
    return "prose" if word_count(cell) > 1 or TOKEN_IDS.match(cell) else "word"


@dataclass(frozen=True)
class Profile:
    cells: list[str]  # a sample, without the blank ones
    filled: float  # the share of cells that are not blank

    @classmethod
    def of(cls, sample: Iterable[str]) -> Profile:
        stripped = [cell.strip() for cell in sample]
        cells = list(filter(None, stripped))
        return cls(cells, len(cells) / max(len(stripped), 1))

    @classmethod
    def of_column(cls, column: pl.Series) -> Profile:
        size = min(len(column), 5 * SAMPLE_ROWS)
        return cls.of(column.sample(size, seed=0))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(cell.casefold() for cell in self.cells)

    @cached_property
    def kinds(self) -> Counter[Kind]:
        return Counter(map(kind_of, spread(self.cells, SAMPLE_ROWS // 4)))

    @cached_property
    def word_counts(self) -> list[int]:
        return sorted(map(word_count, spread(self.cells, SAMPLE_ROWS // 4)))

    @property
    def kind(self) -> Kind | None:
        return max(self.kinds, key=self.kinds.__getitem__, default=None)

    @property
    def repeats(self) -> bool:
        return 0 < 2 * len(self.counts) <= len(self.cells)

    @property
    def length(self) -> float:
        return sum(map(len, self.cells)) / max(len(self.cells), 1)

    def is_like(self, cell: str) -> bool:
        """Whether the cell is evidence that its row is one of this column's."""
        cell = cell.strip()
        if not cell or not self.cells:
            return False
        if self.repeats and cell.casefold() in self.counts:
            return True
        if self.kind == "prose" and not self.repeats:
            short_text = self.word_counts[len(self.word_counts) // 20]
            return kind_of(cell) == "prose" and word_count(cell) >= short_text
        return self.kind in ("number", "date") and kind_of(cell) == self.kind

    def is_unlike(self, cell: str) -> bool:
        """Whether the cell is evidence that its row is something else, such as a header."""
        cell = cell.strip()
        if not cell or not self.cells or self.is_like(cell):
            return False
        if self.kind in ("number", "date"):
            return kind_of(cell) not in self.kinds
        if self.repeats:
            seen_once = sum(count == 1 for count in self.counts.values())
            return 20 * seen_once <= len(self.cells)
        return self.kind == "prose" and word_count(cell) < self.word_counts[0]


def spread(items: Sequence[str], most: int) -> Sequence[str]:
    return items[:: len(items) // most + 1]


def profile_rows(rows: Sequence[Sequence[str]], width: int) -> list[Profile]:
    """An odd step, so that rows whose labels alternate are all sampled."""
    sample = rows[:: len(rows) // SAMPLE_ROWS | 1]
    columns = ((cells[place] for cells in sample if place < len(cells)) for place in range(width))
    return [Profile.of(column) for column in columns]
