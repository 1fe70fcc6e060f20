"""A first record, drafted from the results. Each sentence is chosen because its claim holds."""

import json
from datetime import date
from typing import NamedTuple

from onrecord.records.figures import Figures
from onrecord.site.summary import Summary
from onrecord.stats.metrics import METRICS
from onrecord.wording import joined

FIRST_RECORD = "DR-001-which-model-to-ship.md"
PAGES = "[/evaluation, /detector, /weights]"
NO_SIGNAL = 'check("no-signal").failed'
REVERSED = "But the order is reversed in most domains."


def cite(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


def claim(test: str, words: str) -> str:
    return cite(f"claim({test}, {json.dumps(words)})")


class Decision(NamedTuple):
    title: str
    line: str
    body: str


class Draft:
    """Users' words never enter the Markdown: labels and titles are cited, so they stay text."""

    def __init__(self, figures: Figures) -> None:
        self.results, self.summary = figures.results, Summary(figures.results)
        self.metric, self.model = self.results.metric, self.results.subject
        self.shipped = self.results.shipped(self.model)
        self.named = f"`{self.model}`"

    def against(self, other: str) -> str:
        ours, theirs = f"{self.model}.{self.metric}", f"{other}.{self.metric}"
        verdict = self.results.verdicts[self.model, other]
        if verdict.difference.value is None:
            return "The two cannot be compared on these rows."
        above, below = "<>" if METRICS[self.metric].lower_is_better else "><"
        test, words = {
            1: (f"{ours} {above} {theirs}", f"{self.named} is better"),
            -1: (f"{ours} {below} {theirs}", f"{self.named} is worse"),
            0: (f"inconclusive({ours}, {theirs})", "The test rows cannot tell the two apart"),
        }[self.summary.lead(self.model, other)]
        difference = f"the difference is {cite(f'{ours} - {theirs}')}"
        if verdict.reversal:
            return f"{claim(test, words + ' overall')}: {difference}. {REVERSED}"
        return f"{claim(test, words)}: {difference}."

    def option(self, name: str) -> str:
        score = f"{cite(f'{name}.title')} (`{name}`) scores {cite(f'{name}.{self.metric}')}."
        return f"- {score} {self.against(name) if name != self.shipped else ''}".rstrip()

    def why(self) -> str:
        if self.shipped != self.results.best:
            return f"{self.named} is the model that this study set out to judge."
        reason = (
            f"{self.summary.never_best} apart, `{self.shipped}` had the best "
            f"{self.summary.metric_title} on validation rows, "
            f"{cite(f'{self.shipped}.validation.{self.metric}')}."
        )
        if self.model != self.shipped:
            return (
                f"{reason} Some folds chose another model, so we quote {self.named}: each fold "
                "as answered by its own choice, which was made without that fold's test rows."
            )
        if self.results.split.cross_validates:
            return f"{reason} Every fold made the same choice without its test rows."
        reason += " The test rows played no part in that choice"
        fitted_here = self.results.models[self.model].fitted_here
        return f"{reason}, so they are a fair test of it." if fitted_here else f"{reason}."

    def weak_number(self) -> str:
        if not self.summary.has_weak_spot:
            return ""
        noun = self.results.target.noun
        metric, name = (cite(f"{self.model}.weakest.{part}") for part in ("metric", "name"))
        return (
            f"{noun.capitalize()} by {noun}, its lowest figure is the {metric} for “{name}”, "
            f"{cite(f'percent({self.model}.weakest.score)')}. That interval is widened to allow "
            "for picking the lowest."
        )

    def changes(self) -> str:
        found = self.summary.checks("fail", "accepted") or self.summary.checks("note")[:2]
        points = [
            f"- **{finding.title}.** "
            + " ".join(cite(f'check("{name}").{part}') for part in ("message", "remedy"))
            for name, finding in found
        ]
        elsewhere = "another source"
        if self.results.split.method != "time":
            elsewhere = f"a later date or {elsewhere}"
        advice = f"- Test on texts from {elsewhere} before relying on these figures."
        return "\n".join([*points, advice])

    def scores(self, name: str, metric: str) -> str:
        return f"{self.results.target.metrics[metric].title} {cite(f'{name}.{metric}')}"

    def better_model(self) -> str | None:
        """The best of the models trained here, if it works and is shown to beat the subject."""
        best = self.results.best_scored
        is_better = best and self.summary.lead(best, self.model) > 0
        return best if best and is_better and self.results.beats_chance(best, "mcc") else None

    def decision(self) -> Decision:
        summary, named = self.summary, self.named
        if summary.backwards:
            failed = f"the {summary.backwards} of {named} run backwards"
            return Decision(
                f"Check how {named} is read",
                f"Decide nothing yet: {claim(NO_SIGNAL, failed)}.",
                f"Find out whether its {self.results.target.nouns} are the wrong way round, then "
                "judge it again.",
            )
        if best := self.better_model():
            line = (
                f"Prefer `{best}`, which reaches {self.scores(best, self.metric)}, to {named} at "
                f"{cite(f'{self.model}.{self.metric}')}."
            )
            return Decision(
                f"Prefer `{best}` to {named}",
                f"{line} {REVERSED}" if self.results.verdicts[best, self.model].reversal else line,
                f"Use `{best}`, the best on validation rows of the models trained here.",
            )
        if not summary.works:
            whose = f"the labels of {named} are" if summary.has_labels else f"{named} is"
            return Decision(
                "Ship nothing yet",
                f"Ship nothing yet: {claim(NO_SIGNAL, f'{whose} not shown to beat chance')}.",
                f"Do not put {named} to use until it is shown to beat guessing.",
            )
        if not summary.is_scored(self.model):
            return Decision(
                f"Choose a metric that {named} has",
                f"Decide nothing yet: {named} has no {summary.metric_title} to be judged by.",
                f"Set `metric` to `{self.results.subject_metric}`, then judge it again.",
            )
        if summary.lead(self.model, summary.baseline) < 0:
            return Decision(
                "Ship nothing yet",
                f"Ship nothing yet: set against the baseline `{summary.baseline}`, "
                + self.against(summary.baseline),
                f"Do not put {named} to use while a model that reads no words does better.",
            )
        shipped, score = f"`{self.shipped}`", self.scores(self.model, self.metric)
        which = ", which" if self.model == self.shipped else ". Choosing by validation, as we did,"
        line = f"Ship {shipped}{which} reaches {score} on {summary.test_texts}."
        title = cite(f"{self.shipped}.title")
        body = f"Use {title} ({shipped}), and quote that score with its interval."
        if not summary.has_labels:
            body += " It only ranks texts: to label them it needs a threshold, set on other rows."
        return Decision(f"Ship {shipped}", line, body)

    def context(self) -> str:
        training = cite("data.train_rows") if self.results.trained else "none"
        parts = [f"{training} for training", f"{cite('data.test_rows')} for testing"]
        if self.results.split.cross_validates:
            parts = [f"{cite('data.test_rows')} tested in turn, in {cite('data.folds')} folds"]
        if self.summary.value("data.dropped_rows"):
            parts.append(f"{cite('data.dropped_rows')} dropped as too close to a test row")
        if self.summary.value("data.set_aside_rows"):
            parts.append(f"{cite('data.set_aside_rows')} set aside")
        noun, nouns = self.results.target.noun, self.results.target.nouns
        text = (
            f"The data has {cite('data.rows')} labelled texts: {joined(parts)}. Models "
            f"are judged by {self.summary.metric_title}, on {cite('data.classes')} {nouns}."
        )
        if self.results.target.is_multilabel:
            mean = cite("data.labels_per_row")
            text += f" A text can have any number of them, and has {mean} on average."
        if METRICS[self.metric].is_class_mean and self.summary.untested_classes:
            text += (
                f" The test rows lack some {noun}, so means over {nouns} do not measure them all."
            )
        return text

    def what_happened(self) -> str:
        baseline, score = (
            self.summary.baseline,
            self.scores(self.model, self.results.subject_metric),
        )
        outcome = f"On the test rows {self.named} reaches {score}."
        if self.summary.is_scored(self.model):
            outcome += (
                f" The strongest baseline that reads no words, `{baseline}`, scores "
                f"{cite(f'{baseline}.{self.metric}')}. {self.against(baseline)}"
            )
        return "\n\n".join(filter(None, [outcome, self.weak_number(), cite('plot("intervals")')]))

    def text(self) -> str:
        title, line, decision = self.decision()
        if self.summary.works and self.summary.checks("fail"):
            line += " Deal with the failed checks first."
        options = "\n".join(map(self.option, self.summary.shippable))
        if self.model != self.shipped:
            lead = f"The rivals of `{self.shipped}` are set against {self.named}, explained below."
            options = f"{lead}\n\n{options}"
        sections = {
            "Decision in one line": line,
            "Context": self.context(),
            "Decision": decision,
            "Options considered": options,
            "Why": self.why(),
            "What happened": self.what_happened(),
            "What I'd change": self.changes(),
        }
        front = ["status: proposed", f"date: {date.today()}", f"applies_to: {PAGES}"]
        body = (f"\n## {heading}\n\n{text}" for heading, text in sections.items())
        return "\n".join(["---", *front, "---", f"# {title}", *body, ""])


def draft_first_record(figures: Figures) -> str:
    return Draft(figures).text()
