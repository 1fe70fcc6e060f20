"""A frozen split, and how the rows of today's data stand to the rows that it lists."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from onrecord.arrays import Keys, Mask
from onrecord.data.dataset import Dataset
from onrecord.data.reading.formats import Reader
from onrecord.data.reading.table import Table
from onrecord.data.row_ids import checked_ids
from onrecord.data.sources import read_parts
from onrecord.errors import InputError, listed
from onrecord.study.settings import MOST_FOLDS
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted

TEXT_HASH, FOLD = "text_hash", "fold"
# More changed texts than both of these are no corrections: the ids may name other rows.
MOST_CHANGED_ROWS = 5
MOST_CHANGED_SHARE = 0.05


def text_hashes(content: Keys) -> pl.Series:
    """The letter keeps spreadsheets from reading one as a number."""
    return pl.Series(TEXT_HASH, [f"h{key:016x}" for key in content.tolist()], pl.String)


def folds_in(table: Table) -> str | None:
    return None if table.find("part") else table.find(FOLD)


def read_folds(table: Table, column: str) -> pl.Series:
    numbers = table.frame[column].str.strip_chars().str.strip_suffix(".0").cast(int, strict=False)
    if numbers.has_nulls() or not 2 <= numbers.n_unique() <= MOST_FOLDS:
        raise InputError(
            f"{table.name}: {column!r} must give every row the number of one of 2 to "
            f"{MOST_FOLDS} folds, and it holds {listed(table.frame[column].unique().sort(), 8)}."
        )
    return numbers.cast(str)


@dataclass(frozen=True)
class FrozenSplit:
    listed: pl.DataFrame  # id, part and text_hash, which is empty where the file gives none
    ids: pl.Series  # of today's rows
    hashes: pl.Series
    has_folds: bool  # then a row's part is the number of its fold

    @classmethod
    def of(cls, study: Study, dataset: Dataset) -> FrozenSplit | None:
        if (path := study.frozen_split()) is None:
            return None
        frozen = cls.read(path, dataset)
        if any(model.predictions for model in study.settings.models.values()):
            frozen.refuse_moved_ids()
        return frozen

    @classmethod
    def read(cls, path: Path, dataset: Dataset) -> FrozenSplit:
        table = Reader(header=True).read(path)
        hash_column, fold_column = table.find(TEXT_HASH), folds_in(table)
        listed = {
            "id": checked_ids(table, table.column("id", "the split")),
            "part": read_folds(table, fold_column)
            if fold_column
            else read_parts(table, table.column("part", "the split")),
            TEXT_HASH: table.frame[hash_column].str.strip_chars() if hash_column else "",
        }
        return cls(
            pl.DataFrame(listed), dataset.ids, text_hashes(dataset.content), bool(fold_column)
        )

    def by_id(self, column: str) -> pl.Series:
        return self.ids.replace_strict(self.listed["id"], self.listed[column], default="")

    @cached_property
    def is_changed(self) -> Mask:
        """Rows whose id was frozen with another text."""
        frozen = self.by_id(TEXT_HASH)
        return ((frozen != "") & (frozen != self.hashes)).to_numpy()

    @cached_property
    def is_moved(self) -> Mask:
        """Rows whose text was frozen under another id, which no longer has it."""
        today = self.listed["id"].replace_strict(self.ids, self.hashes, default="")
        displaced = self.listed[TEXT_HASH].filter(self.listed[TEXT_HASH] != today)
        is_in_place = self.by_id(TEXT_HASH) == self.hashes
        return (self.hashes.is_in(displaced.implode()) & ~is_in_place).to_numpy()

    def parts(self, notes: list[str]) -> pl.Series:
        """Each row's frozen part, or "" for a new row."""
        if self.is_moved.any():
            return self.parts_by_text(notes)
        parts, changed = self.by_id("part"), int(self.is_changed.sum())
        if changed > max(MOST_CHANGED_ROWS, MOST_CHANGED_SHARE * len(self.listed)):
            raise InputError(
                f"{counted(changed, 'id')} in {SPLIT_FILE} no longer have the texts that they were "
                f"frozen with: {listed(self.ids.filter(self.is_changed), 3)}. If each id still "
                f"names the same row, delete the {TEXT_HASH} column. If not, restore the data, "
                f"or delete {SPLIT_FILE} and make any predictions again."
            )
        if (parts == "").all():
            raise InputError(f"{SPLIT_FILE} names no row of this data. Delete it to split afresh.")
        if changed:
            notes.append(
                f"The text of {counted(changed, 'row')} has changed since {SPLIT_FILE} was "
                "written. Each keeps its part."
            )
        if gone := len(self.listed) - int((parts != "").sum()):
            notes.append(f"{SPLIT_FILE} names {counted(gone, 'row')} no longer in use.")
        return parts

    def parts_by_text(self, notes: list[str]) -> pl.Series:
        """An unknown text may be a training row that was corrected, so it is never tested on."""
        notes.append(
            f"The id of {counted(int(self.is_moved.sum()), 'row')} has changed since {SPLIT_FILE} "
            "was written, so rows were matched to it by their texts."
        )
        if self.has_folds:
            first = self.listed.unique(TEXT_HASH, keep="first")
            return self.hashes.replace_strict(first[TEXT_HASH], first["part"], default="")
        tested = self.listed.filter(part="test")[TEXT_HASH]
        is_test = self.hashes.is_in(tested.implode()).to_numpy()
        if unknown := int((~self.hashes.is_in(self.listed[TEXT_HASH].implode())).sum()):
            notes.append(f"{counted(unknown, 'row')} with a new text joined the training rows.")
        return pl.Series(np.where(is_test, "test", "train"))

    def refuse_moved_ids(self) -> None:
        """Nothing shows whether a file of predictions has the old ids or the new."""
        if self.is_moved.any():
            raise InputError(
                f"The id of {counted(int(self.is_moved.sum()), 'row')} has changed since "
                f"{SPLIT_FILE} was written ({listed(self.ids.filter(self.is_moved), 3)}), as when "
                "ids are row numbers and the data is sorted. Predictions would be matched to the "
                f"wrong texts. Restore the old ids; or delete {SPLIT_FILE}, run `onrecord split`, "
                "and train and predict again."
            )
