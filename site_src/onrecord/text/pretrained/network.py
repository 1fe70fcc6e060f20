"""Running an encoder. Importing this takes seconds, so it waits until a text has no vector."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

from onrecord.arrays import Ints, Mask, runs
from onrecord.errors import InputError
from onrecord.text.pretrained.encoder import Encoded, Row, SentenceEncoder

BATCH_TOKENS = 2_048
TOKEN_CHARACTERS = 40  # no token is longer in practice, so a huge text need not be read to its end
THREADS = torch.get_num_threads()  # read before any job holds the libraries to one


def load(encoder: SentenceEncoder) -> SentenceTransformer:
    """On a GPU if there is one."""
    name = encoder.checkpoint.name
    with encoder.checkpoint.opened() as folder, quietly():
        try:
            network = SentenceTransformer(
                str(folder),
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"dtype": torch.float32, "use_safetensors": True},
            )
        except Exception as error:  # three libraries read the files, each objecting in its own way
            cause = shorten(f"{type(error).__name__}: {error}", 300)
            if "trust_remote_code" in str(error):
                cause = "it comes with code of its own, which onrecord never runs"
            raise InputError(f"The encoder {name} could not be loaded: {cause}.") from error
    # Without its files, the library makes a tokeniser that knows no word, and says nothing.
    if len(network.tokenizer) <= len(network.tokenizer.all_special_ids):
        raise InputError(f"The encoder {name} lacks its tokeniser, such as a tokenizer.json.")
    network.max_seq_length = encoder.max_tokens
    return network.eval()


frozen = lru_cache(maxsize=2)(load)


@contextmanager
def quietly() -> Iterator[None]:
    """Without a progress bar for reading or writing the weights, which takes no time."""
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if had_bars:
            logging.enable_progress_bar()


class Tokenised(NamedTuple):
    features: dict[str, list[list[int]]]
    lengths: Ints
    is_cut: Mask


def tokenise(network: SentenceTransformer, rows: Sequence[Row]) -> Tokenised:
    """Not by the network's own `preprocess`, which takes an image's address for the image."""
    limit, prompt = (
        network.max_seq_length or 0,
        network.prompts.get(network.default_prompt_name or ""),
    )
    most = TOKEN_CHARACTERS * limit
    columns = [[(prompt or "") + row[0][:most] for row in rows]]
    if len(rows[0]) > 1:
        columns.append(["\n".join(text[:most] for text in row[1:]) for row in rows])
    found, with_one_more = (
        network.tokenizer(*columns, truncation=True, max_length=n) for n in (limit, limit + 1)
    )
    lengths = np.array([len(ids) for ids in found["input_ids"]])
    is_cut = [
        len(ids) > limit or max(map(len, row)) > most
        for ids, row in zip(with_one_more["input_ids"], rows, strict=True)
    ]
    return Tokenised(dict(found), lengths, np.array(is_cut))


def embed(network: SentenceTransformer, texts: Tokenised, places: Ints) -> torch.Tensor:
    batch = {name: [values[place] for place in places] for name, values in texts.features.items()}
    padded: Any = network.tokenizer.pad(batch, return_tensors="pt", verbose=False)
    found = network(dict(padded.to(network.device)))["sentence_embedding"]
    return torch.nn.functional.normalize(found)


def batches(lengths: Ints) -> Iterator[Ints]:
    """Texts of one length go together, so that no work goes on padding."""
    order = np.argsort(lengths, kind="stable")
    for start, count in zip(*runs(lengths[order]), strict=True):
        most = max(1, BATCH_TOKENS // max(1, lengths[order[start]]))
        yield from np.array_split(order[start : start + count], -(-count // most))


def encode(network: SentenceTransformer, rows: Sequence[Row]) -> Encoded:
    started, texts = time.perf_counter(), tokenise(network, rows)
    vectors = np.zeros((len(rows), network.get_embedding_dimension() or 0), dtype=np.float32)
    with torch.inference_mode():
        for places in batches(texts.lengths):
            if texts.lengths[places[0]]:  # some tokenisers make nothing of an empty text
                vectors[places] = embed(network, texts, places).cpu().numpy()
    seconds = (time.perf_counter() - started) * texts.lengths / texts.lengths.sum().clip(1)
    return Encoded(vectors, texts.is_cut, seconds)
