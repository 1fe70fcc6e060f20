"""Each distinct text is encoded once, and its vector kept for later builds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import blake2b
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from onrecord.arrays import block_edges
from onrecord.cache import Cache, make_private_folder
from onrecord.text.pretrained import check_installed
from onrecord.text.pretrained.countdown import countdown
from onrecord.text.pretrained.encoder import Encoded, Row, SentenceEncoder
from onrecord.wording import counted
lazy from onrecord.text.pretrained import network

LAYOUT = 1  # raise it when a text's vector, or the form of an entry, changes
ENTRY_CHARACTERS = 80_000  # a few seconds' work, which is all that an interrupted build loses
USUAL_TOKEN = 4  # characters
WORTH_SHOWING = 100  # texts; a served model that is asked about a few says nothing

Entry = tuple[list[bytes], Encoded]


class VectorCache:
    """Numbered entries of hashes and vectors. A vector can betray its text, so it is private.

    It has a folder of its own within the study's cache, where trimming does not reach.
    """

    def __init__(self, within: Path | None, encoder: SentenceEncoder) -> None:
        self.within, self.key, self.entries = within, (LAYOUT, encoder), 0
        self.cache = Cache(within and within / "vectors")

    def read(self) -> Iterator[Entry]:
        """Up to the first that is missing or damaged, where `add` will carry on."""
        for self.entries in count():
            if not (stored := self.cache.read((*self.key, self.entries))):
                return
            yield stored[0]

    def add(self, entry: Entry) -> None:
        if self.within:
            with suppress(OSError):
                make_private_folder(self.within)
        self.cache.write((*self.key, self.entries), entry)
        self.entries += 1


def encoded(encoder: SentenceEncoder, rows: Sequence[Row], cache_folder: Path | None) -> Encoded:
    keys = [blake2b(b"\xff".join(map(str.encode, row)), digest_size=16).digest() for row in rows]
    missing, cache = dict(zip(keys, rows, strict=True)), VectorCache(cache_folder, encoder)
    found: list[Entry] = []
    for known, part in cache.read():
        wanted = [place for place, key in enumerate(known) if missing.pop(key, None) is not None]
        found.append(([known[place] for place in wanted], part.take(np.array(wanted, dtype=int))))
    for entry in newly_encoded(encoder, missing) if missing else ():
        cache.add(entry)
        found.append(entry)
    places = {key: place for place, key in enumerate(key for known, _ in found for key in known)}
    return Encoded.stacked([part for _, part in found]).take(np.array([places[k] for k in keys]))


def newly_encoded(encoder: SentenceEncoder, rows: dict[bytes, Row]) -> Iterator[Entry]:
    check_installed()
    loaded = network.frozen(encoder)
    # By length, so that each entry makes full batches; the longest first, so that too little
    # memory shows at once.
    lengths = {key: sum(map(len, row)) for key, row in rows.items()}
    keys = sorted(rows, key=lambda key: (-lengths[key], key))
    work = [min(lengths[key], USUAL_TOKEN * encoder.max_tokens) + 1 for key in keys]
    step = f"Encoding {counted(len(keys), 'text')} with {encoder.checkpoint.name}"
    with countdown(step, sum(work), is_shown=len(keys) >= WORTH_SHOWING) as progress:
        for start, end in pairwise(block_edges(np.array(work), ENTRY_CHARACTERS)):
            yield keys[start:end], network.encode(loaded, [rows[key] for key in keys[start:end]])
            progress.update(sum(work[start:end]))
