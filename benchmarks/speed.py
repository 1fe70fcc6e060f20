"""Us and our peers, side by side: `python -m benchmarks.speed CORPORA PEER_PYTHON [ROW ...]`.

PEER_PYTHON is the interpreter of an environment with benchmarks/peers/requirements.txt. Linux only.
"""

import argparse
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks import interfaces
from benchmarks.corpora import training_rows
from benchmarks.synthetic import write_token_ids
from benchmarks.tables import print_header, print_row
from benchmarks.timing import Cost, Row, onrecord, process, ratio, timed
from onrecord.models.presets import PRESETS
from onrecord.models.spec import TrainingSet
from onrecord.splits.methods import FEW_ROWS
from onrecord.stats.scoring import estimates
from onrecord.stats.values import Output, Sample
from onrecord.text.counts import count_words, frequent_ngrams
from onrecord.text.duplicates import JACCARD, find_duplicates, jaccard
from onrecord.text.tokens import tokenise

ROOT = Path(__file__).parents[1]
Rows = Iterator[Row]


@dataclass
class Bench:
    corpora: Path
    peer_python: str
    scratch: Path

    @cached_property
    def reviews(self) -> pl.DataFrame:
        return pl.read_parquet(self.corpora / "imdb/*.parquet")

    def peer(self, script: str, *arguments: object) -> Cost:
        return process(self.peer_python, ROOT / "benchmarks/peers" / script, *arguments)

    def site(self) -> Rows:
        ours = onrecord("report", self.corpora / "imdb", "--out", self.scratch / "imdb", runs=3)
        theirs = self.peer("skore_report.py", self.corpora / "imdb")
        memory = f"{ours.gigabytes:.1f} GB against {theirs.gigabytes:.1f} GB"
        yield (
            "Whole site for IMDB, against skore",
            "3 times, in 2 GB",
            f"{ratio(ours.seconds, theirs.seconds)}; {memory}",
        )

    def inputs(self) -> Rows:
        yield from interfaces.formats(self.reviews, self.scratch)
        yield from interfaces.long_documents(self.reviews, self.scratch)
        yield from interfaces.api_and_pages(self.reviews, self.scratch)

    def counts(self) -> Rows:
        # Without digits, @ and other scripts, a plain pattern gives the same tokens as our rule.
        texts = self.reviews.select(pl.col("text").str.replace_all(r"[^ -/:-?A-~]", " "))
        plain = CountVectorizer(
            token_pattern=r"[a-z]+(?:'[a-z]+)*|\S", ngram_range=(1, 2), min_df=3
        )

        def count() -> list[Any]:
            tokens = tokenise(texts, "words")
            return [count_words(tokens, n, frequent_ngrams(tokens, n, 3)) for n in (1, 2)]

        (ours, found), (theirs, expected) = (
            timed(count),
            timed(lambda: plain.fit_transform(texts["text"]), 1),
        )
        equal = 0
        for counts in found:
            columns = np.array(
                [plain.vocabulary_.get(t, -1) for t in counts.spell(np.arange(len(counts.keys)))]
            )
            assert (counts.matrix[:, columns >= 0] != expected[:, columns[columns >= 0]]).nnz == 0
            equal += np.sum(columns >= 0)
        agreement = f"equal on {equal:,} of its {expected.shape[1]:,} terms"
        yield (
            "Word 1- and 2-gram counts, against `CountVectorizer`",
            "5 times",
            f"{ratio(ours, theirs)}; {agreement}",
        )

    def duplicates(self) -> Rows:
        tokens = tokenise(self.reviews.select("text").unique(maintain_order=True), "words")
        ours, found = timed(lambda: find_duplicates(tokens))
        lists = [ids.tolist() for ids in np.split(tokens.ids, tokens.offsets[1:-1])]
        (path := self.scratch / "tokens.json").write_text(json.dumps(lists), encoding="utf-8")
        theirs = json.loads(self.peer("datasketch_search.py", path).said.splitlines()[0])
        true_pairs = np.sum(jaccard(tokens, np.array(theirs["pairs"])) >= JACCARD)
        our_pairs = len(found.near) + np.sum(found.original != np.arange(len(lists)))
        measured = f"{ratio(ours, theirs['seconds'])}; {our_pairs} true pairs against {true_pairs}"
        yield "Near duplicates in IMDB, against datasketch", "5 times", measured

    def intervals(self) -> Rows:
        draws, rows = np.random.default_rng(0), np.arange(25_000)
        truth = draws.integers(2, size=len(rows))
        chance = 1 / (1 + np.exp(-draws.normal(3 * truth - 1.5)))
        output = Output((chance > 0.5).astype(int), np.column_stack([1 - chance, chance]), True)

        def resample() -> None:
            for drawn in (draws.choice(rows, len(rows)) for _ in range(2_000)):
                metrics.f1_score(truth[drawn], output.predicted[drawn], average="macro")
                metrics.accuracy_score(truth[drawn], output.predicted[drawn])
                metrics.roc_auc_score(truth[drawn], chance[drawn])

        ours = timed(lambda: estimates(Sample(truth, rows % 24_000, 2, 1, rows % 300), output))[0]
        yield (
            "Every interval for 25,000 rows, against 2,000 resamples of three metrics",
            "50 times",
            ratio(ours, timed(resample, 1)[0]),
        )

    def cnn(self) -> Rows:
        sample, epochs = self.reviews.sample(6_000, seed=0), 2
        tokens = tokenise(sample.select("text"), "words")
        ranks = np.argsort(np.argsort(-np.bincount(tokens.ids))).clip(max=10_000) + 1
        texts = (ids[:512] for ids in np.split(ranks[tokens.ids], tokens.offsets[1:-1]))
        inputs = np.array([np.pad(ids, (0, 512 - len(ids))) for ids in texts], dtype=np.int32)
        truth = (sample["label"] == "pos").to_numpy().astype(int)
        training = TrainingSet(inputs, truth, None, ["neg", "pos"], 0, words=[""] * 10_000)
        ours = timed(
            lambda: PRESETS["cnn"].learn(training, **{**PRESETS["cnn"].options, "epochs": epochs}),
            1,
        )[0]
        np.savez(path := self.scratch / "reviews.npz", inputs=inputs, truth=truth)
        theirs = float(self.peer("torch_cnn.py", path, epochs).said.split()[0])
        yield (
            "`cnn`, two epochs of 6,000 reviews with compiling, against PyTorch",
            "2 times",
            ratio(ours, theirs),
        )

    def study(self) -> Rows:
        study = self.scratch / "root"
        for name in ("data", "decisions"):
            shutil.copytree(ROOT / name, study / name)
        settings, page = Path(shutil.copy(ROOT / "onrecord.toml", study)), study / "index.md"
        yield "The root study, cold", "120 s", str(onrecord("build", study))

        def edit() -> None:
            page.write_text(f"Edit {time.time_ns():x}x", encoding="utf-8")

        yield (
            "Rebuild after a prose edit",
            "1 s",
            f"{onrecord('build', study, runs=5, before=edit).seconds:.2f} s",
        )
        yield (
            "The same under `serve`, from save to new page",
            "0.3 s",
            f"{interfaces.served_edit(study, edit):.2f} s",
        )
        text = settings.read_text(encoding="utf-8").replace(
            "[models.nbsvm]", "[models.nbsvm]\nbeta = 0.4"
        )
        settings.write_text(text, encoding="utf-8")
        cost = onrecord("build", study)
        fitted = ", ".join(re.findall(r"Training (\w+)", cost.said))
        yield (
            "Rebuild after changing `nbsvm`",
            "Fits it alone",
            f"Fitted {fitted}; {cost.seconds:.1f} s",
        )
        self.reviews.select("text").write_csv(new := self.scratch / "new.csv")
        yield (
            "`predict` for 50,000 reviews",
            "",
            str(onrecord("predict", new, "--study", study, runs=3)),
        )

    def small(self) -> Rows:
        yield "`onrecord --help`", "0.2 s", f"{onrecord('--help', runs=9).seconds:.2f} s"
        for work, target, data in [
            ("`report` on 5,574 text messages", "8 s", "sms-spam/SMSSpamCollection"),
            ("`report` on banking77: 13,083 texts, 77 classes", "", "banking77"),
            ("`report` on BBC: 2,225 files", "", "bbc"),
        ]:
            yield (
                work,
                target,
                str(
                    onrecord("report", self.corpora / data, "--out", self.scratch / "small", runs=3)
                ),
            )

    def folds(self) -> Rows:
        """The most rows that `report` cross-validates."""
        for name in ("SMS spam", "banking77"):
            data = self.scratch / "few.csv"
            training_rows(name, self.corpora).sample(FEW_ROWS - 1, seed=0).write_csv(data)
            cost = onrecord("report", data, "--out", self.scratch / "few", runs=3)
            yield f"`report` on {FEW_ROWS - 1:,} rows of {name}, in five folds", "10 s", str(cost)

    def large(self) -> Rows:
        costs = []
        for rows, target in ((126_084, "60 s, 3 GB"), (1_260_840, "12 times that, 14 GB, 25 MB")):
            data, out = write_token_ids(self.scratch / "ids.jsonl", rows), self.scratch / "large"
            costs.append(onrecord("report", data, "--out", out))
            megabytes = sum(path.stat().st_size for path in out.rglob("*")) / 1e6
            growth = f" ({costs[1].seconds / costs[0].seconds:.1f} times)" if len(costs) > 1 else ""
            yield (
                f"`report` on {rows:,} token-id texts",
                target,
                f"{costs[-1]}{growth}; site {megabytes:.0f} MB",
            )


ROWS = (
    "site",
    "counts",
    "duplicates",
    "intervals",
    "cnn",
    "study",
    "inputs",
    "small",
    "folds",
    "large",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("rows", nargs="*", default=ROWS, help=f"any of: {', '.join(ROWS)}")
    given = parser.parse_args()
    print_header(["Work", "Target", f"Measured on {os.cpu_count()} cores"])
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.corpora, given.peer_python, Path(scratch))
        for name in given.rows:
            for row in getattr(bench, name)():
                print_row(row)
