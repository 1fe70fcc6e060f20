"""Importing a study's own functions and estimators."""

import importlib
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from onrecord.errors import InputError
from onrecord.study.study import Study

INSTALLED = ("site-packages", "dist-packages")
NEVER_RELOADED = ("", "__main__", "onrecord")  # no package at all, or code that is running

entered: list[Path] = []  # the study whose code is loaded


def packages_named(study: Study) -> list[str]:
    paths = [study.settings.data.function]
    for model in study.settings.models.values():
        paths += [model.estimator, model.function]
    return sorted({re.split("[.:]", path)[0] for path in paths if isinstance(path, str)})


def outside_code(study: Study) -> list[Path]:
    """Named packages that can change with no new version, as an editable install does."""
    places: list[str] = []
    for name in packages_named(study):
        if name in NEVER_RELOADED or study.own(name) or study.own(f"{name}.py"):
            continue
        if spec := find_spec(name):
            places += spec.submodule_search_locations or filter(None, [spec.origin])
    return [path for path in map(Path, places) if path.parent.name not in INSTALLED]


def enter(study: Study) -> None:
    """Make its code importable as it is now, not as a notebook or a preview first loaded it."""
    if not packages_named(study):
        return
    folder, outside = study.folder.resolve(), outside_code(study)
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        tops = [place / name.partition(".")[0] for place in (*entered, folder)]
        if any(file.is_relative_to(top) or file == Path(f"{top}.py") for top in tops + outside):
            del sys.modules[name]
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    entered[:] = [folder]
    importlib.invalidate_caches()


def module_and_name(import_path: str) -> tuple[str, str]:
    module, _, name = import_path.rpartition(":" if ":" in import_path else ".")
    return module, name


def import_object(import_path: str) -> Any:
    """What `package.module:name` refers to."""
    module, name = module_and_name(import_path)
    try:
        return getattr(importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"Could not import {import_path!r}: {error!r}") from error
