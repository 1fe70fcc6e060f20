"""A study's snapshots: finding them, and opening each with a clear error if it is unfit."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from onrecord.arrays import Ints
from onrecord.cache import Cache, digest
from onrecord.errors import InputError, suggestion
from onrecord.history.stored import SplitRows, Verdicts, restored_results, restored_rows
from onrecord.limits import MAX_UNPACKED_BYTES
from onrecord.packing import unpacked
from onrecord.results import Figure, Predictions, Results
from onrecord.stats.values import Output
from onrecord.study.fingerprint import software_key, state_key
from onrecord.study.study import SNAPSHOTS_FOLDER, Study

FORMAT = 1
HEADER, ROWS, RESULTS, MODEL = "snapshot.json", "rows.zip", "results.zip", "subject.onrecord"
DOCUMENT = "contents.json"  # within each of the two zips
TODAY = "today"
NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,62}[A-Za-z0-9])?")
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def check_name(name: str) -> None:
    """A name is a folder on every system that the repository is cloned to."""
    if not NAME.fullmatch(name) or WINDOWS_DEVICE.fullmatch(name) or name.lower() == TODAY:
        raise InputError(
            f"{name[:80]!r} cannot name a snapshot. Use up to 64 letters and digits, with any of "
            f". _ - between them, such as v1 or 2027-03, and not {TODAY!r}."
        )


def checksum(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def header_checksum(header: dict[str, Any]) -> str:
    """Of what it says, since git may change its line endings."""
    said = {name: value for name, value in header.items() if name != "checksum"}
    return checksum(json.dumps(said, sort_keys=True).encode())


class Rescored(NamedTuple):
    """A snapshot's subject on later test rows, as one more model."""

    name: str
    predictions: Predictions
    figures: dict[str, Figure]

    @property
    def left_out(self) -> str:
        """Why it lacks some of the test rows, if it does."""
        method = self.figures[f"{self.name}.test_rows"].method
        return "" if method == "counted" else method


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    cache: Cache

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def key(self) -> str:
        return digest(software_key(), self.header["checksum"], state_key(self.folder.iterdir()))

    @cached_property
    def header(self) -> dict[str, Any]:
        with self.blamed():
            header = json.loads((self.folder / HEADER).read_bytes())
            if header["format"] > FORMAT:
                raise InputError(
                    f"{self.folder} is a snapshot of format {header['format']}, from a newer "
                    f"onrecord. This one reads format {FORMAT}. Upgrade onrecord."
                )
            if header["checksum"] != header_checksum(header):
                raise ValueError(f"{HEADER} has been changed")
        return header

    def read_rows(self) -> SplitRows:
        with self.blamed():
            return restored_rows(self.document(ROWS))

    @cached_property
    def contents(self) -> tuple[Results, Verdicts]:
        """Its results, and the differences that records cited when it was taken."""
        return self.cache.get(("snapshot", self.key), self.read)

    def read(self) -> tuple[Results, Verdicts]:
        """Past the cache, which should not hold every snapshot that was ever looked at."""
        with self.blamed():
            if self.model_file:
                self.checked(MODEL)
            return restored_results(self.document(RESULTS), restored_rows(self.document(ROWS)))

    @property
    def model_file(self) -> Path | None:
        return self.folder / MODEL if MODEL in self.header["files"] else None

    def document(self, name: str) -> Any:
        with zipfile.ZipFile(io.BytesIO(self.checked(name))) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"{name} unpacks to more than any snapshot does")
            return unpacked(archive, DOCUMENT)

    def checked(self, name: str) -> bytes:
        contents = (self.folder / name).read_bytes()
        if checksum(contents) != self.header["files"][name]:
            raise ValueError(f"{name} is not as it was written")
        return contents

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError, PermissionError:
            raise
        except Exception as error:  # json, zipfile and NumPy each have many ways to object
            is_missing = isinstance(error, FileNotFoundError)
            cause = f"it lacks {Path(error.filename).name}" if is_missing else str(error)[:200]  # type: ignore[attr-defined]
            raise InputError(
                f"The snapshot {self.folder} is damaged ({cause}). Restore it from git, or move "
                f"it out of {SNAPSHOTS_FOLDER}/."
            ) from error


# Gives a snapshot's model's answers for some rows, or raises an InputError that says why not.
RunModel = Callable[[Snapshot, Ints], Output]


class Snapshots:
    """In the order in which they were taken."""

    def __init__(self, folder: Path | None = None, cache: Cache | None = None) -> None:
        self.folder, self.cache = folder, cache or Cache(None)

    @classmethod
    def of(cls, study: Study, cache: Cache | None = None) -> Snapshots:
        return cls(study.own(SNAPSHOTS_FOLDER), cache)

    @cached_property
    def by_name(self) -> dict[str, Snapshot]:
        """A folder with none of a snapshot's files is the user's own."""
        found = [
            Snapshot(path, self.cache)
            for path in (self.folder.glob("[!.]*") if self.folder else [])
            if (path / HEADER).exists() or (path / ROWS).exists()
        ]
        for snapshot in found:
            check_name(snapshot.name)
        found.sort(key=lambda one: (one.header["number"], one.header["date"], one.name))
        return {snapshot.name: snapshot for snapshot in found}

    @property
    def latest(self) -> Snapshot | None:
        return next(reversed(self.by_name.values()), None)

    def __iter__(self) -> Iterator[Snapshot]:
        return iter(self.by_name.values())

    def __len__(self) -> int:
        return len(self.by_name)

    def __getitem__(self, name: str) -> Snapshot:
        if name not in self.by_name:
            check_name(name)
            hint = suggestion(name, self.by_name) if self else "The study has none."
            raise InputError(f"There is no snapshot {name!r}. {hint}")
        return self.by_name[name]
