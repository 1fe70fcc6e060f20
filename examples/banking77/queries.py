"""A sample of banking77 (PolyAI, CC BY 4.0). BANKING77 names the folder with its two CSV files."""

import os
from pathlib import Path

import polars as pl

ROWS_A_CLASS = {"train": 20, "test": 10}  # so that a fine-tune and an LLM take minutes on a CPU


def read(part: str) -> pl.DataFrame:
    if "BANKING77" not in os.environ:
        raise FileNotFoundError("Set BANKING77 to the folder that holds train.csv and test.csv.")
    return pl.read_csv(Path(os.environ["BANKING77"], f"{part}.csv"))


def load() -> pl.DataFrame:
    """Evenly spaced rows of each class, since the files keep like queries together."""
    place, size = pl.int_range(pl.len()).over("category"), pl.len().over("category")
    return pl.concat(
        read(part).filter(place * wanted % size < wanted).with_columns(split=pl.lit(part))
        for part, wanted in ROWS_A_CLASS.items()
    )
