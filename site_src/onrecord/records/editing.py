"""Setting a record's fields in the user's own file, with every other byte left as it was."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml

from onrecord.errors import InputError
from onrecord.records.document import FRONT_MATTER, Document, field_name
from onrecord.records.record import ANY_STATUS
from onrecord.study.text_files import detect_encoding

LINE_END = re.compile(r"\r\n|\r|\n")
STATUS_WORD = re.compile(ANY_STATUS, re.IGNORECASE)
BOM = "\ufeff"


@dataclass
class RecordFile:
    path: Path
    encoding: str
    mark: str  # a byte-order mark that decoding left in
    text: str  # with its own line endings

    @classmethod
    def read(cls, path: Path) -> RecordFile:
        raw = path.read_bytes()
        encoding = detect_encoding(raw, path)
        text = raw.decode(encoding)
        if text.encode(encoding) != raw:
            raise InputError(f"{path} cannot be edited in its encoding. Save it as UTF-8.")
        return cls(path, encoding, BOM * text.startswith(BOM), text.removeprefix(BOM))

    @property
    def contents(self) -> bytes:
        return (self.mark + self.text).encode(self.encoding)

    @property
    def document(self) -> Document:
        return Document.parse(self.text, self.path)

    def set_status(self, status: str) -> None:
        """A remark beside the old status stays, and so does its capital letter."""

        def in_its_case(old: re.Match[str]) -> str:
            if old[0].isupper():
                return status.upper()
            return status.title() if old[0][0].isupper() else status

        self.set("status", status, lambda typed: STATUS_WORD.sub(in_its_case, typed, count=1))

    def set(self, name: str, value: str, reword: Callable[[str], str] | None = None) -> None:
        if (span := self.span_in_front_matter(name) or self.span_in_text(name)) is None:
            self.add(f"{name}: {value}")
        else:
            start, end = span
            typed = self.text[start:end]
            written = (reword(typed) if reword else value) if typed else f" {value}"
            self.text = self.text[:start] + written + self.text[end:]
        if not self.says(name, value):
            raise InputError(
                f"{self.path}: its {name} is written in a way that onrecord cannot edit. Nothing "
                f"was changed. Put `{name}: {value}` on a line of its own in the front matter."
            )

    def says(self, name: str, value: str) -> bool:
        try:
            return value.lower() in self.document.field(name).lower()
        except InputError:
            return False

    def offset(self, line: int, column: int = 0) -> int:
        """Of a place in the text, with lines counted from 0."""
        return [0, *(end.end() for end in LINE_END.finditer(self.text))][line] + column

    def front_matter(self) -> tuple[int, int, list[tuple[yaml.Node, yaml.Node]]] | None:
        """Its first line, the line that closes it, and its fields."""
        if not (match := FRONT_MATTER.match(LINE_END.sub("\n", self.text))):
            return None
        mapping = yaml.compose(match[2], yaml.BaseLoader)
        return match[1].count("\n") + 1, match[0].count("\n"), mapping.value if mapping else []

    def span_in_front_matter(self, name: str) -> tuple[int, int] | None:
        first, _, fields = self.front_matter() or (0, 0, [])
        for key, value in fields:
            if field_name(str(key.value)) == name:
                marks = value.start_mark, value.end_mark
                start, end = (self.offset(first + mark.line, mark.column) for mark in marks)
                return start, end
        return None

    def span_in_text(self, name: str) -> tuple[int, int] | None:
        for typed in self.document.fields(name)[:1]:
            start = self.text.find(typed.value, self.offset(typed.line - 1))
            if start >= 0:
                return start, start + len(typed.value)
        return None

    def add(self, line: str) -> None:
        ending = first[0] if (first := LINE_END.search(self.text)) else "\n"
        if front := self.front_matter():
            _, closing, fields = front
            place, indent = self.offset(closing), fields[0][0].start_mark.column if fields else 0
            self.text = f"{self.text[:place]}{' ' * indent}{line}{ending}{self.text[place:]}"
        else:
            self.text = ending.join(["---", line, "---", self.text])
