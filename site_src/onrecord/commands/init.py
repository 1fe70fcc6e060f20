"""`onrecord init`: a new study, with everything that was inferred written down."""

import os
import shlex
from pathlib import Path
from typing import Any

import tomli_w

from onrecord.errors import InputError
from onrecord.pipeline import Say, figures_of
from onrecord.records.record import record_files
from onrecord.site.drafting import FIRST_RECORD, draft_first_record
from onrecord.site.templating import BUILT_IN
from onrecord.study.settings import Source
from onrecord.study.study import RECORDS_FOLDER, SETTINGS_FILE, Study
from onrecord.terminal import reading

WORKFLOW = ".github/workflows/pages.yml"


def init(report: Study, folder: Path, say: Say) -> list[str]:
    """Returns what to tell the user."""
    if (folder / SETTINGS_FILE).exists():
        raise InputError(f"{folder / SETTINGS_FILE} already exists, and init never overwrites.")
    figures = figures_of(report, say)
    settings, results = report.settings, figures.results

    def relative(path: str) -> str:
        target = report.path(path).resolve()
        same_drive = target.drive == folder.resolve().drive
        return Path(os.path.relpath(target, folder.resolve()) if same_drive else target).as_posix()

    def paths(sources: list[Source]) -> list[str]:
        return [relative(source.path) for source in sources]

    data = results.data.reading | {
        "files": paths(settings.data.files),
        "test": paths(settings.data.test),
    }
    outside = {
        name: relative(m.predictions) for name, m in settings.models.items() if m.predictions
    }
    models: dict[str, Any] = {n: {} for n, card in results.models.items() if card.kind == "preset"}
    values = {
        "format": settings.format,
        "title": settings.title,
        "strict": True,
        "metric": settings.metric,
        "seed": settings.seed,
        "data": {name: value for name, value in data.items() if value != []},
        "models": models | {name: {"predictions": path} for name, path in outside.items()},
        "publish": {"examples": settings.publish.examples},
    }
    files = {SETTINGS_FILE: tomli_w.dumps(values)}
    files[WORKFLOW] = (BUILT_IN / "starter" / "pages.yml").read_text(encoding="utf-8")
    if not record_files(folder / RECORDS_FOLDER):
        files[f"{RECORDS_FOLDER}/{FIRST_RECORD}"] = draft_first_record(figures)
    ignore(folder, [*data["files"], *data["test"], *outside.values()])
    told = [write_new(folder / name, text) for name, text in files.items()]
    return [*reading(results), *told, f"Next: onrecord build {shlex.quote(str(folder))}"]


def write_new(path: Path, text: str) -> str:
    if path.exists():
        return f"Kept {path} as it was"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return f"Wrote {path}"


def ignore(folder: Path, data: list[str]) -> None:
    """Add to any .gitignore, since data left out of it would be pushed with the study."""
    inside = [path for path in data if not path.startswith("../") and not Path(path).is_absolute()]
    inside += [entry.name for entry in folder.glob("*")] if "." in inside else []
    literal = str.maketrans({char: f"\\{char}" for char in "*?[]\\ "})
    patterns = [f"/{path.translate(literal)}" for path in inside if path != "."]
    lines = ["# Data stays private. site/ is committed, and the workflow publishes it."]
    lines += [*patterns, "/split.csv", "/split/", "/site-local/", "/.onrecord/"]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".gitignore").open("a", encoding="utf-8", newline="\n") as file:
        file.write("\n" * bool(file.tell()) + "\n".join(lines) + "\n")
