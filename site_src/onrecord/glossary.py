"""The names that records rely on, besides those of metrics and checks."""

from typing import Literal, NamedTuple


class Cost(NamedTuple):
    title: str
    meaning: str
    kind: Literal["seconds", "count", "bytes", "number"]


COSTS = {
    "fit_seconds": Cost(
        "training time", "The final fit alone, without tokenising or tuning.", "seconds"
    ),
    "predict_seconds": Cost(
        "prediction time", "Scoring all test rows, once they are tokenised.", "seconds"
    ),
    "parameters": Cost("parameters", "The numbers that the model learns and keeps.", "count"),
    "size_bytes": Cost("size", "The fitted model, serialised without compression.", "bytes"),
}
USAGE = {
    "cost_per_1000": Cost("cost per 1,000 texts", "In the currency of its `cost`.", "number"),
    "latency_median": Cost("median latency", "Half the texts are answered sooner.", "seconds"),
    "latency_p95": Cost("95th-percentile latency", "One text in twenty takes longer.", "seconds"),
}

BASELINES = ("majority", "chance", "length", "surface")

# Those that --pretrained adds, and what says how any pretrained model reads a text.
PRETRAINED = ("embedding", "hybrid")
ENCODER_OPTIONS = ("encoder", "revision", "max_tokens")

# How the terms of a pair of texts start.
IN_BOTH, IN_ONE = "both: ", "one: "

# In the order of the menu. Methods lists what the others cite, so it is last.
PAGES = ("decisions", "evaluation", "compare", "detector", "weights", "data", "history", "methods")

RESERVED_NAMES = {
    *("data", "best", "subject", "reported", "snapshot", "rescored"),
    *("probe", "transfer", "unseen", "learning", "leak", "length_and_words"),
    *("claim", "check", "plot", "table", "fixed", "percent", "inconclusive", "equivalent"),
    "faster",
}
