"""The tables that pages and records can ask for. To add one, add a method to `Tables`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from onrecord.arrays import Ints, commonest_confusions
from onrecord.errors import InputError, listed, suggestion
from onrecord.glossary import COSTS, USAGE
from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.results import CONFIDENT, figure_id
from onrecord.site.summary import Summary, verdict_words
from onrecord.stats.curves import confusion, together
from onrecord.stats.labelling import has_label, labels_present
from onrecord.stats.metrics import METRICS
from onrecord.stats.values import NO_ANSWER
from onrecord.target import Target
from onrecord.wording import percent, upper_first

Cell = Cited | str | int

MATRIX_CLASSES = 10
MATRIX_LETTERS = 70  # that fit across its headings
CONFUSED_PAIRS = 12
LONG_TABLE = 16  # rows
LINKED_CELLS = 500
PROBE = "one untuned linear model"
LENGTH = {"median_length": "Median tokens"}


@dataclass(frozen=True)
class DisplayTable:
    caption: str
    columns: list[str]
    rows: list[list[Cell]]  # the first cell of each row heads it
    highlighted: int | None = None
    is_matrix: bool = False
    is_sortable: bool = False
    constants: tuple[tuple[str, str], ...] = ()  # what the caption says, as columns for a CSV

    @property
    def scrolls(self) -> bool:
        return self.is_sortable and len(self.rows) > LONG_TABLE

    @property
    def links_figures(self) -> bool:
        """A link and an entry on /methods for each of very many figures would weigh pages down."""
        return len(self.rows) * len(self.columns) <= LINKED_CELLS


def heading(metric: str, target: Target) -> str:
    terms = target.metrics | COSTS | USAGE
    return upper_first(terms[metric].title if metric in terms else metric.replace("_", " "))


def model_names(figures: Figures, models: list[str] | str) -> list[str]:
    names = [figures.canonical(str(n)) for n in (models if isinstance(models, list) else [models])]
    for name in names:
        if figures.located(name)[0] is not figures:
            raise InputError(
                f"{name} was scored on a snapshot's rows. Show its subject as rescored, or pin "
                "the record with as_of."
            )
        if name not in figures.results.predictions:
            hint = suggestion(name, figures.results.predictions)
            raise InputError(f"There is no model {name}. {hint}")
    if not names:
        raise InputError("The list of models is empty.")
    return names


class Tables:
    def __init__(self, figures: Figures) -> None:
        self._figures, self._results = figures, figures.results
        self._target = figures.results.target

    def _heading(self, metric: str) -> str:
        return heading(metric, self._target)

    def _metric_column(self, metric: str) -> tuple[tuple[str, str]]:
        return (("Metric", self._heading(metric)),)

    def _models(self, models: list[str] | None) -> list[str]:
        ranked = Summary(self._results).ranked
        return model_names(self._figures, ranked if models is None else models)

    def _metrics(self, metrics: list[str] | str | None, *extra: str) -> list[str]:
        if metrics is None:
            return list(dict.fromkeys([self._results.metric, *extra]))
        return [str(metric) for metric in (metrics if isinstance(metrics, list) else [metrics])]

    def _model(self, model: str) -> tuple[str, str]:
        name = model_names(self._figures, model)[0]
        return name, self._results.predictions[name].title

    def _row(self, title: str, prefix: str, metrics: list[str]) -> list[Cell]:
        return [title, *(self._figures[f"{prefix}.{metric}"] for metric in metrics)]

    def _beside_means(self, caption: str, metrics: list[str], scopes: Iterable[str] = ()) -> str:
        """The caption, with a word on any class that its means over classes lack."""
        results, note = self._results, Summary(self._results).untested_note
        predictions, classes = results.predictions[results.subject], len(results.target.classes)
        for scope in scopes:
            present = len(labels_present(results.within(predictions, scope).truth))
            if not note and 1 < present < classes:
                noun, nouns = self._target.noun, self._target.nouns
                note = f"Some of these lack a {noun}, so their means cover different {nouns}."
        has_means = any(name in METRICS and METRICS[name].is_class_mean for name in metrics)
        return f"{caption} {note}" if note and has_means else caption

    def models(
        self, models: list[str] | None = None, metrics: list[str] | None = None
    ) -> DisplayTable:
        names = self._models(models)
        metrics = self._metrics(metrics, *Summary(self._results).usual_metrics)
        rows = [self._row(self._results.predictions[name].title, name, metrics) for name in names]
        subject = self._results.subject
        caption = self._beside_means("Scores on the test rows, with 95% intervals.", metrics)
        if set(metrics) <= set(COSTS):
            caption = "What each model costs. Times are those of the machine that built this site."
        if set(metrics) & set(USAGE):
            caption += (
                " A model trained here costs nothing unless the study prices it, and is timed on "
                "the machine that built this site."
            )
        place = names.index(subject) if subject in names else None
        return DisplayTable(caption, ["Model", *map(self._heading, metrics)], rows, place)

    def verdicts(
        self, models: list[str] | None = None, against: str | None = None, metric: str | None = None
    ) -> DisplayTable:
        """Every pair of the models, or each of them against one."""
        names, metric = self._models(models), metric or self._results.metric
        pairs, whom = list(combinations(names, 2)), "the first model minus the second"
        if against:
            other, title = self._model(against)
            pairs = [(name, other) for name in names if name != other]
            whom = f"each model minus {title}"
        rows: list[list[Cell]] = []
        for a, b in pairs:
            first, second = (self._figures[f"{name}.{metric}"] for name in (a, b))
            gap, key = self._figures.difference(first, second), first.figure.key
            words = verdict_words(gap.verdict, key.metric) if gap.verdict and key else "undefined"
            titles = [
                self._results.predictions[name].title for name in ([a] if against else [a, b])
            ]
            rows.append([*titles, gap, words])
        caption = (
            f"{self._heading(metric)} of {whom}. Verdicts allow for all pairs; intervals do not."
        )
        columns = ["Model", *([] if against else ["Against"]), "Difference", "Verdict"]
        constants = (*self._metric_column(metric), *([("Against", title)] if against else []))
        caption = self._beside_means(caption, [metric])
        return DisplayTable(caption, columns, rows, constants=constants)

    def classes(self, model: str = "subject") -> DisplayTable:
        (name, title), metrics = self._model(model), ["precision", "recall", "f1"]
        labels, noun = self._target.classes, self._target.noun
        caption = f"{title}, {noun} by {noun}."
        if self._target.is_multilabel or len(labels) > MATRIX_CLASSES:
            summary = Summary(self._results)
            labels, metric = summary.worst_first(name), METRICS[summary.class_metric(name)]
            caption = f"{title}, {noun} by {noun}, the lowest {metric.title} first."
        if self._target.is_multilabel:
            metrics.append("average_precision")
            if figure_id(name, "label", labels[0], "threshold") in self._figures:
                metrics.append("threshold")
        rows = []
        for label in labels:
            cells = self._row(label, figure_id(name, "label", label), metrics)
            rows.append([*cells, self._figures[figure_id("data", "label", label, "test_rows")]])
        columns = [noun.capitalize(), *map(self._heading, metrics), "Test rows"]
        return DisplayTable(caption, columns, rows, is_sortable=len(rows) > 2)

    def confusion(self, model: str = "subject") -> DisplayTable:
        """The whole matrix, or with many classes its commonest confusions."""
        name, title = self._model(model)
        predictions, classes = self._results.predictions[name], self._results.target.classes
        if predictions.output.predicted is None:
            raise InputError(f"{name} gives scores but no labels, so it has no confusion table.")
        truth, predicted = predictions.truth, predictions.output.predicted
        counts = self._counted(name, lambda: confusion(truth, predicted, len(classes)))
        title += ", in its first run" if predictions.output.other_runs else ""
        if len(classes) <= MATRIX_CLASSES and not self._target.is_multilabel:
            columns = ["True class", *classes]
            if is_numbered := sum(map(len, classes)) > MATRIX_LETTERS:
                columns[1:] = [str(number) for number, _ in enumerate(classes, start=1)]
                classes = [f"{n}. {label}" for n, label in zip(columns[1:], classes, strict=True)]
            if len(unanswered := predictions.truth[predictions.output.predicted == NO_ANSWER]):
                counts = np.column_stack([counts, np.bincount(unanswered, minlength=len(classes))])
                columns.append("No answer")
            rows = [[label, *row] for label, row in zip(classes, counts.tolist(), strict=True)]
            caption = f"{title}: rows are the true class, columns the class it gave"
            caption += ", by its number." if is_numbered else "."
            return DisplayTable(caption, columns, rows, is_matrix=True)
        pairs = commonest_confusions(counts, CONFUSED_PAIRS)
        rows = [[classes[true], classes[given], int(counts[true, given])] for true, given in pairs]
        caption = f"{title}: its commonest confusions."
        if self._target.is_multilabel:
            caption += " Each counts the texts where it missed one label and wrongly gave another."
            return DisplayTable(caption, ["Missed", "Wrongly given", "Texts"], rows)
        return DisplayTable(caption, ["True class", "Taken for", "Texts"], rows)

    def _counted(self, model: str | None, count: Callable[[], Ints]) -> Ints:
        """Counting pairs of labels needs SciPy, which a prose edit should not wait for."""
        if not self._target.is_multilabel:
            return count()
        return self._figures.cache.get(("label pairs", self._figures.key, model), count)

    def mistakes(self, model: str = "subject") -> DisplayTable:
        name, title = self._model(model)
        predictions, noun = self._results.predictions[name], self._target.noun
        if (predicted := predictions.output.predicted) is None:
            raise InputError(f"{name} gives scores but no labels, so it has no mistakes.")
        counts = {}
        for place, label in enumerate(self._target.classes):
            has, is_given = has_label(predictions.truth, place), has_label(predicted, place)
            counts[label] = [int(np.sum(one)) for one in (has & ~is_given, is_given & ~has, has)]
        order = sorted(counts, key=lambda label: -sum(counts[label][:2]))
        rows: list[list[Cell]] = [[label, *counts[label]] for label in order]
        title += ", in its first run" if predictions.output.other_runs else ""
        caption = f"{title}: the test texts that it gets wrong for each {noun}, the most first."
        columns = [noun.capitalize(), "Missed", "Wrongly given", "Test rows"]
        return DisplayTable(caption, columns, rows, is_sortable=len(rows) > 2)

    def together(self) -> DisplayTable:
        """The pairs of labels that most rows have both of."""
        if not self._target.is_multilabel:
            raise InputError("Each text of this study has one label, so none occur together.")
        has, labels = self._results.rows.truth == 1, self._target.classes
        both = self._counted(None, lambda: together(has, has))
        sizes, rows = both.diagonal(), list[list[Cell]]()
        for pair in commonest_confusions(np.triu(both), CONFUSED_PAIRS):
            rarer, other = sorted(pair, key=lambda place: sizes[place])
            shares = percent(both[pair] / sizes[rarer]), percent(sizes[other] / len(has))
            rows.append([labels[rarer], labels[other], int(both[pair]), *shares])
        caption = (
            "The labels that occur together most often, the rarer one first. Two that had nothing "
            "to do with each other would have about equal shares."
        )
        shares = "Share of its rows with the other", "Share of all rows with the other"
        return DisplayTable(caption, ["Label", "Other label", "Rows with both", *shares], rows)

    def abstention(self, models: list[str] | None = None) -> DisplayTable:
        results = self._results
        if results.target_accuracy is None:
            raise InputError("This table needs `target_accuracy` under [experiments].")
        names = self._models(Summary(results).with_confidence if models is None else models)
        accuracy = self._target.metrics["accuracy"].title
        parts = {
            "share": "Share answered",
            "accuracy": f"{upper_first(accuracy)} on those",
            "threshold": "Threshold",
        }
        rows = [
            self._row(results.predictions[name].title, f"{name}.{CONFIDENT}", list(parts))
            for name in names
        ]
        caption = (
            f"What each model answers when held to {percent(results.target_accuracy)} {accuracy}, "
            "measured on the test rows, with 95% intervals."
        )
        place = names.index(results.subject) if results.subject in names else None
        return DisplayTable(caption, ["Model", *parts.values()], rows, place)

    def _scopes(self, column: str | None) -> dict[str, str]:
        """The values of a column or, with no column, the domains."""
        scopes = self._results.scopes.items()
        found = {k: s.value for k, s in scopes if (s.column == column if column else s.is_domain)}
        if not found:
            columns = listed(dict.fromkeys(scope.column for _, scope in scopes)) or "none"
            wanted = column or "domain"
            raise InputError(f"The study has no {wanted} to go by. Its columns: {columns}.")
        return found

    def slices(
        self, column: str | None = None, model: str = "subject", metrics: list[str] | None = None
    ) -> DisplayTable:
        """One model in each value of a slice column or, with no column, in each domain."""
        name, title = self._model(model)
        is_binary = self._results.target.positive is not None
        metrics = self._metrics(metrics, "auc", "recall" if is_binary else "accuracy")
        scopes = self._scopes(column)
        rows = [
            [*self._row(value, name + key, metrics), self._figures[f"data{key}.test_rows"]]
            for key, value in scopes.items()
        ]
        scope = self._results.scopes[next(iter(scopes))]
        caption = f"{title}, by {scope.column}."
        if (scope.scored != scope.members).any():
            caption += " Each is scored against all other-class rows."
        caption = self._beside_means(caption, metrics, scopes)
        return DisplayTable(
            caption, [scope.column, *map(self._heading, metrics), "Test rows"], rows
        )

    def domains(self, models: list[str] | None = None, metric: str | None = None) -> DisplayTable:
        names = self._models(models)
        metric, scopes = metric or self._results.metric, self._scopes(None)
        ids = [f"{key[1:]}.{metric}" for key in scopes]
        rows = [self._row(self._results.predictions[name].title, name, ids) for name in names]
        caption = self._beside_means(f"{self._heading(metric)} in each domain.", [metric], scopes)
        return DisplayTable(
            caption, ["Model", *scopes.values()], rows, constants=self._metric_column(metric)
        )

    def transfer(self, metric: str = "auc") -> DisplayTable:
        domains = self._scopes(None)
        tested = [key for key in domains if f"probe{key}.{metric}" in self._figures]
        ids = [f"{key[1:]}.{metric}" for key in tested]
        rows = []
        for domain in domains.values():
            if (name := figure_id("transfer", domain)) in self._results.predictions:
                rows.append(self._row(domain, name, ids))
        rows.append(self._row("all domains", "probe", ids))
        caption = f"{self._heading(metric)} of {PROBE}, by where it was trained and tested."
        columns = ["Trained on", *(f"Tested on {domains[key]}" for key in tested)]
        return DisplayTable(caption, columns, rows, constants=self._metric_column(metric))

    def unseen(self, column: str, metric: str = "auc") -> DisplayTable:
        rows: list[list[Cell]] = []
        for key, value in self._scopes(column).items():
            if (id := figure_id("unseen", column, value, metric)) in self._figures:
                unseen, seen = self._figures[id], self._figures[f"probe{key}.{metric}"]
                rows.append([value, seen, unseen, self._figures.difference(unseen, seen)])
        caption = (
            f"{self._heading(metric)} of {PROBE} on each {column}, trained with and without it."
        )
        columns = [column, "Seen in training", "Never seen", "Difference"]
        return DisplayTable(caption, columns, rows, constants=self._metric_column(metric))

    def leak(self, metric: str = "balanced_accuracy") -> DisplayTable:
        ways = {
            "before": "Oversample, then split",
            "after": "Split, then oversample",
            "control": "Oversample, then split, on random labels",
        }
        ids = [f"apparent.{metric}", f"true.{metric}"]
        rows = [self._row(title, f"leak.{way}", ids) for way, title in ways.items()]
        caption = f"{self._heading(metric)} of {PROBE}, as it appears and as it is."
        columns = ["Order of work", "On its own test rows", "On untouched rows"]
        return DisplayTable(caption, columns, rows, constants=self._metric_column(metric))

    def _parts(self) -> dict[str, str]:
        """The headings of the counts that add up to a number of rows."""
        if self._results.split.cross_validates:  # every row both trains and is tested
            return {}
        parts = {"train_rows": "Training", "test_rows": "Test"}
        any_dropped = self._results.figures["data.dropped_rows"].value
        return parts | {"dropped_rows": "Dropped"} if any_dropped else parts

    def labels(self) -> DisplayTable:
        facts = {"rows": "Rows", "share": "Share"} | self._parts() | LENGTH
        classes, noun = self._target.classes, self._target.noun
        rows = [self._row(c, figure_id("data", "label", c), list(facts)) for c in classes]
        caption = f"The rows in use, by {noun}."
        if self._target.is_multilabel:
            caption += " A row counts under each label that it has."
        columns = [noun.capitalize(), *facts.values()]
        return DisplayTable(caption, columns, rows, is_sortable=len(rows) > 2)

    def scopes(self) -> DisplayTable:
        facts = {"rows": "Rows"} | self._parts() | LENGTH
        rows = [
            self._row(f"{scope.column}: {scope.value}", f"data{key}", list(facts))
            for key, scope in self._results.scopes.items()
        ]
        return DisplayTable("The rows in each domain and slice.", ["Where", *facts.values()], rows)
