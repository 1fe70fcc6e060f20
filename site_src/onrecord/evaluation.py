"""The costly half of a build: from a study to its results. Each step is cached on its own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from platform import python_version

from threadpoolctl import threadpool_limits

from onrecord.analysis.analyse import analyse
from onrecord.analysis.evidence import Evidence
from onrecord.cache import Cache, digest
from onrecord.corpus.corpus import Corpus
from onrecord.corpus.loading import load_corpus
from onrecord.corpus.scopes import scopes_of
from onrecord.corpus.tokens import PLACEHOLDERS, RULES
from onrecord.errors import InputError, suggestion
from onrecord.experiments.diagnostics import diagnose
from onrecord.experiments.entrants import Entrant, enter_model, enter_predictions
from onrecord.experiments.lab import Lab
from onrecord.experiments.leak import measure_leak
from onrecord.experiments.training import Trainer, merit
from onrecord.features.store import Store
from onrecord.models.catalogue import declare_models
from onrecord.models.declaration import Declaration
from onrecord.models.fitting import Task
from onrecord.results import DataCard, Figure, Results, Run
from onrecord.study.fingerprint import corpus_key, model_files_key
from onrecord.study.study import Study

LIBRARIES = ("onrecord", "scikit-learn", "numpy", "scipy", "polars")


@dataclass
class Evaluation:
    study: Study
    cache: Cache
    corpus_key: str
    say: Callable[[str], None]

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
    def task(self) -> Task:
        corpus = self.corpus
        store = Store(corpus.texts, corpus.groups, corpus.train)
        return Task(store, corpus.truth, corpus.classes, corpus.seed)

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        return declare_models(self.study, self.corpus)

    def entrant(self, name: str) -> Entrant:
        settings = self.study.settings

        def train() -> Entrant:
            model, rows = self.declared[name], len(self.corpus.train)
            sampled = (
                f" on a sample of {model.max_rows:,} rows"
                if (model.max_rows or rows) < rows
                else ""
            )
            self.say(f"Training {name}{sampled}")
            # On sparse fits, BLAS threads only add overhead and make sums vary.
            with threadpool_limits(1):
                return enter_model(name, model, Trainer(self.corpus, self.task, settings.metric))

        model = (name, settings.models.get(name), model_files_key(self.study, name))
        return self.cache.get(("model", self.corpus_key, settings.metric, model), train)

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
        entrants = {name: self.entrant(name) for name in self.declared} | outside
        results = self.gathered(entrants)
        lab, diagnostics = Lab(corpus, self.task), None
        with threadpool_limits(1):
            if len(corpus.train):
                self.say("Running the diagnostics")
                key = ("diagnostics", self.corpus_key)
                diagnostics = self.cache.get(key, lambda: diagnose(lab, results.scopes))
                results.runs |= diagnostics.runs
            if len(corpus.train) and settings.experiments.leak:
                self.say("Measuring the oversampling leak")
                leak = self.cache.get(("leak", self.corpus_key), lambda: measure_leak(lab))
                results.runs |= leak.runs
                about = "Test rows with a copy in training, when oversampling comes first"
                results.figures["leak.copied_share"] = Figure(
                    "share", about, "counted", leak.copied_share
                )
            self.say("Computing intervals, comparisons and checks")
            analyse(Evidence(settings, corpus, self.task.store, results, diagnostics), entrants)
        return results

    def gathered(self, entrants: dict[str, Entrant]) -> Results:
        corpus, settings = self.corpus, self.study.settings
        best = choose_best(entrants, corpus, settings.metric)
        own = [n for n, e in entrants.items() if e.card.kind in ("estimator", "predictions")]
        subject = best if settings.subject == "best" else settings.subject
        subject = subject or (own[0] if len(own) == 1 or (own and not best) else best)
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


def choose_best(entrants: dict[str, Entrant], corpus: Corpus, metric: str) -> str | None:
    standing = {
        name: (merit(metric, corpus, e.trained.validation_rows, e.trained.validation), -e.card.cost)
        for name, e in entrants.items()
        if e.trained and e.card.kind != "baseline"
    }
    return max(standing, key=standing.__getitem__, default=None)


def data_card(corpus: Corpus) -> DataCard:
    contents = (corpus.content, corpus.truth, corpus.is_test)
    return DataCard(
        labels=corpus.labels_read,
        classes=corpus.classes,
        positive=corpus.positive,
        reading=corpus.settings.model_dump(exclude_defaults=True),
        split_origin=corpus.split_origin,
        notes=corpus.notes,
        fingerprint=digest(corpus.classes, *(array.tobytes() for array in contents))[:16],
        tokeniser=RULES[corpus.settings.tokens or "words"] | {"placeholders": PLACEHOLDERS},
    )
