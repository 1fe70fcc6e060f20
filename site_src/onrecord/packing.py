"""JSON documents and the NumPy arrays that they name, in a zip. Reading one runs no code."""

import io
import json
import zipfile
from typing import Any

import numpy as np

UNIX = 3


def packed(documents: dict[str, Any], method: int = zipfile.ZIP_STORED) -> bytes:
    """With no dates, so equal documents give equal bytes."""
    arrays: dict[str, bytes] = {}

    def reference(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        np.save(stored := io.BytesIO(), np.ascontiguousarray(array), allow_pickle=False)
        arrays[name := f"arrays/{len(arrays)}.npy"] = stored.getvalue()
        return {"array": name}

    def as_json(value: Any) -> bytes:
        text = json.dumps(value, default=reference, ensure_ascii=False, allow_nan=False, indent=1)
        return text.encode()

    members = {name: as_json(document) for name, document in documents.items()}
    with zipfile.ZipFile(whole := io.BytesIO(), "w") as archive:
        for name, data in (members | arrays).items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = UNIX, 0o644 << 16
            archive.writestr(member, data, method)
    return whole.getvalue()


def unpacked(archive: zipfile.ZipFile, name: str) -> Any:
    """A document, with its arrays in place."""

    def with_array(value: dict[str, Any]) -> Any:
        if value.keys() != {"array"} or not isinstance(value["array"], str):
            return value
        stored = io.BytesIO(contents(archive, value["array"]))
        return np.lib.format.read_array(stored, allow_pickle=False)

    return json.loads(contents(archive, name), object_hook=with_array)


def contents(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the size that was declared, which only these two methods can be held to."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with archive.open(member) as file:
        return file.read(member.file_size)
