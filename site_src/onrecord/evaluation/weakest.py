"""A model's lowest precision or recall, with an interval that allows for picking the lowest."""

from scipy.special import betaincinv

from onrecord.evaluation.metric_figures import NamedFigures
from onrecord.results import Figure, Results, figure_id
from onrecord.stats.groups import Grouping
from onrecord.stats.intervals import effective_rows
from onrecord.stats.metrics import measure
from onrecord.wording import quoted


def weakest_figures(results: Results, name: str) -> NamedFigures:
    predictions, classes = results.predictions[name], results.target.classes
    defined = [
        (figure.value, -figure.n, metric, place)
        for place, label in enumerate(classes)
        for metric in ("recall", "precision")
        if (figure := results.figures[figure_id(name, "label", label, metric)]).n
    ]
    about = f"{predictions.title}: its lowest precision or recall for one {results.target.noun}"
    if not defined or min(defined)[0] == 1:
        reason = "the model makes no mistake" if defined else "the model gives no labels"
        for part in ("score", "name", "metric"):
            yield f"{name}.weakest.{part}", Figure("setting", about, reason, None)
        return

    value, _, metric, place = min(defined)
    sample = results.sample(predictions)
    rows = effective_rows(measure(metric, sample, predictions.output, place), Grouping(sample))
    low, high = exact_limits(value, rows, tail=0.025 / len(defined))
    method = f"Clopper-Pearson interval, widened for being the lowest of {len(defined)} figures"
    n = results.figures[figure_id(name, "label", classes[place], metric)].n
    which = f"{about}, the {metric} for {quoted(classes[place])}"
    yield f"{name}.weakest.score", Figure("estimate", which, method, value, low, high, n)
    yield (
        f"{name}.weakest.name",
        Figure("setting", about, f"the {results.target.noun}", classes[place]),
    )
    yield f"{name}.weakest.metric", Figure("setting", about, "precision or recall", metric)


def exact_limits(share: float, rows: float, tail: float) -> tuple[float, float]:
    """Wilson's interval is too short this far into the tails, where classes have few rows."""
    hits, misses = share * rows, (1 - share) * rows
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    return low, float(betaincinv(hits + 1, misses, 1 - tail))
