"""A first record, drafted from the results. Each sentence is chosen because its claim holds."""

import json
from datetime import date

from onrecord.glossary import CHECKS, LOWER_IS_BETTER
from onrecord.records.figures import Figures
from onrecord.results import figure_id
from onrecord.site.standing import Standing

FIRST_RECORD = "DR-001-which-model-to-ship.md"
PAGES = "[/evaluation, /detector, /weights]"


def cite(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


def claim(test: str, words: str) -> str:
    return cite(f"claim({test}, {json.dumps(words)})")


class Draft:
    """Users' words never enter the Markdown: labels and titles are cited, so they stay text."""

    def __init__(self, figures: Figures) -> None:
        self.results, self.standing = figures.results, Standing(figures.results)
        self.metric, self.model = self.results.metric, self.results.subject
        self.named = f"`{self.model}`"

    def against(self, other: str) -> str:
        ours, theirs = f"{self.model}.{self.metric}", f"{other}.{self.metric}"
        if self.results.verdicts[self.model, other].difference.value is None:
            return "The two cannot be compared on these rows."
        above, below = "<>" if self.metric in LOWER_IS_BETTER else "><"
        test, words = {
            1: (f"{ours} {above} {theirs}", f"{self.named} is better"),
            -1: (f"{ours} {below} {theirs}", f"{self.named} is worse"),
            0: (f"inconclusive({ours}, {theirs})", "The test rows cannot tell the two apart"),
        }[self.standing.lead(self.model, other)]
        return f"{claim(test, words)}: the difference is {cite(f'{ours} - {theirs}')}."

    def option(self, name: str) -> str:
        score = f"{cite(f'{name}.title')} (`{name}`) scores {cite(f'{name}.{self.metric}')}."
        return f"- {score} {self.against(name) if name != self.model else ''}".rstrip()

    def why(self) -> str:
        if self.model == self.results.best:
            return (
                f"{self.named} had the best {self.standing.metric_title} on validation rows, "
                f"{cite(f'{self.model}.validation.{self.metric}')}. The test rows played no part "
                "in that choice, so they are a fair test of it."
            )
        return f"{self.named} is the model that this study set out to judge."

    def weak_number(self) -> str:
        if not (weakest := self.standing.weakest(self.model)):
            return ""
        label, metric = weakest
        name = f"“{cite(figure_id('data', 'label', label, 'name'))}”"
        share = cite(f"percent({figure_id(self.model, 'label', label, metric)})")
        if metric == "recall":
            return f"The weak number is recall for {name}: it finds {share} of those texts."
        return (
            f"The weak number is precision for {name}: {share} of the texts given that "
            "label deserve it."
        )

    def changes(self) -> str:
        found = self.standing.checks("fail", "accepted") or self.standing.checks("note")[:2]
        points = [
            f"- **{CHECKS[name].title}?** "
            + " ".join(cite(f'check("{name}").{part}') for part in ("message", "remedy"))
            for name, _ in found
        ]
        return "\n".join(
            [
                *points,
                (
                    "- Test on texts from a later date or another source before relying on "
                    "these figures."
                ),
            ]
        )

    def text(self) -> str:
        metric, baseline = self.standing.metric_title, self.standing.baseline
        score = cite(f"{self.model}.{self.metric}")
        best = self.results.best
        if best and self.model != best and self.standing.lead(best, self.model) > 0:
            title = f"Prefer `{best}` to {self.named}"
            line = (
                f"Prefer `{best}`, which reaches {metric} {cite(f'{best}.{self.metric}')}, to "
                f"{self.named} at {score}."
            )
            decision = f"Use `{best}`, the best on validation rows of the models trained here."
        elif self.standing.works:
            title = f"Ship {self.named}"
            line = f"Ship {self.named}, which reaches {metric} {score} on held-out texts."
            decision = (
                f"Use {cite(f'{self.model}.title')} ({self.named}), and quote its score with "
                "its interval."
            )
        else:
            title = "Ship nothing yet"
            chance = claim('check("no-signal").failed', f"{self.named} is not shown to beat chance")
            line = f"Ship nothing yet: {chance}."
            decision = "Put no model to use until one beats guessing on held-out texts."
        if self.standing.works and self.standing.checks("fail"):
            line += " Deal with the failed checks first."
        training = (
            f"{cite('data.train_rows')} are for training"
            if self.results.trained
            else "none is for training"
        )
        options = "\n".join(map(self.option, self.standing.contenders))
        sections = {
            "Decision in one line": line,
            "Context": (
                f"The data has {cite('data.rows')} labelled texts in "
                f"{cite('data.classes')} classes. "
                f"Of those, {training} and {cite('data.test_rows')} are held out for testing. "
                f"Models are judged by {metric}."
            ),
            "Decision": decision,
            "Options considered": options,
            "Why": self.why(),
            "What happened": (
                f"On the test rows {self.named} reaches {metric} {score}. The strongest baseline "
                f"that reads no words, `{baseline}`, scores {cite(f'{baseline}.{self.metric}')}. "
                f"{self.against(baseline)}\n\n{self.weak_number()}\n\n" + cite('plot("intervals")')
            ),
            "What I'd change": self.changes(),
        }
        front = ["status: proposed", f"date: {date.today()}", f"applies_to: {PAGES}"]
        body = (f"\n## {heading}\n\n{text}" for heading, text in sections.items())
        return "\n".join(["---", *front, "---", f"# {title}", *body, ""])


def draft_first_record(figures: Figures) -> str:
    return Draft(figures).text()
