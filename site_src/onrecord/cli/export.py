"""`onrecord export`: write one of a study's models to a file."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from onrecord.errors import InputError
from onrecord.pipeline import Evaluation, Say, evaluate
from onrecord.results import Figure
from onrecord.shipping.archive import check_destination
from onrecord.shipping.card import Card
from onrecord.stats.metrics import METRICS
from onrecord.study.study import RECORDS_FOLDER, SPLIT_FILE, Study
from onrecord.wording import counted, size


def export(
    study: Study, name: str | None, out: Path, include_training_rows: bool, say: Say
) -> tuple[Evaluation, Card]:
    check_destination(out)  # before the slow work
    read_by_builds = [
        *study.named_paths(),
        study.folder / SPLIT_FILE,
        study.folder / RECORDS_FOLDER,
    ]
    for place in read_by_builds:
        if out.resolve().is_relative_to(place.resolve()):
            raise InputError(f"The study reads {place}, so the model cannot go there.")
    evaluation = evaluate(study, say)
    classifier = evaluation.classifier(name)
    classifier.save(out, include_training_rows=include_training_rows)
    return evaluation, classifier.card


def described(card: Card, out: Path) -> Iterator[str]:
    rows = counted(card["trained_on"]["rows"], "row")
    yield " ".join([f"{card['name']}: {card['title']}, trained on {rows}.", *card["notes"]])
    score = Figure("estimate", "", **card["figures"][card["metric"]])
    yield f"It scores {METRICS[card['metric']].title} {score}. {card['figures_about']}"
    if card["failed_checks"]:
        yield card["checks_about"]
    for check, found in card["failed_checks"].items():
        yield f"{found['status']}: {check}. {found['message']}"
    path = f"./{out}" if str(out).isidentifier() else str(out)  # or it would be a model's name
    yield f"Wrote {out} ({size(out.stat().st_size)})."
    yield f"Use it with: onrecord predict DATA --model {shlex.quote(path)}"
