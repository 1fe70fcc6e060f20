"""One file in, one table out. The format is told by the content, not the extension."""

import csv
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from onrecord.corpus.reading.grid import TITLE_ROWS, Row, from_grid
from onrecord.corpus.reading.names import PARTS, is_conventional, plain
from onrecord.corpus.reading.table import GIVEN_PART, Table, from_records, make_table, stack
from onrecord.errors import InputError
from onrecord.limits import MAX_JSON_DEPTH, MAX_PACKING_RATIO, MAX_UNPACKED_BYTES
from onrecord.study.text_files import decode
from onrecord.wording import counted, size

DIALECT_SAMPLE = 40_000
NO_DELIMITER = "\0"  # for a table of one column; the text holds none by then
TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
LINE_BREAK = re.compile(r"\r\n?|\n")
JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|"|\[\s*\d|\]\s*$))')
JSON_GAP = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class Reader:
    header: bool | None = None
    encoding: str | None = None
    named: Collection[str] = ()

    def read(self, path: Path, may_be_lines: bool = False) -> Table:
        """With `may_be_lines`, a file that is not plainly a table holds one text per line."""
        raw = unpacked(path)
        if raw.startswith(b"PAR1"):
            return read_parquet(raw, path)
        if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return self.read_workbook(raw, path)
        text = decode(raw, path, self.encoding)
        del raw
        if text.count("\0") > len(text) / 20:
            raise InputError(f"{path} is not a table or text: it holds binary data.")
        text = text.replace("\0", "")  # the padding that some exports leave
        if JSON_START.match(text):
            return from_records(json_records(text, path), path.name)
        is_declared = TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes}
        if may_be_lines and not is_declared and not is_tab_separated(text):
            return read_lines(text, path)
        return from_grid(delimited_rows(text, path, self.named), path.name, self.header, self.named)

    def read_workbook(self, raw: bytes, path: Path) -> Table:
        import fastexcel

        try:
            if raw.startswith(b"PK"):
                members = zipfile.ZipFile(io.BytesIO(raw)).infolist()
                check_unpacked_size(sum(member.file_size for member in members), path)
            book = fastexcel.read_excel(raw)
            sheets = {
                name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                for name in book.sheet_names
            }
        except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is not a whole workbook. Unpack or save it again.") from error
        parts = {name: PARTS[plain(name)] for name in sheets if plain(name) in PARTS}
        chosen = parts if len(parts) > 1 else [max(sheets, key=lambda name: sheets[name].height)]
        tables = []
        for name in chosen:
            cells = pl.DataFrame(sheets[name]).fill_null("").iter_rows()
            grid = [(number, list(row)) for number, row in enumerate(cells, start=1)]
            table = from_grid(grid, path.name, self.header, self.named)
            tables.append(table.with_constant(GIVEN_PART, parts[name] if chosen is parts else None))
        if others := sum(sheet.height for name, sheet in sheets.items() if name not in chosen):
            table.notes.append(
                f"{path.name}: passed over {counted(others, 'row')} on other sheets."
            )
        return stack(tables)


def unpacked(path: Path) -> bytes:
    raw = path.read_bytes()
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    contents = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(raw)) as file:
            while contents.write(file.read(2**24)):
                check_unpacked_size(contents.tell(), path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or truncated gzip file: {error}.") from error
    return contents.getvalue()


def check_unpacked_size(byte_count: int, path: Path) -> None:
    limit = min(MAX_UNPACKED_BYTES, max(2**26, MAX_PACKING_RATIO * path.stat().st_size))
    if byte_count > limit:
        raise InputError(
            f"{path} unpacks to more than {size(limit)}, the limit for a file of its size. "
            "Unpack it yourself, or save it as CSV."
        )


def read_parquet(raw: bytes, path: Path) -> Table:
    try:
        return make_table(pl.read_parquet(raw), path.name)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is a damaged or truncated Parquet file.") from error


def is_tab_separated(text: str) -> bool:
    return all("\t" in line for line in LINE_BREAK.split(text[:DIALECT_SAMPLE])[:-1] if line)


def read_lines(text: str, path: Path) -> Table:
    lines = LINE_BREAK.split(text.rstrip("\r\n"))
    numbers = [number for number, line in enumerate(lines, start=1) if line.strip()]
    frame = pl.DataFrame({"text": [lines[n - 1] for n in numbers]}, {"text": pl.String})
    table = make_table(frame, path.name, numbers)
    if empty := len(lines) - len(numbers):
        table.notes.append(f"{path.name}: skipped {counted(empty, 'empty line')}.")
    return table


def dialect_sample(text: str) -> str:
    """Whole rows from around the first quote, and none of the title that may lie above them."""
    quoted_row = text.rfind("\n", 0, max(text.find('"'), 0)) + 1
    before = text[max(0, quoted_row - DIALECT_SAMPLE) : quoted_row].splitlines(keepends=True)
    end = text.find("\n", quoted_row + DIALECT_SAMPLE) + 1 or quoted_row + 2 * DIALECT_SAMPLE
    after = text[quoted_row:end]
    may_be_title = TITLE_ROWS if after.count("\n") + len(before) > 2 * TITLE_ROWS else 0
    return "".join(before[may_be_title:]) + after


def dialect_of(text: str, path: Path, named: Collection[str]) -> Any:
    import clevercsv

    first_line = LINE_BREAK.split(text, maxsplit=1)[0].strip('"')
    if is_conventional(first_line) or first_line in named:
        return csv.excel  # the header of a single column, where there is no delimiter to find
    dialect = clevercsv.Sniffer().sniff(dialect_sample(text), delimiters=[",", ";", "\t", "|"])
    if dialect is None:
        raise InputError(f"{path}: its delimiter is unclear. Save it as comma-separated values.")
    dialect.delimiter = dialect.delimiter or NO_DELIMITER
    return dialect.to_csv_dialect()


def delimited_rows(text: str, path: Path, named: Collection[str]) -> list[Row]:
    if not text.strip():
        raise InputError(f"{path} is empty.")
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(io.StringIO(text, newline=""), dialect_of(text, path, named), strict=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, row {line}: a quoted text does not end where it should ({error}). "
            "The file may be cut short; a quote inside a quoted text must be doubled."
        ) from error
    return rows


def json_records(text: str, path: Path) -> Iterator[dict[str, Any]]:
    """The items of an array or of JSON Lines, one at a time, with numbers kept as typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    first_line = text.lstrip().partition("\n")[0]
    is_array = first_line.startswith("[") and not re.match(r"\[\s*\d", first_line)
    position = text.index("[") + 1 if is_array else 0
    try:
        while True:
            gap = JSON_GAP.match(text, position)
            position = gap.end() if gap else position
            if is_array and text.startswith("]", position):
                is_array, position = False, position + 1
                continue
            if not is_array and position == len(text):
                return
            item, end = decoder.raw_decode(text, position)
            brackets = text.count("[", position, end) + text.count("{", position, end)
            if brackets > MAX_JSON_DEPTH and depth(item) > MAX_JSON_DEPTH:
                raise RecursionError
            yield from unwrapped(item) if not is_array else [as_record(item)]
            position = end
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: broken or truncated JSON ({error.msg})."
        ) from error
    except RecursionError as error:
        raise InputError(f"{path} nests JSON more than {MAX_JSON_DEPTH} levels deep.") from error


def depth(item: object) -> int:
    inner = item.values() if isinstance(item, dict) else item if isinstance(item, list) else None
    return 0 if inner is None else 1 + max(map(depth, inner), default=0)


def as_record(item: object) -> dict[str, Any]:
    return item if isinstance(item, dict) else {"text": item}


def unwrapped(item: object) -> list[dict[str, Any]]:
    """The rows of an export such as {"data": [{...}, ...]}, or else the item as one row."""
    record = as_record(item)
    rows = record.get("data") or next(iter(record.values()), None) if len(record) < 3 else None
    is_wrapper = isinstance(rows, list) and all(isinstance(row, dict) for row in rows)
    return rows if is_wrapper and rows and "text" not in record else [record]
