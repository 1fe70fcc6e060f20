"""Which files are records, what each is called, and which of them a reference means."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from onrecord.errors import InputError

# log4brains puts a day where the others put a number.
DATED = re.compile(r"(20\d\d)([01]\d)([0-3]\d)-.+\.md", re.IGNORECASE)
NUMBERED = re.compile(r"(?!\d{4}[-_.]\d\d[-_.]\d\d\b)(?:A?DR[-_ ]?)?(\d+)(?:[-_. ].*)?\.md", re.I)
NOT_A_RECORD = re.compile(r"(readme|index)\b.*|(?!\d|A?DR[-_ ]?\d).*template.*", re.IGNORECASE)
MENTION = re.compile(r"(?:(?P<category>[\w-]+)/(?<!\d/))?\b(?P<name>A?DR-(?P<number>\d+))\b")
REFERENCE = re.compile(
    r"\[[^\]]*\]\((?P<file>[^)]*\.md)(?:#[^)]*)?\)"
    r"|(?P<stem>\b\d{4,}-(?!\d\d-\d\d\b)\w[\w-]*)"
    r"|(?:(?P<category>[\w-]+)/(?<!\d/))?\bA?DR[-_ ]?(?P<number>\d+)\b",
    re.IGNORECASE,
)
BARE_NUMBERS = re.compile(r"(?:[\s,;&#.]|and|\d)+")


def numbered_name(number: int) -> str:
    return f"DR-{number:03}"


def number_of(path: Path) -> int | None:
    match = None if DATED.fullmatch(path.name) else NUMBERED.fullmatch(path.name)
    return int(match[1]) if match else None


def is_record_name(path: Path) -> bool:
    return bool(DATED.fullmatch(path.name) or NUMBERED.fullmatch(path.name))


def slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower()))


def record_files(folder: Path) -> dict[str, Path]:
    """By name, in order. Where numbers start again in each category, the names say which."""
    paths = [path for path in sorted(folder.rglob("*.[mM][dD]")) if is_meant(path, folder)]
    for path in paths:
        if not is_record_name(path):
            raise InputError(
                f"{path}:1: a record's file name starts with its number, as in 0001-title.md. "
                "Rename it; or, if it is not a record, start its name with _."
            )
    numbers = [number for number in map(number_of, paths) if number is not None]
    has_local_numbers = len(set(numbers)) < len(numbers)

    def name_of(path: Path) -> str:
        if (number := number_of(path)) is None:
            return slug(path.stem)
        category = slug(str(path.parent.relative_to(folder))) if has_local_numbers else ""
        return f"{category}/{numbered_name(number)}".removeprefix("/")

    def place_of(path: Path) -> tuple[str, int, str]:
        category = name_of(path).rpartition("/")[0]
        return category, int(re.findall(r"\d+", path.name)[0]), str(path)

    files: dict[str, Path] = {}
    for path in sorted(paths, key=place_of):
        if (name := name_of(path)) in files:
            raise InputError(f"{files[name]} and {path} are both {name}. Renumber one.")
        files[name] = path
    return files


def is_meant(path: Path, folder: Path) -> bool:
    """Whether a Markdown file was meant as a record, and not as an index, a template or notes."""
    parts = path.relative_to(folder).parts
    is_aside = any(part.startswith((".", "_")) or part == "templates" for part in parts)
    return not is_aside and not NOT_A_RECORD.fullmatch(path.name)


@dataclass(frozen=True)
class Index:
    """Finds records as they are referred to from one document."""

    files: dict[str, Path]
    document: Path

    def by_number(self, number: int, category: str | None = None) -> str | None:
        """A number means the record in the same folder, if there is one there."""
        if (named := f"{slug(category or '')}/{numbered_name(number)}") in self.files:
            return named
        found = [name for name, path in self.files.items() if number_of(path) == number]
        nearby = [name for name in found if self.files[name].parent == self.document.parent]
        return only(nearby) or only(found)

    def by_file(self, target: str) -> str | None:
        """A record that has been renamed is still found by its number."""
        wanted = Path(os.path.normpath(self.document.parent / unquote(urlsplit(target).path)))
        exact = [n for n, path in self.files.items() if Path(os.path.normpath(path)) == wanted]
        same_name = [name for name, path in self.files.items() if path.name == wanted.name]
        number = number_of(wanted)
        renamed = None if number is None else self.by_number(number)
        return only(exact) or only(same_name) or renamed

    def references(self, text: str) -> dict[str, str | None]:
        """Each reference in the text as it was typed, and the record that it means, if any."""
        if BARE_NUMBERS.fullmatch(text):
            return {number: self.by_number(int(number)) for number in re.findall(r"\d+", text)}
        return {
            match[0]: self.by_number(int(match["number"]), match["category"])
            if match["number"]
            else self.by_file(match["file"] or f"{match['stem']}.md")
            for match in REFERENCE.finditer(text)
        }


def only(names: list[str]) -> str | None:
    return names[0] if len(names) == 1 else None
