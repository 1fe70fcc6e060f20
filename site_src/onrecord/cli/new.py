"""`onrecord new`: the next record, named as the study's others are."""

import re
from datetime import date
from pathlib import Path

from onrecord.errors import InputError, listed
from onrecord.records.names import DATED, Index, number_of, numbered_name, record_files, slug
from onrecord.study.study import RECORDS_FOLDER, Study

SECTIONS = (
    *("Decision in one line", "Context", "Decision", "Options considered"),
    *("Why", "What happened", "What I'd change"),
)


def new_record(study: Study, title: str, supersedes: list[str]) -> Path:
    """Older records are left as they are. They retire when this one is accepted."""
    title, folder = " ".join(title.split()), study.folder / RECORDS_FOLDER
    if not title or not title.isprintable():
        raise InputError("A record needs a title, in printable characters.")
    files = record_files(folder)
    words = slug(title)[:60].rstrip("-") or "untitled"
    path = folder / f"{next_prefix(list(files.values()))}-{words}.md"
    older = [name_of(typed, Index(files, path)) for typed in supersedes]

    front = ["status: proposed", f"date: {date.today()}", "applies_to: []"]
    front += [f"supersedes: [{', '.join(older)}]"] if older else []
    heading = re.sub(r"([\\{<*_\[])", r"\\\1", title)
    body = "".join(f"\n## {section}\n" for section in SECTIONS)
    folder.mkdir(exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(["---", *front, "---", f"# {heading}", body]))
    return path


def next_prefix(paths: list[Path]) -> str:
    if paths and all(DATED.fullmatch(path.name) for path in paths):
        return f"{date.today():%Y%m%d}"
    number = max((number_of(path) or 0 for path in paths), default=0) + 1
    is_madr = bool(paths) and all(path.name[0].isdigit() for path in paths)
    return f"{number:04}" if is_madr else numbered_name(number)


def name_of(typed: str, index: Index) -> str:
    found = [typed] if typed in index.files else list(index.references(typed).values())
    if len(found) != 1 or found[0] is None:
        known = listed(index.files) or "none"
        raise InputError(f"There is no record {typed!r}. The study has {known}.")
    return found[0]
