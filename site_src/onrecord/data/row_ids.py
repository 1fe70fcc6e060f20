"""What rows are known by: the user's ids, or ids and hashes made from the text."""

import numpy as np
import polars as pl

from onrecord.arrays import Keys, mix
from onrecord.data.reading.table import Table
from onrecord.errors import InputError
from onrecord.results import RowHashes
from onrecord.text.tokens import normalised, string_keys

END_CHARACTERS = 32
TEXT_BITS, END_BITS = 48, 32


def content_keys(texts: pl.DataFrame) -> Keys:
    return string_keys(texts.select(pl.concat_str(pl.all(), separator="\x1f")).to_series())


def row_hashes(texts: pl.DataFrame, content: Keys) -> RowHashes:
    """Snapshots store these, so they can never change. Cut short, they give back no id."""

    def letters(text: pl.Series) -> pl.Series:
        return normalised(text, "NFKC").str.to_lowercase().str.replace_all(r"[\W_]+", "")

    first, last, room = texts[:, 0], texts[:, -1], 4 * END_CHARACTERS
    opening = letters(first.str.head(room)).str.head(END_CHARACTERS)
    ending = letters(last.str.tail(room)).str.tail(END_CHARACTERS)
    ends = (string_keys(end) >> np.uint64(64 - END_BITS) for end in (opening, ending))
    return RowHashes(mix(content) >> np.uint64(64 - TEXT_BITS), *ends)


def ids_from_content(content: Keys) -> pl.Series:
    """Copies of one text are told apart as t…, t…-2, t…-3. The letter keeps spreadsheets off."""
    ids = pl.Series("id", [f"t{key:016x}" for key in content.tolist()], pl.String).to_frame()
    copy = pl.int_range(1, pl.len() + 1).over("id")
    numbered = pl.when(copy > 1).then(pl.format("{}-{}", "id", copy)).otherwise("id")
    return ids.select(numbered.alias("id")).to_series()


def checked_ids(table: Table, column: str) -> pl.Series:
    ids = table.frame[column].str.strip_chars().alias("id")
    if len(blank := (ids == "").arg_true()):
        raise InputError(f"{table.place(blank[0])}: the id is blank.")
    if len(repeats := (~ids.is_first_distinct()).arg_true()):
        repeated = ids[repeats[0]]
        raise InputError(
            f"{table.place(repeats[0])}: the id {repeated!r} is repeated from "
            f"{table.place((ids == repeated).arg_true()[0])}. Every row needs its own id."
        )
    return ids
