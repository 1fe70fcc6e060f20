"""JSON as a table: an array, JSON Lines, or one object laid out as pandas and others lay it."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from onrecord.data.reading.annotations import is_task, read_tasks
from onrecord.data.reading.grid import from_grid
from onrecord.data.reading.header import Row
from onrecord.data.reading.names import PARTS, TEXT, plain
from onrecord.data.reading.nested import cell_text, paths_into
from onrecord.data.reading.options import ReadOptions
from onrecord.data.reading.table import GIVEN_PART, Table, from_rows, stack
from onrecord.errors import InputError, listed
from onrecord.limits import MAX_JSON_DEPTH

# A fence or a comment above it is an error, and should be called one in JSON.
JSON_START = re.compile(r'(?:(?:```|//).*\n)?\s*(\{\s*"|\[\s*(\{|"|\[\s*[\d"\[]|\]\s*$))')
OUTER_ARRAY = re.compile(r"\s*\[")
JSON_GAP = re.compile(r"[\s,]*")
LOOK_AHEAD = 20


def read_json(text: str, name: str, options: ReadOptions) -> Table:
    items = json_items(text, name)
    first = list(islice(items, 2))
    if len(first) == 1 and isinstance(first[0], dict) and not OUTER_ARRAY.match(text):
        return from_object(first[0], name, options)
    return from_items(chain(first, items), name, options)


def json_items(text: str, name: str) -> Iterator[Any]:
    """The items of an array or of JSON Lines, one at a time, with numbers kept as typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    opening = OUTER_ARRAY.match(text)
    is_line_of_arrays = re.match(r"\s*\[[^\n]*\][ \t\r]*\n\s*\[", text)
    in_array = bool(opening and not is_line_of_arrays)
    position = opening.end() if opening and in_array else 0
    try:
        while True:
            gap = JSON_GAP.match(text, position)
            position = gap.end() if gap else position
            if in_array and text.startswith("]", position):
                in_array, position = False, position + 1
                continue
            if not in_array and position == len(text):
                return
            item, end = decoder.raw_decode(text, position)
            brackets = text.count("[", position, end) + text.count("{", position, end)
            if brackets > MAX_JSON_DEPTH and depth(item) > MAX_JSON_DEPTH:
                raise RecursionError
            # Arrays of rows, one to a line, are batches of one table.
            yield from item if not in_array and is_list_of(item, dict) else [item]
            position = end
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: broken or truncated JSON ({error.msg})."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} nests JSON more than {MAX_JSON_DEPTH} levels deep.") from error


def depth(item: object) -> int:
    inner = item.values() if isinstance(item, dict) else item if isinstance(item, list) else None
    return 0 if inner is None else 1 + max(map(depth, inner), default=0)


def is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def from_items(source: Iterable[Any], name: str, options: ReadOptions) -> Table:
    first = list(islice(rest := iter(source), LOOK_AHEAD))  # enough to tell what they are
    items = chain(first, rest)
    if first and all(map(is_task, first)):
        return read_tasks(items, name, options.named)
    if are_rows_of_cells(first):
        cells = (item if isinstance(item, list) else [item] for item in items)
        grid = [Row(n, list(map(cell_text, row))) for n, row in enumerate(cells, start=1)]
        return from_grid(grid, name, options)
    rows = (item if isinstance(item, dict) else {"text": item} for item in items)
    return from_rows(rows, name, options.named)


def are_rows_of_cells(items: list[Any]) -> bool:
    """Lists of tokens vary in length, and token ids are all numbers."""
    if not is_list_of(items, list) or len({len(item) for item in items}) > 1:
        return False
    return not all(isinstance(cell, str) and cell.isdigit() for item in items for cell in item)


def from_object(whole: dict[str, Any], name: str, options: ReadOptions) -> Table:
    table_of = partial(from_items, name=name, options=options)
    values = list(whole.values())
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    row_lists = {key: value for key, value in lists.items() if is_list_of(value, dict)}
    if is_one_row(whole, options):
        return table_of([whole])
    if "columns" in lists and is_list_of(whole.get("data"), list):  # pandas' orient="split"
        return table_of([dict(zip(whole["columns"], row, strict=False)) for row in whole["data"]])
    if is_list_of(values, dict):
        return table_of(rows_of_mapping(whole))
    if len(row_lists) > 1 and all(plain(key) in PARTS for key in row_lists):
        parts = row_lists.items()
        return stack([table_of(v).with_constant(GIVEN_PART, PARTS[plain(k)]) for k, v in parts])
    if len(row_lists) == 1:
        return table_of(*row_lists.values())
    is_split = any(plain(key) in PARTS for key in lists)
    if len(lists) == len(whole) and len(set(map(len, values))) == 1 and not is_split:
        if len(lists) == 1:
            return table_of(values[0])
        return table_of([dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)])
    if len(lists) > 1:
        what = "each split" if is_split else "each key"
        raise InputError(
            f"{name} is one JSON object that holds {what} as a list: {listed(lists)}. Save each "
            "list as a file of its own, such as train.json and test.json, and give their folder; "
            "or return a frame from a `function` under [data]."
        )
    return table_of([whole])


def is_one_row(whole: dict[str, Any], options: ReadOptions) -> bool:
    return is_task(whole) or any(
        paths_into(key, options.named)
        or (isinstance(value, str) and (plain(key) in TEXT or options.is_named(key)))
        for key, value in whole.items()
    )


def rows_of_mapping(whole: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """pandas writes columns that map each row to a value, or rows that map each column to one."""
    inner_keys = list(dict.fromkeys(key for inner in whole.values() for key in inner))
    is_numbered, is_numbered_inside = (all(map(str.isdigit, keys)) for keys in (whole, inner_keys))
    # Rows go by number where only one side does, and otherwise outnumber the columns.
    by_column = (is_numbered_inside, len(inner_keys)) > (is_numbered, len(whole))
    rows = whole
    if by_column:
        rows = {key: {name: whole[name].get(key) for name in whole} for key in inner_keys}
    if list(rows) == [str(number) for number in range(len(rows))]:
        return list(rows.values())
    return [{"index": index} | row for index, row in rows.items()]
