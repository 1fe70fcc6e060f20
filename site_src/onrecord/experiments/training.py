"""Settling a model without the test rows: tune, calibrate, set the threshold, then refit."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from onrecord.arrays import Floats, Ints
from onrecord.corpus.corpus import Corpus
from onrecord.glossary import LOWER_IS_BETTER
from onrecord.models.calibration import Calibration
from onrecord.models.declaration import Declaration
from onrecord.models.fitting import Fit, Task, fit, judge_rows, sample
from onrecord.models.trained import POOLED, Member, Rule, Trained, merged, owners_of
from onrecord.results import take
from onrecord.stats.metrics import point
from onrecord.stats.operating import best_threshold
from onrecord.stats.values import Output, Sample
from onrecord.wording import quoted

ALL_FOLDS_ROWS = 10_000  # up to here every fold validates in turn; above, one holdout does
ALL_FOLDS_CELLS = 50_000  # the same for rows times classes, since each class is a fit of its own
NETWORK_REFIT_ROWS = 10_000  # above this, one more fold is not worth training twice
TUNING_ROWS = 25_000
THRESHOLD_METRICS = ("accuracy", "balanced_accuracy", "macro_f1", "mcc")


def sample_of(corpus: Corpus, rows: Ints) -> Sample:
    lengths = corpus.texts.tokens.lengths[rows]
    return Sample(
        corpus.truth[rows], corpus.groups[rows], len(corpus.classes), corpus.positive, lengths
    )


def merit(metric: str, corpus: Corpus, rows: Ints, output: Output) -> float:
    """The metric, turned so that higher is better."""
    value = point(metric, sample_of(corpus, rows), output)
    return -np.inf if value is None else -value if metric in LOWER_IS_BETTER else value


def is_fitted_once(model: Declaration, rows: Ints) -> bool:
    return model.stops_early and len(rows) > NETWORK_REFIT_ROWS


@dataclass(frozen=True)
class Validated:
    options: dict[str, Any]
    rule: Rule
    rows: Ints
    output: Output
    last_fit: Fit


@dataclass(frozen=True)
class Trainer:
    corpus: Corpus
    task: Task
    metric: str

    def train(self, model: Declaration) -> Trained:
        corpus, domains = self.corpus, self.corpus.texts.domains
        rows = corpus.train if len(corpus.train) else corpus.test  # guessing, with no training rows
        subsets, notes = {}, []
        for domain, name in enumerate(corpus.domain_names if model.per_domain else []):
            own = rows[domains[rows] == domain]
            if self.can_stand_alone(own):
                subsets[domain] = own
            else:
                notes.append(
                    f"The domain {quoted(name)} has too few training rows outside one class, "
                    "so the pooled model serves it."
                )
        if notes or not subsets:
            subsets[POOLED] = rows
        if any(is_fitted_once(model, own) for own in subsets.values()):
            notes.append("Fitted once, without the validation rows that stopped its training.")
        members, parts = {}, []
        for domain, own in subsets.items():
            members[domain], validated = self.settle(model, own)
            mine = owners_of(domains[validated.rows], list(subsets)) == domain
            parts.append((validated.rows[mine], take(validated.output, mine)))
        return Trained(members, *merged(parts), notes)

    def can_stand_alone(self, rows: Ints) -> bool:
        groups, truth = self.corpus.groups[rows], self.corpus.truth[rows]
        return sum(len(np.unique(groups[truth == label])) >= 3 for label in np.unique(truth)) > 1

    def settle(self, model: Declaration, rows: Ints) -> tuple[Member, Validated]:
        candidates = [
            dict(zip(model.tuned, v, strict=True)) for v in product(*model.tuned.values())
        ]
        if len(candidates) > 1 and len(rows) > 1.5 * TUNING_ROWS:
            few = sample(rows, self.task.truth, TUNING_ROWS)
            candidates = [self.validate(model, few, candidates).options]
        best = self.validate(model, rows, candidates)
        final = self.refit(model, rows, best)
        if final.is_guess and model.features:
            # A tuned threshold could turn it into a guess at the rarer class.
            rule = Rule(Calibration.none(final.classes), self.corpus.positive, None, True)
            output = rule.apply(*judge_rows([final], self.task.store, best.rows)[0])
            best = replace(best, rule=rule, output=output)
        return Member(final, best.rule, {**model.options, **best.options}), best

    def refit(self, model: Declaration, rows: Ints, best: Validated) -> Fit:
        if not model.stops_early:
            return fit(self.task, model, rows, [best.options])[0]
        first = best.last_fit
        if first.epochs is None or is_fitted_once(model, rows):
            return first
        final = fit(self.task, model, rows, [best.options | {"epochs": first.epochs}])[0]
        return replace(final, converged=first.converged, seconds=first.seconds + final.seconds)

    def validate(
        self, model: Declaration, rows: Ints, candidates: list[dict[str, Any]]
    ) -> Validated:
        folds = self.corpus.folds[rows]
        is_small = len(rows) <= min(ALL_FOLDS_ROWS, ALL_FOLDS_CELLS / len(self.task.classes))
        turns = np.unique(folds)[: None if is_small and not model.stops_early else 1]
        held_out, judged = [], []
        for turn in turns:
            held = rows[folds == turn]
            rest = rows[folds != turn] if len(held) < len(rows) else rows
            fits = fit(self.task, model, rest, candidates, held if model.stops_early else None)
            held_out.append(held)
            judged.append(judge_rows(fits, self.task.store, held))
        held = np.concatenate(held_out)
        outcomes = []
        for place, options in enumerate(candidates):
            scores = np.vstack([fold[place][0] for fold in judged])
            own = np.concatenate([fold[place][1] for fold in judged])
            rule = self.rule_for(model, fits[place], scores, self.task.truth[held])
            outcomes.append(Validated(options, rule, held, rule.apply(scores, own), fits[place]))
        return max(outcomes, key=lambda one: merit(self.metric, self.corpus, held, one.output))

    def rule_for(self, model: Declaration, fitted: Fit, scores: Floats, truth: Ints) -> Rule:
        positive = self.corpus.positive
        if not getattr(fitted.classifier, "gives_scores", True):
            return Rule(Calibration.none(fitted.classes), positive, None, True, has_scores=False)
        as_given = model.decides_itself and getattr(fitted.classifier, "gives_probabilities", True)
        calibration = (
            Calibration.none(fitted.classes) if as_given else Calibration.fit(scores, truth)
        )
        if positive is None or model.decides_itself:
            return Rule(calibration, positive, None, model.decides_itself)
        metric = self.metric if self.metric in THRESHOLD_METRICS else "macro_f1"
        chances = calibration.probabilities(scores)[:, positive]
        return Rule(
            calibration, positive, best_threshold(metric, truth == positive, chances), False
        )
