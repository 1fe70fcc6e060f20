"""Has anything crossed the split?"""

import shlex
from dataclasses import replace

import numpy as np

from onrecord.evaluation.evidence import NEEDS_TRAINING, Evidence
from onrecord.evaluation.probe import untuned_labels
from onrecord.results import Finding
from onrecord.stats.metrics import point
from onrecord.stats.scoring import difference, estimate
from onrecord.stats.values import Output
from onrecord.wording import counted, decimals, joined, percent, quoted

TELLING_OVERLAP = 0.02
TELLING_DROP = 0.03
GROSS_DROP = 0.15  # rows that cannot rule out even this much have no power


def duplicates(evidence: Evidence) -> Finding:
    dataset = evidence.dataset
    rows, repeats = len(dataset.truth), evidence.results.figures["data.duplicate_rows"].value
    if not repeats:
        return Finding("pass", "No text repeats or nearly repeats another.")
    exact = rows - len(np.unique(dataset.duplicates.original))
    facts = (
        f"Of {rows:,} rows, {counted(exact, 'repeats', 'repeat')} another token for token and "
        f"{counted(repeats - exact, 'nearly does', 'nearly do')}."
    )
    if len(evidence.split.train):
        facts += " No model that onrecord trains sees a copy of a test row."
    if repeats > rows / 2:
        cause = "The scores mostly reflect a few repeated texts."
        return Finding("fail", facts, f"{cause} Remove copies unless use repeats them too.")
    remedy = "Nothing, unless the copies are a fault in how the data was gathered."
    return Finding("note", facts, remedy)


def train_test_overlap(evidence: Evidence) -> Finding:
    results = evidence.results
    if not len(evidence.split.train):
        return NEEDS_TRAINING
    dropped = sum(len(fold.dropped) for fold in evidence.split.folds)
    fitted_here = results.models[results.subject].fitted_here
    if not dropped:
        apart = "No test row has a copy, a near copy or a group among the training rows."
        if fitted_here:
            return Finding("pass", apart)
        unknown = "But the model was trained elsewhere, and onrecord cannot see on what."
        return Finding("not-applicable", f"{apart} {unknown}")
    overlapping = evidence.overlapping(by_group=True)
    how_many = f"{counted(int(overlapping.sum()), 'test row')} ({percent(overlapping.mean())})"
    facts = f"{how_many} had a copy, a near copy or a group among the training rows."
    declared = evidence.settings.models.get(results.subject)
    if fitted_here or getattr(declared, "never_trained_on_this_data", False):
        rows = counted(dropped, "training row")
        facts += f" Before training its models, onrecord dropped {rows}."
        remedy = "Scores published elsewhere on this split may include the overlap."
        return Finding("note", facts, remedy)
    metric = results.subject_metric
    clean = results.figures.get(f"{results.subject}.without_duplicates.{metric}")
    if clean and clean.value is not None:
        title, whole = results.target.metrics[metric].title, evidence.figure(metric)
        facts += f" Without the copies, {title} is {clean} against {whole}."
    remedy = "Retrain the outside model on the rows that `onrecord split` marks as train."
    return Finding("fail" if overlapping.mean() > TELLING_OVERLAP else "note", facts, remedy)


def group_leak(evidence: Evidence) -> Finding:
    dataset, diagnostics = evidence.dataset, evidence.diagnostics
    if diagnostics is None:
        return NEEDS_TRAINING
    if not diagnostics.kept_apart:
        return Finding("not-applicable", "No other column has many values that straddle the split.")
    rows, mixed = diagnostics.rows, evidence.probe_on_training_rows.output
    leaks, undecided = [], []
    for column, (groups, scores) in diagnostics.kept_apart.items():
        sample = replace(dataset.sample(rows), groups=groups)
        apart = Output(untuned_labels(scores, dataset.target), None, False)
        drop = difference("macro_f1", sample, mixed, apart)
        is_shown = drop.p is not None and drop.p * len(diagnostics.kept_apart) < 0.05
        if is_shown and drop.value is not None and drop.value > TELLING_DROP:
            leaks.append((drop.value, column, point("macro_f1", sample, mixed) or 0))
        elif drop.high is None or drop.high > GROSS_DROP:
            undecided.append(column)
    if leaks:
        fall, column, before = max(leaks)
        return Finding(
            "fail",
            f"Scores can lean on recognising {quoted(column)}: a simple model's macro-F1 falls "
            f"from {decimals(before)} to {decimals(before - fall)} when its values are kept apart.",
            f"Build again with --group {shlex.quote(column)}, or set it as `group` under [data].",
        )
    mcc = estimate("mcc", dataset.sample(rows), mixed)
    if mcc.low is None or mcc.low <= 0:
        reason = "A simple model is not shown to beat chance, so it has nothing to lose."
        return Finding("not-applicable", reason)
    columns = joined(map(quoted, undecided or diagnostics.kept_apart), "or")
    if undecided:
        reason = f"There is too little data to tell whether scores lean on {columns}."
        return Finding("not-applicable", reason)
    facts = f"A simple model's score is not shown to fall much when {columns} is kept apart."
    return Finding("pass", facts)
