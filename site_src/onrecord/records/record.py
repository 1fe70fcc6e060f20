"""A folder of records: numbers, front matter, status and supersession."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from onrecord.errors import InputError
from onrecord.study.text_files import read_text

FILE_NAME = re.compile(r"(?:A?DR[-_ ]?)?(\d+)(?:[-_. ].*)?\.md", re.IGNORECASE)
MENTION = re.compile(r"\bA?DR-(\d+)\b")
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
RETIRED = ("superseded", "deprecated", "rejected")


@dataclass(frozen=True)
class Document:
    """Markdown, with its front matter blanked out so that line numbers still hold."""

    path: Path
    body: str
    front: dict[str, list[str]]

    @classmethod
    def parse(cls, text: str, path: Path) -> "Document":
        text = re.sub(r"\r\n?", "\n", text)
        if not (match := FRONT_MATTER.match(text)):
            return cls(path, text, {})
        front = read_front_matter(match[1], path)
        return cls(path, "\n" * match[0].count("\n") + text[match.end() :], front)

    def field(self, name: str) -> str:
        return ", ".join(self.front.get(name, []))


def read_front_matter(text: str, path: Path) -> dict[str, list[str]]:
    try:
        values = yaml.load(text, yaml.BaseLoader) or {}  # every value stays the text that was typed
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{path}:{mark.line + 2 if mark else 1}: the front matter is not valid YAML "
            f"({problem}). Put quotes around a value that holds a colon or starts with a bracket."
        ) from error
    if not isinstance(values, dict):
        raise InputError(f"{path}:2: the front matter must be lines of `name: value`.")
    return {
        str(name).strip().lower().replace("-", "_").replace(" ", "_"): [
            ", ".join(item) if isinstance(item, dict) else item
            for item in (value if isinstance(value, list) else [value])
            if item and not isinstance(item, list)
        ]
        for name, value in values.items()
    }


def record_name(number: int) -> str:
    return f"DR-{number:03}"


@dataclass
class Record:
    number: int
    document: Document
    supersedes: set[int] = field(default_factory=set)
    superseded_by: set[int] = field(default_factory=set)
    status: str = "proposed"

    @property
    def name(self) -> str:
        return record_name(self.number)

    @property
    def address(self) -> str:
        return f"decisions/{self.name.lower()}/index.html"

    @property
    def in_force(self) -> bool:
        return self.status not in RETIRED


def record_files(folder: Path) -> dict[int, Path]:
    files: dict[int, Path] = {}
    for path in sorted(folder.rglob("*")):
        if match := FILE_NAME.fullmatch(path.name):
            if (number := int(match[1])) in files:
                raise InputError(
                    f"{files[number]} and {path} are both {record_name(number)}. Renumber one."
                )
            files[number] = path
    return dict(sorted(files.items()))


def read_document(path: Path, study_folder: Path) -> Document:
    if not path.resolve().is_relative_to(study_folder.resolve()):
        raise InputError(f"{path} is a link to a file outside the study.")
    return Document.parse(read_text(path), path)


def linked_records(documents: dict[int, Document]) -> dict[int, Record]:
    """Either side may declare a supersession. It takes effect once the successor is accepted."""
    records = {number: Record(number, document) for number, document in documents.items()}
    for record in records.values():
        typed = record.document.field("status").strip()
        record.status = "superseded" if is_superseded(typed) else typed.lower() or "proposed"
        record.status = next((s for s in RETIRED if record.status.startswith(s)), record.status)
    for record in records.values():
        for old, new in supersessions(record, records):
            records[old].superseded_by.add(new)
            records[new].supersedes.add(old)
            if records[new].status == "accepted":
                records[old].status = "superseded"
    return records


def is_superseded(status: str) -> bool:
    return status.lower().startswith(("superseded", "superceded"))


def supersessions(record: Record, records: dict[int, Record]) -> Iterator[tuple[int, int]]:
    document = record.document
    status = document.field("status") if is_superseded(document.field("status")) else ""
    for text, is_older in (
        (f"{status} {document.field('superseded_by')}", True),
        (document.field("supersedes"), False),
    ):
        for other in map(int, MENTION.findall(text.upper()) or re.findall(r"\d+", text)[:1]):
            if other not in records or other == record.number:
                raise InputError(
                    f"{document.path}: its front matter names {record_name(other)}, "
                    "and there is no other record with that number."
                )
            yield (record.number, other) if is_older else (other, record.number)
