"""Writing a snapshot: whole or not at all, and never over another."""

import json
import shutil
import uuid
import zipfile
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from onrecord.errors import InputError
from onrecord.history import snapshots as files
from onrecord.history.settings import recorded_settings
from onrecord.history.snapshots import Snapshots, check_name, checksum, header_checksum
from onrecord.history.stored import Verdicts, stored_results, stored_rows
from onrecord.packing import packed
from onrecord.results import RESCORED, Results, figure_id
from onrecord.study.study import SNAPSHOTS_FOLDER, Study

KEEP_IN_GIT = b"# A snapshot is committed whole, whatever other rules say.\n!*\n"


def is_taken(study: Study, name: str) -> bool:
    """Some systems do not tell names apart by case."""
    taken = (study.folder / SNAPSHOTS_FOLDER).glob("*")
    return name.lower() in (path.name.lower() for path in taken)


def check_free(study: Study, name: str) -> None:
    check_name(name)
    if is_taken(study, name):
        raise InputError(
            f"{study.folder / SNAPSHOTS_FOLDER} already holds {name!r}, and a snapshot is never "
            "replaced. Choose another name."
        )


def write_snapshot(
    study: Study,
    name: str,
    results: Results,
    differences: Verdicts,
    save_model: Callable[[Path], None] | None,
) -> Path:
    folder = study.folder / SNAPSHOTS_FOLDER / name
    documents = {
        files.ROWS: stored_rows(results),
        files.RESULTS: stored_results(results, differences),
    }
    draft = folder.with_name(f".onrecord-{uuid.uuid4().hex}")
    try:
        draft.mkdir(parents=True)
        for file, document in documents.items():
            (draft / file).write_bytes(packed({files.DOCUMENT: document}, zipfile.ZIP_DEFLATED))
        if save_model:
            save_model(draft / files.MODEL)
        header = header_of(study, results, draft)
        text = json.dumps(header, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
        (draft / files.HEADER).write_bytes(text.encode())
        (draft / ".gitignore").write_bytes(KEEP_IN_GIT)
        check_free(study, name)
        draft.rename(folder)  # which fails if another has just filled the name
    except OSError as error:
        raise InputError(f"{folder} could not be written: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder


def header_of(study: Study, results: Results, draft: Path) -> dict[str, Any]:
    """The part for people to read, in a pull request say."""
    earlier, split = Snapshots.of(study), results.split
    scores = {name: results.figures[f"{name}.{results.metric}"] for name in results.models}
    header = {
        "format": files.FORMAT,
        "number": max((snapshot.header["number"] for snapshot in earlier), default=0) + 1,
        "date": date.today().isoformat(),
        "subject": results.shipped(results.subject),
        "metric": results.metric,
        "scores": {name: str(figure) for name, figure in scores.items()},
        "checks": {name: found.status for name, found in results.checks.items()},
        "settings": recorded_settings(study.settings),
        "split": {
            "method": split.method,
            "folds": split.folds,
            "group": results.data.reading.get("group"),
        },
        # A name can be given again, once its snapshot is deleted.
        "rescored": {
            snapshot.name: snapshot.header["checksum"]
            for snapshot in earlier
            if figure_id(RESCORED, snapshot.name, "test_rows") in results.figures
        },
        "files": {path.name: checksum(path.read_bytes()) for path in sorted(draft.iterdir())},
    }
    return header | {"checksum": header_checksum(header)}
