"""What a command wrote in a folder, so that the next one replaces that and nothing else."""

import hashlib
import os
import string
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

WHITE_SPACE = string.whitespace.encode()


def content_hash(contents: bytes) -> str:
    """Blind to white space, which git and its hooks change without anyone editing the file."""
    return hashlib.sha256(contents.translate(None, WHITE_SPACE)).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    """A line for each file: its name, a tab and its hash. Version 0.1 wrote no hash and no kind."""

    folder: Path
    kind: str
    hashes: dict[str, str]

    @classmethod
    def of(cls, folder: Path, kind: str, files: Mapping[str, bytes]) -> Manifest:
        return cls(folder, kind, {name: content_hash(files[name]) for name in sorted(files)})

    @classmethod
    def read(cls, path: Path) -> Manifest:
        """A missing manifest lists nothing."""
        lines = os.fsdecode(path.read_bytes()).splitlines() if path.is_file() else []
        kind = lines.pop(0).removeprefix("# ") if lines and lines[0].startswith("# ") else ""
        entries = (line.partition("\t") for line in lines if line)
        hashes = {name: hash for name, _, hash in entries}
        return cls(Path(os.path.realpath(path.parent)), kind, hashes)

    def as_bytes(self) -> bytes:
        lines = [f"# {self.kind}", *(f"{name}\t{hash}" for name, hash in self.hashes.items())]
        return os.fsencode("\n".join([*lines, ""]))

    def is_ours(self, name: str) -> bool:
        """Whether the file is listed and still as it was written."""
        path = self.folder / name
        if name not in self.hashes or not path.is_file():
            return False
        if Path(os.path.realpath(path)) != path or not path.is_relative_to(self.folder):
            return False  # we make no links, and list nothing outside the folder
        return self.hashes[name] in ("", content_hash(path.read_bytes()))

    def is_in_the_way(self, name: str, contents: bytes) -> bool:
        """Whether writing these contents under this name would lose something of the user's."""
        path = self.folder / name
        parents = [self.folder / parent for parent in Path(name).parents]
        if any(parent.is_symlink() or parent.is_file() for parent in parents) or path.is_symlink():
            return True
        if not path.is_file():
            return path.exists()
        return not self.is_ours(name) and content_hash(path.read_bytes()) != content_hash(contents)
