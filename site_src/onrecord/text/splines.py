"""A block that lets a linear model bend: each measure becomes a line through a few knots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from onrecord.arrays import Floats, Ints
from onrecord.text.store import FeatureStore


@dataclass(frozen=True)
class Splines:
    family: str
    knots: int = 9

    def fit(self, store: FeatureStore, rows: Ints, truth: Ints) -> FittedSplines:
        levels = np.linspace(0.005, 0.995, self.knots)
        measures = store.measures(self.family).items()
        knots = {name: np.unique(np.quantile(v[rows], levels).round(5)) for name, v in measures}
        return FittedSplines(self.family, knots)


@dataclass(frozen=True)
class FittedSplines:
    family: str
    knots: dict[str, Floats]

    def transform(self, store: FeatureStore, rows: Ints) -> sparse.csr_array:
        """One ramp between each two knots, so that regularisation favours a smooth line."""
        measures = store.measures(self.family)
        ramps = [
            ((measures[name][rows, None] - knots[:-1]) / np.diff(knots)).clip(0, 1) - 0.5
            for name, knots in self.knots.items()
        ]
        return sparse.csr_array(np.hstack(ramps))

    def export(self, store: FeatureStore) -> dict[str, Any]:
        names = [
            f"{name}, step {step}"
            for name, knots in self.knots.items()
            for step in range(1, len(knots))
        ]
        knots = [[name, values.tolist()] for name, values in self.knots.items()]
        return {"unit": "curves", "family": self.family, "knots": knots, "names": names}
