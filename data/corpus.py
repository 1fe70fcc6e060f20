"""The study's rows: human paragraphs, and the machine ones written to follow the same prompts."""

import json
from pathlib import Path

import polars as pl

from data.addresses import paragraphs
from data.cleaning import clean, has_usable_length

MACHINE_TEXTS = Path(__file__).with_name("machine.jsonl")
COLUMNS = ["id", "text", "label", "delivery", "generator", "address", "prompt"]


def load() -> pl.DataFrame:
    """A machine paragraph belongs to the address that prompted it, as does its human twin."""
    rows, delivery = [], {}
    for address, number, _, how, text in paragraphs():
        delivery[address] = how
        if has_usable_length(text):
            prompt = f"{address}/{number - 1}"
            rows.append((f"{address}/{number}", text, "human", how, "", address, prompt))
    for line in MACHINE_TEXTS.read_text(encoding="utf-8").split("\n")[:-1]:
        row = json.loads(line)
        prompt, generator = f"{row['address']}/{row['prompt']}", row["generator"].split("/")[1]
        text, how = clean(row["text"]), delivery[row["address"]]
        rows.append(
            (f"{prompt}/{generator}", text, "machine", how, generator, row["address"], prompt)
        )
    return pl.DataFrame(rows, COLUMNS, orient="row")
