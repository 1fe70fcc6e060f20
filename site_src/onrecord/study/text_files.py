"""Bytes to text, for every file that a user brings."""

import re
from pathlib import Path

import chardet

from onrecord.errors import InputError

# Left to choose among all that it knows, chardet misreads one Windows-1252 text in twenty.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1256", "cp932", "gb18030", "cp949"),
)
NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def detect_encoding(raw: bytes, path: Path) -> str:
    found = chardet.detect(
        raw, max_bytes=len(raw) + 1, include_encodings=ENCODINGS, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"
    if not encoding.startswith("utf"):
        refuse_two_encodings(raw, path)
    return encoding


def decode(raw: bytes, path: Path, encoding: str | None = None) -> str:
    encoding = encoding or detect_encoding(raw, path)
    try:
        return raw.decode(encoding).removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f"--encoding: there is no encoding {encoding!r}.") from error
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{path}, line {line}: this is not text in {encoding}. "
            "Save the file as UTF-8 or, for data, name its encoding with --encoding."
        ) from error


def refuse_two_encodings(raw: bytes, path: Path) -> None:
    """Any one reading of such a file garbles a part of it."""
    if raw.isascii():
        return
    lines = raw.splitlines()
    # A code page can spell a short word that is valid UTF-8, but hardly ever a whole line.
    if utf8_share(lines) > 0.01 or utf8_share(NOT_ASCII.findall(raw)) > 0.5:
        stray = next(number for number, line in enumerate(lines, start=1) if not is_utf8(line))
        raise InputError(
            f"{path}, line {stray}: this line is not UTF-8, though other parts of the file are. "
            "Save all of it in one encoding or, if it has only one, name that with --encoding."
        )


def utf8_share(pieces: list[bytes]) -> float:
    """Of the bytes outside ASCII, the share that lie in pieces of valid UTF-8."""
    sizes = {piece: len(b"".join(NOT_ASCII.findall(piece))) for piece in set(pieces)}
    valid = sum(sizes[piece] for piece in pieces if sizes[piece] and is_utf8(piece))
    return valid / sum(sizes[piece] for piece in pieces)


def is_utf8(raw: bytes) -> bool:
    return raw.decode(errors="ignore").encode() == raw


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), path)


def printable_name(name: str) -> str:
    """A file's name need not be UTF-8, as every table and page must be."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
