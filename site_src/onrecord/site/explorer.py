"""The subject's rates at each threshold, for a reader to step through."""

from typing import Any

import numpy as np

from onrecord.arrays import Floats
from onrecord.records.figures import Figures
from onrecord.wording import decimals

STEPS = np.linspace(0, 1, 201)
LEAST_PLACES, MOST_PLACES = 3, 15
KEPT_APART = 0.9  # the share of the quantiles that must still differ once they are rounded


def explorer_data(figures: Figures) -> dict[str, Any] | None:
    results = figures.results
    predictions, positive = results.predictions[results.subject], results.target.positive
    output = predictions.output
    if positive is None or output.scores is None or len(np.unique(predictions.truth)) < 2:
        return None
    is_positive, scores = predictions.forecasts(positive)
    thresholds, places = thresholds_for(scores[np.isfinite(scores)], output.probabilistic)

    def flagged(among: Floats) -> list[float]:
        return list((1 - np.searchsorted(np.sort(among), thresholds) / len(among)).tolist())

    recall, false_positive_rate = flagged(scores[is_positive]), flagged(scores[~is_positive])
    own, start = None, len(thresholds) // 2
    if output.predicted is not None:
        rates = [figures[f"subject.{n}"].figure.value for n in ("recall", "false_positive_rate")]
        gaps = np.abs(np.column_stack([recall, false_positive_rate]) - rates).sum(axis=1)
        start, words = int(gaps.argmin()), "its own labels"
        threshold = results.figures.get(f"{results.subject}.threshold")
        # Folds, domains and a file's own labels each make labels that no one threshold gives.
        if threshold and np.array_equal(scores >= threshold.value, output.predicted == positive):
            words = decimals(threshold.value, places=places)
        own = {"words": words, "recall": rates[0], "falsePositiveRate": rates[1]}
    return {
        "thresholds": thresholds.tolist(),
        "places": places,
        "start": start,
        "own": own,
        "recall": recall,
        "falsePositiveRate": false_positive_rate,
        "prevalence": float(is_positive.mean()),
        "positive": results.target.positive_label,
        "negative": results.target.negative_label,
    }


def thresholds_for(scores: Floats, are_probabilities: bool) -> tuple[Floats, int]:
    """The scores' quantiles, at the fewest decimal places that keep them apart."""
    quantiles = np.unique(np.quantile(scores.astype(float), STEPS, method="lower"))
    for places in range(LEAST_PLACES, MOST_PLACES + 1):
        rounded = np.unique(np.floor(quantiles * 10**places)) / 10**places
        if len(rounded) >= KEPT_APART * len(quantiles):
            break
    return np.union1d(rounded, STEPS.round(3) if are_probabilities else []), places
