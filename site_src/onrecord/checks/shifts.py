"""Does the score fall on later rows, or on a test set that was gathered apart?"""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from onrecord.data.dataset import Dataset
from onrecord.evaluation.evidence import NEEDS_TRAINING, Evidence
from onrecord.results import Finding, Predictions, Status
from onrecord.splits.time import TEST_SHARE, latest
from onrecord.stats.labelling import agree
from onrecord.stats.metrics import labels_of
from onrecord.stats.shift import Fall, Marked, falls
from onrecord.target import Target
from onrecord.wording import decimals, joined, percent, quoted

LEVEL = 0.025  # one-sided, shared among all the falls that a check looks at
NOTABLE_FALL, TELLING_FALL = 0.02, 0.04
GROSS_FALL = 0.15  # rows that cannot rule out even this much have no power


class Comparison(NamedTuple):
    fall: Fall
    target: Target
    model: str
    before: str  # the rows, in words
    after: str
    column: str = ""

    def __str__(self) -> str:
        fall = self.fall
        title = self.target.metrics[fall.metric].title
        mix = ", at the same mix of labels" if fall.metric == "accuracy" else ""
        return (
            f"{self.model} has {title} {decimals(fall.before)} on "
            f"{self.before} and {decimals(fall.after)} on {self.after}{mix}."
        )


def falls_between(dataset: Dataset, before: Predictions, after: Predictions) -> list[Fall]:
    def marked(side: Predictions) -> Marked:
        rows, is_right = dataset.rows.locate(side.keys), agree(side.truth, labels_of(side.output))
        return Marked(dataset.strata[rows], dataset.groups[rows], is_right)

    return falls(marked(before), marked(after))


def judged(comparisons: list[Comparison]) -> tuple[Status, Comparison]:
    """The status, and the comparison that it rests on."""
    shown = [one for one in comparisons if one.fall.p * len(comparisons) < LEVEL]
    worst = max(shown or comparisons, key=lambda one: one.fall.size)
    if shown and worst.fall.size >= NOTABLE_FALL:
        return "fail" if worst.fall.size >= TELLING_FALL else "note", worst
    overall = [one for one in comparisons if one.fall.metric == "accuracy"]
    least_sure = max(overall, key=lambda one: one.fall.high)
    return "not-applicable" if least_sure.fall.high > GROSS_FALL else "pass", least_sure


def over_time(evidence: Evidence) -> Iterator[Comparison]:
    for forward in evidence.diagnostics.forward if evidence.diagnostics else []:
        model = "A simple model trained on earlier rows"
        later = f"the latest {percent(forward.later_share)}"
        for fall in falls_between(evidence.dataset, forward.earlier, forward.later):
            yield Comparison(
                fall, evidence.dataset.target, model, "others of that time", later, forward.column
            )
    # A model from elsewhere cannot be trained again on the past, but its own answers have dates.
    results, subject = evidence.results, evidence.subject
    if results.models[results.subject].fitted_here or subject.output.predicted is None:
        return
    for column, all_dates in evidence.dataset.dates.items():
        dates = all_dates[evidence.split.test]
        is_later = latest(dates, TEST_SHARE)
        earlier = subject[~is_later & ~np.isnat(dates)]
        for fall in falls_between(evidence.dataset, earlier, subject[is_later]):
            yield Comparison(
                fall,
                evidence.dataset.target,
                "The model",
                "earlier test rows",
                "the latest",
                column,
            )


def time_shift(evidence: Evidence) -> Finding:
    dataset = evidence.dataset
    if not dataset.dates:
        return Finding(
            "not-applicable",
            "No column holds dates that can be read in just one way. If one should, name it "
            "with --time.",
        )
    if not (comparisons := list(over_time(evidence))):
        columns = joined(map(quoted, dataset.dates), "or")
        return Finding(
            "not-applicable", f"Too few earlier and later rows by {columns} can be compared."
        )
    status, comparison = judged(comparisons)
    column = comparison.column
    if status == "not-applicable":
        return Finding(status, f"The rows are too few to tell along {quoted(column)}. {comparison}")
    if status == "pass":
        return Finding(
            status, f"The score is not shown to fall much along {quoted(column)}. {comparison}"
        )
    remedy = "Expect it to fall further, and plan to retrain on recent texts."
    if evidence.split.method == "time" and column == dataset.settings.time:
        remedy = f"The test rows are the latest, so the scores include this fall. {remedy}"
    elif evidence.diagnostics:
        remedy = (
            f"Test on the latest rows: build again with --time {shlex.quote(column)} as the only "
            'split, or set it as `time` under [data] with method = "time" under [split].'
        )
    return Finding(status, f"The score falls along {quoted(column)}. {comparison}", remedy)


def supplied_test_shift(evidence: Evidence) -> Finding:
    results, parts = evidence.results, evidence.dataset.parts
    if evidence.split.method != "holdout" or parts is None or (parts == "train").all():
        return Finding("not-applicable", "This needs a test set that was supplied with the data.")
    if evidence.diagnostics is None:
        return NEEDS_TRAINING
    if results.subject in evidence.validation:
        model, validation, test = (
            "The model",
            evidence.validation[results.subject],
            evidence.subject,
        )
    else:
        model, validation = "A simple model", evidence.probe_on_training_rows
        test = results.predictions["probe"]
    comparisons = [
        Comparison(
            fall, evidence.dataset.target, model, "validation rows", "the supplied test rows"
        )
        for fall in falls_between(evidence.dataset, validation, test)
    ]
    if not comparisons:
        return Finding("not-applicable", "Too few validation and test rows can be compared.")
    status, comparison = judged(comparisons)
    if status == "not-applicable":
        return Finding(status, f"The rows are too few to tell. {comparison}")
    if status == "pass":
        return Finding(status, f"The test set is not shown to score much lower. {comparison}")
    return Finding(
        status,
        f"The test set scores lower than the training rows suggest. {comparison}",
        "Find out how the two were gathered and labelled. If use will be like the test set, "
        "trust its score and train on more such texts. If related rows inflate validation, name "
        "their column with --group.",
    )
