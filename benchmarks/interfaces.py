"""Timing each way in: file formats, the Python API, the preview and the browser."""

import gzip
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import polars as pl
from playwright.sync_api import sync_playwright

from benchmarks.timing import Row, onrecord, timed
from onrecord import report
from onrecord.data.reading.formats import Reader

# From an input event, through its handler, to the new layout.
RESPONSE = """async ([selector, values]) => {
  const box = document.querySelector(selector), times = [];
  for (const value of values) {
    box.value = value;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const started = performance.now();
    box.dispatchEvent(new Event("input", { bubbles: true }));
    for (let turn = 0; turn < 50; turn++) await null;
    document.body.offsetHeight;
    times.push(performance.now() - started);
  }
  return times;
}"""


def formats(reviews: pl.DataFrame, scratch: Path) -> Iterator[Row]:
    writers: dict[str, Callable[[Path], object]] = {
        "Parquet": reviews.write_parquet,
        "CSV": reviews.write_csv,
        "gzip": lambda path: path.write_bytes(gzip.compress(reviews.write_csv().encode(), 1)),
        "JSON Lines": reviews.write_ndjson,
        "xlsx": reviews.write_excel,
    }
    times = []
    for name, write in writers.items():
        write(path := scratch / "reviews.data")
        times.append(f"{name} {timed(partial(Reader().read, path))[0]:.1f} s")
    yield "Reading 50,000 reviews", "", ", ".join(times)


def long_documents(reviews: pl.DataFrame, scratch: Path) -> Iterator[Row]:
    book = pl.int_range(pl.len()).over("label") // 250
    books = reviews.group_by("label", book.alias("book")).agg(pl.col("text").str.join("\n"))
    books.drop("book").write_parquet(path := scratch / "books.parquet")
    cost = onrecord("report", path, "--out", scratch / "books")
    yield f"`report` on {len(books)} documents of 58,000 words", "", str(cost)


def api_and_pages(reviews: pl.DataFrame, scratch: Path) -> Iterator[Row]:
    seconds, built = timed(lambda: report(reviews.sample(10_000, seed=0), out=scratch / "api"), 1)
    yield "`onrecord.report` on a frame of 10,000 reviews", "", f"{seconds:.1f} s"
    words = " ".join(reviews["text"][:40]).split()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page()
        page.goto((built.site.parent / "detector/index.html").as_uri())
        page.fill("textarea", "to load the model")
        page.wait_for_selector("output[data-label]")
        texts = [" ".join(words[: 2_000 + typed]) for typed in range(15)]
        typing = median(page.evaluate(RESPONSE, ["textarea", texts]))
        yield "The detector's answer for 2,000 words", "50 ms", f"{typing:.0f} ms"
        page.goto((built.site.parent / "weights/index.html").as_uri())
        page.wait_for_selector("#terms tr")
        loading = page.evaluate("performance.now()") / 1000
        searching = median(page.evaluate(RESPONSE, ["#search", words[:15]]))
        measured = f"opens in {loading:.1f} s; a search takes {searching:.0f} ms"
        yield "The weights page, with 100,000 terms", "", measured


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
