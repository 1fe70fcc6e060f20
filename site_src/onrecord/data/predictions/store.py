"""The answers that a function has given. They were paid for, so they are no part of the cache.

docs/llms.md describes the format.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import FileLock

from onrecord.cache import make_private_folder
from onrecord.errors import InputError

FORMAT = 1


class Answer(NamedTuple):
    text: str  # a hash
    answer: Any
    seconds: float
    module: str  # a hash of the file that held the function


def hashed(*texts: str | None) -> str:
    """It names stored answers, so it may never change."""
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:32]


def plain_value(value: Any) -> Any:
    """NumPy's values and pydantic's models. Anything else is kept as it prints, and not lost."""
    for method in ("tolist", "model_dump"):
        if hasattr(value, method):
            return getattr(value, method)()
    return str(value)


@dataclass(frozen=True)
class AnswerStore:
    path: Path

    def read(self) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            with suppress(ValueError, KeyError, TypeError):  # a crash may have cut a line short
                stored = json.loads(line)
                if stored["format"] > FORMAT:
                    raise InputError(
                        f"{self.path} holds answers of format {stored['format']}, from a newer "
                        f"onrecord. This one reads format {FORMAT}. Upgrade onrecord."
                    )
                answer = Answer(*(stored[name] for name in Answer._fields))
                answers.setdefault(answer.text, answer)
        return answers

    @contextmanager
    def adding(self) -> Iterator[AnswerWriter]:
        """One build at a time, so that two never pay for the same answer."""
        make_private_folder(self.path.parent)
        with FileLock(self.path.with_suffix(".lock")), self.path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.write(b"\n")
            yield AnswerWriter(file)


@dataclass(frozen=True)
class AnswerWriter:
    file: BinaryIO

    def add(self, *answers: Answer) -> None:
        """On the disk before it returns."""
        for answer in answers:
            stored = {"format": FORMAT} | answer._asdict()
            line = json.dumps(stored, default=plain_value, skipkeys=True)
            self.file.write(f"{line}\n".encode())
        self.file.flush()
        os.fsync(self.file.fileno())

    @property
    def size(self) -> int:
        return self.file.seek(0, os.SEEK_END)

    def take_back(self, size: int) -> None:
        """The answers added since it had this size."""
        self.file.truncate(size)
