"""How good the default models are: `python -m benchmarks.quality CORPORA [--part PART]`.

`test` reports `best` on test rows, beside a tuned scikit-learn SVM. `validation` compares the
linear presets without them, which is how the defaults were chosen. `cnn` trains that network from
random vectors, five times.
"""

import argparse
from pathlib import Path
from statistics import mean

from threadpoolctl import threadpool_limits

from benchmarks.corpora import CORPORA, UNSEEN, evaluation
from benchmarks.reference import reference_on_test
from benchmarks.tables import print_header, print_row
from onrecord.evaluation import Evaluation
from onrecord.experiments.choosing import choose_best
from onrecord.experiments.entrants import Entrant
from onrecord.experiments.training import Trainer, merit
from onrecord.glossary import BASELINES, METRICS
from onrecord.results import ModelCard

RUNS = 5
TARGETS = {"IMDB": 0.915, "banking77": 0.91, "TREC": 0.9, "MR": 0.79, "BBC": 0.975, "MRPC": 0.75}
TARGETS |= {name: 0.975 for name in CORPORA if name.startswith("BiScope")}
CNN_TARGETS = {"MR": 0.75, "TREC": 0.885}
LINEAR = [
    "naive_bayes",
    "tfidf_logreg",
    "tfidf_svm",
    "nbsvm",
    "tfidf_nbsvm",
    "wordchar_svm",
    "wordchar_nbsvm",
]


def best_on_test(study: Evaluation) -> tuple[str, float]:
    corpus, metric = study.corpus, study.study.settings.metric
    trainer, entrants = Trainer(corpus, study.lab.task, metric), {}
    for name, model in study.declared.items():
        if name not in BASELINES:
            trained = trainer.train(model)
            card = ModelCard(name, model.title, model.about, "preset", model.cost)
            entrants[name] = Entrant(
                card, trained.predict(study.lab.task.store, corpus.test), trained
            )
    best = choose_best(entrants, corpus, metric)
    assert best is not None
    return best, merit(metric, corpus, corpus.test, entrants[best].output)


def report(root: Path, targets: dict[str, float | None], models: list[str]) -> None:
    """With no `models`, the defaults, and scikit-learn beside them."""
    peer = [] if models else ["scikit-learn"]
    print_header(["Corpus", "Split", "Metric", "Reached", *peer, "Target", "`best`"])
    for name, target in targets.items():
        chosen, ours, theirs = set(), [], []
        for seed in range(RUNS):
            study = evaluation(name, root, models, seed)
            metric = study.study.settings.metric
            best, score = best_on_test(study)
            chosen.add(f"`{best}`")
            ours.append(score)
            if peer:
                theirs.append(reference_on_test(study.corpus, metric))
            is_official = study.corpus.split_origin.startswith("supplied")
            if is_official and not models:
                break
        split = ("official" if is_official else "ours") + f", mean of {RUNS}" * (len(ours) > 1)
        reached = [summary(scores) for scores in (ours, theirs) if scores]
        goal = "" if target is None else f"{target:.3f}" + ", missed" * (mean(ours) < target)
        print_row([name, split, METRICS[metric].title, *reached, goal, ", ".join(sorted(chosen))])


def summary(scores: list[float]) -> str:
    spread = f" ({min(scores):.3f} to {max(scores):.3f})" if len(scores) > 1 else ""
    return f"{mean(scores):.4f}{spread}"


def compare_on_validation(root: Path) -> None:
    print_header(["Corpus", *(f"`{name}`" for name in LINEAR)])
    for name in CORPORA:
        study = evaluation(name, root, LINEAR)
        corpus, metric = study.corpus, study.study.settings.metric
        fits = (
            Trainer(corpus, study.lab.task, metric).train(study.declared[model]) for model in LINEAR
        )
        scores = (merit(metric, corpus, one.validation_rows, one.validation) for one in fits)
        print_row([name, *(f"{score:.3f}" for score in scores)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--part", choices=["test", "validation", "cnn"], default="test")
    given = parser.parse_args()
    threadpool_limits(1)
    if given.part == "validation":
        compare_on_validation(given.corpora)
    elif given.part == "cnn":
        report(given.corpora, dict(CNN_TARGETS), ["cnn"])
    else:
        report(given.corpora, {name: TARGETS.get(name) for name in CORPORA | UNSEEN}, [])
