"""The model card: plain data, all of it from what the public site shows."""

from typing import Any

from onrecord.models.model import Model
from onrecord.results import CONFIDENT, SELECTION, Figure, Results, figure_id

Card = dict[str, Any]


def card_of(results: Results, name: str, fitted: Model, study_title: str) -> Card:
    """`name` is a model's, or "best". It holds no timing, so the same study gives the same card."""
    model = results.models[results.shipped(name)]
    scored = (results.best_scored or name) if name == SELECTION else name
    own = figures_under(results, model.name)
    return {
        "name": model.name,
        "title": model.title,
        "about": model.about,
        "notes": model.notes,
        "study": study_title,
        "task": results.target.task,
        "settings": {
            id.replace("settings.", ""): figure.value
            for id, figure in own.items()
            if figure.kind == "setting" and not id.startswith(("validation.", "capped."))
        },
        "trained_on": trained_on(results),
        "keeps_training_rows": fitted.keeps_training_rows,
        "tested_on": {
            "rows": results.figures["data.test_rows"].value,
            "method": results.split.method,
            "folds": results.split.folds,
            "about": f"The test set is {results.split.origin}.",
        },
        "metric": results.metric,
        "figures_about": figures_about(results, scored),
        "figures": {
            id: {part: getattr(figure, part) for part in ("value", "low", "high", "n", "method")}
            for id, figure in figures_under(results, scored).items()
            if figure.key and figure.key.scope is None
            if figure.key.model in (scored, f"{scored}.{CONFIDENT}")
        },
        "checks_about": (
            "The checks are the study's. Those that judge a model judged its subject: "
            f"{results.models[results.subject].title}."
        ),
        "failed_checks": {
            check: {
                part: getattr(found, part) for part in ("status", "message", "remedy", "reason")
            }
            for check, found in results.checks.items()
            if found.status in ("fail", "accepted")
        },
        "versions": results.versions,
    }


def figures_under(results: Results, name: str) -> dict[str, Figure]:
    prefix, figures = f"{name}.", results.figures
    return {id.removeprefix(prefix): figures[id] for id in figures if id.startswith(prefix)}


def trained_on(results: Results) -> dict[str, Any]:
    figures = results.figures
    return {
        "rows": figures["data.train_rows"].value,
        "labels": {
            label: figures[figure_id("data", "label", label, "train_rows")].value
            for label in results.target.classes
        },
        "positive": results.target.positive_label,
        "text": results.data.reading["text"],
        "fingerprint": results.data.fingerprint,
    }


def figures_about(results: Results, scored: str) -> str:
    """What the figures measure, which under folds is not the very weights that ship."""
    if not results.split.cross_validates:
        return "The figures are this very model's, on test rows that it was not trained on."
    refitted = "This model was then refitted on all rows, so no row has tested it."
    if scored == SELECTION:
        return (
            "The figures are those of choosing a model and training it, by cross-validation. "
            f"{results.models[SELECTION].about} {refitted}"
        )
    words = (
        "The figures are those of training this kind of model, by cross-validation: each row was "
        f"answered by a fit that had not seen it. {refitted}"
    )
    if scored == results.best != results.best_scored:
        words += " If you picked it because it came top, they flatter it: see the card of `best`."
    return words
