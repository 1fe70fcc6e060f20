"""Texts for the detector to open on, made of terms that the site publishes anyway."""

import json
from typing import Any

import numpy as np

from onrecord.glossary import IN_BOTH, IN_ONE
from onrecord.records.figures import Figures
from onrecord.results import Example, Results
from onrecord.site.summary import Summary

TEXTS = 6
FEWEST_WORDS = 8
HANDY, LONGEST = 200, 20_000  # characters


def offered_texts(figures: Figures, shows_texts: bool) -> list[Example]:
    """The first is the one to open on. A short sample leaves the answer in sight."""
    if shows_texts:
        samples = [
            s._replace(texts=[t[:LONGEST] for t in s.texts]) for s in figures.results.samples
        ]
        return sorted(samples, key=lambda sample: abs(sum(map(len, sample.texts)) - HANDY))
    return figures.cache.get(("composed", figures.key), lambda: compose(figures.results))


def compose(results: Results) -> list[Example]:
    """One for each of the classes that it knows best, of the words that count most towards it."""
    summary, classes = Summary(results), results.target.classes
    card = results.models[summary.browser_models[0]]
    pipeline = json.loads(card.weights_json or "")[0]
    length = max(FEWEST_WORDS, int(np.quantile(results.rows.lengths, 0.02)))
    columns, present = len(results.data.reading["text"]), pipeline["present"]
    places = {label: place for place, label in enumerate(summary.worst_first(card.name))}
    order = sorted(present, key=lambda k: (k != results.target.positive, -places[classes[k]]))
    examples = []
    for label in order[:TEXTS]:
        terms = words_towards(pipeline, present.index(label))[:length]
        texts = [
            " ".join(
                term.removeprefix(IN_BOTH).removeprefix(IN_ONE)
                for place, term in enumerate(terms)
                if term.startswith(IN_BOTH) or place % columns == column
            )
            for column in range(columns)
        ]
        if all(texts):
            examples.append(Example("", texts, (classes[label],), None, None))
    return examples


def words_towards(pipeline: dict[str, Any], place: int) -> list[str]:
    """Single words alone, since phrases set end to end could spell out a passage."""
    is_binary = len(pipeline["columns"]) == 1  # its weights then favour the second class
    column = pipeline["columns"][0 if is_binary else place]
    steps = np.array(column["steps"]) * (-1 if is_binary and place == 0 else 1)
    counts = np.array(column["inside"])
    if is_binary and place == 0:
        counts = np.array(pipeline["documentFrequency"]) - counts
    terms = [(block["unit"], name) for block in pipeline["blocks"] for name in block["names"]]
    places = np.cumsum(column["gaps"], dtype=int)
    pull = steps * np.log1p(counts)  # a rare word's weight is mostly luck
    strongest = places[np.argsort(-pull, kind="stable")[: np.count_nonzero(pull > 0)]]
    return [
        name
        for unit, name in map(terms.__getitem__, strongest)
        if "<" not in name and (unit == "pair" or (unit == "words" and " " not in name))
    ]
