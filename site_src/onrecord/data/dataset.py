"""The rows of a study, in an order that depends on their content alone. It knows no split."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from onrecord.arrays import Instants, Ints, Keys, Mask, runs, spans
from onrecord.results import RowHashes, Rows
from onrecord.stats.labelling import strata
from onrecord.stats.values import Sample
from onrecord.study.settings import DataSettings
from onrecord.target import Target
from onrecord.text.duplicates import Duplicates
from onrecord.text.texts import Texts

MIN_CLASS_GROUPS = 5  # enough for one in each fold; a rarer value may also be a stray cell


@dataclass(frozen=True)
class Dataset:
    settings: DataSettings  # with all that was inferred filled in
    ids: pl.Series
    content: Keys  # a hash of each row's texts
    hashes: RowHashes
    texts: Texts
    target: Target
    truth: Ints  # in either form of `stats.labelling`
    domain_names: list[str]
    duplicates: Duplicates
    groups: Ints
    parts: pl.Series | None  # train, dev or test, where the data itself says
    dates: dict[str, Instants]  # by column: `time`, and any other that holds dates
    rows_read: int
    labels_read: dict[str, int]
    ids_set_aside: pl.Series
    notes: list[str]
    labels_set_aside: list[str]  # of several to a row; a rare one is never to be shown
    label_names: dict[str, str]  # by number, where a file gave them

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def rows(self) -> Rows:
        """A row's key is its text's hash plus its number among copies, so keys are in order."""
        _, copies = runs(self.content)
        keys = self.content + spans(np.zeros_like(copies), copies).astype(np.uint64)
        return Rows(keys, self.truth, self.groups, self.texts.tokens.lengths, self.hashes)

    @cached_property
    def strata(self) -> Ints:
        return strata(self.truth)

    @property
    def times(self) -> Instants | None:
        """Each row's time, if the study names a column for it."""
        return self.dates[self.settings.time] if self.settings.time else None

    def mask(self, *rows: Ints) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[np.concatenate(rows)] = True
        return mask

    def sample(self, rows: Ints) -> Sample:
        return self.rows.sample(rows, self.target)
