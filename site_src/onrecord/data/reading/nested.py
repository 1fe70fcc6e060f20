"""Nested values as columns of text, each named by its dotted path."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

MOST_PATHS = 40  # more leaves than this are a list of tokens or spans, and not fields
LIST_INDEX = re.compile(r"-?[0-9]{1,9}")


def is_nested(value: Any) -> bool:
    """A list of plain values is one cell: token ids, or labels."""
    if isinstance(value, (list, tuple)):
        return bool(value) and isinstance(value[0], (dict, list, tuple))
    return isinstance(value, dict)


def choices_or(value: Any) -> Any:
    """Label Studio's short exports give one choice bare, and several as {"choices": [...]}."""
    is_wrapped = isinstance(value, dict) and list(value) == ["choices"]
    return value["choices"] if is_wrapped and not is_nested(value["choices"]) else value


def plain_items(value: Any) -> list[str] | None:
    """Those of a list, set or array of plain values. None for anything else."""
    if isinstance(value, str):
        return None
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, (set, frozenset)):
        return sorted(map(cell_text, value))
    is_list = isinstance(value, (list, tuple)) and not is_nested(value)
    return list(map(cell_text, value)) if is_list else None


def leaf_paths(path: str, value: Any) -> Iterator[str]:
    if not is_nested(value):
        yield path
        return
    for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaf_paths(f"{path}.{step}", inner)


def paths_into(name: str, named: Collection[str]) -> list[str]:
    return [path for path in named if path.startswith(f"{name}.")]


def follow(value: Any, path: str) -> Any:
    """None where the path leads nowhere. A key may hold dots, and a string may hold JSON."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        step = path.partition(".")[0]
        is_there = LIST_INDEX.fullmatch(step) and -len(value) <= int(step) < len(value)
        value = {step: value[int(step)]} if is_there else None
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    key = next((key for key in value if path.startswith(f"{key}.")), None)
    return None if key is None else follow(value[key], path.removeprefix(f"{key}."))


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if is_nested(value):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, (list, tuple)):
        try:
            return " ".join(value)
        except TypeError:
            return " ".join(map(cell_text, value))
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return cell_text(value.tolist())
    return str(value)


class Flattener:
    """Gives each row the paths that were asked for, and those that the first row has."""

    def __init__(self, named: Collection[str]) -> None:
        self.named = named
        self.paths: dict[str, list[str]] = {}

    def __call__(self, row: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
        for key, value in row.items():
            name = str(key).strip()
            if isinstance(value, dict) and not paths_into(name, self.named):
                value = choices_or(value)
            if name not in self.paths and cell_text(value) not in ("", "{}"):
                leaves = list(leaf_paths(name, value)) if is_nested(value) else []
                found = leaves if len(leaves) <= MOST_PATHS else []
                self.paths[name] = list(dict.fromkeys([*paths_into(name, self.named), *found]))
            if isinstance(value, str) or not is_nested(value) or name in self.named:
                yield name, value
            for path in self.paths.get(name, ()):
                inner = follow(value, path.removeprefix(f"{name}."))
                if inner is not None and path not in row:
                    yield path, inner
