"""Results as JSON and arrays, and back: format 1. Only what is named here reaches a snapshot."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from onrecord.arrays import Ints, Mask
from onrecord.history.scores import restored_scores, stored_scores
from onrecord.results import (
    DataCard,
    EncoderCard,
    Figure,
    FigureKey,
    Finding,
    ModelCard,
    Period,
    Predictions,
    Results,
    RowHashes,
    Rows,
    Scope,
    SplitCard,
    StrongestTerms,
    Verdict,
)
from onrecord.stats.labelling import is_multilabel
from onrecord.stats.values import Difference, Output
from onrecord.target import Target

Document = dict[str, Any]
Verdicts = dict[tuple[str, str], Verdict]


@dataclass(frozen=True)
class SplitRows:
    """The rows and their sides, which are stored apart since each new split reads them."""

    rows: Rows
    tested_in: Ints
    is_trained: Mask


def narrow(numbers: Any) -> Any:
    """In the smallest type of integer that holds them."""
    ends = numbers.min(initial=0), numbers.max(initial=0)
    if ends[0] >= 0:
        return numbers.astype(np.min_scalar_type(ends[1]))
    return numbers.astype(np.min_scalar_type(min(ends[0], -1 - ends[1])))


def widened(numbers: Any) -> Ints:
    return np.asarray(numbers, dtype=np.int8 if is_multilabel(numbers) else np.int64)


def stored_rows(results: Results) -> Document:
    rows = results.rows
    # Each row names its group by how far back the group's first row lies: mostly, not at all.
    _, first, group = np.unique(rows.groups, return_index=True, return_inverse=True)
    columns = rows.hashes._asdict() | {
        "label": rows.truth,
        "length": rows.lengths,
        "since_first_of_group": np.arange(len(group)) - first[group],
        "tested_in": results.tested_in,
    }
    return {name: narrow(column) for name, column in columns.items()} | {
        "is_trained": results.is_trained
    }


def restored_rows(stored: Document) -> SplitRows:
    """A row's key is now its position."""
    hashes = RowHashes(*(stored[name].astype(np.uint64) for name in RowHashes._fields))
    places = np.arange(len(hashes.text))
    truth, lengths, since_first, tested_in = (
        widened(stored[name]) for name in ("label", "length", "since_first_of_group", "tested_in")
    )
    rows = Rows(places.astype(np.uint64), truth, places - since_first, lengths, hashes)
    return SplitRows(rows, tested_in, stored["is_trained"])


def stored_results(results: Results, differences: Verdicts) -> Document:
    """`differences` are those that records cite, by the ids of their two figures."""
    return {
        "rows": results.data.rows,
        "labels": list(results.data.labels.items()),
        "fingerprint": results.data.fingerprint,
        "target": asdict(results.target),
        "split": asdict(results.split),
        "metric": results.metric,
        "seed": results.seed,
        "best": results.best,
        "subject": results.subject,
        "versions": results.versions,
        "target_accuracy": results.target_accuracy,
        "models": [asdict(replace(card, weights_json=None)) for card in results.models.values()],
        "predictions": [
            {"name": name} | stored_predictions(predictions, results)
            for name, predictions in results.predictions.items()
        ],
        "scopes": [{"key": key} | asdict(scope) for key, scope in results.scopes.items()],
        "periods": [
            {"key": key} | asdict(p) | {"start": p.start.isoformat(), "end": p.end.isoformat()}
            for key, p in results.periods.items()
        ],
        "figures": [{"id": id} | stored_figure(figure) for id, figure in results.figures.items()],
        "verdicts": stored_verdicts(results.verdicts),
        "differences": stored_verdicts(differences),
        "checks": {n: found._replace(private="")._asdict() for n, found in results.checks.items()},
    }


def restored_results(stored: Document, split_rows: SplitRows) -> tuple[Results, Verdicts]:
    target = Target(**stored["target"])
    data = DataCard(stored["rows"], dict(stored["labels"]), {}, [], stored["fingerprint"], {}, True)
    results = Results(
        data=data,
        target=target,
        split=SplitCard(**stored["split"]),
        rows=split_rows.rows,
        is_trained=split_rows.is_trained,
        **{name: stored[name] for name in ("metric", "seed", "best", "subject", "versions")},
        target_accuracy=stored["target_accuracy"],
        models={card["name"]: restored_card(card) for card in stored["models"]},
        predictions={p["name"]: restored_predictions(p, target) for p in stored["predictions"]},
        scopes=dict(restored_scope(**scope) for scope in stored["scopes"]),
        periods=dict(restored_period(**period) for period in stored["periods"]),
        figures=dict(restored_figure(**figure) for figure in stored["figures"]),
        checks={name: Finding(**found) for name, found in stored["checks"].items()},
        verdicts=restored_verdicts(stored["verdicts"]),
    )
    return results, restored_verdicts(stored["differences"])


def stored_predictions(predictions: Predictions, results: Results) -> Document:
    truth = predictions.truth
    return {
        "gaps": narrow(np.diff(results.rows.locate(predictions.keys), prepend=0)),
        "folds": narrow(predictions.folds),
        "truth": narrow(truth),
        "runs": [stored_run(run, truth, results.target) for run in predictions.output.runs],
        "title": predictions.title,
        "family": predictions.family,
        "by_scope": predictions.by_scope,
    }


def restored_predictions(stored: Document, target: Target) -> Predictions:
    output = Output.of_runs([restored_run(run, target) for run in stored["runs"]])
    keys = np.cumsum(stored["gaps"], dtype=np.int64).astype(np.uint64)
    folds, truth = widened(stored["folds"]), widened(stored["truth"])
    return Predictions(
        keys, folds, truth, output, stored["title"], stored["family"], stored["by_scope"]
    )


def stored_run(run: Output, truth: Ints, target: Target) -> Document:
    scores = None if run.scores is None else stored_scores(run.scores, truth, target.positive)
    return {
        "predicted": None if run.predicted is None else narrow(run.predicted),
        "scores": scores,
        "probabilistic": run.probabilistic,
        "confidence": None if run.confidence is None else run.confidence.astype(np.float32),
    }


def restored_run(stored: Document, target: Target) -> Output:
    predicted, scores, probabilistic = (stored[n] for n in ("predicted", "scores", "probabilistic"))
    return Output(
        None if predicted is None else widened(predicted),
        None if scores is None else restored_scores(scores, target.positive, probabilistic),
        probabilistic,
        stored["confidence"],
    )


def restored_card(stored: Document) -> ModelCard:
    strongest = stored["strongest"] and StrongestTerms(*stored["strongest"])
    pretrained = EncoderCard(**stored["pretrained"]) if stored.get("pretrained") else None
    return replace(ModelCard(**stored), strongest=strongest, pretrained=pretrained)


def restored_scope(key: str, **stored: Any) -> tuple[str, Scope]:
    return key, Scope(**stored)


def restored_period(key: str, start: str, end: str, **stored: Any) -> tuple[str, Period]:
    first, last = datetime.fromisoformat(start), datetime.fromisoformat(end)
    return key, Period(**stored, start=first, end=last)


def stored_figure(figure: Figure) -> Document:
    return figure._asdict() | {"key": figure.key and figure.key._asdict()}


def restored_figure(id: str, key: Document | None, **stored: Any) -> tuple[str, Figure]:
    return id, Figure(**stored, key=FigureKey(**key) if key else None)


def stored_verdicts(verdicts: Verdicts) -> list[Document]:
    return [
        verdict._asdict() | {"a": a, "b": b, "difference": asdict(verdict.difference)}
        for (a, b), verdict in verdicts.items()
    ]


def restored_verdicts(stored: list[Document]) -> Verdicts:
    def restored(a: str, b: str, difference: Document, **rest: Any) -> Any:
        return (a, b), Verdict(Difference(**difference), **rest)

    return dict(restored(**verdict) for verdict in stored)
