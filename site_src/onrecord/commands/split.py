"""`onrecord split`: freeze the split, and write out each part for other systems to use."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from onrecord.cache import make_private_folder
from onrecord.corpus.corpus import Corpus
from onrecord.corpus.frozen import text_hashes
from onrecord.corpus.split import read_frozen
from onrecord.errors import InputError
from onrecord.manifest import Manifest, content_hash
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted

PARTS_FOLDER = "split"
MANIFEST = ".onrecord-split"


def freeze_split(study: Study, corpus: Corpus) -> Iterator[str]:
    folder, frozen = study.folder / PARTS_FOLDER, study.folder / SPLIT_FILE
    for path in (frozen, folder / "train.csv", folder / "test.csv"):
        if study.reads_data_from(path):
            raise InputError(f"{path} is the study's data, and would be overwritten. Rename it.")
    if folder.exists() and not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} holds files that onrecord did not write. Move them first.")
    if frozen.exists():
        read_frozen(frozen, corpus.ids, corpus.content).refuse_moved_ids()

    last, files = last_manifest(folder), split_files(corpus)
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
    for name, members in (("train.csv", corpus.train), ("test.csv", corpus.test)):
        yield f"Wrote {folder / name}: {counted(len(members), 'row')}, with ids and texts."


def split_files(corpus: Corpus) -> dict[str, bytes]:
    parts = np.select([corpus.is_test, corpus.is_dropped], ["test", "dropped"], "train")
    split = pl.DataFrame([corpus.ids, pl.Series("part", parts), text_hashes(corpus.content)])
    labels = pl.Series("label", corpus.classes)[corpus.truth]
    own = [c for c in (*corpus.texts.columns, *corpus.others) if c.name not in ("id", "label")]
    rows = pl.DataFrame([corpus.ids, labels, *own])
    frames = {
        "train.csv": rows[corpus.train],
        # Without its labels, the test set cannot be trained on or handed back as the answers.
        "test.csv": rows[corpus.test].drop("label"),
        SPLIT_FILE: split.sort("id"),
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
