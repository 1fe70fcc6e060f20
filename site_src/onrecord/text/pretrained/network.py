"""Running an encoder. Importing this takes seconds, so it waits until a text has no vector."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from textwrap import shorten
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

from onrecord.arrays import Ints, runs
from onrecord.errors import InputError
from onrecord.text.pretrained.encoder import Encoded, SentenceEncoder
from onrecord.text.pretrained.hardware import device, dtype_for

BATCH_TOKENS = 2_048
TOKEN_CHARACTERS = 40  # no token is longer in practice, so a huge text need not be read to its end


def load(encoder: SentenceEncoder, dtype: torch.dtype) -> SentenceTransformer:
    folder = encoder.checkpoint.path
    try:
        with quietly():
            network = SentenceTransformer(
                str(folder),
                device=str(device()),
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"dtype": dtype, "use_safetensors": True},
            )
    except Exception as error:  # three libraries read the files, and each objects in its own way
        cause = shorten(f"{type(error).__name__}: {error}", 300)
        if "trust_remote_code" in str(error):
            cause = "it comes with code of its own, which onrecord never runs"
        name = encoder.checkpoint.name
        raise InputError(f"The encoder {name} could not be loaded: {cause}.") from error
    network.max_seq_length = encoder.max_tokens
    return network.eval()


@lru_cache(maxsize=2)
def frozen(encoder: SentenceEncoder) -> SentenceTransformer:
    return load(encoder, dtype_for(encoder.precision))


@contextmanager
def quietly() -> Iterator[None]:
    """Without a progress bar for reading the weights, which takes no time."""
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    finally:
        if had_bars:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]


def beginnings(network: SentenceTransformer, texts: Sequence[str]) -> list[str]:
    return [text[: TOKEN_CHARACTERS * (network.max_seq_length or 0)] for text in texts]


def token_counts(network: SentenceTransformer, texts: Sequence[str]) -> Ints:
    """Up to one more than the network reads, which marks a text that is cut."""
    options: dict[str, Any] = {"truncation": True, "max_length": (network.max_seq_length or 0) + 1}
    found = network.tokenizer(beginnings(network, texts), **options)
    return np.array([len(ids) for ids in found["input_ids"]])


def batches(lengths: Ints) -> Iterator[Ints]:
    """Texts of one length go together. With no padding, a vector owes nothing to its batch."""
    order = np.argsort(lengths, kind="stable")
    for start, count in zip(*runs(lengths[order]), strict=True):
        most = max(1, BATCH_TOKENS // max(1, lengths[order[start]]))
        yield from np.array_split(order[start : start + count], -(-count // most))


def encode(network: SentenceTransformer, texts: Sequence[str]) -> Encoded:
    started, limit = time.perf_counter(), network.max_seq_length or 0
    counts, texts = token_counts(network, texts), beginnings(network, texts)
    lengths = counts.clip(max=limit)
    vectors = torch.zeros(len(texts), network.get_embedding_dimension() or 0)
    for places in batches(lengths):
        batch = [texts[place] for place in places]
        found = network.encode(
            batch, batch_size=len(batch), convert_to_tensor=True, show_progress_bar=False
        )
        vectors[places] = torch.nn.functional.normalize(found.float()).cpu()
    seconds = (time.perf_counter() - started) * lengths / max(1, lengths.sum())
    return Encoded(vectors.numpy(), counts > limit, seconds)
