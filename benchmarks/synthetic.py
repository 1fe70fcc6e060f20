"""Generated token-id texts, shaped like a large human-or-machine corpus."""

from pathlib import Path

import numpy as np
import polars as pl

from onrecord.arrays import offsets_of

VOCABULARY, MEAN_LENGTH, POSITIVE_SHARE = 5_000, 250, 0.03
BLOCK = 20_000


def write_token_ids(path: Path, rows: int) -> Path:
    """JSON Lines. Ids follow Zipf's law, and positive texts favour some of them a little."""
    draws = np.random.default_rng(0)
    usual = 1 / np.arange(1, VOCABULARY + 1)
    mixes = [usual, usual * draws.lognormal(0, 0.25, VOCABULARY)]
    lookups = np.array([draws.choice(VOCABULARY, 2**22, p=mix / mix.sum()) for mix in mixes])
    with path.open("wb") as file:
        for start in range(0, rows, BLOCK):
            labels = (draws.random(min(BLOCK, rows - start)) < POSITIVE_SHARE).astype(int)
            lengths = draws.gamma(4, MEAN_LENGTH / 4, len(labels)).astype(int) + 1
            ids = lookups[np.repeat(labels, lengths), draws.integers(2**22, size=lengths.sum())]
            texts = np.split(ids, offsets_of(lengths)[1:-1])
            pl.DataFrame({"text": texts, "label": labels}).write_ndjson(file)
    return path
