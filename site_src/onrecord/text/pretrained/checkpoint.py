"""An encoder's files: a revision on the Hugging Face Hub, a folder, or a part of a model file."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

lazy from safetensors import safe_open

from onrecord.cache import digest
from onrecord.errors import InputError
from onrecord.study.fingerprint import contents_key, files_under
from onrecord.study.text_files import printable_name
from onrecord.text.pretrained import check_installed, hub

USUAL_TOKENS = 512


@dataclass(frozen=True)
class Checkpoint:
    name: str  # on the Hub; of a folder, only the last part, since it is published
    revision: str  # a commit, or a digest of the files
    folder: Path | None = field(default=None, compare=False, repr=False)
    packed: dict[str, bytes] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def on_hub(cls, name: str, revision: str | None) -> Checkpoint:
        return cls(name, hub.snapshot(name, revision).name)

    @classmethod
    def in_folder(cls, folder: Path) -> Checkpoint:
        check_installed()
        folder = folder.resolve()
        if not hub.holds_encoder(folder):
            raise InputError(f"The folder {folder} {hub.NO_ENCODER}")
        return cls(printable_name(folder.name), contents_key([folder]), folder)

    @classmethod
    def of_files(cls, name: str, files: dict[str, bytes]) -> Checkpoint:
        hashes = [(file, sha256(files[file]).digest()) for file in sorted(files)]
        return cls(name, digest(hashes), packed=files)

    @property
    def is_on_hub(self) -> bool:
        return self.folder is None and self.packed is None

    @contextmanager
    def opened(self) -> Iterator[Path]:
        """As a folder, which is all that the libraries read."""
        if self.packed is None:
            yield self.folder or hub.snapshot(self.name, self.revision)
            return
        with TemporaryDirectory(prefix="onrecord-", ignore_cleanup_errors=True) as folder:
            for name, contents in self.packed.items():
                (file := Path(folder, name)).parent.mkdir(exist_ok=True)
                file.write_bytes(contents)
            yield Path(folder)

    def files(self) -> dict[str, bytes]:
        if self.packed is not None:
            return self.packed
        with self.opened() as folder:
            return read_files(folder)

    @property
    def size_bytes(self) -> int:
        with self.opened() as folder:
            return sum(file.stat().st_size for file in wanted_files(folder).values())

    @property
    def parameters(self) -> int:
        total = 0
        with self.opened() as folder:
            for file in wanted_files(folder).values():
                if file.suffix == ".safetensors":
                    with safe_open(file, "numpy") as weights:
                        names = weights.keys()
                        total += sum(math.prod(weights.get_slice(n).get_shape()) for n in names)
        return total

    @property
    def most_tokens(self) -> int:
        """The longest text that it can read at all."""
        limits = (
            self.setting("config.json", "max_position_embeddings"),
            self.setting("tokenizer_config.json", "model_max_length"),
        )
        return int(min(filter(None, limits), default=USUAL_TOKENS))

    @property
    def usual_tokens(self) -> int:
        """The longest text that its makers give it."""
        declared = self.setting("sentence_bert_config.json", "max_seq_length")
        return min(declared or USUAL_TOKENS, self.most_tokens)

    def setting(self, file: str, name: str) -> Any:
        try:
            with self.opened() as folder:
                return json.loads((folder / file).read_bytes()).get(name)
        except FileNotFoundError:
            return None
        except (ValueError, AttributeError) as error:
            raise InputError(f"The encoder {self.name} has a damaged {file}: {error}") from error


def wanted_files(folder: Path) -> dict[str, Path]:
    found = {file.relative_to(folder).as_posix(): file for file in files_under(folder)}
    return {name: file for name, file in found.items() if hub.is_wanted(name)}


def read_files(folder: Path) -> dict[str, bytes]:
    return {
        name: without_paths(file.read_bytes()) if "config" in name else file.read_bytes()
        for name, file in wanted_files(folder).items()
    }


def without_paths(config: bytes) -> bytes:
    """The libraries note where a network was loaded from, and these files may be passed on."""
    settings = json.loads(config)
    kept = {
        name: value
        for name, value in settings.items()
        if not name.endswith("name_or_path")
        and not (isinstance(value, str) and PureWindowsPath(value).root)
    }
    return config if kept == settings else json.dumps(kept).encode()
