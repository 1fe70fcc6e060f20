"""`onrecord split`: freeze the split, and write out each part for other systems to use."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from onrecord.cache import make_private_folder
from onrecord.data.dataset import Dataset
from onrecord.data.labels import label_cells
from onrecord.errors import InputError
from onrecord.evaluator import Evaluator
from onrecord.manifest import Manifest, content_hash
from onrecord.pipeline import Say
from onrecord.splits.frozen import FOLD, FrozenSplit, text_hashes
from onrecord.splits.split import Split
from onrecord.study.settings import SplitSettings
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted

PARTS_FOLDER = "split"
MANIFEST = ".onrecord-split"


def freeze_split(study: Study, as_folds: bool, say: Say) -> Iterator[str]:
    setup = Evaluator.of(to_freeze(study, as_folds), say).setup
    dataset, split = setup.dataset, setup.split
    if as_folds != (len(split.folds) > 1):
        has, flag = ("one test set", "without") if as_folds else ("folds", "with")
        raise InputError(
            f"The study has {has} ({split.origin}). Run the command {flag} --folds; or, to split "
            f"afresh, remove any {SPLIT_FILE} and predictions first."
        )
    folder, frozen = study.folder / PARTS_FOLDER, study.folder / SPLIT_FILE
    parts = part_frames(dataset, split)
    for path in (frozen, *(folder / name for name in parts)):
        if study.reads_data_from(path):
            raise InputError(f"{path} is the study's data, and would be overwritten. Rename it.")
    if folder.exists() and not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} holds files that onrecord did not write. Move them first.")
    if frozen.exists():
        FrozenSplit.read(frozen, dataset).refuse_moved_ids()

    last, frames = last_manifest(folder), parts | {SPLIT_FILE: listing(dataset, split)}
    files = {name: frame.write_csv().encode() for name, frame in frames.items()}
    for name, contents in files.items():
        if last.is_in_the_way(name, contents):
            raise InputError(f"{folder / name} has been edited. Move or delete it first.")
    may_replace = is_free_or_ours(frozen, last)
    make_private_folder(folder)
    # Each file in turn, so that the manifest is still true of the others if the disk fills.
    for name, contents in files.items():
        write_whole(folder / name, contents, folder)
        last.hashes[name] = content_hash(contents)
        write_whole(folder / MANIFEST, Manifest(folder, "split", last.hashes).as_bytes(), folder)
    if may_replace:
        write_whole(frozen, files[SPLIT_FILE], folder)
        yield f"Wrote {frozen}, {effect_of_freezing(study, as_folds)}"
    else:
        yield (
            f"Kept {frozen}, which the study obeys, since you wrote or edited it. To freeze "
            f"every row with its text, copy {folder / SPLIT_FILE} over it."
        )
    for name, frame in parts.items():
        yield f"Wrote {folder / name}: {counted(len(frame), 'row')}, with ids and texts."


def to_freeze(study: Study, as_folds: bool) -> Study:
    """The command chooses between folds and a holdout. Any other method stands."""
    asked = study.settings.split
    if as_folds and asked.asked_method not in (None, "holdout", "folds"):
        raise InputError(f"The study splits by {asked.asked_method}, so it has no folds to freeze.")
    if as_folds == (asked.asked_method == "folds"):
        return study
    split = SplitSettings(method="folds" if as_folds else "holdout")
    return replace(study, settings=study.settings.model_copy(update={"split": split}))


def effect_of_freezing(study: Study, as_folds: bool) -> str:
    asked = study.settings.split.asked_method
    if asked not in (None, "holdout", "folds"):
        return f"as a record. The study goes on splitting by {asked}."
    if asked == "folds" and not as_folds:
        return "which the study now obeys in place of its folds. Delete it to have them back."
    return "which the study now obeys."


def listing(dataset: Dataset, split: Split) -> pl.DataFrame:
    if len(split.folds) > 1:
        is_tested = [dataset.mask(fold.test) for fold in split.folds]
        parts = pl.Series(FOLD, np.argmax(is_tested, axis=0) + 1)
    else:
        sides = [dataset.mask(split.test), dataset.mask(split.final.dropped)]
        parts = pl.Series("part", np.select(sides, ["test", "dropped"], "train"))
    return pl.DataFrame([dataset.ids, parts, text_hashes(dataset.content)]).sort("id")


def part_frames(dataset: Dataset, split: Split) -> dict[str, pl.DataFrame]:
    labels = label_cells(dataset.truth, dataset.target.classes)
    columns = (*dataset.texts.columns, *dataset.texts.others)
    own = [column for column in columns if column.name not in ("id", "label")]
    if dataset.times is not None:
        own.append(pl.Series(dataset.settings.time, dataset.times))
    rows, frames = pl.DataFrame([dataset.ids, labels, *own]), {}
    for number, fold in enumerate(split.folds, 1):
        suffix = f"-{number}" if len(split.folds) > 1 else ""
        frames[f"train{suffix}.csv"] = rows[fold.train]
        # Without its labels, the test set cannot be trained on or handed back as the answers.
        frames[f"test{suffix}.csv"] = rows[fold.test].drop("label")
    return frames


def last_manifest(folder: Path) -> Manifest:
    manifest = Manifest.read(folder / MANIFEST)
    if (folder / MANIFEST).is_file() and not manifest.hashes:  # version 0.1 left it empty
        manifest.hashes.update({"train.csv": "", "test.csv": ""})
    return manifest


def is_free_or_ours(frozen: Path, last: Manifest) -> bool:
    if frozen.is_symlink():
        return False
    if not frozen.exists():
        return True
    if SPLIT_FILE in last.hashes:
        return last.hashes[SPLIT_FILE] == content_hash(frozen.read_bytes())
    manifest = last.folder / MANIFEST  # version 0.1 touched it just after writing the split
    return manifest.is_file() and 0 <= manifest.stat().st_mtime - frozen.stat().st_mtime < 60


def write_whole(path: Path, contents: bytes, scratch: Path) -> None:
    draft = scratch / f"{MANIFEST}-draft"
    draft.write_bytes(contents)
    draft.replace(path)
