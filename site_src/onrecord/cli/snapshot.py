"""`onrecord snapshot`: keep today's results, with all that the records cite of them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from onrecord.cli.terminal import shown
from onrecord.history.snapshots import MODEL
from onrecord.history.writing import check_free, write_snapshot
from onrecord.pipeline import Evaluation, Say, documents_of, evaluate
from onrecord.records.record import Record, linked_records
from onrecord.site.headline import headline
from onrecord.site.pages import Site
from onrecord.study.study import Study
from onrecord.wording import size

# To be compared without the data. A pull request may add several, and is judged by the one before.
RESCORED_SNAPSHOTS = 4


def snapshot(study: Study, name: str, say: Say) -> list[str]:
    """Returns what to tell the user."""
    check_free(study, name)  # before the slow work
    records, evaluation = linked_records(documents_of(study)), evaluate(study, say)
    return list(described(take_snapshot(evaluation, records, name), evaluation))


def take_snapshot(evaluation: Evaluation, records: dict[str, Record], name: str) -> Path:
    study, figures = evaluation.study, evaluation.figures
    # Any of these may be pinned here, and its differences must then never be worked out anew.
    site = Site(study, figures, records, None)
    for record in records.values():
        if not record.as_of:
            site.prose(record.document)
    for earlier in list(figures.snapshots)[-RESCORED_SNAPSHOTS:]:
        figures.rescored(earlier.name)

    results = replace(figures.results, figures=figures.all)
    return write_snapshot(study, name, results, figures.judged, model_saver(evaluation))


def model_saver(evaluation: Evaluation) -> Callable[[Path], None] | None:
    """None unless the subject is a built-in model that keeps no training rows."""
    results = evaluation.figures.results
    kind = results.models[results.shipped(results.subject)].kind
    if not results.trained or kind not in ("preset", "baseline"):
        return None
    classifier = evaluation.classifier("subject")
    return None if classifier.predictor.model.keeps_training_rows else classifier.save


def described(folder: Path, evaluation: Evaluation) -> Iterator[str]:
    yield headline(evaluation.figures)
    if not (folder / MODEL).exists():
        yield (
            "The snapshot holds the subject's answers but not the model itself, so later models "
            "will be compared with it only on the rows that both have."
        )
    weight = size(sum(path.stat().st_size for path in folder.iterdir()))
    yield f"Wrote {shown(folder)} ({weight}). It holds no texts. Commit it."
