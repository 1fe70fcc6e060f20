"""Whether a column's values are labels joined by a separator, or the names of classes."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from onrecord.data.dataset import MIN_CLASS_GROUPS
from onrecord.data.label_cells import SEPARATORS, split_cell
from onrecord.data.labels import label_key
from onrecord.errors import InputError, listed

JOINING_MARKS = {" ": "space", "/": "/", "+": "+", "&": "&"}  # too common in names to split on
DECIMAL = re.compile(r"[-+]?\d+(,\d+)?")
SEVERAL = 3  # a pattern, and no coincidence


@dataclass(frozen=True)
class Splitting:
    """What the values would be, if they were split on one separator."""

    rows: Mapping[str, int]  # by value
    separator: str

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        return {v: list(map(label_key, split_cell(v, self.separator))) for v in self.rows}

    @cached_property
    def joined(self) -> list[str]:
        return [value for value, parts in self.parts.items() if len(parts) > 1]

    @cached_property
    def made_of_others(self) -> list[str]:
        """The joined values whose every part is also some row's only label."""
        alone = {parts[0] for parts in self.parts.values() if len(parts) == 1}
        return [value for value in self.joined if alone.issuperset(self.parts[value])]

    @cached_property
    def values_with(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for value, parts in self.parts.items():
            for part in parts:
                found[part].add(value)
        return found

    def count(self, values: list[str] | frozenset[str]) -> int:
        return sum(self.rows[value] for value in values)

    @property
    def may_be_decimals(self) -> bool:
        """Fractions outnumber whole numbers or, as half stars do, all end alike."""
        if self.separator != "," or not all(map(DECIMAL.fullmatch, self.rows)):
            return False
        endings = {self.parts[value][1] for value in self.joined}
        return len(endings) == 1 or 2 * self.count(self.joined) > sum(self.rows.values())

    @property
    def has_inseparable_parts(self) -> bool:
        """As Health and Safety are, if no row has one without the other."""
        company = Counter(map(frozenset, self.values_with.values()))
        return any(n > 1 and self.count(v) >= MIN_CLASS_GROUPS for v, n in company.items())

    @property
    def is_clear(self) -> bool:
        recurring = [
            value
            for value in self.joined
            if all(len(self.values_with[part]) > 1 for part in self.parts[value])
        ]
        is_usual = self.count(recurring) >= max(MIN_CLASS_GROUPS, self.count(self.joined) / 2)
        if self.separator != ",":
            return is_usual and bool(self.made_of_others)
        is_doubtful = self.may_be_decimals or self.has_inseparable_parts
        return is_usual and len(self.made_of_others) > 1 and not is_doubtful

    @property
    def is_possible(self) -> bool:
        """The parts of a path, such as billing|refund, keep their places. Labels do not."""
        if self.may_be_decimals:
            is_whole = all(value.endswith(",0") for value in self.joined) and "0,0" in self.rows
            return not is_whole and 2 * len(self.made_of_others) > len(self.joined)
        first = {self.parts[value][0] for value in self.joined}
        later = {part for value in self.joined for part in self.parts[value][1:]}
        return bool(self.made_of_others) or len(first & later) >= SEVERAL


def infer_separator(rows: Mapping[str, int], where: str) -> str | None:
    """`rows` counts the rows that have each value."""
    present = [Splitting(rows, mark) for mark in SEPARATORS if any(mark in v for v in rows)]
    if clear := [one for one in present if one.is_clear]:
        return max(clear, key=lambda one: one.count(one.made_of_others)).separator
    if unclear := next((one for one in present if one.is_possible), None):
        raise InputError(
            f"{where} has values such as {listed(unclear.made_of_others or unclear.joined, 1)}, "
            "which could be one class or several labels. To split them, give --label-separator "
            f"{unclear.separator!r}. To keep each whole, give --label-separator none."
        )
    return None


def hints_of_joining(rows: Mapping[str, int]) -> list[str]:
    return [
        f"Some classes are others joined by {mark!r}. If those are several labels to a text, give "
        f"--label-separator {typed!r}."
        for mark, typed in JOINING_MARKS.items()
        if len(Splitting(rows, mark).made_of_others) >= SEVERAL
    ]
