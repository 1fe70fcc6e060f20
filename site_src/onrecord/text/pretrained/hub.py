"""Fetching an encoder from the Hugging Face Hub. Only its name is ever sent."""

import sys
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from textwrap import shorten

lazy from huggingface_hub import constants, model_info, snapshot_download
lazy from huggingface_hub.errors import HFValidationError

from onrecord.errors import InputError
from onrecord.text.pretrained import check_installed
from onrecord.wording import size

# Settings, vocabularies and weights. No code and no pickle is fetched, kept or read.
WANTED = ["*.json", "*.txt", "*.model", "*.safetensors"]
UNWANTED = ["onnx/*", "openvino/*", "*/*/*"]
NO_ENCODER = (
    "holds no encoder that onrecord can read, which takes a config.json and weights as "
    ".safetensors. Pickled weights can run code, so they are never read."
)
ANSWER_SECONDS = 30
LONGEST_WAIT = 86_400  # seconds; a timeout that is set to mean never overflows the HTTP client


def is_wanted(name: str) -> bool:
    return any(fnmatch(name, p) for p in WANTED) and not any(fnmatch(name, p) for p in UNWANTED)


def holds_encoder(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


@cache
def snapshot(name: str, revision: str | None) -> Path:
    """The folder of this revision, which is named for its commit. A copy here needs no network."""
    check_installed()
    try:
        kept = local_copy(name, revision)
    except HFValidationError as error:
        raise InputError(
            f"The encoder {name!r} is neither a folder nor a name on the Hugging Face Hub, such "
            "as sentence-transformers/all-MiniLM-L6-v2."
        ) from error
    # Another program may have fetched only the bare network, without the file that pools it.
    if kept and (kept / "modules.json").exists():
        return kept
    try:
        return download(name, revision, is_announced=kept is None)
    except InputError:
        if kept:
            return kept
        raise


def local_copy(name: str, revision: str | None) -> Path | None:
    try:
        folder = fetch(name, revision, local_files_only=True)
    except FileNotFoundError:
        return None
    return folder if holds_encoder(folder) else None


def fetch(name: str, revision: str | None, local_files_only: bool = False) -> Path:
    found = snapshot_download(
        name,
        revision=revision,
        allow_patterns=WANTED,
        ignore_patterns=UNWANTED,
        local_files_only=local_files_only,
    )
    return Path(found)


def download(name: str, revision: str | None, is_announced: bool) -> Path:
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    try:
        info = model_info(name, revision=revision, files_metadata=True, timeout=ANSWER_SECONDS)
        sizes = {f.rfilename: f.size or 0 for f in info.siblings or [] if is_wanted(f.rfilename)}
        if "config.json" not in sizes or not any(n.endswith(".safetensors") for n in sizes):
            raise InputError(f"{name} {NO_ENCODER}")
        if is_announced:
            print(
                f"Downloading the encoder {name} ({size(sum(sizes.values()))}) from the Hugging "
                f"Face Hub to {constants.HF_HUB_CACHE}, once. No text leaves this machine.",
                file=sys.stderr,
            )
        return fetch(name, revision)
    except InputError:
        raise
    except Exception as error:  # the Hub's client passes on those of whichever HTTP library it has
        raise InputError(failure(name, revision, error)) from error


def failure(name: str, revision: str | None, error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    asked = f"{name!r} at the revision {revision!r}" if revision else repr(name)
    if status in (401, 403, 404):
        return (
            f"There is no encoder {asked}: it is not a folder here, and the Hugging Face Hub does "
            f"not offer it (HTTP {status}). Check the spelling; a private one needs HF_TOKEN."
        )
    cause = shorten(f"{type(error).__name__}: {error}", 200)
    return (
        f"The encoder {asked} is not on this machine, and could not be downloaded ({cause}). "
        "Connect to the network once, or set `encoder` to a folder that holds a copy."
    )
