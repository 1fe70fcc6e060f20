"""One file in, one table out. The format is told by the content, not the extension."""

import io
from pathlib import Path
from typing import Any

import polars as pl

from onrecord.data.reading import annotations, archives, lines
from onrecord.data.reading.delimited import delimited_rows
from onrecord.data.reading.grid import from_grid
from onrecord.data.reading.json_files import JSON_START, read_json
from onrecord.data.reading.nested import follow
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import Table, column_name, make_table
from onrecord.data.reading.workbooks import read_workbook
from onrecord.errors import InputError
from onrecord.study.text_files import decode, detect_encoding, printable_name

DELIMITED_SUFFIXES = {".csv", ".tsv", ".tab"}
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
UNLABELLED = "-1"  # among Hugging Face's class numbers


class Reader(ReadOptions):
    def read(self, path: Path, may_be_lines: bool = False) -> Table:
        """With `may_be_lines`, a file that is not plainly a table holds one text per line."""
        return annotations.apply_prodigy_answers(self.parse(path, may_be_lines), self)

    def parse(self, path: Path, may_be_lines: bool) -> Table:
        raw, name = archives.gunzipped(path), printable_name(path.name)
        if raw.startswith(b"PAR1"):
            return read_parquet(raw, name, self)
        if raw.startswith(archives.ZIP):
            archives.zip_members(raw, path)  # refuses one that is damaged or too large
        if raw.startswith((archives.ZIP, OLD_WORKBOOK)):
            return read_workbook(raw, name, self)
        if raw[257:262] == b"ustar":
            raise InputError(f"{path} is a tar archive. Unpack it, and give its folder.")
        encoding = self.encoding or detect_encoding(raw, path)
        is_code_page = not (self.encoding or encoding.startswith("utf") or raw.isascii())
        text = decode(raw, path, encoding)
        del raw
        table = self.parse_text(text, path, may_be_lines)
        if is_code_page:
            table.notes.append(f"{name}: read as {encoding} (see --encoding).")
        return table

    def parse_text(self, text: str, path: Path, may_be_lines: bool) -> Table:
        if text.count("\0") > len(text) / 20:
            raise InputError(f"{path} is not a table or text: it holds binary data.")
        text = text.replace("\0", "")  # the padding that some exports leave
        name = printable_name(path.name)
        if JSON_START.match(text) and not self.delimiter:
            return read_json(text, name, self)
        if lines.is_fasttext(text, self):
            return lines.read_fasttext(text, name, self)
        is_declared = DELIMITED_SUFFIXES & {suffix.lower() for suffix in path.suffixes}
        if may_be_lines and not is_declared and not lines.is_table(text, self):
            return lines.read_lines(text, name, self)
        return from_grid(delimited_rows(text, name, self), name, self)


def read_parquet(raw: bytes, name: str, options: ReadOptions) -> Table:
    """With the class names that Hugging Face keeps in its metadata."""
    try:
        frame = pl.read_parquet(raw)
        metadata = pl.read_parquet_metadata(io.BytesIO(raw))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} is a damaged or truncated Parquet file.") from error
    named = set()
    for column in frame:
        if names := class_names(
            follow(metadata.get("huggingface"), f"info.features.{column.name}")
        ):
            by_number = {str(number): label for number, label in enumerate(names)}
            frame = frame.with_columns(renamed(column, by_number | {UNLABELLED: ""}))
            named.add(column_name(column.name))
    table = make_table(frame, name, named=options.named)
    table.label_columns = named
    return table


def class_names(feature: Any) -> list[str]:
    """Those of a class label, or of a list of them."""
    for inner in (feature, follow(feature, "feature"), follow(feature, "0")):
        if follow(inner, "_type") == "ClassLabel" and isinstance(inner.get("names"), list):
            return list(map(str, inner["names"]))
    return []


def renamed(column: pl.Series, names: dict[str, str]) -> pl.Series:
    if isinstance(column.dtype, pl.List | pl.Array):
        return column.cast(pl.List(pl.String)).list.eval(pl.element().replace(names))
    return column.cast(pl.String).replace(names)
