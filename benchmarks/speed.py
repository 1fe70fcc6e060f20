"""Us and our peers, side by side: `python -m benchmarks.speed CORPORA PEER_PYTHON [ROW ...]`.

PEER_PYTHON is the interpreter of an environment with benchmarks/peers/requirements.txt. Linux only.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import psutil
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.synthetic import write_token_ids
from onrecord.corpus.duplicates import JACCARD, find_duplicates, jaccard
from onrecord.corpus.tokens import tokenise
from onrecord.features.counts import count_words, frequent_ngrams
from onrecord.models.declaration import Lesson
from onrecord.models.presets import PRESETS
from onrecord.stats.metrics import estimates
from onrecord.stats.values import Output, Sample

ROOT = Path(__file__).parents[1]
Rows = Iterator[tuple[str, str, str]]  # the work, its target, and what was measured


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    said: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB"


def weigh(running: subprocess.Popen[bytes], peaks: list[int]) -> None:
    """Sample the memory of a process and its workers, counting shared pages once."""
    while running.returncode is None:
        time.sleep(0.1 + peaks[-1] / 1e10)  # a large process is slow to weigh
        with suppress(psutil.Error):
            family = [parent := psutil.Process(running.pid), *parent.children(recursive=True)]
            peaks.append(sum(member.memory_full_info().pss for member in family))


def process(*command: object, runs: int = 1, before: Callable[[], object] = bool) -> Cost:
    """The run of median length."""
    costs = []
    for _ in range(runs):
        before()
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            running = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
            weigher = threading.Thread(target=weigh, args=(running, peaks := [0]))
            weigher.start()
            status, seconds = running.wait(), time.perf_counter() - started
            weigher.join()
            output.seek(0)
            costs.append(Cost(seconds, max(peaks) / 1e9, output.read()))
        assert status == 0, costs[-1].said
    return sorted(costs)[runs // 2]


def onrecord(*arguments: object, **options: Any) -> Cost:
    return process(sys.executable, "-m", "onrecord", *arguments, **options)


def timed(work: Callable[[], Any], runs: int = 3) -> tuple[float, Any]:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return median(times), outcome


def ratio(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f} times: {ours:.3g} s against {theirs:.3g} s"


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
        lesson = Lesson(
            inputs, truth, None, ["neg", "pos"], 0, (inputs[:8], truth[:8]), [""] * 10_000
        )
        ours = timed(
            lambda: PRESETS["cnn"].learn(lesson, **{**PRESETS["cnn"].options, "epochs": epochs}), 1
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
            f"{served_edit(study, edit):.2f} s",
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


def served_edit(study: Path, edit: Callable[[], None]) -> float:
    command = [sys.executable, "-m", "onrecord", "serve", study, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        address = re.findall(r"http://\S+", server.stdout.readline())[0]

        def edit_and_wait() -> None:
            edit()
            words = (study / "index.md").read_bytes()
            for _ in range(2_000):
                with suppress(OSError), urllib.request.urlopen(address) as reply:
                    if words in reply.read():
                        return
                time.sleep(0.01)
            raise TimeoutError("The edit never showed.")

        try:
            time.sleep(3)
            return timed(edit_and_wait, 5)[0]
        finally:
            server.kill()


ROWS = ("site", "counts", "duplicates", "intervals", "cnn", "study", "small", "large")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("peer_python")
    parser.add_argument("rows", nargs="*", default=ROWS, help=f"any of: {', '.join(ROWS)}")
    given = parser.parse_args()
    print(f"| Work | Target | Measured on {os.cpu_count()} cores |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.corpora, given.peer_python, Path(scratch))
        for name in given.rows:
            for row in getattr(bench, name)():
                print(f"| {' | '.join(row)} |", flush=True)
