"""Which rows are held out: a frozen split, a supplied one, a predictions file's, or our own."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from onrecord.arrays import Ints, Keys, Mask
from onrecord.corpus.folds import deal
from onrecord.corpus.frozen import TEXT_HASH, FrozenSplit, text_hashes
from onrecord.corpus.identity import checked_ids
from onrecord.corpus.predictions import predicted_ids
from onrecord.corpus.reading.formats import Reader
from onrecord.corpus.reading.names import PARTS
from onrecord.corpus.reading.table import GIVEN_PART, Table
from onrecord.errors import InputError
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted


def read_parts(table: Table, column: str) -> pl.Series:
    typed = table.frame[column].str.strip_chars()
    parts = typed.str.to_lowercase().replace_strict(PARTS | {"dropped": "train"}, default="")
    if len(unknown := (parts == "").arg_true()):
        raise InputError(
            f"{table.place(unknown[0])}: the part is {typed[unknown[0]]!r}, not train, dev or test."
        )
    return parts


def read_frozen(path: Path, ids: pl.Series, content: Keys) -> FrozenSplit:
    table = Reader(header=True).read(path)
    hash_column = table.find(TEXT_HASH)
    listed = {
        "id": checked_ids(table, table.column("id", "the split")),
        "part": read_parts(table, table.column("part", "the split")),
        TEXT_HASH: table.frame[hash_column].str.strip_chars() if hash_column else "",
    }
    return FrozenSplit(pl.DataFrame(listed), ids, text_hashes(content))


def supplied_test(table: Table, column: str | None, notes: list[str]) -> Mask | None:
    if column is None and GIVEN_PART not in table.frame.columns:
        return None
    table.frame = table.frame.with_columns(pl.col(f"^{GIVEN_PART}$").replace("", "train"))
    parts = read_parts(table, column or GIVEN_PART)
    held_out = "test" if "test" in parts else "dev"
    if held_out not in parts:
        notes.append("The supplied split has no labelled test rows, so a fifth was held out.")
        return None
    if dev_rows := int((parts == "dev").sum()):
        role = "join the training rows" if held_out == "test" else "serve as the test set"
        notes.append(f"The {counted(dev_rows, 'dev row')} {role}.")
    return (parts == held_out).to_numpy()


@dataclass(frozen=True)
class Splitter:
    study: Study
    ids: pl.Series
    groups: Ints
    strata: Ints
    content: Keys
    supplied: Mask | None
    notes: list[str]

    def split(self) -> tuple[Mask, str]:
        """Which rows are test rows, and who decided."""
        if path := self.study.frozen_split():
            return self.frozen(path), f"frozen in {SPLIT_FILE}"
        if self.supplied is not None:
            return self.supplied, "supplied with the data"
        models = self.study.settings.models
        trains = any(model.predictions is None for model in models.values())
        for name, model in models.items():
            if model.predictions:
                covered = self.ids.is_in(predicted_ids(self.study, name).implode()).to_numpy()
                if not (covered.all() and trains):
                    return covered, f"the rows that {name} has predictions for"
        return self.held_out(np.arange(len(self.ids))), "a fifth of the rows, with groups whole"

    def held_out(self, rows: Ints) -> Mask:
        seed = self.study.settings.seed
        return np.asarray(deal(self.groups[rows], self.strata[rows], self.content[rows], seed) == 0)

    def frozen(self, path: Path) -> Mask:
        frozen = read_frozen(path, self.ids, self.content)
        if any(model.predictions for model in self.study.settings.models.values()):
            frozen.refuse_moved_ids()
        parts = frozen.parts(self.notes).to_numpy()
        is_test, is_new = parts == "test", parts == ""
        if is_new.all():
            raise InputError(f"{SPLIT_FILE} names no row of this data. Delete it to split afresh.")
        if is_new.any():
            self.notes.append(
                f"{counted(int(is_new.sum()), 'row')} not in {SPLIT_FILE} joined their "
                "group's part."
            )
            is_test |= is_new & np.isin(self.groups, self.groups[is_test])
            strangers = np.flatnonzero(~np.isin(self.groups, self.groups[~is_new]))
            supplied = self.supplied
            is_test[strangers] = (
                self.held_out(strangers) if supplied is None else supplied[strangers]
            )
        return np.asarray(is_test)
