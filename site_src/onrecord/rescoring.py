"""A snapshot's subject on later test rows and labels, and never on a row that it trained on."""

from dataclasses import replace

from onrecord.arrays import Ints
from onrecord.errors import InputError
from onrecord.evaluation.metric_figures import metric_figures
from onrecord.history.pairing import Pairing
from onrecord.history.snapshots import Rescored, RunModel, Snapshot
from onrecord.results import RESCORED, Figure, Predictions, Results, figure_id
from onrecord.stats.values import Output
from onrecord.wording import counted


def rescore(snapshot: Snapshot, results: Results, run: RunModel | None) -> Rescored:
    """Stored answers serve where there are any. `run` is None where the texts are not at hand."""
    old, name = snapshot.read()[0], figure_id(RESCORED, snapshot.name)
    pairing = Pairing(old, results)
    test = pairing.test_rows
    answered = test[pairing.is_answered[test]]
    unseen = test[~pairing.is_answered[test] & pairing.is_unseen[test]]
    parts = [pairing.answers(old.predictions[old.subject], answered)]
    left_out = [unfit_rows(pairing, len(test) - len(answered) - len(unseen))]
    if len(unseen):
        try:
            parts.append(pairing.predictions(unseen, answers_of(snapshot, unseen, run)))
        except InputError as reason:
            rows = counted(len(unseen), "row")
            left_out.append(f"The old subject cannot be run on {rows} that it never met: {reason}")

    title = f"{old.models[old.subject].title}, from {snapshot.name}"
    predictions = replace(Predictions.pooled(parts), title=title, family=name, by_scope=True)
    figures = metric_figures(replace(results, predictions={name: predictions}), name)
    method = " ".join(filter(None, left_out)) or "counted"
    count = Figure("count", f"{title}: test rows scored", method, len(predictions.keys))
    return Rescored(name, predictions, dict(figures) | {f"{name}.test_rows": count})


def answers_of(snapshot: Snapshot, rows: Ints, run: RunModel | None) -> Output:
    if snapshot.model_file is None:
        raise InputError("its snapshot holds no model.")
    if run is None:
        raise InputError("a snapshot holds no texts.")
    return run(snapshot, rows)


def unfit_rows(pairing: Pairing, count: int) -> str:
    if not count:
        return ""
    rows = counted(count, "test row")
    if pairing.is_recognised:
        return f"The old subject trained on {rows} or on their groups, so those are left out."
    return (
        f"The old subject may have trained on {rows}, so those are left out. Most of its "
        "training rows are gone, and could have come back reworded."
    )
