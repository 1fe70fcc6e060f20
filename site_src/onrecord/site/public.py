"""`results.json`: the public projection of the results. It holds no text, id or group."""

import json
from typing import Any

from onrecord.records.figures import Figures
from onrecord.results import Figure
from onrecord.site.summary import verdict_words

FORMAT = 1


def public_figure(figure: Figure) -> dict[str, Any]:
    return {name: getattr(figure, name) for name in ("value", "low", "high", "n", "method")}


def results_json(figures: Figures) -> str:
    results = figures.results
    by_id = {id: public_figure(figure) for id, figure in figures.all.items()}
    for alias, name in figures.aliases.items():
        own = [id for id in figures.all if id.startswith((f"{name}.", f"{name}["))]
        by_id |= {alias + id.removeprefix(name): by_id[id] for id in own}
    order = list(results.models)
    document = {
        "format": FORMAT,
        "data": {
            "rows": results.data.rows,
            "task": results.target.task,
            "labels": results.data.labels,
            "positive": results.target.positive_label,
            "fingerprint": results.data.fingerprint,
        },
        "metric": results.metric,
        "best": results.best,
        "subject": results.shipped(results.subject),
        "split": {"method": results.split.method, "folds": results.split.folds},
        "models": {
            name: {key: getattr(card, key) for key in ("title", "kind", "converged", "notes")}
            for name, card in results.models.items()
        },
        "figures": by_id,
        "comparisons": [
            {
                "a": a,
                "b": b,
                "verdict": verdict_words(verdict, results.metric),
                "p": verdict.adjusted_p,
            }
            | {key: getattr(verdict.difference, key) for key in ("value", "low", "high", "method")}
            for (a, b), verdict in results.verdicts.items()
            if order.index(a) > order.index(b)
        ],
        "checks": {
            name: {key: getattr(finding, key) for key in ("status", "message", "remedy", "reason")}
            for name, finding in results.checks.items()
        },
        "versions": results.versions,
    }
    return json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n"
