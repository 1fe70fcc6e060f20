"""The costly half of a build: from a study to its results. Each step is cached on its own."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from onrecord.cache import Cache, digest
from onrecord.checks import CHECKS, run_checks
from onrecord.data.dataset import Dataset
from onrecord.data.predictions.usage import Usage
from onrecord.data.scopes import scopes_of
from onrecord.errors import InputError, suggestion
from onrecord.evaluation.analysis import analyse
from onrecord.evaluation.cascades import check_cascades, evaluate_cascade
from onrecord.evaluation.diagnostics import diagnose
from onrecord.evaluation.evaluated import Evaluated, evaluate_model
from onrecord.evaluation.evidence import Evidence
from onrecord.evaluation.jobs import Job, run_jobs
from onrecord.evaluation.leak import measure_leak
from onrecord.evaluation.outside import evaluate_outside
from onrecord.evaluation.selection import choose_best, named_subject, selection
from onrecord.evaluation.setup import Setup
from onrecord.evaluation.usage import compares_usage, cost_of, time_single_texts
from onrecord.models.catalogue import model_specs
from onrecord.models.estimator_fitting import UserEstimator
from onrecord.models.presets import PRESETS, PROBE
from onrecord.models.spec import ModelSpec
from onrecord.results import SELECTION, DataCard, Figure, Results, SplitCard
from onrecord.splits.methods import load_and_split
from onrecord.splits.split import Split
from onrecord.study.fingerprint import dataset_key, model_files_key, snapshots_key
from onrecord.study.own_code import enter
from onrecord.study.study import Study
from onrecord.text.tokens import PLACEHOLDERS, RULES

LIBRARIES = ("onrecord", "scikit-learn", "numpy", "scipy", "polars")
ENCODER_LIBRARIES = ("torch", "transformers", "sentence-transformers")


@dataclass
class Evaluator:
    study: Study
    cache: Cache
    dataset_key: str
    say: Callable[[str], None]
    fitted: dict[str, Evaluated] = field(default_factory=dict)  # filled by `results`

    def __post_init__(self) -> None:
        self.study.settings.checks.refuse_unknown(CHECKS)
        enter(self.study)

    @classmethod
    def of(cls, study: Study, say: Callable[[str], None]) -> Evaluator:
        return cls(study, study.cache(), dataset_key(study), say)

    @cached_property
    def setup(self) -> Setup:
        def load() -> tuple[Dataset, Split]:
            self.say("Reading, tokenising and splitting the data")
            return load_and_split(self.study)

        key = ("dataset", self.dataset_key, snapshots_key(self.study))
        dataset, split = self.cache.get(key, load)
        return Setup.of(dataset, split, self.study.settings.seed, self.study.vector_cache())

    @cached_property
    def specs(self) -> dict[str, ModelSpec]:
        return model_specs(self.study, self.setup.dataset, self.setup.split.train)

    def model_job(self, name: str) -> Job:
        settings, spec = self.study.settings, self.specs[name]
        is_sampled = spec.max_rows and spec.max_rows < len(self.setup.split.train)
        key = (settings.metric, name, settings.models.get(name), model_files_key(self.study, name))
        return Job(
            f"Training {name}" + (f" on a sample of {spec.max_rows:,} rows" if is_sampled else ""),
            key,
            partial(evaluate_model, name, spec, settings.metric),
            spec.features,
            # A network uses every core by itself, and a user's estimator may not travel.
            stays_here=spec.stops_early or isinstance(spec.learn, UserEstimator),
        )

    def done(self, jobs: dict[str, Job]) -> dict[str, Any]:
        """What each job comes to, from the cache where it can be."""
        rows = (self.dataset_key, self.setup.split.key)  # so a new snapshot retrains nothing
        keys = {name: (*rows, *job.key) for name, job in jobs.items()}
        found = {name: stored[0] for name in jobs if (stored := self.cache.read(keys[name]))}
        missing = {name: job for name, job in jobs.items() if name not in found}
        for name, outcome in run_jobs(missing, self.setup, self.study.settings.compute, self.say):
            self.cache.write(keys[name], outcome)
            found[name] = outcome
        return {name: found[name] for name in jobs}

    def evaluated(self, name: str) -> Evaluated:
        return self.done({name: self.model_job(name)})[name]

    def results(self) -> Results:
        setup, settings = self.setup, self.study.settings
        self.refuse_unknown_names()
        outside = evaluate_outside(self.study, setup, self.say)
        jobs = {name: self.model_job(name) for name in self.specs}
        if len(setup.split.train):
            needs = (*PROBE.features, *PRESETS["surface"].features)
            jobs["probe"] = Job("Running the diagnostics", ("probe",), diagnose, needs)
        if len(setup.split.train) and settings.experiments.leak:
            step = "Measuring the oversampling leak"
            jobs["leak"] = Job(step, ("leak",), measure_leak, PROBE.features)
        outcomes = self.done(jobs)
        diagnostics, leak = outcomes.pop("probe", None), outcomes.pop("leak", None)
        self.fitted = outcomes
        models = {name: self.with_usage(one) for name, one in (outcomes | outside).items()}

        self.say("Computing intervals, comparisons and checks")
        best = choose_best(models, setup.dataset, settings.metric)
        if best and (chosen := selection(models, best, setup.dataset, settings.metric)):
            models[SELECTION] = chosen
        for name, model in settings.models.items():
            if model.cascade:
                stages = [models.get(stage) or models[str(best)] for stage in model.cascade]
                models[name] = evaluate_cascade(name, stages, settings, setup)
        results = self.gathered(models, best)
        for experiment in filter(None, (diagnostics, leak)):
            results.predictions.update(experiment.predictions)
        if leak:
            about = "Test rows with a copy in training, when oversampling comes first"
            results.figures["leak.copied_share"] = Figure(
                "share", about, "counted", leak.copied_share
            )
        validation = {name: one.validation[-1] for name, one in models.items() if one.validation}
        evidence = Evidence(
            settings, setup.dataset, setup.split, setup.task.store, results, diagnostics, validation
        )
        with threadpool_limits(1):
            results = analyse(evidence, models, setup)
            return replace(results, checks=run_checks(replace(evidence, results=results)))

    def refuse_unknown_names(self) -> None:
        settings = self.study.settings
        names = list(dict.fromkeys([*self.specs, *settings.models]))
        if settings.subject not in (None, SELECTION, *names):
            hint = suggestion(str(settings.subject), names)
            raise InputError(
                f"The subject {settings.subject!r} is not a model of this study. {hint}"
            )
        outside = [name for name, model in settings.models.items() if model.is_outside]
        best = [SELECTION] if len(self.setup.split.train) else []
        check_cascades(settings, [*self.specs, *outside, *best])

    def with_usage(self, evaluated: Evaluated) -> Evaluated:
        settings, name, seconds = self.study.settings, evaluated.card.name, evaluated.usage.seconds
        is_staged = any(name in (model.cascade or ()) for model in settings.models.values())
        is_wanted = compares_usage(settings) and (is_staged or evaluated.card.kind != "baseline")
        if evaluated.model and is_wanted:
            key = ("latency", self.dataset_key, *self.model_job(name).key)
            seconds = self.cache.get(key, partial(time_single_texts, evaluated.model, self.setup))
        cost = cost_of(evaluated, settings.models.get(name), len(self.setup.split.test))
        return replace(evaluated, usage=Usage(cost, seconds))

    def gathered(self, models: dict[str, Evaluated], best: str | None) -> Results:
        dataset, split, settings = self.setup.dataset, self.setup.split, self.study.settings
        best_scored = SELECTION if SELECTION in models else best
        subject = named_subject(settings) or best_scored or next(iter(settings.models), None)
        if subject is None:
            raise InputError("Every row is a test row, and the study has no predictions to score.")
        has_encoder = any(spec.pretrained for spec in self.specs.values())
        libraries = LIBRARIES + (ENCODER_LIBRARIES if has_encoder else ())
        return Results(
            data=data_card(dataset, split),
            target=dataset.target,
            split=SplitCard(split.method, split.origin, len(split.folds)),
            rows=dataset.rows,
            is_trained=dataset.mask(split.train),
            metric=settings.metric,
            seed=settings.seed,
            target_accuracy=settings.experiments.target_accuracy,
            best=best,
            subject=subject,
            models={name: evaluated.card for name, evaluated in models.items()},
            predictions={name: evaluated.predictions for name, evaluated in models.items()},
            scopes=scopes_of(dataset, split.test),
            versions={"Python": python_version()} | {name: version(name) for name in libraries},
        )


def data_card(dataset: Dataset, split: Split) -> DataCard:
    contents = (dataset.content, dataset.truth, dataset.mask(split.test))
    _, first, cluster = np.unique(
        dataset.duplicates.clusters(), return_index=True, return_inverse=True
    )
    return DataCard(
        rows=dataset.rows_read,
        labels=dataset.labels_read,
        reading=dataset.settings.model_dump(exclude_defaults=True),
        notes=dataset.notes + split.notes,
        fingerprint=digest(dataset.target.classes, *(array.tobytes() for array in contents))[:16],
        tokeniser=RULES[dataset.settings.tokens or "words"] | {"placeholders": PLACEHOLDERS},
        copies_share_groups=np.array_equal(dataset.groups, dataset.groups[first][cluster]),
    )
