"""Importing a study's own functions and estimators."""

import importlib
import sys
from pathlib import Path
from typing import Any

from onrecord.errors import InputError
from onrecord.study.study import Study

entered: list[Path] = []  # the study whose code is loaded


def enter(study: Study) -> None:
    """Make its code importable as it is now, not as a notebook or a preview first loaded it."""
    paths = [study.settings.data.function, *(m.estimator for m in study.settings.models.values())]
    if not any(isinstance(path, str) for path in paths):
        return
    folder = study.folder.resolve()
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        tops = [place / name.partition(".")[0] for place in (*entered, folder)]
        if any(file.is_relative_to(top) or file == Path(f"{top}.py") for top in tops):
            del sys.modules[name]
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    entered[:] = [folder]
    importlib.invalidate_caches()


def import_object(import_path: str) -> Any:
    """What `package.module:name` refers to."""
    module, _, name = import_path.rpartition(":" if ":" in import_path else ".")
    try:
        return getattr(importlib.import_module(module), name)
    except Exception as error:
        raise InputError(f"Could not import {import_path!r}: {error!r}") from error
