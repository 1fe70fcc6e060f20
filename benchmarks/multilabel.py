"""Several labels per text: `python -m benchmarks.multilabel CORPORA [--pretrained]`.

It builds the whole site for GoEmotions on its official split. Then it builds sites for generated
texts, with ten times the rows and with ten times the labels.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.tables import print_header, print_row
from benchmarks.timing import onrecord

SIZES = ((3_000, 20), (30_000, 20), (3_000, 200))
COMMON_WORDS, LABEL_WORDS, LENGTH, LABELS_PER_ROW = 2_000, 10, 16, 2


def generated(rows: int, labels: int) -> pl.DataFrame:
    draws = np.random.default_rng(0)
    held = draws.integers(labels, size=(rows, LABELS_PER_ROW))
    about = np.take_along_axis(held, draws.integers(LABELS_PER_ROW, size=(rows, LENGTH)), axis=1)
    telling = COMMON_WORDS + LABEL_WORDS * about + draws.integers(LABEL_WORDS, size=about.shape)
    common = draws.zipf(1.3, about.shape) % COMMON_WORDS
    words = np.where(draws.random(about.shape) < 0.25, telling, common)
    return pl.DataFrame(
        {
            "text": [" ".join(f"w{word:x}" for word in row) for row in words],
            "labels": [[f"topic {label}" for label in set(row)] for row in held.tolist()],
        }
    )


def report(title: str, out: Path, *arguments: object) -> None:
    cost = onrecord("report", *arguments, "--out", out)
    results = json.loads((out / "results.json").read_bytes())
    scores = (results["figures"][f"best.{metric}"] for metric in ("macro_f1", "micro_f1"))
    shown = ["{value:.3f} ({low:.3f} to {high:.3f})".format(**score) for score in scores]
    print_row([title, f"`{results['best']}`", *shown, str(cost)])


def main(corpora: Path, pretrained: bool) -> None:
    print_header(["Texts", "`best`", "Macro-F1", "Micro-F1", "The whole site"])
    train, dev, test = (corpora / f"goemotions/{part}.tsv" for part in ("train", "dev", "test"))
    official = (train, dev, "--test", test, "--text", 1, "--label", 2)
    with TemporaryDirectory() as folder:
        if pretrained:
            report("GoEmotions, `--pretrained`", Path(folder, "site"), *official, "--pretrained")
            return
        report("GoEmotions", Path(folder, "site"), *official)
        for rows, labels in SIZES:
            generated(rows, labels).write_parquet(data := Path(folder, "texts.parquet"))
            out = Path(folder, f"site-{rows}-{labels}")
            report(f"{rows:,} generated, {labels} labels", out, data)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--pretrained", action="store_true")
    given = parser.parse_args()
    main(given.corpora, given.pretrained)
