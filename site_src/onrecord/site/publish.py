"""Putting a finished site in place, whole or not at all, and only over a site of ours."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from onrecord.cache import digest
from onrecord.errors import InputError

MANIFEST = ".onrecord-site"  # lists what the build wrote; any other file is the user's


def check_destination(folder: Path, study_folder: Path) -> None:
    if any(place.resolve().is_relative_to(folder.resolve()) for place in (study_folder, Path())):
        raise InputError(
            f"The site cannot go in {folder}: you are working in it. Choose another --out."
        )
    if folder.exists() and not (folder / MANIFEST).is_file():
        strangers = folder.is_file() or {path.name for path in folder.iterdir()} - {"CNAME", ".git"}
        if strangers:
            raise InputError(
                f"{folder} holds files that onrecord did not write, so it was left untouched. "
                "Choose another --out, or move them."
            )


def publish(sites: Mapping[Path, Mapping[str, str | bytes]]) -> None:
    """Every folder is written in full beside its destination before any is swapped in."""
    folders = {folder.resolve(): files for folder, files in sites.items()}
    with FileLock(Path(tempfile.gettempdir(), f"onrecord-{digest(*folders)}.lock")):
        try:
            for folder, files in folders.items():
                recover(folder)
                write(beside(folder, "next"), files)
                keep_users_files(folder, beside(folder, "next"))
            for folder in folders:
                if folder.exists():
                    folder.rename(beside(folder, "last"))
                beside(folder, "next").rename(folder)
        except OSError as error:
            raise InputError(
                f"Could not write the site: {error}. The last one is untouched."
            ) from error
        finally:
            for folder in folders:
                recover(folder)


def beside(folder: Path, stage: str) -> Path:
    return folder.with_name(f".{folder.name}.onrecord-{stage}")


def recover(folder: Path) -> None:
    """Clear up after this build or a killed one, putting the last site back if it is missing."""
    if beside(folder, "last").exists() and not folder.exists():
        beside(folder, "last").rename(folder)
    for stage in ("last", "next"):
        shutil.rmtree(beside(folder, stage), ignore_errors=True)


def write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    # In order, so that the local copy's .gitignore is there before any text is.
    for name, contents in sorted({**files, MANIFEST: "\n".join(sorted(files))}.items()):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)


def keep_users_files(old: Path, new: Path) -> None:
    manifest = old / MANIFEST
    ours = set(manifest.read_text(encoding="utf-8").split("\n")) if manifest.exists() else set()
    for path in old.rglob("*"):
        name = path.relative_to(old)
        is_theirs = name.as_posix() not in ours and not (new / name).exists()
        if is_theirs and (path.is_symlink() or path.is_file()):
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, new / name, follow_symlinks=False)
