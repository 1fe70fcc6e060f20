"""Unpacking gzip and zip files, within a limit."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from onrecord.errors import InputError
from onrecord.limits import MAX_ARCHIVE_FILES, MAX_PACKING_RATIO, MAX_UNPACKED_BYTES
from onrecord.wording import size

ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
WORKBOOK_MARKS = {"[Content_Types].xml", "mimetype"}


def gunzipped(path: Path) -> bytes:
    """The file's bytes, unpacked if it is gzipped."""
    raw = path.read_bytes()
    if not raw.startswith(GZIP):
        return raw
    contents = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(raw)) as file:
            while contents.write(file.read(2**24)):
                check_unpacked_size(contents.tell(), path)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or truncated gzip file: {error}.") from error
    return contents.getvalue()


def check_unpacked_size(byte_count: int, path: Path) -> None:
    limit = min(MAX_UNPACKED_BYTES, max(2**26, MAX_PACKING_RATIO * path.stat().st_size))
    if byte_count > limit:
        raise InputError(
            f"{path} unpacks to more than {size(limit)}, the limit for a file of its size. "
            "Unpack it yourself, or save it as CSV."
        )


def zip_members(source: Path | bytes, path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as zipped:
            members = zipped.infolist()
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not a whole workbook or zip archive.") from error
    check_unpacked_size(sum(member.file_size for member in members), path)
    if len(members) > MAX_ARCHIVE_FILES:
        raise InputError(f"{path} holds more than {MAX_ARCHIVE_FILES:,} files. Unpack it yourself.")
    return [member.filename for member in members]


def is_archive(path: Path) -> bool:
    """A workbook is a zip file too."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(ZIP)) == ZIP and not WORKBOOK_MARKS & set(zip_members(path, path))


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """A private, temporary folder of its files. Errors name them as lying in the archive."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, path.stem)
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise InputError(f"{path} is damaged or has a password: {error}.") from error
        if any(map(is_archive, folder.rglob("*"))):
            raise InputError(f"{path} holds another zip archive. Unpack it yourself.")
        try:
            yield folder
        except InputError as error:
            raise InputError(str(error).replace(str(folder), str(path))) from error
