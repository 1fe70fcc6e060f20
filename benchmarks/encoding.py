"""Ways to run the English encoder: `python -m benchmarks.encoding CORPORA [--rows N]`.

Each encodes the same training rows of ten banking77 classes, and is timed in processor seconds.
Accuracy is that of logistic regression on the vectors, in five folds. Needs `onnxruntime`.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
import torch
from huggingface_hub import hf_hub_download
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import normalize

from benchmarks.tables import print_header, print_row
from onrecord.models.pretrained.choice import ENGLISH, REVISIONS
from onrecord.text.pretrained import network
from onrecord.text.pretrained.checkpoint import Checkpoint
from onrecord.text.pretrained.encoder import Row, SentenceEncoder

AS_ONNX = "Xenova/all-MiniLM-L6-v2"
CLASSES, BATCH = 10, 32

Encode = Callable[[list[Row]], np.ndarray]


def in_batches(loaded, batches_of: Callable[[np.ndarray], Iterable], embed, rows: list[Row]):
    texts, vectors = network.tokenise(loaded, rows), np.zeros((len(rows), 384))
    with torch.inference_mode():
        for places in batches_of(texts.lengths):
            vectors[places] = embed(texts, places)
    return normalize(vectors)


def by_torch(loaded, batches_of=network.batches) -> Encode:
    def embed(texts, places):
        return network.embed(loaded, texts, places).float().numpy()

    return partial(in_batches, loaded, batches_of, embed)


def by_onnx(loaded, file: str) -> Encode:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(AS_ONNX, f"onnx/{file}"), options)

    def embed(texts, places):
        feed = {name: np.array([ids[p] for p in places]) for name, ids in texts.features.items()}
        return session.run(None, feed)[0].mean(axis=1)

    return partial(in_batches, loaded, network.batches, embed)


def as_they_come(lengths: np.ndarray) -> list[np.ndarray]:
    return np.split(np.arange(len(lengths)), range(BATCH, len(lengths), BATCH))


def ways(loaded) -> Iterable[tuple[str, Encode]]:
    yield "Ours: batches of one length, in float32", lambda r: network.encode(loaded, r).vectors
    yield "Batches of 32, as the texts come", by_torch(loaded, as_they_come)
    yield "sentence-transformers' `encode`", lambda rows: loaded.encode([row[0] for row in rows])
    yield "bfloat16", by_torch(deepcopy(loaded).bfloat16())
    yield (
        "int8 in PyTorch",
        by_torch(torch.ao.quantization.quantize_dynamic(loaded, {torch.nn.Linear})),
    )
    yield "ONNX Runtime, in float32", by_onnx(loaded, "model.onnx")
    yield "ONNX Runtime, in int8", by_onnx(loaded, "model_quantized.onnx")


def compare(root: Path, count: int) -> None:
    torch.set_num_threads(1)
    frame = pl.read_csv(root / "banking77/train.csv")
    frame = frame.filter(pl.col("category").rank("dense") <= CLASSES).sample(count, seed=0)
    rows, labels = frame.select("text").rows(), frame["category"].to_numpy()
    loaded = network.load(SentenceEncoder(Checkpoint.on_hub(ENGLISH, REVISIONS[ENGLISH]), 256))
    print_header(["Way", "Texts a second", "Accuracy", "Least cosine to ours", "Change if alone"])
    ours = None
    for name, encode in ways(loaded):
        alone = np.vstack([encode([row]) for row in rows[:10]])  # which also warms it up
        started = time.process_time()
        vectors = encode(rows)
        rate = len(rows) / (time.process_time() - started)
        ours = vectors if ours is None else ours
        accuracy = cross_val_score(LogisticRegression(C=10), vectors, labels).mean()
        cosine, change = (vectors * ours).sum(axis=1).min(), np.abs(alone - vectors[:10]).max()
        print_row([name, f"{rate:.0f}", f"{accuracy:.3f}", f"{cosine:.4f}", f"{change:.0e}"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rows", type=int, default=1_000)
    given = parser.parse_args()
    compare(given.corpora, given.rows)
