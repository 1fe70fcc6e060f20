"""Parquet, with the class names that Hugging Face keeps in its metadata."""

import io
from typing import Any

import polars as pl

from onrecord.data.reading.nested import follow
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import Table, make_table
from onrecord.errors import InputError

UNLABELLED = "-1"


def read_parquet(raw: bytes, name: str, options: ReadOptions) -> Table:
    try:
        table = make_table(pl.read_parquet(raw), name, named=options.named)
        metadata = pl.read_parquet_metadata(io.BytesIO(raw))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is a damaged or truncated Parquet file.") from error
    for column in table.columns:
        feature = follow(metadata.get("huggingface"), f"info.features.{column}")
        if names := class_names(feature):
            by_number = {str(number): label for number, label in enumerate(names)}
            labels = table.frame[column].replace(by_number | {UNLABELLED: ""})
            table.frame = table.frame.with_columns(labels)
            table.label_columns.add(column)
    return table


def class_names(feature: Any) -> list[str]:
    names = follow(feature, "names") if follow(feature, "_type") == "ClassLabel" else None
    return list(map(str, names)) if isinstance(names, list) else []
