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
    return {
        "classes": results.target.classes,
        "positive": results.target.positive,
        "tokeniser": results.data.tokeniser,
        "shortest": int(np.quantile(results.rows.lengths, 0.01)),
        "models": [
            {
                "name": name,
                "title": results.models[name].title,
                "address": model_address(order.index(name)),
            }
            for name in [*Summary(results).browser_models, "length"]
            if name in order and results.models[name].weights_json
        ],
    }


def threshold_data(results: Results) -> dict[str, Any] | None:
    """The subject's rates at each threshold, for the explorer."""
    predictions, positive = results.predictions[results.subject], results.target.positive
    if (
        positive is None
        or not predictions.output.probabilistic
        or len(np.unique(predictions.truth)) < 2
    ):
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


def excerpts(mistakes: list[Example]) -> list[dict[str, Any]]:
    shown = []
    for mistake in mistakes[:MISTAKES]:
        sureness = "" if mistake.probability is None else f", at {percent(mistake.probability)}"
        cut = (f"{text[:EXCERPT]}…" if len(text) > EXCERPT else text for text in mistake.texts)
        heading = f"{quoted(mistake.label)} taken for {quoted(str(mistake.predicted))}{sureness}"
        shown.append(
            {
                "heading": heading,
                "text": "\n\n".join(cut),
                "label": mistake.label,
                "scopes": mistake.scopes,
            }
        )
    return shown


def mistakes_script(results: Results) -> str:
    by_model = [[name, excerpts(mistakes)] for name, mistakes in results.mistakes.items()]
    return f"onrecord.mistakes = new Map({json.dumps(by_model)});\n"
