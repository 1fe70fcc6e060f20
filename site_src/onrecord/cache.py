"""A disposable store of computed values, looked up by everything they were computed from."""

import hashlib
import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

SPARE_BYTES = 256 * 2**20  # room for entries that the latest build did not use
ENTRY_NAMES = "[0-9a-f]" * 32 + ".pickle*"  # a digest, so never a file that a user put there
PRIVATE = 0o700


def digest(*parts: object) -> str:
    """A key for plain values, whose `repr` says all there is to say about them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def make_private_folder(folder: Path) -> None:
    """For texts: closed to other users of the machine, and ignored by git."""
    folder.mkdir(PRIVATE, parents=True, exist_ok=True)
    with suppress(FileExistsError), (folder / ".gitignore").open("xb") as file:
        file.write(b"*\n")


class Cache:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, nothing is kept."""
        self.folder = folder
        self.used: set[Path] = set()

    def get[T](self, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        if stored := self.read(key):
            return stored[0]
        self.write(key, value := compute())
        return value

    def read(self, key: tuple[object, ...]) -> tuple[Any] | None:
        """The value in a tuple, or None if it is missing or damaged."""
        if self.folder is None:
            return None
        self.used.add(path := self.folder / f"{digest(*key)}.pickle")
        with suppress(OSError):
            stored = memoryview(path.read_bytes())
            if stored[:4] == checksum(stored[4:]):
                path.touch()
                return (pickle.loads(stored[4:]),)
        return None

    def write(self, key: tuple[object, ...], value: object) -> None:
        if self.folder is None:
            return
        # A full disk, or a user's estimator that holds a lambda, only costs the next build time.
        with suppress(OSError, pickle.PicklingError, AttributeError, TypeError):
            payload = pickle.dumps(value, protocol=5)
            make_private_folder(self.folder)
            draft = self.folder / f"{digest(*key)}.pickle-{os.getpid()}"
            with draft.open("wb") as file:
                file.writelines([checksum(payload), payload])
            draft.replace(draft.with_suffix(".pickle"))

    def trim(self) -> None:
        """Drop the least recently used entries, sparing those of this build."""
        if self.folder is None:
            return
        with suppress(OSError):  # another build may be trimming too
            idle = [(path.stat(), path) for path in set(self.folder.glob(ENTRY_NAMES)) - self.used]
            room = SPARE_BYTES
            for status, path in sorted(idle, key=lambda entry: -entry[0].st_mtime):
                room -= status.st_size
                if room < 0:
                    path.unlink()


def checksum(payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload).to_bytes(4) if payload else b"none"
