"""The plots that pages and records can ask for. To add one, add a method to `Charts`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from onrecord.arrays import Floats, Mask
from onrecord.errors import InputError, suggestion
from onrecord.records.figures import Figures
from onrecord.results import LEARNING_SHARES, Predictions, figure_id
from onrecord.site.plots.abstention import accuracy_against_share
from onrecord.site.plots.canvas import DASHES, INK, MUTED, PAPER, SERIES, WIDTH, short, short_names
from onrecord.site.plots.over_time import score_over_time
from onrecord.site.summary import Summary
from onrecord.site.tables import PROBE, heading, model_names
from onrecord.stats import curves
from onrecord.stats.groups import Grouping
from onrecord.stats.influence import mean_over
from onrecord.stats.intervals import interval
from onrecord.stats.labelling import has_label
from onrecord.stats.metrics import METRICS
from onrecord.wording import joined, quoted, seconds, size

Words = tuple[str, str]  # the caption, and the description for those who cannot see it
STRONGEST = 10
PLOTTED_CLASSES = 40
LINEAR_RANGE = 20  # costs within this factor of each other can share a plain axis with zero
UNITS: dict[str, Callable[[float], str]] = {"seconds": seconds, "bytes": size}


def sentence(facts: Iterable[str]) -> str:
    return f"{'; '.join(facts)}."


def class_place(label: str, classes: list[str], noun: str) -> int:
    if label not in classes:
        raise InputError(f"There is no {noun} {label!r}. {suggestion(str(label), classes)}")
    return classes.index(label)


class Charts:
    def __init__(self, figures: Figures, axes: Axes) -> None:
        self._figures, self._axes = figures, axes
        self._target = figures.results.target

    def _heading(self, metric: str) -> str:
        return heading(metric, self._target)

    def _scored(self, models: list[str] | None) -> dict[str, Predictions]:
        results = self._figures.results
        usual = [results.subject, *(["surface", "length"] if results.trained else [])]
        names = model_names(self._figures, usual if models is None else models)
        by_model = {name: results.predictions[name] for name in names}
        if scoreless := [name for name in names if by_model[name].output.scores is None]:
            raise InputError(f"{scoreless[0]} gives labels but no scores, so it has no curve.")
        return by_model

    def _against_rest(self, predictions: Predictions, label: str | None) -> tuple[Mask, Floats]:
        """One class against the rest or, with many and none named, every class at once."""
        target, scores = self._figures.results.target, predictions.output.scores
        assert scores is not None
        place = (
            target.positive if label is None else class_place(label, target.classes, target.noun)
        )
        if place is None:
            is_member = [has_label(predictions.truth, k) for k in range(scores.shape[1])]
            return np.column_stack(is_member).ravel(), scores.ravel()
        return has_label(predictions.truth, place), scores[:, place]

    def _subject_of(self, label: str | None) -> str:
        label = label or self._figures.results.target.positive_label
        if label:
            return f"for {quoted(label)}"
        pooled = "every label" if self._target.is_multilabel else "every class against the rest,"
        return f"with {pooled} pooled"

    def _lines(self, lines: dict[str, tuple[Any, Any]], corner: Any) -> None:
        drawn = [
            self._axes.plot(x, y, color=SERIES[i % 6], linestyle=DASHES[i % 6], clip_on=False)[0]
            for i, (x, y) in enumerate(lines.values())
        ]
        names = short_names(list(lines), 36)
        self._axes.legend(drawn, names, loc=corner, labelcolor="linecolor")

    def _square(self, x: str, y: str, diagonal: bool) -> None:
        self._axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=x, ylabel=y)
        if diagonal:
            self._axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.7)

    def _listing(self, by_model: dict[str, Predictions], metric: str) -> str:
        scores = (f"{one.title} {self._figures[f'{n}.{metric}']}" for n, one in by_model.items())
        return f"{self._heading(metric)}: {sentence(scores)}"

    def roc(self, models: list[str] | None = None, label: str | None = None) -> Words:
        by_model = self._scored(models)
        self._square("False-positive rate", "Recall", diagonal=True)
        ranked = {one.title: self._against_rest(one, label) for one in by_model.values()}
        self._lines({title: curves.roc(*ranked[title]) for title in ranked}, "lower right")
        subject = self._subject_of(label)
        caption = f"ROC curves {subject}. Nearer the top left is better; the diagonal is chance."
        if label is None and self._target.positive is None:
            caption += f" Once pooled, knowing which {self._target.nouns} are common also beats it."
        return caption, f"ROC curves. {self._listing(by_model, 'auc')}"

    def precision_recall(self, models: list[str] | None = None, label: str | None = None) -> Words:
        by_model = self._scored(models)
        self._square("Recall", "Precision", diagonal=False)
        ranked = {one.title: self._against_rest(one, label) for one in by_model.values()}
        self._lines({title: curves.precision_recall(*ranked[title]) for title in ranked}, "best")
        subject = self._subject_of(label)
        caption = f"Precision against recall {subject}. Nearer the top right is better."
        return caption, f"Precision-recall curves. {self._listing(by_model, 'average_precision')}"

    def reliability(self, model: str = "subject") -> Words:
        by_model = self._scored([model])
        (predictions,) = by_model.values()
        if not predictions.output.probabilistic:
            raise InputError(f"{model} gives no probabilities, so it has no reliability plot.")
        results = self._figures.results
        happened, chances = predictions.forecasts(results.target.positive)
        grouping = Grouping(results.sample(predictions))
        self._square("Probability given", "Share that came true", diagonal=True)
        forecasts, _, sizes = curves.reliability(happened, chances)
        bins = np.split(np.argsort(chances), np.cumsum(sizes)[:-1])
        for given, rows in zip(forecasts, bins, strict=True):
            in_bin = np.isin(np.arange(len(chances)), rows)
            came_true = mean_over(in_bin, happened)
            found = interval(came_true, grouping, len(rows), "")
            limits = np.array([found.low, found.high])
            self._axes.plot([given] * 2, limits, color=SERIES[0], lw=1)
            self._axes.plot(given, came_true.value, "o", color=SERIES[0], ms=5, clip_on=False)
        whose = " of each text's likeliest label" if self._target.is_multilabel else ""
        caption = (
            f"{predictions.title}: probabilities{whose} against what happened, with 95% intervals. "
            "Points on the diagonal mean what they say."
        )
        return caption, f"Reliability plot. {self._listing(by_model, 'brier')}"

    def _rows(self, names: list[str]) -> None:
        self._axes.get_figure(root=True).set_size_inches(WIDTH, 0.6 + 0.23 * len(names))  # type: ignore[union-attr]
        self._axes.set_yticks(range(len(names)), short_names(names), color=INK, size=9.5)
        self._axes.set_ylim(len(names) - 0.4, -0.6)
        self._axes.spines["left"].set_visible(False)

    def intervals(self, models: list[str] | None = None, metric: str | None = None) -> Words:
        results = self._figures.results
        names = model_names(self._figures, Summary(results).ranked if models is None else models)
        metric = metric or results.metric
        self._rows([results.predictions[name].title for name in names])
        for place, name in enumerate(names):
            figure = self._figures[f"{name}.{metric}"].figure
            is_baseline = name in results.models and results.models[name].kind == "baseline"
            colour = SERIES[0] if name == results.subject else MUTED if is_baseline else INK
            if figure.value is not None:
                limits = np.array([figure.low, figure.high], dtype=float)
                fill = PAPER if is_baseline else colour
                self._axes.plot(limits, [place] * 2, color=colour)
                self._axes.plot(figure.value, place, "o", color=colour, mfc=fill, ms=5)
        self._axes.set_xlabel(self._heading(metric))
        self._axes.locator_params(axis="x", nbins=5)
        caption = (
            f"{self._heading(metric)} with 95% intervals; hollow points read no words. Overlap is "
            "no test of a difference: the paired verdicts are."
        )
        if METRICS[metric].is_class_mean:
            caption = f"{caption} {Summary(results).untested_note}".rstrip()
        return caption, self._listing({name: results.predictions[name] for name in names}, metric)

    def classes(self, model: str = "subject") -> Words:
        results, name = self._figures.results, model_names(self._figures, model)[0]
        summary, noun = Summary(results), self._target.noun
        metric, title = summary.class_metric(name), results.predictions[name].title
        scores = {
            label: score
            for label in summary.worst_first(name)
            if (score := self._figures[figure_id(name, "label", label, metric)]).interval
        }
        if not scores:
            raise InputError(f"{model} has no {METRICS[metric].title} for any {noun}.")
        shown, which = list(scores), f"each {noun}"
        if len(shown) > PLOTTED_CLASSES:
            lowest = PLOTTED_CLASSES - 2 * STRONGEST
            shown = shown[:lowest] + shown[-STRONGEST:]
            which = (
                f"the {lowest} lowest and {STRONGEST} highest of {len(scores)} {self._target.nouns}"
            )
            self._axes.axhline(lowest - 0.5, color=MUTED, linewidth=0.8, linestyle=DASHES[1])
        self._rows(shown)
        value, low, high = np.array([scores[label].figure[3:6] for label in shown], dtype=float).T
        self._axes.hlines(range(len(shown)), low, high, color=SERIES[0])
        self._axes.plot(value, range(len(shown)), "o", color=SERIES[0], ms=5, clip_on=False)
        self._axes.set(xlim=(0, 1), xlabel=self._heading(metric))
        caption = (
            f"{title}: {METRICS[metric].title} for {which}, worst first, with 95% intervals. "
            "Where the lines overlap, luck may have set the order."
        )
        return caption, sentence(f"{label} {scores[label]}" for label in shown)

    def cost(self, models: list[str] | None = None, cost: str = "fit_seconds") -> Words:
        results, points, facts, unknown = self._figures.results, {}, [], []
        names = Summary(results).shippable if models is None else models
        self._axes.set_ylabel(self._heading(results.metric))
        for name in dict.fromkeys(model_names(self._figures, names)):
            price, score = (self._figures[f"{name}.{id}"] for id in (cost, results.metric))
            x, y = price.figure.value, score.figure.value
            if x is None or y is None:
                unknown.append(results.predictions[name].title)
                continue
            colour = SERIES[0] if name == results.subject else INK
            limits = np.array([score.figure.low, score.figure.high])
            self._axes.plot([x, x], limits, color=colour, linewidth=0.8, alpha=0.5)
            self._axes.plot(x, y, "o", color=colour, ms=5)
            points[name] = x, y
            facts.append(f"{results.predictions[name].title}: {score.point} for {price.point}")
        if not points:
            raise InputError(f"None of these models has a known {cost}.")
        self._cost_axis(cost, price.figure.kind, [x for x, _ in points.values()])
        frontier = Summary(results).frontier(list(points), cost)
        corners = [points[name] for name in frontier]
        steps = np.array([*corners, (self._axes.get_xlim()[1], corners[-1][1])])
        self._axes.step(*steps.T, where="post", color=SERIES[1], linewidth=1.4, zorder=1.5)
        self._label_points(points)
        better = "Down" if METRICS[results.metric].lower_is_better else "Up"
        caption = (
            f"Quality against {self._heading(cost).lower()}. {better} and to the left is better. "
            f"The stepped line is the frontier, the best score at each cost. It runs through "
            f"{joined(results.predictions[name].title for name in frontier)}."
        )
        if unknown:
            caption += f" Left out, for want of that cost or a score: {joined(unknown)}."
        return caption, sentence(facts)

    def _cost_axis(self, cost: str, kind: str, costs: list[float]) -> None:
        """Logarithmic, with room for zero if some model is free."""
        paid, label = [x for x in costs if x > 0] or [1], self._heading(cost)
        if min(costs) > 0:
            self._axes.set(xscale="log", xlim=(min(paid) / 4, max(paid) * 4))
        elif max(paid) > LINEAR_RANGE * min(paid):
            least = 10 ** np.floor(np.log10(min(paid)))
            self._axes.set_xscale("symlog", linthresh=least, linscale=0.7)
            self._axes.set_xlim(-least / 3, max(paid) * 4)
        else:
            self._axes.set_xlim(-max(paid) / 20, max(paid) * 1.1)
            self._axes.locator_params(axis="x", nbins=5)
        is_linear = self._axes.get_xscale() == "linear"
        self._axes.set_xlabel(label if is_linear else f"{label}, on a log scale")
        unit = UNITS.get(kind, "{:,.12g}".format)
        self._axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: unit(value)))
        self._axes.xaxis.set_minor_formatter(NullFormatter())

    def abstention(self, models: list[str] | None = None) -> Words:
        usual = Summary(self._figures.results).with_confidence[: len(SERIES)] or ["subject"]
        names = model_names(self._figures, usual if models is None else models)
        return accuracy_against_share(self._figures, self._axes, names)

    def _label_points(self, points: dict[str, tuple[float, float]]) -> None:
        """Names in a column at the right, in the points' order, so that none can overlap."""
        low, high = self._axes.get_ylim()
        floor, gap = -1.0, min(0.075, 1 / len(points))
        ordered = sorted(points.items(), key=lambda item: item[1][1])
        titles = short_names([self._figures.results.predictions[n].title for n, _ in ordered], 26)
        for place, (_, (x, y)) in enumerate(ordered):
            ceiling = 1 - gap * (len(points) - 1 - place)
            floor = min(max((y - low) / (high - low), floor + gap), ceiling)
            line = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.4, "relpos": (0, 0.5)}
            look: dict[str, Any] = {"textcoords": "axes fraction", "va": "center", "size": 9}
            self._axes.annotate(titles[place], (x, y), (1.03, floor), arrowprops=line, **look)

    def lengths(self) -> Words:
        results = self._figures.results
        classes, lengths = results.target.classes, results.rows.lengths.clip(1)
        spreads = {
            c: np.quantile(lengths[has_label(results.rows.truth, k)], [0.05, 0.25, 0.5, 0.75, 0.95])
            for k, c in enumerate(classes)
        }
        shown = sorted(classes, key=lambda label: spreads[label][2])
        shown = shown if len(shown) <= 2 * STRONGEST else shown[:STRONGEST] + shown[-STRONGEST:]
        self._rows(shown)
        for place, label in enumerate(shown):
            least, lower, median, upper, most = spreads[label]
            row = [place, place]
            self._axes.plot([least, most], row, color=SERIES[0], linewidth=1)
            self._axes.plot([lower, upper], row, color=SERIES[0], lw=8, solid_capstyle="butt")
            self._axes.plot(median, place, "|", color=PAPER, ms=8, mew=2)
        self._axes.set(xlabel="Tokens in a text", xlim=(0, None))
        which = "" if len(shown) == len(classes) else f", for the {STRONGEST} shortest and longest"
        caption = (
            f"Length by {self._target.noun}{which}. A bar holds the middle half of the texts, and "
            "its line nine in ten."
        )
        return caption, "Median tokens: " + sentence(f"{c} {spreads[c][2]:.0f}" for c in shown)

    def learning_curve(self, metric: str = "auc") -> Words:
        names = [*(figure_id("learning", share) for share in LEARNING_SHARES), "probe"]
        rows = [self._figures[f"{name}.train_rows"].figure.value for name in names]
        scores = [self._figures[f"{name}.{metric}"] for name in names]
        value, low, high = np.array([score.figure[3:6] for score in scores], dtype=float).T
        self._axes.fill_between(rows, low, high, color=SERIES[0], alpha=0.15, linewidth=0)
        self._axes.plot(rows, value, "o-", color=SERIES[0], ms=4)
        self._axes.set(xlabel="Training rows", ylabel=self._heading(metric), xlim=(0, None))
        self._axes.xaxis.set_major_formatter("{x:,.0f}")
        self._axes.locator_params(axis="x", nbins=5, integer=True)
        caption = (
            f"{self._heading(metric)} of {PROBE} as its training rows grow, with 95% intervals."
        )
        return caption, sentence(f"{n:,} rows: {s}" for n, s in zip(rows, scores, strict=True))

    def time(self, models: list[str] | None = None, metric: str | None = None) -> Words:
        names = model_names(self._figures, ["subject"] if models is None else models)
        return score_over_time(self._figures, self._axes, names, metric)

    def weights(self, model: str = "best", label: str | None = None) -> Words:
        results = self._figures.results
        card = results.models.get(model_names(self._figures, model)[0])
        if card is None or card.strongest is None:
            raise InputError(
                f"{model} is not a linear model of terms, so it has no weights to plot."
            )
        domain, by_label = card.strongest
        label = label or results.target.positive_label or next(iter(by_label))
        class_place(label, list(by_label), self._target.noun)
        terms, weights = [term for term, _ in by_label[label]], [w for _, w in by_label[label]]
        self._rows(terms)
        colours = [SERIES[int(weight > 0)] for weight in weights]
        self._axes.barh(range(len(weights)), weights, 0.65, color=colours)
        self._axes.set_xlabel(f"Weight towards {quoted(short(label))}")
        caption = f"{card.title}: the terms that count most for and against {quoted(label)}."
        if domain is not None:
            caption += f" These are its weights for the domain {quoted(domain)}."
        return caption, sentence(f"{term}: {weight:+.2f}" for term, weight in by_label[label])
