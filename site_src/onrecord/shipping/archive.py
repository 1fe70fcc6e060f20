"""The container of a model file: a zip of JSON documents and the NumPy arrays that they name."""

import io
import json
import uuid
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onrecord.errors import InputError
from onrecord.limits import MAX_PACKING_RATIO, MAX_UNPACKED_BYTES
from onrecord.wording import size

FORMAT = 1
MODEL, CARD = "onrecord-model.json", "card.json"
ZIP = b"PK\x03\x04"
UNIX = 3


def write(path: Path, model: dict[str, Any], card: dict[str, Any]) -> None:
    """Whole or not at all. With no dates and no compression, equal models give equal bytes."""
    check_destination(path)
    arrays: dict[str, bytes] = {}

    def reference(array: NDArray[Any]) -> dict[str, str]:
        np.save(stored := io.BytesIO(), np.ascontiguousarray(array), allow_pickle=False)
        arrays[name := f"arrays/{len(arrays)}.npy"] = stored.getvalue()
        return {"array": name}

    def as_json(value: dict[str, Any]) -> bytes:
        text = json.dumps(value, default=reference, ensure_ascii=False, allow_nan=False, indent=1)
        return text.encode()

    documents = {MODEL: as_json({"format": FORMAT} | model), CARD: as_json(card)}
    target = path.resolve()
    draft = target.with_name(f".onrecord-{uuid.uuid4().hex}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with zipfile.ZipFile(draft, "x") as archive:
                for name, contents in (documents | arrays).items():
                    member = zipfile.ZipInfo(name)
                    member.create_system, member.external_attr = UNIX, 0o644 << 16
                    archive.writestr(member, contents)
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
        document = contents(archive, MODEL)
        check_format(json.loads(document)["format"], path)
        arrays = {
            name: np.lib.format.read_array(io.BytesIO(contents(archive, name)), allow_pickle=False)
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        card = json.loads(contents(archive, CARD))

    def with_array(value: dict[str, Any]) -> Any:
        return arrays[value["array"]] if "array" in value else value

    model = json.loads(document, object_hook=with_array)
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


def contents(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the size that was declared, which only these two methods can be held to."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with archive.open(member) as file:
        return file.read(member.file_size)
