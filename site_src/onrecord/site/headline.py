"""The finding in one sentence, for the home page, the terminal and a notebook alike."""

from collections.abc import Callable
from dataclasses import replace

from onrecord.records.figures import Figures
from onrecord.records.values import Cited
from onrecord.site.summary import Summary
from onrecord.stats.metrics import METRICS

Show = Callable[[Cited | str], str]


def headline(figures: Figures, show: Show = str) -> str:
    """`show` renders the figures and the users' own words."""
    results, summary = figures.results, Summary(figures.results)
    metric = results.subject_metric
    score, rows = (show(figures[id]) for id in (f"subject.{metric}", "data.test_rows"))
    reach = f"reaches {results.target.metrics[metric].title} {score} on {rows} {summary.test_texts}"
    title, shipped = results.models[results.subject].title, results.shipped(results.subject)
    title = show(title) if shipped == results.subject else f"The {title.lower()}"
    fault = chief_fault(summary)
    sentences = [f"{title} {fault}. It {reach}" if fault else f"{title} {reach}"]
    if metric == results.metric:
        sentences[0] += f", {against_baseline(figures, show)}."
    else:
        reason = figures[f"subject.{results.metric}"].figure.method
        sentences[0] += f". Its {summary.metric_title} is undefined: {reason}."
    if shipped != results.subject:
        sentences.append(f"On all rows the choice is {show(results.models[shipped].title)}.")
    if ahead := summary.rivals(1):
        top = show(replace(figures[f"{ahead[0]}.{results.metric}"], part="value"))
        verb, at = ("is", "at") if len(ahead) == 1 else ("are", "the best at")
        sentences.append(f"{show(summary.some_titles(ahead))} {verb} better, {at} {top}.")
    if METRICS[metric].is_class_mean and summary.untested_note:
        sentences.append(show(summary.untested_note))
    return " ".join(sentences)


def chief_fault(summary: Summary) -> str | None:
    results = summary.results
    if summary.backwards:
        return f"has {summary.backwards} that run backwards"
    if summary.works:
        return None
    if results.beats_chance(results.subject, "auc"):
        return "ranks texts better than chance, but its labels are not shown to beat it"
    return "is not shown to beat chance"


def against_baseline(figures: Figures, show: Show) -> str:
    results, summary = figures.results, Summary(figures.results)
    baseline = results.models[summary.baseline]
    theirs = show(replace(figures[f"{baseline.name}.{results.metric}"], part="value"))
    lead = summary.lead(results.subject, baseline.name)
    relation = {1: "ahead of", -1: "behind", 0: "not shown to differ from"}[lead]
    words = f"{relation} the best baseline ({show(baseline.title.lower())}, {theirs})"
    reversal = results.verdicts[results.subject, baseline.name].reversal
    return f"{words}, though {reversal}" if reversal else words
