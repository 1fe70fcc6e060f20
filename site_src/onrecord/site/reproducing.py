"""The command that builds a site again."""

import shlex
from pathlib import Path
from typing import Any

from onrecord.study.study import Study


def reproducing_command(study: Study, reading: dict[str, Any]) -> str:
    """Files go by name alone: a path would say where they lie on this machine."""
    if not study.is_report:
        return "python build.py" if study.own("build.py") else "onrecord build"
    if study.frames:
        return "onrecord.report(frame, ...)"
    settings = study.settings
    words = ["onrecord", "report", *(Path(source.path).name for source in settings.data.files)]
    options: list[tuple[str, Any]] = [
        ("test", Path(source.path).name) for source in settings.data.test
    ]
    options += [("text", name) for name in reading["text"]]
    options += [("slice", name) for name in settings.data.slices]
    options += [
        (n, reading.get(n))
        for n in ("label", "id", "domain", "group", "split", "positive", "encoding")
    ]
    options += [("models", ",".join(n for n, m in settings.models.items() if not m.predictions))]
    options += [
        ("predictions", f"{n}={Path(m.predictions).name}")
        for n, m in settings.models.items()
        if m.predictions
    ]
    words += [
        word
        for name, value in [*options, ("metric", settings.metric)]
        if value
        for word in (f"--{name}", value)
    ]
    if settings.data.header is not None:
        words.append("--header" if settings.data.header else "--no-header")
    return shlex.join(words)
