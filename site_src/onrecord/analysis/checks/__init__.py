"""The checks. Each is a function from evidence to a finding, and is explained in the glossary."""

from collections.abc import Callable

from onrecord.analysis.checks import labels, leaks, shortcuts, signal, weak_spots
from onrecord.analysis.evidence import Evidence
from onrecord.glossary import CHECKS
from onrecord.results import Finding

FUNCTIONS: dict[str, Callable[[Evidence], Finding]] = {
    "no-signal": signal.no_signal,
    "below-majority": signal.below_majority,
    "miscalibrated": signal.miscalibrated,
    "small-test-set": signal.small_test_set,
    "group-leak": leaks.group_leak,
    "train-test-overlap": leaks.train_test_overlap,
    "duplicates": leaks.duplicates,
    "giveaway-tokens": shortcuts.giveaway_tokens,
    "length-shortcut": shortcuts.length_shortcut,
    "format-shortcut": shortcuts.format_shortcut,
    "weak-slice": weak_spots.weak_slice,
    "domain-shift": weak_spots.domain_shift,
    "conflicting-labels": labels.conflicting_labels,
    "label-issues": labels.label_issues,
}


def run_checks(evidence: Evidence) -> dict[str, Finding]:
    return {name: FUNCTIONS[name](evidence) for name in CHECKS}
