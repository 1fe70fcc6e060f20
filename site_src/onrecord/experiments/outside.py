"""A model that is a file of predictions."""

from onrecord.corpus.corpus import Corpus
from onrecord.corpus.predictions import read_output
from onrecord.experiments.entrants import Entrant
from onrecord.results import ModelCard
from onrecord.study.study import Study


def enter_predictions(study: Study, name: str, corpus: Corpus) -> Entrant:
    output, threshold, notes = read_output(study, name, corpus)
    title = study.settings.models[name].title or name
    about = "Predictions made by another system."
    card = ModelCard(name, title, about, "predictions", cost=10, notes=notes, fitted_here=False)
    return Entrant(card, output, threshold=threshold)
