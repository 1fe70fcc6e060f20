"""What it costs to use a model, in money and in time."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from onrecord.arrays import Floats
from onrecord.data.predictions.usage import Amounts
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.metric_figures import NamedFigures
from onrecord.evaluation.setup import Setup
from onrecord.glossary import USAGE
from onrecord.models.model import Model
from onrecord.results import Figure
from onrecord.study.settings import ModelSettings, Settings
from onrecord.text.store import FeatureStore
from onrecord.text.texts import Texts
from onrecord.text.tokens import tokenise

TIMED_TEXTS = 40


def compares_usage(settings: Settings) -> bool:
    """Timing single texts takes a while, so it is done only where something stands beside it."""
    return any(
        model.function is not None
        or model.cascade
        or model.cost is not None
        or hasattr(model, "latency")
        for model in settings.models.values()
    )


def time_single_texts(model: Model, setup: Setup) -> Amounts:
    """From a raw text to its label, as a service would. The rows are in random order already."""
    dataset, test, seconds = setup.dataset, setup.split.test, []
    for row in test[:TIMED_TEXTS].tolist():
        columns, others = dataset.texts.columns[row], dataset.texts.others.slice(row, 1)
        started = time.perf_counter()
        tokens = tokenise(columns, dataset.settings.tokens or "words")
        store = FeatureStore(Texts(columns, tokens, dataset.texts.domains[[row]], others))
        model.predict(store, np.arange(1))
        seconds.append(time.perf_counter() - started)
    timed = seconds[1:] or seconds  # the first also pays for loading and compiling
    method = f"measured on {len(timed)} test texts, one at a time, on the machine that built this"
    return Amounts(np.resize(timed, (1, len(test))), method)


def cost_of(evaluated: Evaluated, declared: ModelSettings | None, rows: int) -> Amounts | None:
    if declared and isinstance(declared.cost, int | float):
        return Amounts(np.full((1, rows), float(declared.cost)), "as the study declares")
    if evaluated.model:
        return Amounts(np.zeros((1, rows)), "it runs on your machine, whose price is not counted")
    return evaluated.usage.cost


def usage_figures(evaluated: Evaluated) -> NamedFigures:
    cost, seconds = evaluated.usage
    found: dict[str, tuple[Amounts | None, Callable[[Floats], Any]]] = {
        "cost_per_1000": (cost, lambda values: 1000 * np.nanmean(values)),
        "latency_median": (seconds, np.nanmedian),
        "latency_p95": (seconds, lambda values: np.nanquantile(values, 0.95)),
    }
    for key, (amounts, summarise) in found.items():
        about = f"{evaluated.card.title}: {USAGE[key].title}"
        value = None if amounts is None else float(summarise(amounts.values))
        method = "not known for this model" if amounts is None else amounts.method
        yield f"{evaluated.card.name}.{key}", Figure(USAGE[key].kind, about, method, value)
