"""The command, or the Python, that builds a site again."""

import os
import shlex
from pathlib import Path
from typing import Any

from onrecord.study.settings import ModelSettings
from onrecord.study.study import Study
from onrecord.study.text_files import printable_name


class Variable(str):
    """An object that only the user has, such as a frame or an estimator."""

    def __repr__(self) -> str:
        return str(self)


def reproducing_command(study: Study, reading: dict[str, Any]) -> str:
    if not study.is_report:
        return "python build.py" if study.own("build.py") else "onrecord build"
    options = report_options(study, reading)
    models = study.settings.models
    only_presets = all(m.model_fields_set <= {"predictions"} for m in models.values())
    if only_presets and not study.frames and not study.prediction_frames:
        return as_command(options)
    return as_python(options)


def report_options(study: Study, reading: dict[str, Any]) -> dict[str, Any]:
    settings, names = study.settings, file_names(study)
    frame, test_frame = study.frames or (None, None)
    files, test = (
        [names[s.path] for s in sources] for sources in (settings.data.files, settings.data.test)
    )
    options: dict[str, Any] = {"data": files if frame is None else Variable("frame")}
    options |= {"test": test if test_frame is None else Variable("test_frame")}
    # A declared positive class says more than an inferred one, and tokens are always inferred.
    options |= {key: reading[key] for key in reading.keys() - {"files", "test", "tokens"}}
    options |= {"positive": settings.data.positive}
    options |= {"label_names": names.get(settings.data.label_names or "")}
    options["models"] = {
        name: model_option(name, model, names)
        for name, model in settings.models.items()
        if not model.predictions or model.model_fields_set != {"predictions"}
        if name not in study.added_models
    }
    options["pretrained"] = bool(study.added_models) or None
    options["predictions"] = {
        name: Variable(f"{name}_frame") if name in study.prediction_frames else names[m.predictions]
        for name, m in settings.models.items()
        if m.predictions and name not in options["models"]
    }
    options |= {"metric": settings.metric, "seed": settings.seed or None}
    split, method = settings.split, settings.split.asked_method
    options |= {"folds": split.folds, "test_after": split.test_after}
    options |= {"holdout": method == "holdout" or None}
    options |= {"examples": settings.publish.examples or None}
    return {key: value for key, value in options.items() if value not in (None, [], {})}


def file_names(study: Study) -> dict[str, str]:
    """As little of each path as tells the files apart: more would say where they lie."""
    settings = study.settings
    paths = [source.path for source in settings.data.files + settings.data.test]
    paths += filter(None, [settings.data.label_names])
    for name, model in settings.models.items():
        if name not in study.prediction_frames:
            paths += filter(None, [model.predictions, getattr(model, "vectors", None)])
        if study.encoder_folder(encoder := getattr(model, "encoder", None)):
            paths.append(str(encoder))
    parts = {path: Path(os.path.abspath(path)).parts for path in paths}  # noqa: PTH100
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        if len({own[-depth:] for own in parts.values()}) == len(set(parts.values())):
            break
    return {path: printable_name("/".join(own[-depth:])) for path, own in parts.items()}


def model_option(name: str, model: ModelSettings, names: dict[str, str]) -> dict[str, Any]:
    given = {key: getattr(model, key) for key in sorted(model.model_fields_set)}
    if model.estimator is not None and not isinstance(model.estimator, str):
        given["estimator"] = Variable(name)
    if callable(model.function):
        given["function"] = Variable(name)
    files = [key for key in ("predictions", "vectors", "encoder") if given.get(key) in names]
    return given | {key: names[given[key]] for key in files}


def as_command(options: dict[str, Any]) -> str:
    words = ["onrecord", "report", *options.pop("data", [])]
    if "models" in options:
        options["models"] = ",".join(options["models"])
    options["predictions"] = [f"{n}={path}" for n, path in options.get("predictions", {}).items()]
    for key, value in sorted(options.items()):
        flag = "slice" if key == "slices" else key.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            for one in value if isinstance(value, list) else [value]:
                words += [f"--{flag}", "tab" if one == "\t" else str(one)]
    return shlex.join(words)


def as_python(options: dict[str, Any]) -> str:
    data = options.pop("data", None)
    arguments = [repr(data), *(f"{key}={value!r}" for key, value in sorted(options.items()))]
    return "onrecord.report(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
