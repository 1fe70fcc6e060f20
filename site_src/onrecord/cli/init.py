"""`onrecord init`: a new study, with everything that was inferred written down."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomli_w

from onrecord.cli.ignoring import ignore_data
from onrecord.cli.terminal import reading, shown, suggestions
from onrecord.errors import InputError
from onrecord.pipeline import Say, figures_of
from onrecord.records.names import record_files
from onrecord.results import ModelCard, SplitCard
from onrecord.site.drafting import FIRST_RECORD, draft_first_record
from onrecord.site.templating import BUILT_IN
from onrecord.study.settings import Source, SplitSettings
from onrecord.study.study import RECORDS_FOLDER, SETTINGS_FILE, Study

WORKFLOW = ".github/workflows/pages.yml"


def init(report: Study, folder: Path, say: Say) -> list[str]:
    """Returns what to tell the user."""
    if (folder / SETTINGS_FILE).exists():
        raise InputError(f"{folder / SETTINGS_FILE} already exists, and init never overwrites.")
    with suppress(FileNotFoundError):
        (folder / SETTINGS_FILE).stat()  # raises if the folder is a file, or a loop of links
    figures = figures_of(replace(report, vectors_in=folder), say)
    settings, results = report.settings, figures.results

    def relative(path: str) -> str:
        target = report.path(path).resolve()
        same_drive = target.drive == folder.resolve().drive
        return Path(os.path.relpath(target, folder.resolve()) if same_drive else target).as_posix()

    def paths(sources: list[Source]) -> list[str]:
        return [relative(source.path) for source in sources]

    data: dict[str, Any] = results.data.reading | {
        "files": paths(settings.data.files),
        "test": paths(settings.data.test),
    }
    if settings.data.label_names:
        data["label_names"] = relative(settings.data.label_names)
    # A declared class also says what a file of predictions scores, which a guess must not.
    inferred_positive = data.pop("positive", None) if settings.data.positive is None else None
    outside = {
        name: relative(m.predictions) for name, m in settings.models.items() if m.predictions
    }
    models: dict[str, Any] = {
        name: model_settings(card) for name, card in results.models.items() if card.kind == "preset"
    }
    values = {
        "format": settings.format,
        "title": settings.title,
        "strict": True,
        "metric": settings.metric,
        "seed": settings.seed,
        "data": {name: value for name, value in data.items() if value != []},
        "split": split_settings(settings.split, results.split),
        "models": models | {name: {"predictions": path} for name, path in outside.items()},
        "publish": {"examples": settings.publish.examples},
    }
    files = {SETTINGS_FILE: settings_text(values, inferred_positive)}
    files[WORKFLOW] = (BUILT_IN / "starter" / "pages.yml").read_text(encoding="utf-8")
    if not record_files(folder / RECORDS_FOLDER):
        files[f"{RECORDS_FOLDER}/{FIRST_RECORD}"] = draft_first_record(figures)
    ignore_files = ignore_data(folder, report.named_paths())
    told = [write_new(folder / name, text) for name, text in files.items()]
    told += [f"Added to {shown(path)}, to keep the data out of git" for path in ignore_files]
    told += suggestions(results)
    return [*reading(results), *told, f"Next: onrecord build {shlex.quote(str(folder))}"]


def model_settings(card: ModelCard) -> dict[str, str]:
    chosen = card.pretrained
    return {"encoder": chosen.encoder, "revision": chosen.revision} if chosen else {}


def split_settings(asked: SplitSettings, used: SplitCard) -> dict[str, Any]:
    folds = {"folds": used.folds} if used.method == "folds" else {}
    return (
        {"method": used.method}
        | folds
        | asked.model_dump(include={"test_after"}, exclude_none=True)
    )


def settings_text(values: dict[str, Any], inferred_positive: str | None) -> str:
    text = tomli_w.dumps(values)
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError(f"{SETTINGS_FILE} cannot hold a path that is not UTF-8. Rename it.")
    if inferred_positive is None:
        return text
    setting = tomli_w.dumps({"positive": inferred_positive})
    hint = "# The class to detect is inferred at each build. To declare it, uncomment this:"
    return text.replace("\n[data]\n", f"\n[data]\n{hint}\n# {setting}", 1)


def write_new(path: Path, text: str) -> str:
    if path.exists() or path.is_symlink():
        return f"Kept {path} as it was"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return f"Wrote {path}"
