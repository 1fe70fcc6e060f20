"""Putting a finished site in place, whole or not at all, and losing none of the user's files."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from filelock import FileLock

from onrecord.cache import PRIVATE, digest
from onrecord.errors import InputError, listed
from onrecord.manifest import Manifest
from onrecord.site.destinations import MANIFEST, Destination

WORKSHEETS = ("errors.csv", "label-issues.csv")  # the local copy's files that invite notes


@contextmanager
def taking_turns(local_copy: Destination) -> Iterator[None]:
    """Every build of a site writes its local copy, so that is what the lock is named for."""
    lock = Path(tempfile.gettempdir(), f"onrecord-{digest(local_copy.folder)}.lock")
    with FileLock(lock):
        try:
            yield
        finally:
            # A waiting FileLock sees that its file is gone, and makes another. Windows refuses
            # to remove an open file, and there FileLock removes it on release.
            with suppress(OSError):
                lock.unlink()


def publish(sites: Mapping[Destination, Mapping[str, str | bytes]]) -> list[str]:
    """Write every folder beside its destination before any is swapped in. Returns warnings."""
    warnings: list[str] = []
    try:
        for destination, files in sites.items():
            recover(destination.folder)
            destination.check()
            warnings += stage(destination, files)
        for destination in sites:
            folder = destination.folder
            if folder.exists():
                folder.rename(beside(folder, "last"))
            beside(folder, "next").rename(folder)
    except OSError as error:
        raise InputError(
            f"Could not write the site: {error}. The last one is untouched."
        ) from error
    finally:
        for destination in sites:
            recover(destination.folder)
    return warnings


def beside(folder: Path, stage: str) -> Path:
    return folder.with_name(f".{folder.name}.onrecord-{stage}")


def last_manifest(folder: Path) -> Manifest:
    manifest = Manifest.read(folder / MANIFEST)
    # With no hash to go by, a worksheet was edited if it is newer than the files written after it.
    later_file = folder / "results.json"
    for name in WORKSHEETS:
        if manifest.hashes.get(name) == "" and (folder / name).is_file():
            written = later_file.stat().st_mtime if later_file.exists() else 0
            if (folder / name).stat().st_mtime > written:
                del manifest.hashes[name]
    return manifest


def stage(destination: Destination, site: Mapping[str, str | bytes]) -> list[str]:
    folder, last = destination.folder, last_manifest(destination.folder)
    files = {name: as_bytes(contents) for name, contents in site.items()}
    warnings = []
    for name in WORKSHEETS if destination.is_local else ():
        contents = files.pop(name)
        names = chain([name], (f"{Path(name).stem}-{number}.csv" for number in count(2)))
        free_name = next(n for n in names if not last.is_in_the_way(n, contents))
        files[free_name] = contents
        if free_name != name:
            warnings.append(
                f"{folder / name} has been edited, so it was kept. Today's list is {free_name}."
            )
    refuse_to_overwrite(last, files, destination.is_local)

    staged = beside(folder, "next")
    staged.mkdir(PRIVATE if destination.is_local else 0o777, parents=True)
    if folder.exists():
        shutil.copymode(folder, staged)
    files[MANIFEST] = Manifest.of(staged, destination.kind, files).as_bytes()
    # In order, so that the local copy's .gitignore is there before any text is.
    for name, contents in sorted(files.items()):
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).write_bytes(contents)
    return warnings


def as_bytes(contents: str | bytes) -> bytes:
    """A page may show a file's name, which need not be UTF-8."""
    return contents.encode(errors="replace") if isinstance(contents, str) else contents


def refuse_to_overwrite(last: Manifest, files: Mapping[str, bytes], is_local: bool) -> None:
    names = [name for name, contents in files.items() if last.is_in_the_way(name, contents)]
    if not is_local:
        # An edited file that the site no longer has may hold texts that are no longer public.
        dropped = [name for name in last.hashes if name not in files]
        names += [n for n in dropped if (last.folder / n).is_file() and not last.is_ours(n)]
    if names:
        raise InputError(
            f"In {last.folder}, a build would replace what you wrote or edited: {listed(names)}. "
            "Nothing was written. Move or delete each, and build again. To change a page for "
            "good, override its template in the study's templates/ folder."
        )


def recover(folder: Path) -> None:
    """Finish this build's swap or a killed one's, putting the last site back if there is none."""
    last = beside(folder, "last")
    if last.exists() and not folder.exists():
        last.rename(folder)
    elif last.exists():
        remove_our_files(last)
        move_contents(last, folder)
    shutil.rmtree(beside(folder, "next"), ignore_errors=True)


def remove_our_files(folder: Path) -> None:
    manifest = last_manifest(folder)
    for name in filter(manifest.is_ours, manifest.hashes):
        (folder / name).unlink()
        with suppress(OSError):  # a folder that still holds something stays
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    (folder / MANIFEST).unlink(missing_ok=True)


def move_contents(source: Path, target: Path) -> None:
    """Moved and never copied, so that a repository, links and permissions stay as they are."""
    for path in list(source.iterdir()):
        if path.is_dir() and not path.is_symlink() and (target / path.name).is_dir():
            move_contents(path, target / path.name)
        else:
            path.replace(target / path.name)
    source.rmdir()
