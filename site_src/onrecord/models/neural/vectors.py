"""Pretrained word vectors from a GloVe, word2vec or fastText text file."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from onrecord.arrays import Floats
from onrecord.errors import InputError


def lines_of(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
            yield from lines
    except (EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or truncated gzip file: {error}.") from error


def read_vectors(path: Path, words: list[str]) -> dict[int, Floats]:
    """The vector of each of `words` that the file has, by its place in `words`."""
    places = {word: place for place, word in enumerate(words)}
    found: dict[int, Floats] = {}
    dimensions = 0
    for number, line in enumerate(lines_of(path), start=1):
        word, _, rest = line.rstrip().partition(" ")
        if not rest or (number == 1 and word.isdigit() and rest.isdigit()):
            continue  # word2vec and fastText begin with a count of words and dimensions
        dimensions = dimensions or len(rest.split())
        place = places.get(word.lower())
        # Our tokens are lower-case, so a capitalised entry only stands in for a missing one.
        if place is None or (place in found and word != word.lower()):
            continue
        values = rest.split()
        if len(values) > dimensions:
            continue  # a phrase that begins with the word
        try:
            found[place] = np.array(values, dtype=np.float32).reshape(dimensions)
        except ValueError as error:
            raise InputError(
                f"{path}, line {number}: expected a word and {dimensions} numbers. "
                "Vectors must be in text form, not binary."
            ) from error
    if not found:
        raise InputError(f"{path} has a vector for none of the training texts' words.")
    return found
