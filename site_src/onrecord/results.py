"""Results: the plain data that lies between evaluating a study and writing about it.

It holds rows and texts, so it is private. `site.public` projects it into `results.json`.
"""

import json
import keyword
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

import numpy as np

from onrecord.arrays import Floats, Ints, Keys, Mask
from onrecord.stats.labelling import is_multilabel
from onrecord.stats.values import Difference, Estimate, Output, Sample
from onrecord.target import Target
from onrecord.wording import decimals

Kind = Literal["estimate", "count", "number", "share", "seconds", "bytes", "setting", "reported"]
ModelKind = Literal[
    "baseline", "preset", "estimator", "predictions", "function", "cascade", "selection"
]
Status = Literal["pass", "note", "fail", "accepted", "not-applicable"]
SELECTION = "best"
SNAPSHOT, RESCORED = "snapshot", "rescored"  # the first parts of the ids of past figures
UNTESTED = -1  # in place of a fold's number
CONFIDENT = "confident"  # after a model's name, its answers when it may abstain
LABEL_SEPARATOR = "|"  # between the labels of one row, in a cell
LEARNING_SHARES = {"10%": 0.1, "25%": 0.25, "50%": 0.5}
CHANCE = {"auc": 0.5, "mcc": 0.0}


def figure_id(prefix: str, *parts: str) -> str:
    """`logreg.label["Billing issue"].recall`: a part that is no identifier goes in brackets."""
    for part in parts:
        is_plain = part.isascii() and part.isidentifier() and not keyword.iskeyword(part)
        prefix += f".{part}" if is_plain else f"[{json.dumps(part, ensure_ascii=False)}]"
    return prefix


class FigureKey(NamedTuple):
    """Enough to compute an estimate again, and so to pair it with another."""

    model: str
    scope: str | None
    metric: str
    label: int | None
    snapshot: str | None = None  # where it comes from other results than those at hand


class Figure(NamedTuple):
    kind: Kind
    about: str
    method: str  # where the value is None, the reason
    value: Any
    low: float | None = None
    high: float | None = None
    n: int | None = None
    key: FigureKey | None = None

    def __str__(self) -> str:
        if self.value is None:
            return f"undefined ({self.method})"
        if self.low is None or self.high is None:
            return str(self.value)
        return f"{decimals(self.value)} ({decimals(self.low)} to {decimals(self.high)})"

    @classmethod
    def of(cls, estimate: Estimate, about: str, key: FigureKey | None = None) -> Figure:
        bounds = (estimate.value, estimate.low, estimate.high)
        return cls("estimate", about, estimate.method, *bounds, estimate.n, key)


class RowHashes(NamedTuple):
    """How rows are recognised in other data. A text that was edited mostly keeps one end."""

    text: Keys
    opening: Keys
    ending: Keys


@dataclass(frozen=True)
class Rows:
    """What the figures need to know of each row of the dataset."""

    keys: Keys  # in order; a row keeps its key when others are added, removed or moved
    truth: Ints
    groups: Ints
    lengths: Ints
    hashes: RowHashes

    def locate(self, keys: Keys) -> Ints:
        return np.searchsorted(self.keys, keys)

    def sample(self, rows: Ints, target: Target) -> Sample:
        classes, lengths = len(target.classes), self.lengths[rows]
        return Sample(self.truth[rows], self.groups[rows], classes, target.positive, lengths)


@dataclass(frozen=True)
class Predictions:
    """What one model said about some rows, in the order of their keys."""

    keys: Keys
    folds: Ints  # the fold in which each row was tested
    truth: Ints
    output: Output
    title: str = ""
    family: str = "models"  # comparisons within a family are corrected together
    by_scope: bool = False  # whether it also gets figures for each domain and slice

    def __getitem__(self, places: Ints | Mask) -> Predictions:
        columns = (self.keys[places], self.folds[places], self.truth[places], self.output[places])
        return Predictions(*columns, self.title, self.family)

    @classmethod
    def pooled(cls, parts: Sequence[Predictions]) -> Predictions:
        keys, folds, truth = map(
            np.concatenate, zip(*((p.keys, p.folds, p.truth) for p in parts), strict=True)
        )
        return cls(keys, folds, truth, Output.stacked([p.output for p in parts]))[np.argsort(keys)]

    def paired_with(self, other: Predictions) -> Predictions | None:
        """These predictions on just the other's rows, if they cover them with the same labels."""
        places = np.searchsorted(self.keys, other.keys).clip(max=len(self.keys) - 1)
        same_rows = np.array_equal(self.keys[places], other.keys)
        return (
            self[places] if same_rows and np.array_equal(self.truth[places], other.truth) else None
        )

    def forecasts(self, positive: int | None) -> tuple[Mask, Floats]:
        """Whether each forecast, of the positive or the top class, came true; and its chance."""
        scores = self.output.scores
        assert scores is not None
        asked = scores.argmax(axis=1) if positive is None else np.full(len(scores), positive)
        rows = np.arange(len(scores))
        came_true = (
            self.truth[rows, asked] == 1 if is_multilabel(self.truth) else self.truth == asked
        )
        return came_true, scores[rows, asked]


@dataclass(frozen=True)
class Scope:
    """A domain or a slice: the rows that it is scored on, and those that carry its value."""

    column: str
    value: str
    is_domain: bool
    scored: Mask
    members: Mask


@dataclass(frozen=True)
class Period:
    """A stretch of the calendar, and the rows whose times fall in it."""

    name: str
    unit: str  # such as "month"
    start: datetime
    end: datetime
    scored: Mask


class StrongestTerms(NamedTuple):
    domain: str | None  # whose weights they are, for a model fitted per domain
    by_label: dict[str, list[tuple[str, float]]]  # from the most for it to the most against


@dataclass(frozen=True)
class EncoderCard:
    """The pretrained encoder that a model starts from."""

    encoder: str
    revision: str
    max_tokens: int
    cut_share: float  # of the rows, those with a text that is longer


@dataclass(frozen=True)
class ModelCard:
    name: str
    title: str
    about: str
    kind: ModelKind
    cost: int
    notes: list[str] = field(default_factory=list)
    converged: bool = True
    weights_json: str | None = None  # of a linear model
    strongest: StrongestTerms | None = None  # likewise
    options: list[str] = field(default_factory=list)  # those among its figures, as `settings`
    fitted_here: bool = True  # if not, only its maker knows whether it saw the test rows
    pretrained: EncoderCard | None = None


@dataclass(frozen=True)
class DataCard:
    rows: int  # all that were read with a label, set aside or not
    labels: dict[str, int]
    reading: dict[str, Any]  # the [data] settings, with all that was inferred
    notes: list[str]
    fingerprint: str
    tokeniser: dict[str, Any]
    copies_share_groups: bool  # unless that would have chained many groups into one


@dataclass(frozen=True)
class SplitCard:
    method: str
    origin: str  # completes "The test set is"
    folds: int

    @property
    def cross_validates(self) -> bool:
        return self.folds > 1


class Finding(NamedTuple):
    status: Status
    message: str
    remedy: str = ""
    private: str = ""  # detail for the local copy alone
    reason: str = ""  # why the study accepts a failure
    title: str = ""  # the check's, and so is `meaning`
    meaning: str = ""


class Example(NamedTuple):
    id: str
    texts: list[str]
    labels: tuple[str, ...]
    given: tuple[str, ...] | None  # None where no model's answer is meant, or it gave none
    probability: float | None  # of what was given
    scopes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return LABEL_SEPARATOR.join(self.labels)

    @property
    def predicted(self) -> str | None:
        return None if self.given is None else LABEL_SEPARATOR.join(self.given)


class Verdict(NamedTuple):
    """How the first of two figures stands to the second."""

    difference: Difference
    adjusted_p: float | None
    pairs: int  # how many comparisons the correction counted
    domains: int = 0  # in how many domains both figures are defined
    domains_reversed: int = 0  # in how many of those the difference has the other sign

    @property
    def direction(self) -> int:
        """1 if the first is shown to be higher, -1 if lower, and 0 if neither."""
        low, high = self.difference.low, self.difference.high
        if low is None or high is None or self.adjusted_p is None or self.adjusted_p >= 0.05:
            return 0
        return int(low > 0) - int(high < 0)

    @property
    def reversal(self) -> str | None:
        """In words, if a difference that is shown overall goes the other way in most domains."""
        if self.direction and 2 * self.domains_reversed > self.domains:
            return f"the order is reversed in {self.domains_reversed} of the {self.domains} domains"
        return None

    def is_within(self, margin: float) -> bool:
        low, high = self.difference.low90, self.difference.high90
        return low is not None and high is not None and -margin < low and high < margin


@dataclass(frozen=True)
class Results:
    data: DataCard
    target: Target
    split: SplitCard
    rows: Rows
    is_trained: Mask  # the rows that the models which ship have learnt from
    metric: str
    seed: int
    best: str | None  # the model that validation chose, which ships
    subject: str
    models: dict[str, ModelCard]
    predictions: dict[str, Predictions]
    scopes: dict[str, Scope]
    versions: dict[str, str]
    target_accuracy: float | None = None
    periods: dict[str, Period] = field(default_factory=dict)  # keyed as scopes are
    figures: dict[str, Figure] = field(default_factory=dict)
    verdicts: dict[tuple[str, str], Verdict] = field(default_factory=dict)
    checks: dict[str, Finding] = field(default_factory=dict)
    telling_tokens: dict[tuple[str, str], list[tuple[str, int]]] = field(default_factory=dict)
    mistakes: dict[str, list[Example]] = field(default_factory=dict)  # most confident first
    label_issues: list[Example] = field(default_factory=list)
    samples: list[Example] = field(default_factory=list)

    @property
    def trained(self) -> bool:
        return "length" in self.models

    @property
    def tested_in(self) -> Ints:
        """For each row, the fold that tests it."""
        folds, tested = np.full(len(self.rows.keys), UNTESTED), self.predictions[self.subject]
        folds[self.rows.locate(tested.keys)] = tested.folds
        return folds

    @property
    def best_scored(self) -> str | None:
        """Whose figures are `best`'s. Where folds chose differently, those of choosing itself."""
        return SELECTION if SELECTION in self.models else self.best

    def shipped(self, name: str) -> str:
        return self.best if self.best and name == SELECTION else name

    @property
    def subject_metric(self) -> str:
        """The study's metric or, where the subject cannot have it, one that it does have."""
        if self.figures[f"{self.subject}.{self.metric}"].value is not None:
            return self.metric
        return "auc" if self.predictions[self.subject].output.predicted is None else "macro_f1"

    def runs_backwards(self, name: str, metric: str) -> bool:
        """Whether the scores (by `auc`) or the labels (by `mcc`) are shown to be below chance."""
        high = self.figures[f"{name}.{metric}"].high
        return high is not None and high < CHANCE[metric]

    def beats_chance(self, name: str, metric: str) -> bool:
        low = self.figures[f"{name}.{metric}"].low
        return low is not None and low > CHANCE[metric]

    def sample(self, predictions: Predictions) -> Sample:
        sample = self.rows.sample(self.rows.locate(predictions.keys), self.target)
        folds = predictions.folds if len(np.unique(predictions.folds)) > 1 else None
        return replace(sample, truth=predictions.truth, folds=folds)

    def within(self, predictions: Predictions, scope: str | None) -> Predictions:
        if not scope:
            return predictions
        part = self.periods.get(scope) or self.scopes[scope]
        return predictions[part.scored[self.rows.locate(predictions.keys)]]

    def scoped(self, name: str, scope: str | None) -> Predictions:
        return self.within(self.predictions[name], scope)
