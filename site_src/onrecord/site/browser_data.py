"""What the detector and the weights are given."""

import json
from typing import Any

import numpy as np

from onrecord.results import LABEL_SEPARATOR, Results
from onrecord.site.summary import Summary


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
        "isMultilabel": results.target.is_multilabel,
        "labelSeparator": LABEL_SEPARATOR,
        "tokeniser": results.data.tokeniser,
        "shortest": int(np.quantile(results.rows.lengths, 0.01)),
        "models": models,
    }
