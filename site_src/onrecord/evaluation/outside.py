"""Outside systems: files of predictions, and functions that are asked."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from onrecord.data.labels import commonest_first
from onrecord.data.predictions import read_runs
from onrecord.data.predictions.file import PredictionsFile, open_runs
from onrecord.data.predictions.function import Asker
from onrecord.data.predictions.usage import read_usage
from onrecord.errors import InputError, listed
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.setup import Setup
from onrecord.results import ModelCard, ModelKind
from onrecord.study.study import Study

Say = Callable[[str], None]
ABOUT: dict[ModelKind, str] = {
    "predictions": "Predictions made by another system.",
    "function": "Answers from the study's own function, which is given the texts alone.",
}
MOST_COMPLEX = 10


def evaluate_outside(study: Study, setup: Setup, say: Say) -> dict[str, Evaluated]:
    """Calls may cost money, so they come after all that could be refused."""
    models = study.settings.models
    found = {n: evaluate_file(study, n, setup, say) for n in models if models[n].predictions}
    askers = [
        Asker(study, name, setup.dataset, setup.split.test)
        for name, model in models.items()
        if model.function is not None
    ]
    for asker in askers:
        asker.announce()
    for asker in askers:
        asker.ask(say)
        file, measured = asker.answers()
        one = evaluated(study, asker.name, "function", [file], setup, say)
        usage = one.usage._replace(seconds=one.usage.seconds or measured)
        found[asker.name] = replace(one, usage=usage)
    return {name: found[name] for name in models if name in found}


def evaluate_file(study: Study, name: str, setup: Setup, say: Say) -> Evaluated:
    is_unseen = getattr(study.settings.models[name], "never_trained_on_this_data", False)
    if len(setup.split.folds) > 1 and not study.frozen_split() and not is_unseen:
        raise InputError(
            f"[models.{name}] covers every row, so its model may have been trained on them. Run "
            "`onrecord split --folds` and predict each fold from the others; or, if it saw none "
            "of this data, declare never_trained_on_this_data = true."
        )
    files = open_runs(study, name, setup.dataset, setup.split.test)
    return evaluated(study, name, "predictions", files, setup, say)


def evaluated(
    study: Study, name: str, kind: ModelKind, files: list[PredictionsFile], setup: Setup, say: Say
) -> Evaluated:
    output, threshold, notes, strays = read_runs(files)
    if len(strays):  # for the terminal alone, since a card is published
        commonest = listed(commonest_first(strays), 3)
        what = "label" if setup.dataset.target.is_multilabel else "single class"
        say(f"{name}: no {what} is named by {commonest}. `labels` can map an answer to one.")
    title = study.settings.models[name].title or name
    card = ModelCard(name, title, ABOUT[kind], kind, MOST_COMPLEX, notes, fitted_here=False)
    by_fold = [
        setup.predictions(fold.test, output[np.searchsorted(setup.split.test, fold.test)], number)
        for number, fold in enumerate(setup.split.folds)
    ]
    return Evaluated(card, by_fold, threshold=threshold, usage=read_usage(files))
