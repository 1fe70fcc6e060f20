"""The checks, the most serious first. Each is a function from evidence to a finding."""

from collections.abc import Callable
from typing import NamedTuple

from onrecord.checks import giveaways, labels, leaks, shifts, shortcuts, signal, weak_spots
from onrecord.evaluation.evidence import Evidence
from onrecord.results import Finding, Status


class Check(NamedTuple):
    title: str  # what is so if it passes
    fault: str  # what is so if it does not
    run: Callable[[Evidence], Finding]
    meaning: str  # why a failure matters
    lesser_fault: str = ""  # for a note, if `fault` would say too much

    def heading(self, status: Status) -> str:
        """A statement of what was found, or the question if it is still open."""
        headings = {
            "pass": self.title,
            "not-applicable": f"{self.title}?",
            "note": self.lesser_fault or self.fault,
        }
        return headings.get(status, self.fault)


CHECKS = {
    "no-signal": Check(
        "Better than chance",
        "Not shown to beat chance",
        signal.no_signal,
        "A model that cannot beat guessing has learnt nothing to rely on.",
    ),
    "below-majority": Check(
        "Better than one constant answer",
        "One constant answer is right more often",
        signal.below_majority,
        "The share of right answers flatters when one is common: always giving it scores well.",
        "Not shown to be right more often than one constant answer",
    ),
    "group-leak": Check(
        "Related rows kept apart",
        "Related rows lie on both sides of the split",
        leaks.group_leak,
        "A model can score well by recognising an author or a source, then fail on a new one.",
    ),
    "train-test-overlap": Check(
        "Test rows unseen in training",
        "Test rows had copies or relatives among the training rows",
        leaks.train_test_overlap,
        "A model tested on texts it was trained on is scored for memory, not skill.",
    ),
    "time-shift": Check(
        "Holds up over time",
        "The score falls over time",
        shifts.time_shift,
        "A model is used on texts written after it was trained. If texts change, its score falls.",
    ),
    "test-shift": Check(
        "Test rows like the training rows",
        "The test rows are unlike the training rows",
        shifts.supplied_test_shift,
        "If the test set differs from the training rows, each score holds only for its own kind.",
    ),
    "giveaway-tokens": Check(
        "No token gives the label away",
        "A token or two give the label away",
        giveaways.giveaway_tokens,
        "A leaked tag or a line of boilerplate will be missing from the texts that matter.",
    ),
    "length-shortcut": Check(
        "More than length",
        "Length is a shortcut to the label",
        shortcuts.length_shortcut,
        "If length does the work, a longer or shorter text fools the model.",
    ),
    "format-shortcut": Check(
        "More than formatting",
        "Formatting is a shortcut to the label",
        shortcuts.format_shortcut,
        "Line breaks, capitals and punctuation often record how texts were collected.",
    ),
    "weak-slice": Check(
        "No weak spot",
        "It is weaker on one kind of text",
        weak_spots.weak_slice,
        "An average can hide one kind of text on which the model does badly.",
    ),
    "domain-shift": Check(
        "Carries over between domains",
        "A simple model does worse in a domain that is new to it",
        weak_spots.domain_shift,
        "A model that fails in a domain it was not trained on will fail in the next one too.",
    ),
    "miscalibrated": Check(
        "Probabilities mean what they say",
        "Its probabilities do not mean what they say",
        signal.miscalibrated,
        "People act on a probability of 90% as if it came true nine times in ten.",
    ),
    "small-test-set": Check(
        "Enough test rows",
        "Too few test rows to pin the score down",
        signal.small_test_set,
        "With few rows, luck moves a score more than most improvements do.",
        "Few test rows, in all or for the rarest label",
    ),
    "conflicting-labels": Check(
        "Copies labelled alike",
        "Copies of a text are labelled differently",
        labels.conflicting_labels,
        "No model can be right about every copy of a text if their labels differ.",
    ),
    "label-issues": Check(
        "Labels look right",
        "Some labels may be wrong",
        labels.label_issues,
        "Wrong labels teach wrong lessons and cap the measurable score.",
    ),
    "duplicates": Check(
        "No duplicates",
        "Some texts repeat",
        leaks.duplicates,
        "Copies on both sides of a split inflate scores and narrow intervals.",
    ),
}


def run_checks(evidence: Evidence) -> dict[str, Finding]:
    findings = {}
    for name, check in CHECKS.items():
        found = check.run(evidence)
        findings[name] = found._replace(title=check.heading(found.status), meaning=check.meaning)
    return findings
