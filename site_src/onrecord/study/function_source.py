"""The source of a model's function, which its stored answers are keyed on."""

import ast
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from onrecord.study.own_code import import_object, module_and_name


class FunctionSource(NamedTuple):
    function: str | None  # None if it cannot be found
    module: str = ""


def source_of(function: str | Callable[..., Any]) -> FunctionSource:
    """Without importing, where that can be done: an import may need a key, or load a model."""
    if not isinstance(function, str):
        return FunctionSource(inspected(function))
    module, name = module_and_name(function)
    text = ""
    with suppress(ImportError, ValueError, OSError, SyntaxError):  # importing explains these
        if (spec := find_spec(module)) and spec.origin:
            text = Path(spec.origin).read_text(encoding="utf-8-sig")
            if found := [node for node in ast.parse(text).body if defines(node, name)]:
                return FunctionSource(lines_of(found[-1], text), text)
    return FunctionSource(inspected(import_object(function)), text)


def defines(node: ast.stmt, name: str) -> bool:
    if isinstance(node, ast.Assign):
        return any(isinstance(target, ast.Name) and target.id == name for target in node.targets)
    return isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == name


def lines_of(node: ast.stmt, text: str) -> str:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return "\n".join(text.split("\n")[first - 1 : node.end_lineno])


def inspected(function: Any) -> str | None:
    """An object's arguments and state have no source, so only `version` can stand for them."""
    with suppress(OSError, TypeError):
        return None if isinstance(function, partial) else inspect.getsource(function)
    return None
