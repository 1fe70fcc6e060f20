"""The finding in one sentence, for the home page, the terminal and a notebook alike."""

from collections.abc import Callable
from dataclasses import replace

from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.site.standing import Standing


def finding(figures: Figures, show: Callable[[Cited | str], str] = str) -> str:
    """`show` renders the figures and the users' own words."""
    results, standing = figures.results, Standing(figures.results)
    subject, baseline = results.models[results.subject], results.models[standing.baseline]
    score, rows = (show(figures[id]) for id in (f"subject.{results.metric}", "data.test_rows"))
    theirs = show(replace(figures[f"{baseline.name}.{results.metric}"], part="value"))
    opening = "reaches" if standing.works else "is not shown to beat chance. It reaches"
    lead = standing.lead(subject.name, baseline.name)
    relation = {1: "ahead of", -1: "behind", 0: "not shown to differ from"}[lead]
    return (
        f"{show(subject.title)} {opening} {standing.metric_title} {score} on {rows} "
        "held-out texts, "
        f"{relation} the best baseline ({show(baseline.title.lower())}, {theirs})."
    )
