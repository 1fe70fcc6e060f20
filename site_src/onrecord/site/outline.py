"""What the pages have to show. Templates lay it out, and decide nothing themselves."""

from typing import NamedTuple

from onrecord.glossary import USAGE
from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.results import CONFIDENT, figure_id
from onrecord.site.summary import Summary
from onrecord.stats.metrics import METRICS, Metric
from onrecord.wording import joined, quoted


class LearningGain(NamedTuple):
    answer: str
    metric: str
    gain: Cited


def extremes(ordered: list[tuple[str, Cited]]) -> list[tuple[str, Cited]]:
    differ = len({score.figure.value for _, score in ordered}) > 1
    return [ordered[0], ordered[-1]] if differ else ordered[:1]


class Outline:
    def __init__(self, figures: Figures) -> None:
        self.figures, self.results = figures, figures.results
        self.summary = Summary(figures.results)

    @property
    def sections(self) -> dict[str, str]:
        """The template and heading of each section of /evaluation that has something to say."""
        results, output = self.results, self.results.predictions[self.results.subject].output
        is_multilabel = results.target.is_multilabel
        sections = [
            ("models", "Which model is better?", True),
            ("checks", "What to distrust", True),
            ("classes", self.class_by_class, output.predicted is not None or is_multilabel),
            ("threshold", "Thresholds and probabilities", output.scores is not None),
            ("automation", "How much can be automated?", self.summary.with_confidence),
            ("slices", "By domain and slice", results.scopes),
            ("time", "Does it hold over time?", "time" in results.data.reading),
            ("length", "How much is length?", True),
            ("cost", "What it costs", results.best or self.usage_plots),
            ("learning", "Would more data help?", True),
            ("leak", "The oversampling leak", self.has_family("leak")),
            ("errors", "Its mistakes", output.predicted is not None),
        ]
        return {name: heading for name, heading, is_shown in sections if is_shown}

    @property
    def tally(self) -> str:
        outcomes = {
            "failed": ("fail", "accepted"),
            "left a note": ("note",),
            "passed": ("pass",),
            "did not apply or could not tell": ("not-applicable",),
        }
        counts = (f"{len(self.summary.checks(*s)) or 'none'} {how}" for how, s in outcomes.items())
        return f"Of {len(self.results.checks)} checks, {joined(counts)}."

    @property
    def standing_among_rivals(self) -> str:
        summary, subject = self.summary, self.results.subject
        title = self.results.models[subject].title
        if not summary.is_scored(subject):
            return f"{title} has no {summary.metric_title}, so it cannot be ranked by that."
        relations = {1: "is behind", 0: "is not shown to differ from", -1: "is ahead of"}
        parts = [
            f"{relation} {summary.some_titles(names, 'and' if lead else 'or')}"
            for lead, relation in relations.items()
            if (names := summary.rivals(lead))
        ]
        return f"{title} {'; it '.join(parts) or 'has only the baselines to be set against'}."

    @property
    def class_extremes(self) -> list[tuple[str, Cited]]:
        """The classes with the subject's lowest and highest scores. One, if those are equal."""
        subject, summary = self.results.subject, self.summary
        metric = summary.class_metric(subject)
        scored = [
            (label, score)
            for label in summary.worst_first(subject)
            if (score := self.figures[figure_id(subject, "label", label, metric)]).interval
        ]
        return extremes(scored)

    @property
    def scope_extremes(self) -> list[tuple[str, Cited]]:
        """Likewise for the values in the table of slices that leads its section."""
        results, metric = self.results, self.results.subject_metric
        column = self.first_slicing.get("column")
        scored = [
            (f"{scope.column} is {quoted(scope.value)}", self.figures[id])
            for key, scope in results.scopes.items()
            if (scope.column == column if column else scope.is_domain)
            and self.summary.value(id := f"{results.subject}{key}.{metric}") is not None
        ]
        return extremes(sorted(scored, key=lambda pair: pair[1].figure.value))

    @property
    def first_rival(self) -> str:
        """The model that /compare opens with, beside the subject."""
        subject = self.results.subject
        same = (subject, self.results.shipped(subject))
        others = (name for name in self.summary.shippable if name not in same)
        return next(others, self.summary.baseline)

    @property
    def first_slicing(self) -> dict[str, str]:
        """The options of the table of slices that leads its section."""
        has_domains = any(scope.is_domain for scope in self.results.scopes.values())
        return {} if has_domains else {"column": next(iter(self.slice_columns))}

    @property
    def class_by_class(self) -> str:
        noun = self.results.target.noun
        return f"{noun.capitalize()} by {noun}"

    @property
    def terms(self) -> dict[str, Metric]:
        """The metrics that mean something for this task."""
        target = self.results.target
        return {
            name: metric
            for name, metric in target.metrics.items()
            if target.positive is not None or not metric.binary_only
        }

    @property
    def what_periods_show(self) -> str:
        results = self.results
        if not results.models[results.subject].fitted_here:
            return "The model was trained elsewhere, and onrecord cannot see on which periods."
        if results.split.method == "time":
            return (
                "Every test row is later than every training row, so each period shows how the "
                "model does that long after it was trained."
            )
        return (
            "The split is not by time, so the model may have learnt from the periods that it is "
            "tested on. The plot shows which periods are hard. A level line is no promise about "
            "the next one."
        )

    @property
    def leading_metrics(self) -> list[str]:
        """With one label to a row, micro-F1 would repeat accuracy."""
        names = [name for name, metric in METRICS.items() if metric.can_lead]
        return [name for name in names if name != "micro_f1" or name in self.home_metrics]

    @property
    def home_metrics(self) -> list[str]:
        return self.summary.usual_metrics

    @property
    def outside_models(self) -> list[str]:
        outside = ("predictions", "function", "cascade")
        return [name for name in self.summary.ranked if self.results.models[name].kind in outside]

    @property
    def outside_columns(self) -> list[str]:
        """Empty unless some system left a row unanswered, or was run more than once."""
        value, names = self.summary.value, self.outside_models
        columns = ["no_answer"] if any(value(f"{name}.no_answer") for name in names) else []
        if any(value(f"{name}.run_spread") is not None for name in names):
            columns.append("run_spread")
        return [self.results.metric, *columns] if columns else []

    @property
    def usage_plots(self) -> list[str]:
        """Money and time, each if some scored model is known to take any."""
        summary = self.summary
        names = list(filter(summary.is_scored, summary.shippable))
        # A cascade's median can be that of its first model alone.
        costs = ("cost_per_1000", "latency_p95" if summary.cascades else "latency_median")
        return [cost for cost in costs if any(summary.value(f"{n}.{cost}") for n in names)]

    @property
    def with_known_training(self) -> list[str]:
        summary = self.summary
        return [n for n in summary.shippable if summary.value(f"{n}.fit_seconds") is not None]

    @property
    def usage_columns(self) -> list[str]:
        return [self.results.metric, *USAGE]

    @property
    def abstention_remarks(self) -> list[str]:
        results, remarks = self.results, []
        for name in self.summary.with_confidence:
            card, kept = results.models[name], f"{name}.{CONFIDENT}"
            if (threshold := results.figures[f"{kept}.threshold"]).value is None:
                remarks.append(f"{card.title} has no threshold to use: {threshold.method}.")
            elif card.kind in ("predictions", "function"):
                remarks.append(
                    f"{card.title} has no validation rows, so each fifth of the test rows was cut "
                    "at a threshold from the other four. The threshold shown comes from all five."
                )
            if self.summary.misses_target(name):
                remarks.append(f"{card.title} is shown to miss the target on the test rows.")
        if results.split.cross_validates and results.trained:
            remarks.append(
                "Each fold set its own threshold, and the shares and scores come from those. "
                "The threshold shown is that of the model that ships."
            )
        return remarks

    def has_family(self, family: str) -> bool:
        return any(one.family == family for one in self.results.predictions.values())

    @property
    def slice_columns(self) -> dict[str, bool]:
        """Each column, and whether its values were left out of training in turn."""
        slices = [scope for scope in self.results.scopes.values() if not scope.is_domain]
        names = self.results.predictions
        left_out = {s.column for s in slices if figure_id("unseen", s.column, s.value) in names}
        return {scope.column: scope.column in left_out for scope in slices}

    @property
    def learning_gain(self) -> LearningGain:
        figures = self.figures
        metric = "accuracy" if figures["probe.auc"].figure.value is None else "auc"
        on_half = figures[figure_id("learning", "50%", metric)]
        gain = figures.difference(figures[f"probe.{metric}"], on_half)
        is_shown = gain.verdict and gain.verdict.direction > 0
        return LearningGain("Probably." if is_shown else "That is not shown.", metric, gain)
