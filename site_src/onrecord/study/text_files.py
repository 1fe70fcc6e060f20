"""Bytes to text, for every file that a user brings."""

from pathlib import Path

from charset_normalizer import from_bytes

from onrecord.errors import InputError


def decode(raw: bytes, path: Path, encoding: str | None = None) -> str:
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise InputError(f"{path} cannot be read as {encoding}: {error}.") from error
    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8 or, for data, name its encoding with --encoding."
        )
    return str(match)


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), path)
