"""What the results come to: who beats whom, what to ship, and what to be wary of."""

from dataclasses import dataclass

from onrecord.results import CONFIDENT, SELECTION, Finding, Results, Verdict, figure_id
from onrecord.stats.labelling import labels_present
from onrecord.stats.metrics import METRICS
from onrecord.wording import counted, joined, quoted

MARGIN = 0.01  # differences inside this are called equivalent
RIVALS = NAMED_CLASSES = 3
SERIOUSNESS = ("fail", "accepted", "note", "pass", "not-applicable")


def advantage(verdict: Verdict, metric: str) -> int:
    """1 if the first is shown to be better, -1 if worse."""
    return -verdict.direction if METRICS[metric].lower_is_better else verdict.direction


def verdict_words(verdict: Verdict, metric: str) -> str:
    if verdict.difference.value is None:
        return "undefined"
    if lead := advantage(verdict, metric):
        word = "better" if lead > 0 else "worse"
        return f"{word} overall, but {verdict.reversal}" if verdict.reversal else word
    if verdict.is_within(MARGIN):
        return f"equivalent within {MARGIN}"
    found, parts = verdict.difference, ["inconclusive"]
    if verdict.adjusted_p is not None and (found.low or 0) * (found.high or 0) > 0:
        why = f"allowing for {verdict.pairs} comparisons" if verdict.pairs > 1 else "by its test"
        parts.append(f"the interval excludes 0, but p = {verdict.adjusted_p:.3f} {why}")
    if rows := found.rows_to_settle(verdict.pairs):
        parts.append(f"about {counted(rows, 'test row')} would settle it")
    return "; ".join(parts)


@dataclass(frozen=True)
class Summary:
    results: Results

    def value(self, id: str) -> float | None:
        figure = self.results.figures.get(id)
        return None if figure is None else figure.value

    def is_scored(self, name: str) -> bool:
        return self.value(f"{name}.{self.results.metric}") is not None

    def lead(self, a: str, b: str) -> int:
        return 0 if a == b else advantage(self.results.verdicts[a, b], self.results.metric)

    @property
    def ranked(self) -> list[str]:
        return self.ranked_by(self.results.metric)

    def ranked_by(self, metric: str) -> list[str]:
        rank = METRICS[metric].rank
        return sorted(self.results.models, key=lambda name: -rank(self.value(f"{name}.{metric}")))

    @property
    def contenders(self) -> list[str]:
        return [name for name in self.ranked if self.results.models[name].kind != "baseline"]

    @property
    def shippable(self) -> list[str]:
        """The contenders that are each one model."""
        return [name for name in self.contenders if name != SELECTION]

    @property
    def cascades(self) -> list[str]:
        return [name for name in self.ranked if self.results.models[name].kind == "cascade"]

    @property
    def never_best(self) -> str:
        """The kinds of model that have no validation rows to be chosen on."""
        kinds = {card.kind for card in self.results.models.values()}
        others = [f"{kind}s" for kind in ("function", "cascade") if kind in kinds]
        return joined(["Baselines", *others, "files of predictions"])

    @property
    def with_confidence(self) -> list[str]:
        """The models that could abstain, the subject first."""
        results = self.results
        names = dict.fromkeys([results.subject, *self.contenders])
        able = (n for n in names if results.predictions[n].output.label_confidence is not None)
        return [name for name in able if name not in self.cascades]

    @property
    def automated(self) -> str | None:
        """The model to quote at the target accuracy. The test rows play no part in the choice."""
        names = (self.results.subject, self.results.best_scored)
        return next((n for n in names if f"{n}.{CONFIDENT}" in self.results.predictions), None)

    def misses_target(self, name: str) -> bool:
        """Whether the test rows show that its answers fall short of the target accuracy."""
        high = self.results.figures[f"{name}.{CONFIDENT}.accuracy"].high
        return high is not None and high < (self.results.target_accuracy or 0)

    def frontier(self, names: list[str], cost: str) -> list[str]:
        """Those that no model beats at the same cost or less, the cheapest first."""
        metric, rank = self.results.metric, METRICS[self.results.metric].rank
        scores = {name: rank(self.value(f"{name}.{metric}")) for name in names}
        frontier: list[str] = []
        for name in sorted(names, key=lambda n: (self.value(f"{n}.{cost}"), -scores[n])):
            if not frontier or scores[name] > scores[frontier[-1]]:
                frontier.append(name)
        return frontier

    @property
    def baseline(self) -> str:
        """The strongest model that reads no words."""
        others = (name for name in self.ranked if name != self.results.subject)
        return next(name for name in others if self.results.models[name].kind == "baseline")

    def rivals(self, lead: int) -> list[str]:
        """The contenders that are shown to beat the subject (1), to trail it (-1), or neither."""
        subject = self.results.subject
        others = (n for n in self.shippable if n not in (subject, self.results.shipped(subject)))
        return [
            name for name in others if self.is_scored(name) and self.lead(name, subject) == lead
        ]

    @property
    def headline_models(self) -> list[str]:
        """The subject, its strongest rivals and the baselines."""
        left_out = [name for name in self.contenders if name != self.results.subject][RIVALS:]
        return [name for name in self.ranked if name not in left_out]

    @property
    def simplest(self) -> str | None:
        """The simplest model that is not shown to be worse than the best."""
        best, models = self.results.best, self.results.models
        if best is None:
            return None
        fitted = [name for name in self.shippable if models[name].fitted_here]
        enough = [name for name in fitted if self.is_scored(name) and self.lead(name, best) >= 0]
        return min(
            enough or [best],
            key=lambda n: (models[n].cost, n != best, self.value(f"{n}.parameters") or 0),
        )

    @property
    def rarest(self) -> str:
        return min(self.results.target.classes, key=self.results.data.labels.__getitem__)

    def worst_first(self, name: str) -> list[str]:
        """The classes by a model's score on each. Those that have none come last."""
        metric = self.class_metric(name)
        scores = {
            label: self.value(figure_id(name, "label", label, metric))
            for label in self.results.target.classes
        }
        return sorted(scores, key=lambda label: (scores[label] is None, scores[label]))

    def class_metric(self, name: str) -> str:
        only_ranks = self.results.predictions[name].output.predicted is None
        return "average_precision" if only_ranks and self.results.target.is_multilabel else "f1"

    @property
    def has_labels(self) -> bool:
        return self.results.predictions[self.results.subject].output.predicted is not None

    @property
    def has_weak_spot(self) -> bool:
        return self.value(f"{self.results.subject}.weakest.score") is not None

    @property
    def test_texts(self) -> str:
        """Only the maker of a model that was trained elsewhere knows what it never saw."""
        fitted_here = self.results.models[self.results.subject].fitted_here
        if not fitted_here or not self.results.trained:
            return "test texts"
        return "texts held out in turn" if self.results.split.cross_validates else "held-out texts"

    @property
    def untested_classes(self) -> list[str]:
        tested = set(labels_present(self.results.predictions[self.results.subject].truth).tolist())
        return [c for place, c in enumerate(self.results.target.classes) if place not in tested]

    @property
    def untested_note(self) -> str:
        """For wherever a mean over classes is shown. Empty if every class has a test row."""
        if not (untested := self.untested_classes):
            return ""
        target, which = self.results.target, joined(map(quoted, untested), "or")
        if len(untested) > NAMED_CLASSES:
            which = f"any of {len(untested)} {target.nouns}"
        if target.is_multilabel:
            return (
                f"No test row has {which}. Macro-F1 counts such a label as 0, and other means over "
                "labels leave it out."
            )
        return f"No test row belongs to {which}, so means over classes do not measure them all."

    @property
    def backwards(self) -> str | None:
        """What of the subject's is shown to be below chance: its scores, its labels or neither."""
        for metric, what in (("auc", "scores"), ("mcc", "labels")):
            if self.results.runs_backwards(self.results.subject, metric):
                return what
        return None

    @property
    def accuracy_trade_off(self) -> tuple[str, str] | None:
        """A model more accurate than another, yet well behind it on the rarest class."""

        def rare_f1(name: str) -> float:
            return self.value(figure_id(name, "label", self.rarest, "f1")) or 0

        def accuracy(name: str) -> float:
            return self.value(f"{name}.accuracy") or 0

        labels = self.results.data.labels
        is_skewed = 1.5 * labels[self.rarest] < max(labels.values())
        losses = [
            (rare_f1(other) - rare_f1(name), name, other)
            for name in self.shippable
            for other in self.shippable
            if accuracy(name) > accuracy(other) and rare_f1(other) - rare_f1(name) > 2 * MARGIN
        ]
        return max(losses)[1:] if losses and is_skewed else None

    def checks(self, *statuses: str) -> list[tuple[str, Finding]]:
        """Most serious first."""
        found = sorted(
            self.results.checks.items(), key=lambda pair: SERIOUSNESS.index(pair[1].status)
        )
        return [pair for pair in found if not statuses or pair[1].status in statuses]

    @property
    def works(self) -> bool:
        return self.results.checks["no-signal"].status not in ("fail", "accepted")

    @property
    def metric_title(self) -> str:
        return self.results.target.metrics[self.results.metric].title

    @property
    def usual_metrics(self) -> list[str]:
        several = self.results.target.is_multilabel
        others = ["macro_f1", "micro_f1", "accuracy"] if several else ["accuracy", "auc"]
        return list(dict.fromkeys([self.results.metric, *others]))

    @property
    def encoder_models(self) -> list[str]:
        return [name for name in self.shippable if self.results.models[name].pretrained]

    def titles(self, names: list[str]) -> str:
        return joined(quoted(self.results.models[name].title) for name in names)

    def some_titles(self, names: list[str], last: str = "and") -> str:
        titles = [self.results.models[name].title for name in names]
        titles = list(map(quoted, titles)) if len(titles) > 1 else titles  # they may hold commas
        if len(titles) > RIVALS:
            titles[RIVALS - 1 :] = [f"{len(titles) - RIVALS + 1} other models"]
        return joined(titles, last)

    @property
    def browser_models(self) -> list[str]:
        """The models that run in the browser, the default first. Length alone is no choice."""
        results = self.results
        names = [name for name in self.contenders if results.models[name].weights_json]

        def preference(name: str) -> tuple[bool, float]:
            validation = self.value(f"{name}.validation.{results.metric}")
            return name != results.shipped(results.subject), -METRICS[results.metric].rank(
                validation
            )

        return sorted(names, key=preference)
