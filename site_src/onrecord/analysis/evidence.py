"""All that an analysis or a check may look at."""

from dataclasses import dataclass
from functools import cached_property

from onrecord.arrays import Floats, Ints
from onrecord.corpus.corpus import Corpus
from onrecord.experiments.diagnostics import Diagnostics
from onrecord.features.store import Store
from onrecord.models.calibration import Calibration
from onrecord.results import Figure, Finding, Results, Run
from onrecord.study.settings import Settings

NEEDS_TRAINING = Finding("not-applicable", "This needs training rows, and the study has none.")
NEEDS_LABELS = Finding("not-applicable", "This needs labels, and the model gives only scores.")


@dataclass(frozen=True)
class Evidence:
    settings: Settings
    corpus: Corpus
    store: Store
    results: Results
    diagnostics: Diagnostics | None  # None in a study with no training rows

    @property
    def subject(self) -> Run:
        return self.results.runs[self.results.subject]

    def figure(self, metric: str, scope: str = "") -> Figure:
        """One of the subject's figures."""
        return self.results.figures[f"{self.results.subject}{scope}.{metric}"]

    @cached_property
    def out_of_fold(self) -> tuple[Ints, Floats]:
        """The sampled training rows, and the probe's calibrated probabilities for them."""
        assert self.diagnostics is not None
        rows, scores = self.diagnostics.rows, self.diagnostics.out_of_fold
        return rows, Calibration.fit(scores, self.corpus.truth[rows]).probabilities(scores)
