"""`onrecord accept`: accept a record, and pin it to the evidence as it stands."""

import re
import shutil
import uuid
from datetime import date
from itertools import chain, count

from onrecord.cli.new import name_of
from onrecord.cli.snapshot import described, take_snapshot
from onrecord.cli.terminal import shown
from onrecord.errors import InputError
from onrecord.history.writing import is_taken
from onrecord.pipeline import Say, documents_of, evaluate
from onrecord.records.editing import RecordFile
from onrecord.records.names import Index
from onrecord.records.record import Record, linked_records, stated_status
from onrecord.site.pages import Site
from onrecord.study.study import RECORDS_FOLDER, Study


def accept(study: Study, typed: str, say: Say) -> list[str]:
    """Returns what to tell the user. Nothing is written unless the record's claims hold."""
    awaiting(study, typed)  # a mistake is refused before the slow work
    evaluation = evaluate(study, say)
    record, records = awaiting(study, typed)  # the user may have saved it since
    pin = record.as_of or free_name(study, record.name)
    files = edited(record, records, pin)
    site = Site(study, evaluation.figures, records, None)
    site.prose(record.document)
    site.problems.stop_if_any()

    folder = None if record.as_of else take_snapshot(evaluation, records, pin)
    try:
        replace_files(list(files.values()))
    except OSError:
        if folder and record.document.path.read_bytes() != files[record.name].contents:
            shutil.rmtree(folder)
        raise
    retired = [name for name in files if name != record.name]
    return [
        *(described(folder, evaluation) if folder else []),
        f"Accepted {record.name} in {shown(record.document.path)}, as of {pin}.",
        *(f"{name} is now superseded." for name in retired),
        "Next: onrecord build",
    ]


def awaiting(study: Study, typed: str) -> tuple[Record, dict[str, Record]]:
    """The record that is meant, if it can be accepted, and all the records."""
    records = linked_records(documents := documents_of(study))
    paths = {name: document.path for name, document in documents.items()}
    record = records[name_of(typed, Index(paths, study.folder / RECORDS_FOLDER / "any.md"))]
    if not record.in_force:
        raise InputError(f"{record.name} is {record.status}. To decide anew, write a new record.")
    if record.status == "accepted" and record.as_of:
        raise InputError(
            f"{record.name} is already accepted, as of {record.as_of}. To decide anew, run "
            f'onrecord new "Title" --supersedes {record.name}'
        )
    return record, records


def free_name(study: Study, record: str) -> str:
    stem = "-".join(re.findall(r"[A-Za-z0-9]+", record))[:56].strip("-")
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if not is_taken(study, name))


def edited(record: Record, records: dict[str, Record], pin: str) -> dict[str, RecordFile]:
    """In memory: the record, and then those that it retires."""
    files = {record.name: (file := RecordFile.read(record.document.path))}
    file.set_status("accepted")
    if record.status != "accepted" or not record.date:  # an earlier acceptance keeps its date
        file.set("date", date.today().isoformat())
    if not record.as_of:
        file.set("as_of", pin)
    for name in (*record.supersedes, *record.would_supersede):
        old = RecordFile.read(records[name].document.path)
        if stated_status(old.document) != "superseded":
            old.set_status("superseded")
            files[name] = old
    return files


def replace_files(files: list[RecordFile]) -> None:
    """All are written beside their places first, so a full disk changes none of them."""
    targets = [file.path.resolve() for file in files]
    drafts = [target.with_name(f".onrecord-{uuid.uuid4().hex}") for target in targets]
    try:
        for file, target, draft in zip(files, targets, drafts, strict=True):
            draft.write_bytes(file.contents)
            shutil.copymode(target, draft)
        for target, draft in zip(targets, drafts, strict=True):
            draft.replace(target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)
