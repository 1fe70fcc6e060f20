"""The settings that decide a study's results, as a snapshot records them."""

import json
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from onrecord.study.settings import Settings

DECISIVE = {"metric", "subject", "seed", "data", "split", "models", "experiments", "checks"}


def recorded_settings(settings: Settings) -> dict[str, str]:
    """By dotted name, less those left at their defaults."""
    return dict(flattened("", settings.model_dump(include=DECISIVE, exclude_defaults=True)))


def flattened(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict):
        yield name, written(value)
        return
    if name.startswith("models.") and name.count(".") == 1:
        yield name, "in the study"
    for key, inner in value.items():
        yield from flattened(f"{name}.{key}".lstrip("."), inner)


def written(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(written, value.values()))
    if isinstance(value, list):
        return ", ".join(map(written, value))
    return without_folders(value) if isinstance(value, str) else json.dumps(value, default=str)


def without_folders(value: str) -> str:
    """A path that leaves the study tells of one machine. Windows' paths take either slash."""
    path = PureWindowsPath(value)
    leaves_study = path.root or value.startswith("~") or ".." in path.parts
    return path.name if leaves_study and path.name else value
