"""Has anything crossed the split?"""

import shlex

import numpy as np

from onrecord.analysis.evidence import NEEDS_TRAINING, Evidence
from onrecord.glossary import METRICS
from onrecord.results import Finding
from onrecord.stats.metrics import difference, point
from onrecord.stats.values import Output, Sample
from onrecord.wording import counted, decimals, joined, percent, quoted

TELLING_OVERLAP = 0.02
TELLING_DROP = 0.03


def duplicates(evidence: Evidence) -> Finding:
    corpus = evidence.corpus
    rows, repeats = len(corpus.truth), evidence.results.figures["data.duplicate_rows"].value
    if not repeats:
        return Finding("pass", "No text repeats or nearly repeats another.")
    exact = rows - len(np.unique(corpus.duplicates.original))
    facts = (
        f"Of {rows:,} rows, {exact:,} repeat another token for token and {repeats - exact:,} "
        "nearly do. Copies are kept, but no model here is trained on a copy of a test row."
    )
    if repeats > rows / 2:
        remedy = (
            "The scores mostly reflect a few repeated texts. Remove copies unless use "
            "repeats them too."
        )
        return Finding("fail", facts, remedy)
    return Finding(
        "note", facts, "Nothing, unless the copies are a fault in how the data was gathered."
    )


def train_test_overlap(evidence: Evidence) -> Finding:
    corpus, results = evidence.corpus, evidence.results
    if not len(corpus.train):
        return NEEDS_TRAINING
    dropped = int(corpus.is_dropped.sum())
    if not dropped:
        return Finding(
            "pass", "No test row has a copy, a near copy or a group among the training rows."
        )
    related = np.isin(corpus.groups, corpus.groups[~corpus.is_test])
    overlapping = (corpus.duplicates.copies_of(~corpus.is_test) | related)[corpus.test]
    facts = (
        f"{counted(int(overlapping.sum()), 'test row')} ({percent(overlapping.mean())}) "
        "had a copy, "
        f"a near copy or a group among the training rows."
    )
    declared = getattr(
        evidence.settings.models.get(results.subject), "never_trained_on_this_data", False
    )
    if results.models[results.subject].kind != "predictions" or declared:
        handled = (
            f"{facts} {counted(dropped, 'training row')} dropped before any model here was fitted."
        )
        return Finding(
            "note", handled, "Scores published elsewhere on this split may include the overlap."
        )
    if clean := results.figures.get(f"{results.subject}.without_duplicates.{results.metric}"):
        title, whole = METRICS[results.metric].title, evidence.figure(results.metric)
        facts += f" Without the copies, {title} is {clean} against {whole}."
    remedy = "Retrain the outside model on the rows that `onrecord split` marks as train."
    return Finding("fail" if overlapping.mean() > TELLING_OVERLAP else "note", facts, remedy)


def group_leak(evidence: Evidence) -> Finding:
    corpus, diagnostics = evidence.corpus, evidence.diagnostics
    if diagnostics is None:
        return NEEDS_TRAINING
    if not diagnostics.kept_apart:
        return Finding("not-applicable", "No other column has many values that straddle the split.")
    rows, mixed = diagnostics.rows, Output(diagnostics.out_of_fold.argmax(axis=1), None, False)
    lengths, leaks = corpus.texts.tokens.lengths[rows], []
    for column, (groups, scores) in diagnostics.kept_apart.items():
        sample = Sample(corpus.truth[rows], groups, len(corpus.classes), corpus.positive, lengths)
        apart = Output(scores.argmax(axis=1), None, False)
        drop = difference("macro_f1", sample, mixed, apart)
        is_shown = drop.p is not None and drop.p * len(diagnostics.kept_apart) < 0.05
        if is_shown and drop.value is not None and drop.value > TELLING_DROP:
            leaks.append((drop.value, column, point("macro_f1", sample, mixed) or 0))
    if not leaks:
        columns = joined(map(quoted, diagnostics.kept_apart), "or")
        return Finding("pass", f"The score is not shown to fall when {columns} is kept apart.")
    fall, column, before = max(leaks)
    return Finding(
        "fail",
        f"The score leans on recognising {quoted(column)}: a simple model's macro-F1 falls from "
        f"{decimals(before)} to {decimals(before - fall)} when its values are kept apart.",
        f"Build again with --group {shlex.quote(column)}, or set it as `group` under [data].",
    )
