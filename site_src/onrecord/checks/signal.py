"""Is there a result at all, and how firmly is it measured?"""

import numpy as np

from onrecord.arrays import Floats, Mask
from onrecord.evaluation.evidence import NEEDS_LABELS, Evidence
from onrecord.results import Finding
from onrecord.stats.curves import reliability
from onrecord.stats.labelling import label_counts, names_of
from onrecord.stats.scoring import difference
from onrecord.wording import counted, decimals, joined, percent, quoted

CALIBRATION_GAP = 0.05  # beyond what chance alone gives a perfect forecaster
WIDE, TOO_WIDE, FEW_ROWS = 0.1, 0.2, 30
NO_SIGNAL = (
    "Check that the labels belong to these texts. If they do, try more rows or other inputs."
)


def no_signal(evidence: Evidence) -> Finding:
    results, mcc, auc = evidence.results, evidence.figure("mcc"), evidence.figure("auc")
    is_file = results.models[results.subject].kind in ("predictions", "function")
    section = f"[models.{results.subject}]"
    # Far below chance is a signal read the wrong way round, and no sign of a weak model.
    if results.runs_backwards(results.subject, "auc"):
        remedy = f"Check which {results.target.noun} each score is for."
        if is_file and results.target.positive is not None:
            remedy += f" Declare it as `score_for` under {section}, or mend the column's name."
        facts = f"The model's scores run backwards: its AUC is {auc}, where guessing gives 0.5."
        return Finding("fail", facts, remedy)
    if results.runs_backwards(results.subject, "mcc"):
        remedy = f"Check whether its {results.target.nouns} are swapped."
        if is_file:
            remedy += f" If so, map them with `labels` under {section}."
        facts = f"The model's labels run backwards: their MCC is {mcc}, where guessing gives 0."
        return Finding("fail", facts, remedy)

    if evidence.subject.output.predicted is None and auc.low is not None:
        ranking = f"AUC is {auc}, where guessing gives 0.5"
        if auc.low > 0.5:
            return Finding("pass", f"Its {ranking}.")
        return Finding("fail", f"The model is not shown to beat chance: its {ranking}.", NO_SIGNAL)
    if mcc.low is None:
        return Finding("not-applicable", f"MCC is undefined: {mcc.method}.")
    correlation = f"correlation with the truth (MCC) is {mcc}, where guessing gives 0"
    if mcc.low > 0:
        return Finding("pass", f"Its {correlation}.")
    if auc.low is not None and auc.low > 0.5:
        return Finding(
            "fail",
            f"The model's labels are not shown to beat chance: their {correlation}. Its scores do "
            f"carry some signal, with AUC {auc}.",
            "Gather more rows, and set the threshold on validation rows.",
        )
    return Finding("fail", f"The model is not shown to beat chance: its {correlation}.", NO_SIGNAL)


def below_majority(evidence: Evidence) -> Finding:
    results, predictions = evidence.results, evidence.subject
    constant = results.predictions["majority"].output
    if predictions.output.predicted is None or constant.predicted is None:
        return NEEDS_LABELS
    # Thresholds that find rare labels always cost exact matches, which is no fault.
    metric = "micro_f1" if results.target.is_multilabel else "accuracy"
    gap = difference(metric, results.sample(predictions), predictions.output, constant)
    if gap.low is None or gap.high is None:
        return Finding("not-applicable", f"The two cannot be compared: {gap.method}.")
    label = joined(map(quoted, names_of(constant.predicted[0], results.target.classes)))
    ours, theirs = evidence.figure(metric).value, results.figures[f"majority.{metric}"].value
    answering = f"always answering {label or 'with no label'}"
    facts = f"It labels {percent(ours)} of test texts rightly; {answering} gets {percent(theirs)}."
    if results.target.is_multilabel:
        facts = f"Its micro-F1 is {decimals(ours)}; {answering} gets {decimals(theirs)}."
    title = results.target.metrics[metric].title
    remedy = f"Do not quote {title} alone: judge by macro-F1 or MCC, and revisit the threshold."
    if gap.high < 0:
        worse = "The model is less accurate than one constant answer."
        return Finding("fail", f"{worse} {facts}", remedy)
    if gap.low <= 0:
        unproven = "The model is not shown to be more accurate than one constant answer."
        return Finding("note", f"{unproven} {facts}", remedy)
    exact, constantly = evidence.figure("accuracy"), results.figures["majority.accuracy"]
    if exact.value < constantly.value:
        facts += (
            f" But it gets every label of a text right less often: {percent(exact.value)} against "
            f"{percent(constantly.value)}."
        )
        return Finding("note", facts, 'If whole texts must be right, set metric = "accuracy".')
    return Finding("pass", facts)


def calibration_gap(happened: Mask, probabilities: Floats) -> float:
    forecast, observed, rows = reliability(happened, probabilities)
    return float(np.average(np.abs(forecast - observed), weights=rows))


def miscalibrated(evidence: Evidence) -> Finding:
    predictions, positive = evidence.subject, evidence.dataset.target.positive
    if not predictions.output.probabilistic:
        return Finding("not-applicable", "The model gives no probabilities.")
    happened, probabilities = predictions.forecasts(positive)
    # A perfect forecaster shows a gap too. Rows of a group share one draw, to be safe.
    groups = np.unique(evidence.dataset.groups[evidence.split.test], return_inverse=True)[1]
    draws = np.random.default_rng(0)
    simulations = int(np.clip(2_000_000 // len(probabilities), 10, 200))
    by_chance = [
        calibration_gap(draws.random(len(groups))[groups] < probabilities, probabilities)
        for _ in range(simulations)
    ]
    gap = calibration_gap(happened, probabilities)
    facts = (
        f"Its probabilities are off by {100 * gap:.1f} points on average, where luck alone would "
        f"give {100 * np.mean(by_chance):.1f}."
    )
    remedy = "Read its probabilities as a ranking only, or recalibrate on rows like the test rows."
    is_suspect = gap - np.mean(by_chance) > CALIBRATION_GAP
    if is_suspect and gap > max(by_chance):
        return Finding("fail", facts, remedy)
    could_hide = max(by_chance) - np.mean(by_chance) > 2 * CALIBRATION_GAP
    if is_suspect or could_hide:
        return Finding("not-applicable", f"The test rows are too few to tell. {facts}")
    return Finding("pass", facts)


def small_test_set(evidence: Evidence) -> Finding:
    results = evidence.results
    metric = results.subject_metric
    headline = evidence.figure(metric)
    sizes = label_counts(evidence.subject.truth, len(results.target.classes))
    rarest = quoted(results.target.classes[sizes.argmin()])
    rows = counted(len(evidence.subject.truth), "test row")
    facts = (
        f"On {rows}, {results.target.metrics[metric].title} is {headline}; "
        f"the rarest {results.target.noun}, {rarest}, has {counted(int(sizes.min()), 'row')}."
    )
    if metric != results.metric:
        reason = evidence.figure(results.metric).method
        facts += f" Its {results.target.metrics[results.metric].title} is undefined: {reason}."
    remedy = "Label more texts: four times the test groups roughly halves an interval."
    width = 1.0 if headline.low is None or headline.high is None else headline.high - headline.low
    width /= 2 if metric == "mcc" else 1  # MCC runs from -1 to 1
    if width > TOO_WIDE:
        return Finding("fail", f"The test set is too small to pin the score down. {facts}", remedy)
    if width > WIDE or sizes.min() < FEW_ROWS:
        return Finding("note", facts, remedy)
    return Finding("pass", facts)
