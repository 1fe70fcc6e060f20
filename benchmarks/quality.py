"""How good the default models are: `python -m benchmarks.quality CORPORA [--part PART]`.

`test` reports `best` on test rows, beside a tuned scikit-learn SVM. `validation` compares the
linear presets without them, which is how the defaults were chosen. `cnn` trains that network from
random vectors, five times. `small` cross-validates samples of the training rows.
"""

import argparse
from pathlib import Path
from statistics import mean

from threadpoolctl import threadpool_limits

from benchmarks.corpora import CORPORA, UNSEEN, evaluation, evaluator_of, training_rows
from benchmarks.reference import reference_on_test
from benchmarks.tables import print_header, print_row
from onrecord.evaluation.evaluated import Evaluated
from onrecord.evaluation.selection import choose_best, selection, validation_scores
from onrecord.evaluator import Evaluator
from onrecord.glossary import BASELINES
from onrecord.stats.metrics import METRICS, measure

RUNS = 5
TARGETS = {"IMDB": 0.915, "banking77": 0.91, "TREC": 0.9, "MR": 0.79, "BBC": 0.975, "MRPC": 0.75}
TARGETS |= {name: 0.975 for name in CORPORA if name.startswith("BiScope")}
CNN_TARGETS = {"MR": 0.75, "TREC": 0.885}
SMALL_SAMPLES = {name: 800 for name in UNSEEN if name.startswith("SIB-200")}
SMALL_SAMPLES |= {"TREC": 400, "MR": 400, "SMS spam": 400, "MRPC": 400}
SMALL_RUNS = 3
LINEAR = [
    "naive_bayes",
    "tfidf_logreg",
    "tfidf_svm",
    "nbsvm",
    "tfidf_nbsvm",
    "wordchar_svm",
    "wordchar_nbsvm",
]


def evaluated(study: Evaluator) -> dict[str, Evaluated]:
    return {name: study.evaluated(name) for name in study.specs if name not in BASELINES}


def best_on_test(study: Evaluator, models: dict[str, Evaluated]) -> tuple[str, float]:
    setup, metric = study.setup, study.study.settings.metric
    best = choose_best(models, setup.dataset, metric)
    assert best is not None
    scored = selection(models, best, setup.dataset, metric) or models[best]
    sample = setup.dataset.sample(setup.split.test)
    return best, measure(metric, sample, scored.predictions.output).value


def report(root: Path, targets: dict[str, float | None], models: list[str]) -> None:
    """With no `models`, the defaults, and scikit-learn beside them."""
    peer = [] if models else ["scikit-learn"]
    print_header(["Corpus", "Split", "Metric", "Reached", *peer, "Target", "`best`"])
    for name, target in targets.items():
        chosen, ours, theirs = set(), [], []
        for seed in range(RUNS):
            study = evaluation(name, root, models, seed)
            metric = study.study.settings.metric
            best, score = best_on_test(study, evaluated(study))
            chosen.add(f"`{best}`")
            ours.append(score)
            if peer:
                theirs.append(reference_on_test(study.setup, metric))
            is_official = study.setup.split.origin.startswith("supplied")
            if is_official and not models:
                break
        split = ("official" if is_official else "ours") + f", mean of {RUNS}" * (len(ours) > 1)
        reached = [summary(scores) for scores in (ours, theirs) if scores]
        goal = "" if target is None else f"{target:.3f}" + ", missed" * (mean(ours) < target)
        print_row([name, split, METRICS[metric].title, *reached, goal, ", ".join(sorted(chosen))])


def compare_on_small_samples(root: Path) -> None:
    """Each run draws its rows and its folds anew. No test row of the corpus is among them."""
    print_header(["Corpus", "Rows", "`best`", "Without `char_nbsvm`", "scikit-learn"])
    for name, size in SMALL_SAMPLES.items():
        rows, ours, without, theirs = training_rows(name, root), [], [], []
        for seed in range(SMALL_RUNS):
            drawn = rows.sample(min(size, len(rows)), seed=seed)
            study = evaluator_of(drawn, text=rows.columns[:-1], label="label", seed=seed)
            models = evaluated(study)
            ours.append(best_on_test(study, models)[1])
            del models["char_nbsvm"]
            without.append(best_on_test(study, models)[1])
            theirs.append(reference_on_test(study.setup, "accuracy"))
        print_row([name, str(len(drawn)), *map(summary, (ours, without, theirs))])


def summary(scores: list[float]) -> str:
    spread = f" ({min(scores):.3f} to {max(scores):.3f})" if len(scores) > 1 else ""
    return f"{mean(scores):.4f}{spread}"


def compare_on_validation(root: Path) -> None:
    print_header(["Corpus", *(f"`{name}`" for name in LINEAR)])
    for name in CORPORA:
        study = evaluation(name, root, LINEAR)
        scores = validation_scores(
            evaluated(study), study.setup.dataset, study.study.settings.metric
        )
        print_row([name, *(f"{scores[model].value:.3f}" for model in LINEAR)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--part", choices=["test", "validation", "small", "cnn"], default="test")
    given = parser.parse_args()
    threadpool_limits(1)
    if given.part == "validation":
        compare_on_validation(given.corpora)
    elif given.part == "small":
        compare_on_small_samples(given.corpora)
    elif given.part == "cnn":
        report(given.corpora, dict(CNN_TARGETS), ["cnn"])
    else:
        report(given.corpora, {name: TARGETS.get(name) for name in CORPORA | UNSEEN}, [])
