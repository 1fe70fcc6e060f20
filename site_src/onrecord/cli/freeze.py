"""`onrecord split`: freeze the split, and write out each part for other systems to use."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from onrecord.cache import make_private_folder
from onrecord.data.dataset import Dataset
from onrecord.errors import InputError
from onrecord.manifest import Manifest, content_hash
from onrecord.splits.frozen import FrozenSplit, text_hashes
from onrecord.splits.split import Split
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted

PARTS_FOLDER = "split"
MANIFEST = ".onrecord-split"


def freeze_split(study: Study, dataset: Dataset, split: Split) -> Iterator[str]:
    folder, frozen = study.folder / PARTS_FOLDER, study.folder / SPLIT_FILE
    for path in (frozen, folder / "train.csv", folder / "test.csv"):
        if study.reads_data_from(path):
            raise InputError(f"{path} is the study's data, and would be overwritten. Rename it.")
    if folder.exists() and not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} holds files that onrecord did not write. Move them first.")
    if frozen.exists():
        FrozenSplit.read(frozen, dataset).refuse_moved_ids()

    last, files = last_manifest(folder), split_files(dataset, split)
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
        yield f"Wrote {frozen}, which the study now obeys."
    else:
        yield (
            f"Kept {frozen}, which the study obeys, since you wrote or edited it. To freeze "
            f"every row with its text, copy {folder / SPLIT_FILE} over it."
        )
    for name, members in (("train.csv", split.train), ("test.csv", split.test)):
        yield f"Wrote {folder / name}: {counted(len(members), 'row')}, with ids and texts."


def split_files(dataset: Dataset, split: Split) -> dict[str, bytes]:
    parts = np.select(
        [dataset.mask(split.test), dataset.mask(split.final.dropped)], ["test", "dropped"], "train"
    )
    listed = pl.DataFrame([dataset.ids, pl.Series("part", parts), text_hashes(dataset.content)])
    labels = pl.Series("label", dataset.target.classes)[dataset.truth]
    own = [
        c for c in (*dataset.texts.columns, *dataset.texts.others) if c.name not in ("id", "label")
    ]
    rows = pl.DataFrame([dataset.ids, labels, *own])
    frames = {
        "train.csv": rows[split.train],
        # Without its labels, the test set cannot be trained on or handed back as the answers.
        "test.csv": rows[split.test].drop("label"),
        SPLIT_FILE: listed.sort("id"),
    }
    return {name: frame.write_csv().encode() for name, frame in frames.items()}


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
