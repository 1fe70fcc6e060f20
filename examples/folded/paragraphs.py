"""Some of the rows of the study in the repository's root: each machine paragraph and its twin."""

import sys
from pathlib import Path

import polars as pl

sys.path.append(str(Path(__file__).resolve().parents[2]))

from data import corpus


def load() -> pl.DataFrame:
    """A twin is the human paragraph that follows the same prompt."""
    has_machine_text = (pl.col("label") == "machine").any().over("prompt")
    return corpus.load().filter(has_machine_text).select("id", "text", "label", "address")
