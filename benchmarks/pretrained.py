"""What `--pretrained` reaches: `python -m benchmarks.pretrained CORPORA [--part PART]`.

`test` reports `best` on the official test sets. `speed` times a whole site at ten rows a class.
With `--setfit PYTHON`, an interpreter that has SetFit, it also fits one model with that, which is
slow. `memory` builds the site for IMDB; a low `--max-tokens` shortens its hour of encoding.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from benchmarks.corpora import CORPORA, UNSEEN, evaluator_of, training_rows
from benchmarks.quality import RUNS, best_on_test, evaluated, summary
from benchmarks.tables import print_header, print_row
from benchmarks.timing import onrecord, process, ratio
from onrecord.glossary import PRETRAINED
from onrecord.models.pretrained.choice import ENGLISH

TARGETS = {"banking77": 0.937, "TREC": 0.94}
FEW_ROWS, FEW_ROWS_TARGET, LANGUAGES_TARGET = 10, 0.85, 0.85
PEERS = Path(__file__).with_name("peers")


def few_rows(root: Path, seed: int) -> dict[str, Any]:
    """Ten of banking77's training rows for each class, and its whole test set."""
    shuffled = training_rows("banking77", root).sample(fraction=1, shuffle=True, seed=seed)
    return {
        "data": shuffled.filter(pl.int_range(pl.len()).over("label") < FEW_ROWS),
        "test": pl.read_csv(root / "banking77/test.csv").rename({"category": "label"}),
    }


def scores(options: dict[str, Any], vectors: Path) -> tuple[str, list[float]]:
    """Which model is `best`; then its accuracy, each new preset's, and `best` without them."""
    study = evaluator_of(pretrained=True, **options)
    study.study = replace(study.study, vectors_in=vectors)
    models = evaluated(study)
    best, score = best_on_test(study, models)
    alone = [{name: models.pop(name)} for name in PRETRAINED]
    return best, [score, *(best_on_test(study, some)[1] for some in (*alone, models))]


def report(root: Path, vectors: Path) -> None:
    def row(name: str, runs: list[dict[str, Any]], target: float | None) -> list[float]:
        chosen, by_run = zip(*(scores(options, vectors) for options in runs), strict=True)
        columns = list(map(list, zip(*by_run, strict=True)))
        show(name, columns, target, ", ".join(f"`{name}`" for name in sorted(set(chosen))))
        return [mean(column) for column in columns]

    def show(name: str, columns: list[list[float]], target: float | None, chosen: str) -> None:
        goal = "" if target is None else f"{target:.3f}" + ", missed" * (mean(columns[0]) < target)
        print_row([name, *map(summary, columns), goal, chosen])

    presets = [f"`{name}`" for name in PRETRAINED]
    print_header(["Corpus", "`best`", *presets, "Without the flag", "Target", "`best` is"])
    for name, target in TARGETS.items():
        row(name, [CORPORA[name](root)], target)
    draws = [few_rows(root, seed) for seed in range(RUNS)]
    row("banking77, ten rows a class", draws, FEW_ROWS_TARGET)
    languages = [row(name, [UNSEEN[name](root)], None) for name in UNSEEN if "SIB-200" in name]
    show("SIB-200, mean", [[mean(c)] for c in zip(*languages, strict=True)], LANGUAGES_TARGET, "")


def time_a_site(root: Path, scratch: Path, setfit: Path | None) -> None:
    train, test = scratch / "train.csv", scratch / "test.csv"
    for frame, path in zip(few_rows(root, 0).values(), (train, test), strict=True):
        frame.write_csv(path)
    options = ["--test", test, "--metric", "accuracy", "--out", scratch / "site"]
    ours = onrecord("report", train, "--pretrained", *options)
    used = os.times()
    print(f"The whole site: {ours}, {used.children_user + used.children_system:.0f} processor s.")
    print(*(line for line in ours.said.splitlines() if " reaches " in line))
    if setfit:
        theirs = process(setfit, PEERS / "setfit_model.py", ENGLISH, train, test)
        print(f"SetFit: {theirs}.", theirs.said.splitlines()[-1])
        print(ratio(ours.seconds, theirs.seconds))


def weigh_imdb(root: Path, scratch: Path, max_tokens: int | None) -> None:
    limit = f"max_tokens = {max_tokens}\n" if max_tokens else ""
    settings = f"[data]\nfiles = '{(root / 'imdb').resolve()}'\n"
    settings += "[models.tfidf_svm]\n[models.tfidf_nbsvm]\n"
    settings += "".join(f"[models.{name}]\n{limit}" for name in PRETRAINED)
    (scratch / "onrecord.toml").write_text(settings, encoding="utf-8")
    print(f"IMDB, with a target of 3 GB: {onrecord('build', scratch)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--part", choices=["test", "speed", "memory"], default="test")
    parser.add_argument("--keep", type=Path, help="a folder that keeps vectors for the next run")
    parser.add_argument("--setfit", type=Path)
    parser.add_argument("--max-tokens", type=int)
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        if given.part == "speed":
            time_a_site(given.corpora, Path(folder), given.setfit)
        elif given.part == "memory":
            weigh_imdb(given.corpora, given.keep or Path(folder), given.max_tokens)
        else:
            report(given.corpora, given.keep or Path(folder))
