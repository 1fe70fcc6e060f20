"""Training a model without the test rows: tune, calibrate, set the threshold, then refit."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.evaluation.setup import Setup
from onrecord.models.calibration import Calibration
from onrecord.models.fitting import Fit, fit, sample, score_rows
from onrecord.models.model import Model, Pipeline, serving
from onrecord.models.spec import ModelSpec
from onrecord.results import Predictions
from onrecord.splits.split import Fold
from onrecord.stats.label_thresholds import label_thresholds
from onrecord.stats.metrics import METRICS, point
from onrecord.stats.operating import THRESHOLD_METRICS, best_threshold
from onrecord.stats.values import Output
from onrecord.target import Rule
from onrecord.text.texts import NO_DOMAIN
from onrecord.wording import quoted

ALL_FOLDS_ROWS = 10_000  # up to here every fold validates in turn; above, one holdout does
ALL_FOLDS_CELLS = 50_000  # the same for rows times classes, since each class is a fit of its own
FEW_ROWS = 1_000  # up to here one fold is too small to choose by, however many classes there are
NETWORK_REFIT_ROWS = 10_000  # above this, one more fold is not worth training twice
TUNING_ROWS = 25_000

Candidate = dict[str, Any]  # one set of options to try


class Trained(NamedTuple):
    model: Model
    validation: Predictions
    notes: list[str]


class Validated(NamedTuple):
    pipeline: Pipeline  # as fitted for the last validation fold
    rows: Ints
    output: Output


@dataclass(frozen=True)
class Trainer:
    setup: Setup
    spec: ModelSpec
    metric: str
    fits: dict[tuple[bytes, str], Fit] = field(default_factory=dict)  # by rows and options

    def train(self, fold: Fold) -> Trained:
        if not self.spec.features:
            # One guess for all folds: each fold's own would lean away from that fold's classes.
            fold = self.setup.split.final
        if not len(fold.train):  # a baseline can still guess from the test rows' mix of classes
            fold = replace(fold, train=fold.test, validation=(fold,))
        dataset = self.setup.dataset
        subsets, notes = self.rows_by_domain(fold)
        if any(map(self.is_fitted_once, subsets.values())):
            notes.append("Fitted once, without the validation rows that stopped its training.")
        pipelines, validation = {}, []
        for domain, rows in subsets.items():
            pipelines[domain], held_out, output = self.tune_and_refit(fold, rows)
            is_served = serving(dataset.texts.domains[held_out], list(subsets)) == domain
            validation.append(self.setup.predictions(held_out[is_served], output[is_served]))
        return Trained(Model(dataset.target, pipelines), Predictions.pooled(validation), notes)

    def rows_by_domain(self, fold: Fold) -> tuple[dict[int, Ints], list[str]]:
        dataset, rows, subsets, notes = self.setup.dataset, fold.train, {}, []
        for domain, name in enumerate(dataset.domain_names if self.spec.per_domain else []):
            own = rows[dataset.texts.domains[rows] == domain]
            groups, truth = dataset.groups[own], dataset.strata[own]
            learnable = sum(len(np.unique(groups[truth == k])) >= 3 for k in np.unique(truth))
            # Under a time split, a domain may have ended before the validation rows begin.
            if learnable > 1 and self.validation_folds(fold, own):
                subsets[domain] = own
            else:
                notes.append(
                    f"The domain {quoted(name)} has too few training rows outside one class, "
                    "or no validation rows, so the pooled model serves it."
                )
        if notes or not subsets:
            subsets[NO_DOMAIN] = rows
        return subsets, notes

    def is_fitted_once(self, rows: Ints) -> bool:
        return self.spec.stops_early and len(rows) > NETWORK_REFIT_ROWS

    def tune_and_refit(self, fold: Fold, rows: Ints) -> Validated:
        task, tuned = self.setup.task, self.spec.tuned
        candidates = [
            {**self.spec.options, **dict(zip(tuned, values, strict=True))}
            for values in product(*tuned.values())
        ]
        if len(candidates) > 1 and len(rows) > 1.5 * TUNING_ROWS:
            few = sample(rows, task.truth, TUNING_ROWS)
            candidates = [self.validate(fold, few, candidates).pipeline.options]
        best = self.validate(fold, rows, candidates)
        final = replace(best.pipeline, fit=self.refit(rows, best.pipeline))
        if final.fit.is_guess and self.spec.features:
            # A tuned threshold could turn it into a guess at the rarer class.
            final = replace(final, calibration=uncalibrated(final.fit), rule=None)
            return Validated(final, best.rows, final.predict(task.store, best.rows))
        return best._replace(pipeline=final)

    def refit(self, rows: Ints, validated: Pipeline) -> Fit:
        task, first = self.setup.task, validated.fit
        if not self.spec.stops_early:
            return self.fit_once(rows, [validated.options])[0]
        if first.epochs is None or self.is_fitted_once(rows):
            return first
        final = fit(task, self.spec, rows, [validated.options | {"epochs": first.epochs}])[0]
        return replace(final, converged=first.converged, seconds=first.seconds + final.seconds)

    def fit_once(self, rows: Ints, candidates: list[Candidate]) -> list[Fit]:
        """In cross-validation, the rows that train for one fold often train for another too."""
        keys = [(rows.tobytes(), repr(options)) for options in candidates]
        if not all(key in self.fits for key in keys):
            self.fits.update(
                zip(keys, fit(self.setup.task, self.spec, rows, candidates), strict=True)
            )
        return [self.fits[key] for key in keys]

    def validation_folds(self, fold: Fold, rows: Ints) -> list[tuple[Ints, Ints]]:
        """The rows to fit on and to validate on, in turn, out of these rows."""
        is_given, found = self.setup.dataset.mask(rows), []
        for inner in fold.validation:
            train, held_out = inner.train[is_given[inner.train]], inner.test[is_given[inner.test]]
            if len(held_out):
                found.append((train if len(train) else held_out, held_out))
        most_rows = np.clip(
            ALL_FOLDS_CELLS / len(self.setup.task.classes), FEW_ROWS, ALL_FOLDS_ROWS
        )
        return found if len(rows) <= most_rows and not self.spec.stops_early else found[:1]

    def validate(self, fold: Fold, rows: Ints, candidates: list[Candidate]) -> Validated:
        task, folds, by_fold = self.setup.task, self.validation_folds(fold, rows), []
        for train, held_out in folds:
            if self.spec.stops_early:
                fits = fit(task, self.spec, train, candidates, held_out)
            else:
                fits = self.fit_once(train, candidates)
            by_fold.append(score_rows(fits, task.store, held_out))
        held_out = np.concatenate([held_out for _, held_out in folds])
        outcomes = []
        for options, last_fit, *answers in zip(candidates, fits, *by_fold, strict=True):
            scores, own_labels = map(np.concatenate, zip(*answers, strict=True))
            pipeline = self.finish(last_fit, options, scores, task.truth[held_out])
            outcomes.append(Validated(pipeline, held_out, pipeline.output(scores, own_labels)))
        metric, rows_scored = METRICS[self.metric], self.setup.dataset.sample(held_out)
        return max(
            outcomes, key=lambda one: metric.rank(point(self.metric, rows_scored, one.output))
        )

    def finish(self, fitted: Fit, options: Candidate, scores: Floats, truth: Ints) -> Pipeline:
        """Calibrate and set the threshold, given the scores on validation rows."""
        classifier = fitted.classifier
        if not getattr(classifier, "gives_scores", True):
            return Pipeline(fitted, options, None, None)
        if self.spec.decides_itself and getattr(classifier, "gives_probabilities", True):
            return Pipeline(fitted, options, uncalibrated(fitted), None)
        calibration = Calibration.fit(scores, truth)
        if self.spec.decides_itself:
            return Pipeline(fitted, options, calibration, None)
        return Pipeline(fitted, options, calibration, self.rule(calibration, scores, truth))

    def rule(self, calibration: Calibration, scores: Floats, truth: Ints) -> Rule:
        target = self.setup.dataset.target
        if target.task == "multiclass":
            return Rule()
        probabilities = calibration.probabilities(scores)
        if (positive := target.positive) is None:
            return Rule(label_thresholds=label_thresholds(self.metric, truth, probabilities))
        metric = "accuracy" if self.metric == "micro_f1" else self.metric  # here they are equal
        metric = metric if metric in THRESHOLD_METRICS else "macro_f1"
        return Rule(positive, best_threshold(metric, truth == positive, probabilities[:, positive]))


def uncalibrated(fitted: Fit) -> Calibration:
    return Calibration.none(fitted.classes, fitted.is_multilabel)
