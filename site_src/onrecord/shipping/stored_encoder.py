"""A pretrained encoder as a model file holds it: by name if it is on the Hub, and else whole."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PositiveInt

from onrecord.shipping.stored import Stored, array_of
from onrecord.text.pretrained.checkpoint import Checkpoint
from onrecord.text.pretrained.encoder import SentenceEncoder

# These are unpacked into a folder, so they can neither leave it nor be code.
FILE_NAME = r"^(\w[\w-]*/)?\w[\w.-]*\.(json|txt|model|safetensors)$"


class StoredFile(Stored):
    name: str = Field(pattern=FILE_NAME)
    contents: Annotated[Any, array_of(np.uint8, 1)]


class StoredEncoder(Stored):
    name: str
    revision: str = Field(pattern="^[0-9a-f]+$")
    max_tokens: PositiveInt
    files: list[StoredFile] | None

    @classmethod
    def of(cls, encoder: SentenceEncoder) -> Self:
        checkpoint, files = encoder.checkpoint, None
        if not checkpoint.is_on_hub:
            files = [
                StoredFile(name=name, contents=np.frombuffer(contents, np.uint8))
                for name, contents in checkpoint.files().items()
            ]
        return cls(
            name=checkpoint.name,
            revision=checkpoint.revision,
            max_tokens=encoder.max_tokens,
            files=files,
        )

    def restored(self) -> SentenceEncoder:
        if self.files is None:
            return SentenceEncoder(Checkpoint.on_hub(self.name, self.revision), self.max_tokens)
        files = {file.name: file.contents.tobytes() for file in self.files}
        return SentenceEncoder(Checkpoint.of_files(self.name, files), self.max_tokens)
