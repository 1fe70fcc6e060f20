"""The root study's paragraphs, as if they had come in batches, with a fault in the first."""

import sys
import tomllib
from pathlib import Path

import polars as pl

sys.path.append(str(Path(__file__).resolve().parents[2]))

from data import corpus

DELIVERED = Path(__file__).with_name("delivered.toml")
BATCHES = 3
FAULTY_GENERATOR = "SmolLM2-360M-Instruct"


def load() -> pl.DataFrame:
    delivered = tomllib.loads(DELIVERED.read_text(encoding="utf-8"))
    rows = corpus.load()
    prompted = rows.filter(label="machine")["prompt"].implode()
    batch = pl.col("address").rank("dense") % BATCHES
    rows = rows.filter(pl.col("prompt").is_in(prompted)).filter(batch < delivered["batches"])
    is_misfiled = (pl.col("generator") == FAULTY_GENERATOR) & (not delivered["labels_mended"])
    label = pl.when(is_misfiled).then(pl.lit("human")).otherwise("label")
    return rows.select("text", "address", label.alias("label"))
