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
from onrecord.study.study import SNAPSHOTS_FOLDER, Study


def files_under(path: Path) -> Iterator[Path]:
    """The file itself or a folder's files, less hidden ones and virtual environments.

    Readers and cache keys both walk with this, so the cache sees all that is read.
    """
    if path.is_file():
        yield path
    elif path.is_dir():
        yield from walk(path, [])


def walk(folder: Path, entered: list[Path]) -> Iterator[Path]:
    """Follows links, except one that leads back to a folder on the way here, or above it."""
    real = folder.resolve()
    if any(earlier.is_relative_to(real) for earlier in entered):
        return
    _, subfolders, names = next(os.walk(folder), ("", [], []))
    yield from (folder / name for name in sorted(names) if not name.startswith("."))
    for name in sorted(subfolders):
        is_hidden = name.startswith((".", "__pycache__", "__MACOSX"))
        # Unlike Path.exists, this does not raise in a folder that we may not enter.
        is_environment = os.path.exists(folder / name / "pyvenv.cfg")  # noqa: PTH110
        if not is_hidden and not is_environment:
            yield from walk(folder / name, [*entered, real])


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


def dataset_key(study: Study) -> str:
    settings, data = study.settings, study.settings.data
    if study.is_report or (data.function and data.depends_on is None):
        return uuid.uuid4().hex  # there is no cache, or nothing tells us what the rows will be
    # Without a named split, predictions decide the test rows, depending on what else is trained.
    outside = [model.predictions for model in settings.models.values()]
    missing = [getattr(model, "missing", None) for model in settings.models.values()]
    trains = any(model.is_trained_here for model in settings.models.values())
    split_by = (list(filter(None, outside + missing)), trains) if any(outside) else None
    code = code_key(study) if data.function else None
    contents = contents_key(study.input_paths())
    return digest(software_key(), data, settings.split, settings.seed, split_by, contents, code)


def state_key(files: Iterable[Path]) -> str:
    """For files that are too many to read at each build, and never change unless by accident."""
    states = ((path, path.lstat()) for path in files)
    return digest(sorted((path.parts[-2:], s.st_size, s.st_mtime_ns) for path, s in states))


def snapshots_key(study: Study) -> str:
    """Snapshots hold the split in place."""
    folder = study.own(SNAPSHOTS_FOLDER)
    return state_key(folder.glob("[!.]*/*") if folder else [])


def model_files_key(study: Study, name: str) -> str:
    """The files that one model reads: the study's own code, word vectors or an encoder."""
    model = study.settings.models.get(name)
    own = model and (model.estimator if model.function is None else model.function)
    if isinstance(own, str):
        return code_key(study)
    if own is not None:
        return uuid.uuid4().hex  # an object may differ in ways that its repr does not show
    if folder := study.encoder_folder(getattr(model, "encoder", None)):
        return digest(folder.resolve(), contents_key([folder]))  # a fitted model knows its place
    vectors = getattr(model, "vectors", None)
    return contents_key([study.path(str(vectors))]) if vectors else ""


def results_key(study: Study, dataset: str) -> str:
    settings = study.settings
    files = [model_files_key(study, name) for name in settings.models]
    asked = (settings.models, settings.metric, settings.subject, settings.experiments)
    return digest(dataset, snapshots_key(study), files, *asked)
