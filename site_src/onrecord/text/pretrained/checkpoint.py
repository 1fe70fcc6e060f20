"""An encoder's files: a revision on the Hugging Face Hub, a folder, or a part of a model file."""

import json
import math
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from onrecord.errors import InputError
from onrecord.study.fingerprint import contents_key, files_under
from onrecord.study.text_files import printable_name
from onrecord.text.pretrained import hub

USUAL_TOKENS = 512


@dataclass(frozen=True)
class Checkpoint:
    name: str  # on the Hub; of a folder, only the last part, since it is published
    revision: str  # a commit, or a digest of the folder
    folder: Path | None = field(default=None, compare=False, repr=False)
    packed: dict[str, bytes] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def on_hub(cls, name: str, revision: str | None) -> "Checkpoint":
        return cls(name, hub.snapshot(name, revision).name)

    @classmethod
    def in_folder(cls, folder: Path) -> "Checkpoint":
        folder = folder.resolve()
        if not hub.holds_encoder(folder):
            raise InputError(f"The folder {folder} {hub.NO_ENCODER}")
        return cls(printable_name(folder.name), contents_key([folder]), folder)

    @property
    def is_on_hub(self) -> bool:
        return self.folder is None and self.packed is None

    @property
    def path(self) -> Path:
        if self.packed is not None:
            return Path(unpacked(self).name)
        return self.folder or hub.snapshot(self.name, self.revision)

    def files(self) -> dict[str, Path]:
        root = self.path
        found = {file.relative_to(root).as_posix(): file for file in files_under(root)}
        return {name: file for name, file in found.items() if hub.is_wanted(name)}

    @property
    def size_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.files().values())

    @property
    def parameters(self) -> int:
        from safetensors import safe_open

        total = 0
        for file in self.files().values():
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
            return json.loads((self.path / file).read_bytes()).get(name)
        except FileNotFoundError:
            return None
        except (ValueError, AttributeError) as error:
            raise InputError(f"The encoder {self.name} has a damaged {file}: {error}") from error


@cache
def unpacked(checkpoint: Checkpoint) -> TemporaryDirectory[str]:
    """The libraries read only folders. This one lasts as long as the process."""
    folder = TemporaryDirectory(prefix="onrecord-")
    for name, contents in (checkpoint.packed or {}).items():
        (file := Path(folder.name, name)).parent.mkdir(exist_ok=True)
        file.write_bytes(contents)
    return folder
