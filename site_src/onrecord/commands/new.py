"""`onrecord new`: the next record, linked both ways to any that it supersedes."""

import re
from datetime import date
from pathlib import Path

from onrecord.errors import InputError, listed
from onrecord.records.record import FRONT_MATTER, record_files, record_name
from onrecord.study.study import RECORDS_FOLDER, Study
from onrecord.study.text_files import read_text

SECTIONS = (
    *("Decision in one line", "Context", "Decision", "Options considered"),
    *("Why", "What happened", "What I'd change"),
)
STATUS_LINE = re.compile(r"^status\s*:.*\n", re.MULTILINE | re.IGNORECASE)


def new_record(study: Study, title: str, supersedes: list[str]) -> Path:
    title, folder = " ".join(title.split()), study.folder / RECORDS_FOLDER
    if not title:
        raise InputError("A record needs a title.")
    files = record_files(folder)
    older = [number_of(name, files) for name in supersedes]
    number = max(files, default=0) + 1
    slug = "-".join(re.findall(r"\w+", title.lower()))[:60].rstrip("-") or "untitled"
    is_madr = bool(files) and all(path.name[0].isdigit() for path in files.values())
    path = folder / f"{f'{number:04}' if is_madr else record_name(number)}-{slug}.md"

    front = ["status: proposed", f"date: {date.today()}", "applies_to: []"]
    front += [f"supersedes: [{', '.join(map(record_name, older))}]"] if older else []
    heading = re.sub(r"([\\{<*_\[])", r"\\\1", title)
    body = "".join(f"\n## {section}\n" for section in SECTIONS)
    folder.mkdir(exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(["---", *front, "---", f"# {heading}", body]))
    for old in older:
        mark_superseded(files[old], record_name(number))
    return path


def number_of(name: str, files: dict[int, Path]) -> int:
    match = re.fullmatch(r"(?:A?DR-?)?(\d+)", name.strip(), re.IGNORECASE)
    if not match or int(match[1]) not in files:
        known = listed(map(record_name, files)) or "none"
        raise InputError(f"--supersedes: there is no record {name!r}. The study has {known}.")
    return int(match[1])


def mark_superseded(path: Path, successor: str) -> None:
    """Only the status line changes."""
    original = read_text(path)
    text, status = original.replace("\r\n", "\n"), f"status: superseded by {successor}\n"
    if match := FRONT_MATTER.match(text):
        front, replaced = STATUS_LINE.subn(status, match[1], count=1)
        text = text[: match.start(1)] + status * (not replaced) + front + text[match.end(1) :]
    else:
        text = f"---\n{status}---\n{text}"
    draft = path.with_name(f".{path.name}.next")
    draft.write_text(text, encoding="utf-8", newline="\r\n" if "\r\n" in original else "\n")
    draft.replace(path)
