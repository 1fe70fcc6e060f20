"""A study with no settings file, made from the options of `report` and `init`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from onrecord.errors import InputError
from onrecord.glossary import PRETRAINED
from onrecord.study.settings import Settings
from onrecord.study.study import Frames, Study, parse_section
from onrecord.study.text_files import printable_name


def as_paths(source: Any) -> list[str] | None:
    """None for a frame."""
    given = source if isinstance(source, list | tuple) else [] if source is None else [source]
    are_paths = all(isinstance(path, str | os.PathLike) for path in given)
    return [os.fspath(path) for path in given] if are_paths else None


def model_settings(model: object) -> object:
    if isinstance(model, Mapping):
        return model
    return {"preset": model} if isinstance(model, str) else {"estimator": model}


def report_study(
    data: Any,
    test: Any,
    models: Sequence[str] | Mapping[str, Any],
    predictions: Mapping[str, Any] | None,
    metric: str,
    title: str | None,
    examples: bool,
    seed: int = 0,
    folds: int | None = None,
    holdout: bool = False,
    test_after: Any = None,
    pretrained: bool = False,
    **columns: Any,
) -> Study:
    files, test_files = as_paths(data), as_paths(test)
    names = [models] if isinstance(models, str) else models
    if not isinstance(names, Mapping | list | tuple) or not all(isinstance(n, str) for n in names):
        raise InputError('Give each estimator a name, as in models={"mine": pipeline}.')
    declared = {n: model_settings(models[n]) if isinstance(models, Mapping) else {} for n in names}
    declared |= {
        name: {"predictions": os.fspath(path)} for name, path in (predictions or {}).items()
    }
    added = [name for name in PRETRAINED if pretrained and name not in declared]
    declared |= {name: {} for name in added}
    time = columns.get("time") if test_files == [] else None  # a test set is the split
    if isinstance(columns.get("label_names"), os.PathLike):
        columns["label_names"] = os.fspath(columns["label_names"])
    if hasattr(columns.get("label"), "tolist"):  # such as frame.columns[2:]
        columns["label"] = columns["label"].tolist()
    values = {
        "title": title or (default_title(files[0]) if files else None),
        "metric": metric,
        "seed": seed,
        "data": given(columns | {"files": files, "test": test_files}),
        "split": split_settings(folds, holdout, time, test_after),
        "models": declared,
        "publish": {"examples": examples},
    }
    frames = Frames(data if files is None else None, test if test_files is None else None)
    settings = parse_section(Settings, given(values), "The options")
    return Study(
        Path(),
        settings,
        is_report=True,
        frames=frames if None in (files, test_files) else None,
        added_models=added,
    )


def split_settings(
    folds: int | None, holdout: bool, time: str | None, test_after: Any
) -> dict[str, Any]:
    """With --folds or --holdout, --time only names the column of dates."""
    asked = {"folds": folds is not None, "holdout": holdout, "time": test_after is not None}
    methods = [method for method, is_asked in asked.items() if is_asked]
    if len(methods) > 1:
        raise InputError("Give only one of --folds, --holdout and --test-after.")
    method = methods[0] if methods else "time" if time else None
    return given({"method": method, "folds": folds, "test_after": test_after})


def default_title(path: str) -> str:
    return f"Classifying {printable_name(Path(os.path.realpath(path)).name)}"


def given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
