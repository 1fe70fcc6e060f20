"""Cache keys: everything that a result depends on, found without computing it."""

import hashlib
import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from onrecord.cache import digest
from onrecord.study.own_code import outside_code
from onrecord.study.study import Study


def files_under(path: Path) -> Iterator[Path]:
    """The file itself or a folder's files, less hidden ones and virtual environments."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not name.startswith((".", "__pycache__", "__MACOSX"))
            and not Path(folder, name, "pyvenv.cfg").exists()
        )
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def contents_key(paths: Iterable[Path], suffix: str = "") -> str:
    hashes = []
    for path in paths:
        for file in files_under(path):
            if file.name.endswith(suffix):
                with file.open("rb") as opened:
                    contents = hashlib.file_digest(opened, "sha256").digest()
                hashes.append((file.relative_to(path).as_posix(), contents))
    return digest(hashes)


@cache
def software_key() -> str:
    """Our own code, Python, and the version of every installed package."""
    installed = sorted(
        {info.name for entry in sys.path for info in Path(entry).glob("*.dist-info")}
    )
    return digest(contents_key([Path(__file__).parents[1]], ".py"), sys.version, installed)


def code_key(study: Study) -> str:
    return contents_key([study.folder, *outside_code(study)], ".py")


def corpus_key(study: Study) -> str:
    settings, data = study.settings, study.settings.data
    if study.is_report or (data.function and data.depends_on is None):
        return uuid.uuid4().hex  # there is no cache, or nothing tells us what the rows will be
    # Without a named split, predictions decide the test rows, depending on what else is trained.
    outside = [model.predictions for model in settings.models.values()]
    split_by = (list(filter(None, outside)), all(outside)) if any(outside) else None
    code = code_key(study) if data.function else None
    contents = contents_key(study.input_paths())
    return digest(software_key(), data, settings.seed, split_by, contents, code)


def model_files_key(study: Study, name: str) -> str:
    """The files that one model reads: the study's code for an estimator, or pretrained vectors."""
    model = study.settings.models.get(name)
    if model is not None and isinstance(model.estimator, str):
        return code_key(study)
    if model is not None and model.estimator is not None:
        return uuid.uuid4().hex  # an object may differ in ways that its repr does not show
    vectors = getattr(model, "vectors", None)
    return contents_key([study.path(str(vectors))]) if vectors else ""


def results_key(study: Study, corpus: str) -> str:
    settings = study.settings
    files = [model_files_key(study, name) for name in settings.models]
    return digest(
        corpus, settings.models, files, settings.metric, settings.subject, settings.experiments
    )
