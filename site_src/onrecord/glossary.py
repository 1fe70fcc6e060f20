"""The names that users rely on, and what each means in plain words."""

from typing import NamedTuple


class Term(NamedTuple):
    title: str
    meaning: str


METRICS = {
    "accuracy": Term("accuracy", "The share of texts given the right label."),
    "balanced_accuracy": Term(
        "balanced accuracy", "The share of each class's texts labelled rightly, averaged by class."
    ),
    "macro_f1": Term(
        "macro-F1",
        "A score from 0 to 1 that counts misses and false alarms, and weighs a rare class as much "
        "as a common one.",
    ),
    "mcc": Term("MCC", "Correlation between predicted and true labels: 0 is chance, 1 is perfect."),
    "auc": Term(
        "AUC",
        "How often a text of a class is ranked above a text outside it: 0.5 is chance, 1 is "
        "perfect.",
    ),
    "average_precision": Term(
        "average precision",
        "Precision averaged over every level of recall. Chance equals the share of the class.",
    ),
    "brier": Term("Brier score", "The mean squared error of the probabilities. Lower is better."),
    "precision": Term("precision", "Of the texts given a label, the share that deserve it."),
    "recall": Term("recall", "Of the texts that deserve a label, the share given it."),
    "f1": Term("F1", "The harmonic mean of precision and recall."),
    "false_positive_rate": Term(
        "false-positive rate", "The share of the other class's texts that are wrongly flagged."
    ),
    "recall_at_1pct_fpr": Term(
        "recall at 1% false positives",
        "The share of positive texts caught when at most one in a hundred others is flagged.",
    ),
    "auc_at_fixed_length": Term(
        "AUC at fixed length", "AUC among texts of about the same length, so length helps little."
    ),
}
COSTS = {
    "fit_seconds": Term("training time", "The final fit alone, without tokenising or tuning."),
    "predict_seconds": Term("prediction time", "Scoring all test rows, once they are tokenised."),
    "parameters": Term("parameters", "The numbers that the model learns and keeps."),
    "size_bytes": Term("size", "The fitted model, serialised without compression."),
}
CLASS_MEANS = {"balanced_accuracy", "macro_f1", "auc", "average_precision"}
LOWER_IS_BETTER = {"brier", "false_positive_rate"}

BASELINES = ("majority", "chance", "length", "surface")

# Each check's title, and why its finding matters. The most serious come first.
CHECKS = {
    "no-signal": Term(
        "Better than chance", "A model that cannot beat guessing has learnt nothing to rely on."
    ),
    "below-majority": Term(
        "Better than one constant answer",
        "Accuracy flatters when one class is common: always naming it already scores well.",
    ),
    "group-leak": Term(
        "Related rows kept apart",
        "A model can score well by recognising an author or a source, then fail on a new one.",
    ),
    "train-test-overlap": Term(
        "Test rows unseen in training",
        "A model tested on texts it was trained on is scored for memory, not skill.",
    ),
    "giveaway-tokens": Term(
        "No token gives the label away",
        "A leaked tag or a line of boilerplate will be missing from the texts that matter.",
    ),
    "length-shortcut": Term(
        "More than length", "If length does the work, a longer or shorter text fools the model."
    ),
    "format-shortcut": Term(
        "More than formatting",
        "Line breaks, capitals and punctuation often record how texts were collected.",
    ),
    "weak-slice": Term(
        "No weak spot", "An average can hide one kind of text on which the model does badly."
    ),
    "domain-shift": Term(
        "Carries over between domains",
        "A model that fails in a domain it was not trained on will fail in the next one too.",
    ),
    "miscalibrated": Term(
        "Probabilities mean what they say",
        "People act on a probability of 90% as if it came true nine times in ten.",
    ),
    "small-test-set": Term(
        "Enough test rows", "With few rows, luck moves a score more than most improvements do."
    ),
    "conflicting-labels": Term(
        "One label per text", "No model can be right about a text that carries two labels."
    ),
    "label-issues": Term(
        "Labels look right", "Wrong labels teach wrong lessons and cap the measurable score."
    ),
    "duplicates": Term(
        "Duplicates", "Copies on both sides of a split inflate scores and narrow intervals."
    ),
}

RESERVED_NAMES = {
    *("data", "best", "subject", "reported"),
    *("probe", "transfer", "unseen", "learning", "leak", "length_and_words"),
    *(
        "claim",
        "check",
        "plot",
        "table",
        "fixed",
        "percent",
        "inconclusive",
        "equivalent",
        "faster",
    ),
}
