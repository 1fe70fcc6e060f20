"""From the values in a domain column to a fixed list of domains."""

import numpy as np
import polars as pl

from onrecord.arrays import Ints
from onrecord.data.dataset import MIN_CLASS_GROUPS
from onrecord.data.labels import commonest_first, in_order, merge_spellings
from onrecord.data.reading.table import GIVEN_DOMAIN, Table
from onrecord.errors import InputError
from onrecord.limits import MAX_DOMAINS
from onrecord.study.settings import DataSettings
from onrecord.text.texts import NO_DOMAIN

BLANK, OTHER = "(blank)", "(other)"


def read_domains(table: Table, data: DataSettings) -> tuple[list[str], Ints]:
    if not data.domain and GIVEN_DOMAIN not in table.frame.columns:
        return [], np.full(len(table.frame), NO_DOMAIN)
    values = merge_spellings(table.given_or_read(GIVEN_DOMAIN, data.domain))[0].replace("", BLANK)
    counts = commonest_first(values)
    # A rare value may be someone's words in the wrong cell, and domains are published.
    rare = [value for value, rows in counts.items() if rows < MIN_CLASS_GROUPS and value != BLANK]
    if max(len(rare), len(counts) - len(rare)) > MAX_DOMAINS:
        raise InputError(
            f"Column {data.domain!r} has {len(counts):,} values, and the limit for --domain is "
            f"{MAX_DOMAINS}. Use it as a --slice or a --group."
        )
    values = values.replace(dict.fromkeys(rare, OTHER))
    names = in_order(values.unique().to_list())
    return names, values.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
