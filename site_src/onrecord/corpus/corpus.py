"""The rows of a study, in an order that depends on their content alone."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from onrecord.arrays import Ints, Keys, Mask
from onrecord.corpus.duplicates import Duplicates
from onrecord.corpus.folds import deal
from onrecord.corpus.tokens import Tokens
from onrecord.study.settings import Data


@dataclass(frozen=True)
class Texts:
    """All that a model may see of a row."""

    columns: pl.DataFrame
    tokens: Tokens
    domains: Ints  # positions in the corpus's `domain_names`; -1 where unknown
    # The columns that are neither text, label, id nor split. Only a user's estimator reads them.
    others: pl.DataFrame = field(default_factory=pl.DataFrame)

    def joined(self, rows: Ints) -> list[str]:
        together = pl.concat_str(pl.all(), separator="\n")
        return self.columns[rows].select(together).to_series().to_list()


@dataclass(frozen=True)
class Corpus:
    settings: Data  # with all that was inferred filled in
    ids: pl.Series
    texts: Texts
    content: Keys
    classes: list[str]
    positive: int | None
    truth: Ints
    domain_names: list[str]
    duplicates: Duplicates
    groups: Ints
    is_test: Mask
    is_dropped: Mask  # meant for training, but too close to a test row
    split_origin: str
    seed: int
    labels_read: dict[str, int]
    ids_set_aside: pl.Series
    notes: list[str]

    @property
    def others(self) -> pl.DataFrame:
        return self.texts.others

    @property
    def test(self) -> Ints:
        return np.flatnonzero(self.is_test)

    @property
    def train(self) -> Ints:
        return np.flatnonzero(~self.is_test & ~self.is_dropped)

    @cached_property
    def folds(self) -> Ints:
        """Each row's validation fold. Groups stay whole, and test rows are in none."""
        rows, folds = self.train, np.full(len(self.truth), -1)
        strata = stratify(self.truth[rows], self.texts.domains[rows])
        folds[rows] = deal(self.groups[rows], strata, self.content[rows], self.seed + 1)
        return folds


def stratify(truth: Ints, domains: Ints) -> Ints:
    return truth * (domains.max(initial=0) + 2) + domains + 1
