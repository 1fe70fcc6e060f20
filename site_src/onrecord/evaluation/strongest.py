"""The terms that count most for and against each class, in a linear model."""

import json

import numpy as np

from onrecord.results import StrongestTerms

EACH_WAY = 10


def strongest_terms(weights_json: str, classes: list[str]) -> StrongestTerms:
    pipeline, by_label = json.loads(weights_json)[0], {}
    names = [name for block in pipeline["blocks"] for name in block["names"]]
    present = [classes[place] for place in pipeline["present"]]
    for place, label in enumerate(present):
        is_binary = len(pipeline["columns"]) == 1  # its weights then favour the second class
        column = pipeline["columns"][0 if is_binary else place]
        sign = -1 if is_binary and place == 0 and len(present) == 2 else 1
        weights = sign * pipeline["slope"] * pipeline["step"] * np.array(column["steps"])
        order = np.argsort(-weights, kind="stable")
        if len(order) > 2 * EACH_WAY:
            order = np.r_[order[:EACH_WAY], order[-EACH_WAY:]]
        terms = [names[term] for term in np.cumsum(column["gaps"], dtype=int)[order]]
        by_label[label] = list(zip(terms, weights[order].tolist(), strict=True))
    return StrongestTerms(pipeline["domain"], by_label)
