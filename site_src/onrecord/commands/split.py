"""`onrecord split`: freeze the split, and write out each part for other systems to use."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from onrecord.cache import make_ignored_folder
from onrecord.corpus.corpus import Corpus
from onrecord.errors import InputError
from onrecord.study.study import SPLIT_FILE, Study
from onrecord.wording import counted

PARTS_FOLDER = "split"
MARK = ".onrecord-split"


def freeze_split(study: Study, corpus: Corpus) -> Iterator[str]:
    folder = study.folder / PARTS_FOLDER
    if folder.exists() and not (folder / MARK).exists():
        raise InputError(f"{folder} holds files that onrecord did not write. Move them first.")
    parts = np.select([corpus.is_test, corpus.is_dropped], ["test", "dropped"], "train")
    draft = study.folder / f".{SPLIT_FILE}.next"
    pl.DataFrame({"id": corpus.ids, "part": parts}).sort("id").write_csv(draft)
    draft.replace(study.folder / SPLIT_FILE)
    yield f"Wrote {study.folder / SPLIT_FILE}, which the study now obeys."

    labels = pl.Series("label", corpus.classes)[corpus.truth]
    own = [c for c in (*corpus.texts.columns, *corpus.others) if c.name not in ("id", "label")]
    rows = pl.DataFrame([corpus.ids, labels, *own])
    make_ignored_folder(folder)
    (folder / MARK).touch()
    for part, members in (("train", corpus.train), ("test", corpus.test)):
        # Without its labels, the test set cannot be trained on or handed back as the answers.
        rows[members].drop(["label"] if part == "test" else []).write_csv(folder / f"{part}.csv")
        yield f"Wrote {folder / f'{part}.csv'}: {counted(len(members), 'row')}, with ids and texts."
