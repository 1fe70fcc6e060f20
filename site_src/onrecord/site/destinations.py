"""Where a site and its local copy may go."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from onrecord.errors import InputError
from onrecord.manifest import Manifest
from onrecord.study.study import SETTINGS_FILE, Study

MANIFEST = ".onrecord-site"  # lists what the build wrote; any other file is the user's
HOSTING_FILES = {"CNAME", ".git"}  # what a checkout of an empty Pages branch holds


def local_copy_of(out: Path) -> Path:
    site = Path(os.path.realpath(out))
    return site.parent / f"{site.name}-local"


def is_public_site(folder: Path) -> bool:
    """Only a local copy is written with a .gitignore."""
    manifest = folder / MANIFEST
    return manifest.is_file() and ".gitignore" not in Manifest.read(manifest).hashes


@dataclass(frozen=True)
class Destination:
    folder: Path  # with links resolved
    is_local: bool
    kind: Literal["study", "report"]

    @classmethod
    def of(cls, study: Study, path: Path, is_local: bool) -> Destination:
        folder = Path(os.path.realpath(path))
        if any(place.resolve().is_relative_to(folder) for place in (study.folder, Path())):
            raise InputError(
                f"The site cannot go in {path}: you are working in it. Choose another --out."
            )
        return cls(folder, is_local, "report" if study.is_report else "study")

    def check(self) -> None:
        try:
            with suppress(FileNotFoundError):
                self.folder.stat()  # `exists` would take a loop of links for a free name
            objection = self.objection()
        except OSError as error:
            objection = f"cannot be used: {error.strerror}"
        if objection:
            raise InputError(
                f"{self.folder} {objection}. Nothing was written. Choose another --out, or move it."
            )

    def objection(self) -> str | None:
        folder, manifest = self.folder, self.folder / MANIFEST
        if self.is_local and any(map(is_public_site, [folder, *folder.parents])):
            return "is public, and the local copy would put your texts there"
        if not self.is_local and manifest.is_file() and not is_public_site(folder):
            return "is the local copy of another site, and holds texts"
        if self.kind == "report" and self.belongs_to_a_study():
            return "belongs to a study, whose site `onrecord build` writes"
        if folder.exists() and not manifest.is_file():
            allowed = set() if self.is_local else HOSTING_FILES
            if folder.is_file() or {path.name for path in folder.iterdir()} - allowed:
                return "holds files that onrecord did not write"
        return None

    def belongs_to_a_study(self) -> bool:
        is_default = self.folder.name == "site" and (self.folder.parent / SETTINGS_FILE).is_file()
        return is_default or Manifest.read(self.folder / MANIFEST).kind == "study"
