"""The subject's score at each snapshot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from onrecord.site.history import Entry, History
from onrecord.site.plots.canvas import INK, MUTED, PAPER, SERIES, short
from onrecord.site.tables import heading
from onrecord.stats.metrics import METRICS
from onrecord.wording import joined

NAMED_TICKS = 8
NAMED_DECISIONS = 6
NUDGE = 0.16  # of the step between snapshots
LEAST_HEIGHT = 0.1  # of the axis; on a tighter one, noise looks like a trend


def score_by_snapshot(history: History, axes: Axes) -> tuple[str, str]:
    entries, metric = history.entries, history.metric
    measure = heading(metric, history.figures.results.target)
    scores = [entry.scores.get(metric) for entry in entries]
    ends = [(s.value, s.low, s.high) if s else (None, None, None) for s in scores]
    value, low, high = np.array(ends, dtype=float).T
    at, dot = np.arange(len(entries)), 5 if len(entries) < 30 else 2.5
    axes.vlines(at, low, high, color=SERIES[0], linewidth=1)
    key: dict[str, Line2D] = {"The subject": axes.plot(at, value, "o", color=SERIES[0], ms=dot)[0]}

    for place, entry in enumerate(entries[1:], start=1):
        if not entry.has_new_test_set:  # only then does a line compare like with like
            axes.plot(
                at[place - 1 : place + 1], value[place - 1 : place + 1], color=SERIES[0], lw=1
            )
            continue
        key["The test set changed"] = axes.axvline(place - 0.5, color=MUTED, lw=0.8, ls=(0, (3, 3)))
        if entry.rescored and (old := entry.rescored.get(metric)) is not None:
            hollow = axes.plot(place - NUDGE, old, "o", color=SERIES[1], mfc=PAPER, ms=dot)
            key["The one before, on these rows"] = hollow[0]

    decided = [
        (n, history.decisions[e.name]) for n, e in enumerate(entries) if e.name in history.decisions
    ]
    above = axes.get_xaxis_transform()
    for place, names in decided:
        marks = axes.plot(place, 1.02, "v", color=INK, ms=dot, transform=above, clip_on=False)
        key["A decision"] = marks[0]
        if len(decided) <= NAMED_DECISIONS and len(entries) <= NAMED_TICKS:
            label = short(names[0], 14) + ("…" if len(names) > 1 else "")
            axes.text(place, 1.06, label, transform=above, ha="center", size=9)

    ticks = np.unique(np.linspace(0, at[-1], min(len(at), NAMED_TICKS)).round().astype(int))
    labels = [short(entries[place].name, 16) for place in ticks]
    is_crowded = max(map(len, labels)) * len(labels) > 48
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(ticks, labels, size=9.5, **slant)  # type: ignore[arg-type]
    axes.grid(False, axis="x")
    bottom, top = axes.get_ylim()
    if not METRICS[metric].lower_is_better:
        top = min(top, 1.005)
        axes.set_ylim(min(bottom, top - LEAST_HEIGHT), top)
    axes.set(xlim=(-0.5, at[-1] + 0.5), ylabel=measure)
    below = (0.5, -0.3 if is_crowded else -0.1)
    axes.legend(key.values(), key.keys(), loc="upper center", bbox_to_anchor=below, ncols=2)
    caption = (
        f"{measure} of the subject at each snapshot, with 95% intervals. A line joins two "
        "scores only where the test rows and their labels are the same."
    )
    return caption, " ".join(in_words(entry, history) for entry in entries)


def in_words(entry: Entry, history: History) -> str:
    changed = ", on a changed test set" if entry.has_new_test_set else ""
    decisions = history.decisions.get(entry.name)
    pinned = f", the evidence for {joined(decisions)}" if decisions else ""
    return f"{entry.name}: {entry.scores.get(history.metric, 'undefined')}{changed}{pinned}."
