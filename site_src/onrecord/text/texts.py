"""All that a model may see of a row."""

from dataclasses import dataclass, field

import polars as pl

from onrecord.arrays import Ints
from onrecord.text.tokens import Tokens

NO_DOMAIN = -1


@dataclass(frozen=True)
class Texts:
    columns: pl.DataFrame
    tokens: Tokens
    domains: Ints  # positions in the dataset's `domain_names`, or NO_DOMAIN
    # The columns that are neither text, label, id nor split. Only a user's estimator reads them.
    others: pl.DataFrame = field(default_factory=pl.DataFrame)
