"""What the pages' scripts are given."""

import json
from typing import Any

import numpy as np

from onrecord.results import Example, Results
from onrecord.site.summary import Summary
from onrecord.wording import percent, quoted

THRESHOLDS = np.linspace(0, 1, 201)
MISTAKES, EXCERPT = 100, 600


def model_address(place: int) -> str:
    return f"models/{place}.js"


def model_scripts(results: Results) -> dict[str, str | bytes]:
    """Ordinary scripts, since a page opened from a file may not fetch anything."""
    return {
        model_address(place): f"onrecord.receive({json.dumps(name)}, {card.weights_json});\n"
        for place, (name, card) in enumerate(results.models.items())
        if card.weights_json
    }


def study_data(results: Results) -> dict[str, Any]:
    order = list(results.models)
    models = [
        {"name": name, "title": card.title, "address": model_address(order.index(name))}
        for name in [*Summary(results).browser_models, "length"]
        if (card := results.models.get(name)) and card.weights_json
    ]
    return {
        "classes": results.target.classes,
        "positive": results.target.positive,
        "tokeniser": results.data.tokeniser,
        "shortest": int(np.quantile(results.rows.lengths, 0.01)),
        "models": models,
    }


def threshold_data(results: Results) -> dict[str, Any] | None:
    """The subject's rates at each threshold, for the explorer."""
    predictions, positive = results.predictions[results.subject], results.target.positive
    has_both_classes = len(np.unique(predictions.truth)) > 1
    if positive is None or not predictions.output.probabilistic or not has_both_classes:
        return None
    is_positive, chances = predictions.forecasts(positive)
    own = results.figures.get(f"{results.subject}.threshold")
    start = own.value if own else 0.5
    thresholds = np.union1d(THRESHOLDS, [start])

    def flagged(scores: np.ndarray) -> list[float]:
        below = np.searchsorted(np.sort(scores), thresholds)
        return [round(1 - count / len(scores), 6) for count in below.tolist()]

    return {
        "thresholds": thresholds.tolist(),
        "start": int(np.searchsorted(thresholds, start)),
        "recall": flagged(chances[is_positive]),
        "falsePositiveRate": flagged(chances[~is_positive]),
        "prevalence": float(is_positive.mean()),
        "positive": results.target.positive_label,
        "negative": results.target.negative_label,
    }


def excerpt(mistake: Example) -> dict[str, Any]:
    sureness = "" if mistake.probability is None else f", at {percent(mistake.probability)}"
    heading = f"{quoted(mistake.label)} taken for {quoted(str(mistake.predicted))}{sureness}"
    if mistake.predicted is None:
        heading = f"{quoted(mistake.label)}, given no answer"
    text = "\n\n".join(f"{t[:EXCERPT]}…" if len(t) > EXCERPT else t for t in mistake.texts)
    return {"heading": heading, "text": text, "label": mistake.label, "scopes": mistake.scopes}


def mistakes_script(results: Results) -> str:
    mistakes = results.mistakes
    by_model = [[name, list(map(excerpt, mistakes[name][:MISTAKES]))] for name in mistakes]
    return f"onrecord.mistakes = new Map({json.dumps(by_model)});\n"
