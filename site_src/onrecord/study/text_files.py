"""Bytes to text, for every file that a user brings."""

from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from onrecord.errors import InputError

# In order of trust: nearly any bytes are valid Windows-1252, and few are UTF-8 by chance.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
GARBLED = 0.2  # charset-normalizer's own limit, by which it would also turn down valid UTF-8


def decode(raw: bytes, path: Path, encoding: str | None = None) -> str:
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise InputError(f"{path} cannot be read as {encoding}: {error}.") from error
    matches = from_bytes(raw, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    match = min(matches, key=lambda one: ENCODINGS.index(one.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos >= GARBLED):
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8 or, for data, name its encoding with --encoding."
        )
    return str(match)


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), path)
