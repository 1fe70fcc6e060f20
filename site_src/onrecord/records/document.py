"""A Markdown file and its fields: from front matter, or from its text as older tools write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml

from onrecord.errors import InputError
from onrecord.records.markdown import COMMENT, parser, without_comments
from onrecord.study.text_files import read_text

FRONT_MATTER = re.compile(r"\A(\s*)---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
OPENS_FRONT_MATTER = re.compile(r"\A(\s*)(?:---|\+\+\+)[ \t]*\n(?:\s*#.*\n)*\s*[\w -]+[:=]")
# As in `* Status: accepted`, `**Date:** 2024-01-05` or, in a table, `| Status | accepted |`.
FIELD_LINE = re.compile(
    r"[*_]*(status|date|deciders|decision.makers|super[sc]edes|super[sc]eded.by)"
    r"[*_ ]*[:|][*_]*(.*)",
    re.IGNORECASE,
)
SUPERSESSION_LINE = re.compile(r"[*_]*(super[sc]edes|super[sc]eded by)\b[*_:]*(.*)", re.IGNORECASE)
# These decide which claims must hold, and on what evidence.
BINDING_FIELDS = ("status", "supersedes", "superseded_by", "as_of")


class Field(NamedTuple):
    name: str
    value: str
    line: int


@dataclass(frozen=True)
class Document:
    """Markdown, with its front matter blanked out so that line numbers still hold."""

    path: Path
    body: str
    front: list[Field]

    @classmethod
    def parse(cls, text: str, path: Path) -> Document:
        text = re.sub(r"\r\n?", "\n", text)
        if match := FRONT_MATTER.match(text):
            front = read_front_matter(match[2], path, first_line=match[1].count("\n") + 2)
            return cls(path, "\n" * match[0].count("\n") + text[match.end() :], list(front))
        if opening := OPENS_FRONT_MATTER.match(text):
            line = opening[1].count("\n") + 1
            raise InputError(f"{path}:{line}: front matter must be YAML between two lines of ---.")
        return cls(path, text, [])

    @cached_property
    def in_text(self) -> list[Field]:
        return list(fields_in_text(self.body))

    def fields(self, name: str) -> list[Field]:
        """A field for each item of a list. Front matter outranks the text."""
        in_front = [field for field in self.front if field.name == name]
        return in_front or [field for field in self.in_text if field.name == name]

    def field(self, name: str) -> str:
        return ", ".join(field.value for field in self.fields(name))

    @property
    def has_prose(self) -> bool:
        lines = COMMENT.sub("", self.body).splitlines()
        return any(line.strip() and not line.startswith("#") for line in lines)


def read_document(path: Path, study_folder: Path) -> Document:
    text = read_text(path)
    if not path.resolve().is_relative_to(study_folder.resolve()):
        raise InputError(f"{path} is a link to a file outside the study.")
    return Document.parse(text, path)


def field_name(typed: str) -> str:
    name = re.sub(r"[- ]", "_", typed.strip().lower())
    return "decision_makers" if name == "deciders" else name.replace("supercede", "supersede")


def read_front_matter(text: str, path: Path, first_line: int) -> Iterator[Field]:
    try:
        mapping = yaml.compose(text, yaml.BaseLoader)  # every value stays the text that was typed
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{path}:{first_line + mark.line if mark else 1}: the front matter is not valid YAML "
            f"({problem}). Close it with ---, and put quotes around a value that holds a colon "
            "or starts with a bracket."
        ) from error
    if mapping is not None and not isinstance(mapping, yaml.MappingNode):
        raise InputError(f"{path}:{first_line}: the front matter must be lines of `name: value`.")
    for key, value in mapping.value if mapping else []:
        name, line = field_name(as_text(key)), first_line + key.start_mark.line
        meant = get_close_matches(name, BINDING_FIELDS, n=1, cutoff=0.8)
        if meant and name not in BINDING_FIELDS:
            raise InputError(f"{path}:{line}: there is no field {name!r}. Did you mean {meant[0]}?")
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        yield from (Field(name, item, line) for item in map(as_text, items) if item)


def as_text(node: yaml.Node) -> str:
    """A template's {placeholder} is a mapping to YAML, and its words are the keys."""
    if isinstance(node, yaml.ScalarNode):
        return node.value.strip()
    parts = [key for key, _ in node.value] if isinstance(node, yaml.MappingNode) else node.value
    return ", ".join(part.value for part in parts if isinstance(part, yaml.ScalarNode))


class Line(NamedTuple):
    section: str | None  # the heading above it in lower case, or None just under the title
    text: str
    number: int


def prose_lines(body: str) -> Iterator[Line]:
    """Without code, comments or the marks of lists, and with a table's row as one line."""
    tokens, source = parser().parse(body), body.split("\n")
    section, has_title = None, False
    for opening, token in pairwise(tokens):
        if token.type == "tr_open" and token.map:
            yield Line(section, source[token.map[0]].strip("| "), token.map[0] + 1)
        if token.type != "inline" or not token.map or opening.tag in ("td", "th"):
            continue
        text = without_comments(token.content)
        if opening.type == "heading_open" and not FIELD_LINE.match(text):
            is_title = opening.tag == "h1" and not has_title
            section = None if is_title else text.strip(" *_").lower()
            has_title |= is_title
            continue
        for offset, line in enumerate(text.split("\n")):
            if line.strip():
                yield Line(section, line.strip(), token.map[0] + offset + 1)


def fields_in_text(body: str) -> Iterator[Field]:
    """MADR 2 and log4brains list them under the title, and adr-tools has a Status section."""
    has_status = False
    for line in prose_lines(body):
        named = FIELD_LINE.match(line.text) if line.section in (None, "status") else None
        if line.section in (None, "status", "links"):
            named = named or SUPERSESSION_LINE.match(line.text)
        if named:
            name, value = field_name(named[1]), named[2].strip()
        elif line.section == "status" and not has_status:
            name, value = "status", line.text
        else:
            continue
        has_status |= name in ("status", "superseded_by")
        if value:
            yield Field(name, value, line.number)
