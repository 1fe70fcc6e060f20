"""The container of a model file: where one may be written, and what is refused unread."""

import json
import uuid
import zipfile
from pathlib import Path
from typing import Any

from onrecord.errors import InputError
from onrecord.limits import MAX_PACKING_RATIO, MAX_UNPACKED_BYTES
from onrecord.packing import contents, packed, unpacked
from onrecord.wording import size

FORMAT = 1
MODEL, CARD = "onrecord-model.json", "card.json"
ZIP = b"PK\x03\x04"


def write(path: Path, model: dict[str, Any], card: dict[str, Any]) -> None:
    """Whole or not at all."""
    check_destination(path)
    whole = packed({MODEL: {"format": FORMAT} | model, CARD: card})
    target = path.resolve()
    draft = target.with_name(f".onrecord-{uuid.uuid4().hex}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(whole)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.") from error


def check_destination(path: Path) -> None:
    """Only an earlier model, or an empty file, is ever replaced."""
    if path.exists() and not (path.is_file() and is_replaceable(path)):
        raise InputError(
            f"{path} exists and is not a model file. Nothing was written. Choose another name."
        )


def is_replaceable(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MODEL in archive.namelist()
    except zipfile.BadZipFile:
        return path.stat().st_size == 0


def read(path: Path) -> tuple[dict[str, Any], Any]:
    """The model, with its arrays in place, and the card. Damage may raise almost anything."""
    foreign = InputError(f"{path} is not a model file. `onrecord export` writes one.")
    with path.open("rb") as file:
        if file.read(len(ZIP)) != ZIP:
            raise foreign
    with zipfile.ZipFile(path) as archive:
        if MODEL not in archive.namelist():
            raise foreign
        check_size(archive, path)
        check_format(json.loads(contents(archive, MODEL))["format"], path)
        model, card = unpacked(archive, MODEL), json.loads(contents(archive, CARD))
    del model["format"]
    return model, card


def check_size(archive: zipfile.ZipFile, path: Path) -> None:
    limit = min(MAX_UNPACKED_BYTES, MAX_PACKING_RATIO * path.stat().st_size)
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(
            f"{path} unpacks to more than {size(limit)}, which no model file of its size does."
        )


def check_format(number: object, path: Path) -> None:
    if type(number) is not int or number < 1:
        raise ValueError("its format is not a number from 1 up")
    if number > FORMAT:
        raise InputError(
            f"{path} is a model file of format {number}, from a newer onrecord. This one reads "
            f"format {FORMAT}. Upgrade onrecord."
        )
