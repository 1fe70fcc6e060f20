"""The costly half of a build: from a study to its results. Each step is cached on its own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from platform import python_version
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from onrecord.analysis.analyse import analyse
from onrecord.analysis.evidence import Evidence
from onrecord.cache import Cache, digest
from onrecord.corpus.corpus import Corpus
from onrecord.corpus.loading import load_corpus
from onrecord.corpus.scopes import scopes_of
from onrecord.corpus.tokens import PLACEHOLDERS, RULES
from onrecord.errors import InputError, suggestion
from onrecord.experiments.choosing import choose_best, named_subject
from onrecord.experiments.diagnostics import diagnose
from onrecord.experiments.entrants import Entrant, enter_model
from onrecord.experiments.jobs import Job, run_jobs
from onrecord.experiments.lab import Lab
from onrecord.experiments.leak import measure_leak
from onrecord.experiments.outside import enter_predictions
from onrecord.features.store import Store
from onrecord.models.catalogue import declare_models
from onrecord.models.declaration import Declaration
from onrecord.models.estimator_fitting import Recipe
from onrecord.models.fitting import Task
from onrecord.models.presets import PRESETS, PROBE
from onrecord.results import DataCard, Figure, Results, Run
from onrecord.study.fingerprint import corpus_key, model_files_key
from onrecord.study.own_code import enter
from onrecord.study.study import Study

LIBRARIES = ("onrecord", "scikit-learn", "numpy", "scipy", "polars")


@dataclass
class Evaluation:
    study: Study
    cache: Cache
    corpus_key: str
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        enter(self.study)

    @classmethod
    def of(cls, study: Study, say: Callable[[str], None]) -> "Evaluation":
        return cls(study, study.cache(), corpus_key(study), say)

    @cached_property
    def corpus(self) -> Corpus:
        def load() -> Corpus:
            self.say("Reading, tokenising and splitting the data")
            return load_corpus(self.study)

        return self.cache.get(("corpus", self.corpus_key), load)

    @cached_property
    def lab(self) -> Lab:
        corpus = self.corpus
        store = Store(corpus.texts, corpus.groups, corpus.train)
        return Lab(corpus, Task(store, corpus.truth, corpus.classes, corpus.seed))

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        return declare_models(self.study, self.corpus)

    def model_job(self, name: str) -> Job:
        settings, model = self.study.settings, self.declared[name]
        is_sampled = model.max_rows and model.max_rows < len(self.corpus.train)
        key = (settings.metric, name, settings.models.get(name), model_files_key(self.study, name))
        return Job(
            f"Training {name}" + (f" on a sample of {model.max_rows:,} rows" if is_sampled else ""),
            key,
            partial(enter_model, name, model, settings.metric),
            model.features,
            # A network uses every core by itself, and a user's estimator may not travel.
            stays_here=model.stops_early or isinstance(model.learn, Recipe),
        )

    def done(self, jobs: dict[str, Job]) -> dict[str, Any]:
        """What each job comes to, from the cache where it can be."""
        keys = {name: (self.corpus_key, *job.key) for name, job in jobs.items()}
        found = {name: stored[0] for name in jobs if (stored := self.cache.read(keys[name]))}
        missing = {name: job for name, job in jobs.items() if name not in found}
        for name, outcome in run_jobs(missing, self.lab, self.study.settings.compute, self.say):
            self.cache.write(keys[name], outcome)
            found[name] = outcome
        return {name: found[name] for name in jobs}

    def entrant(self, name: str) -> Entrant:
        return self.done({name: self.model_job(name)})[name]

    def results(self) -> Results:
        corpus, settings = self.corpus, self.study.settings
        outside = {
            name: enter_predictions(self.study, name, corpus)
            for name, model in settings.models.items()
            if model.predictions
        }
        if settings.subject not in (None, "best", *self.declared, *outside):
            hint = suggestion(str(settings.subject), [*self.declared, *outside])
            raise InputError(
                f"The subject {settings.subject!r} is not a model of this study. {hint}"
            )
        jobs = {name: self.model_job(name) for name in self.declared}
        if len(corpus.train):
            needs = (*PROBE.features, *PRESETS["surface"].features)
            jobs["probe"] = Job("Running the diagnostics", ("probe",), diagnose, needs)
        if len(corpus.train) and settings.experiments.leak:
            jobs["leak"] = Job(
                "Measuring the oversampling leak", ("leak",), measure_leak, PROBE.features
            )
        outcomes = self.done(jobs)
        diagnostics, leak = outcomes.pop("probe", None), outcomes.pop("leak", None)
        entrants = outcomes | outside

        self.say("Computing intervals, comparisons and checks")
        results = self.gathered(entrants)
        for experiment in filter(None, (diagnostics, leak)):
            results.runs |= experiment.runs
        if leak:
            about = "Test rows with a copy in training, when oversampling comes first"
            results.figures["leak.copied_share"] = Figure(
                "share", about, "counted", leak.copied_share
            )
        with threadpool_limits(1):
            analyse(Evidence(settings, corpus, self.lab.task.store, results, diagnostics), entrants)
        return results

    def gathered(self, entrants: dict[str, Entrant]) -> Results:
        corpus, settings = self.corpus, self.study.settings
        best = choose_best(entrants, corpus, settings.metric)
        subject = named_subject(settings) or best or next(iter(settings.models), None)
        if subject is None:
            raise InputError("Every row is a test row, and the study has no predictions to score.")
        test, truth = corpus.test, corpus.truth[corpus.test]
        return Results(
            data=data_card(corpus),
            metric=settings.metric,
            seed=settings.seed,
            best=best,
            subject=subject,
            models={name: entrant.card for name, entrant in entrants.items()},
            truth=corpus.truth,
            groups=corpus.groups,
            lengths=corpus.texts.tokens.lengths,
            runs={
                n: Run(e.card.title, "models", test, truth, e.output, True)
                for n, e in entrants.items()
            },
            scopes=scopes_of(corpus),
            versions={"Python": python_version()} | {name: version(name) for name in LIBRARIES},
        )


def data_card(corpus: Corpus) -> DataCard:
    contents = (corpus.content, corpus.truth, corpus.is_test)
    clusters = corpus.duplicates.clusters()
    _, first, cluster = np.unique(clusters, return_index=True, return_inverse=True)
    return DataCard(
        labels=corpus.labels_read,
        classes=corpus.classes,
        positive=corpus.positive,
        reading=corpus.settings.model_dump(exclude_defaults=True),
        split_origin=corpus.split_origin,
        notes=corpus.notes,
        fingerprint=digest(corpus.classes, *(array.tobytes() for array in contents))[:16],
        tokeniser=RULES[corpus.settings.tokens or "words"] | {"placeholders": PLACEHOLDERS},
        copies_share_groups=np.array_equal(corpus.groups, corpus.groups[first][cluster]),
    )
