"""The repository's own study, and the examples on generated stand-ins for their data."""

import csv
import functools
import io
import json
import random
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from corpora import results_of, rows, write_csv
from data import corpus
from data.addresses import paragraphs
from data.cleaning import clean, has_usable_length
from data.screening import Screen
from examples.biscope import biscope
from onrecord.cli.app import app
from sentences import UNSEEN, need_the_extra, sentences

pytestmark = pytest.mark.usefixtures("no_pictures")

ROOT = Path(__file__).parents[1]


@pytest.fixture
def copy(tmp_path):
    for name in ("build.py", "onrecord.toml", "index.md"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("data", "decisions", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns(".*", "site*"))
    return tmp_path


def built(study):
    result = CliRunner().invoke(app, ["build", str(study)], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return results_of(study / "site")


def with_claims_retired(study):
    """A stand-in owes the records nothing, but every figure that they cite must exist."""
    for path in study.glob("decisions/*.md"):
        text = path.read_text(encoding="utf-8").replace("status: accepted", "status: deprecated")
        path.write_text(text, encoding="utf-8")
    return study


def test_build_py_builds_the_root_study_and_its_claims_hold(copy):
    result = subprocess.run(
        [sys.executable, "build.py"], cwd=copy, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr
    assert "held-out texts" in result.stdout
    assert results_of(copy / "site")["data"]["labels"]["machine"] >= 1800
    assert len(list(copy.glob("site/decisions/dr-*/index.html"))) == 5
    assert "must not be used to accuse" in (copy / "site/detector/index.html").read_text(
        encoding="utf-8"
    )


def test_one_rule_cleans_both_classes():
    transcript = "The President. We\u2019ll go on--\u201calways\u201d. [Applause] And then we"
    assert clean(transcript) == clean('**we\'ll go on\u2014"always".**') == "We'll go on always."


def test_every_machine_text_passes_the_screen_and_shares_a_group_with_a_human_one():
    human = {(p.address, p.number): p.text for p in paragraphs()}
    screen = Screen(human.values())
    for line in corpus.MACHINE_TEXTS.read_text(encoding="utf-8").split("\n")[:-1]:
        row = json.loads(line)
        assert screen.verdict(row["text"], human[row["address"], row["prompt"]]) == "kept"
        assert has_usable_length(human[row["address"], row["prompt"] + 1])
    copied = next(filter(has_usable_length, human.values()))
    assert screen.verdict(copied, copied) == "repeats the prompt"
    assert screen.verdict(copied, "") == "copies an address"
    labels = corpus.load().group_by("prompt").agg("label")["label"].to_list()
    assert all("human" in group for group in labels)


def test_party_finds_the_president_leak(copy):
    assert "--group president" in built(copy / "examples/party")["checks"]["group-leak"]["remedy"]


def test_roberta_is_scored_on_its_predictions(copy):
    results = built(copy / "examples/roberta")
    lines = (copy / "examples/roberta/predictions.csv").read_text().splitlines()
    assert (results["subject"], results["figures"]["roberta.auc"]["n"]) == (
        "roberta",
        len(lines) - 1,
    )


def test_the_history_example_opens_its_stored_snapshots(run, copy):
    study = copy / "examples/history"
    result = run("build", study)
    assert (result.exit_code, "revisit: DR-002" in result.stdout) == (0, True), result.stderr
    caught = study / "site/history/snapshots/shrunken/index.html"
    assert "is worse than" in caught.read_text(encoding="utf-8")


def test_bbc(copy, monkeypatch):
    for row in rows(150, ["business", "sport", "tech"]):
        (folder := copy / "news" / row["label"]).mkdir(parents=True, exist_ok=True)
        (folder / f"{row['id']}.txt").write_text(row["text"])
    monkeypatch.setenv("BBC", str(copy / "news"))
    assert {"cnn", "dense"} < set(built(with_claims_retired(copy / "examples/bbc"))["models"])


def test_folded(copy, monkeypatch):
    need_the_extra()
    paragraphs = pl.DataFrame(rows(200, ("human", "machine"), signal=0.9)).with_columns(
        prompt=pl.int_range(pl.len()) // 2, address=pl.int_range(pl.len()) // 4
    )
    monkeypatch.setattr(corpus, "load", lambda: paragraphs)
    results = built(with_claims_retired(copy / "examples/folded"))
    prompts = set(paragraphs.filter(label="machine")["prompt"])
    assert results["data"]["rows"] == 2 * len(prompts)
    for network in ("resnet", "shufflenet"):
        assert results["figures"][f"{network}.auc"]["low"] > 0.5


def test_banking77(copy, monkeypatch):
    need_the_extra()
    for part, found in {"train": sentences(90), "test": sentences(45, UNSEEN)}.items():
        queries = [{"text": row["text"], "category": row["label"]} for row in found]
        write_csv(copy / f"{part}.csv", queries)
    monkeypatch.setenv("BANKING77", str(copy))
    study = with_claims_retired(copy / "examples/banking77")
    # The real LLM is a download of a gigabyte. This one always takes the prompt's first option.
    with (study / "ask.py").open("a", encoding="utf-8") as code:
        code.write("llm = lambda: lambda prompt: prompt.split('\\n- ')[1].title() + '.'\n")
    settings = study / "onrecord.toml"
    settings.write_text(settings.read_text().replace("epochs = 5", "epochs = 1"))
    figures = {name: figure["value"] for name, figure in built(study)["figures"].items()}
    assert (figures["data.train_rows"], figures["data.test_rows"]) == (60, 30)
    assert figures["llm.accuracy"] == figures["nearest_name.accuracy"] > 0.8
    assert figures["transformer.accuracy"] > figures["wordchar_svm.accuracy"]


def test_token_ids_and_a_submission(run, copy, monkeypatch):
    draw = random.Random(0)
    for name, top in {"set2_human": 40, "set2_machine": 25, "test": 40}.items():
        items = [
            {"prompt": draw.choices(range(9), k=5), "txt": draw.choices(range(top), k=30)}
            for _ in range(60)
        ]
        (copy / f"{name}.json").write_text(json.dumps(items))
    monkeypatch.setenv("COURSE", str(copy))
    study = with_claims_retired(copy / "examples/token-ids")
    assert built(study)["data"]["labels"] == {"0": 60, "1": 60}
    options = ("--submission", "Id,Predicted", "--number-from", 0)
    answers = run("predict", copy / "test.json", "--study", study, *options).stdout
    board = list(csv.reader(io.StringIO(answers)))
    assert (board[:2], len(board)) == ([["Id", "Predicted"], ["0", "1"]], 61)


def test_biscope(copy, monkeypatch):
    for turn, (domain, key) in enumerate(biscope.DOMAINS.items()):
        (copy / domain).mkdir()
        for place, author in enumerate(["human", *biscope.GENERATORS]):
            texts = [row["text"] for row in rows(40, seed=10 * turn + place)]
            items = [{key: text} for text in texts] if key and author == "human" else texts
            (copy / domain / f"{domain}_{author}.json").write_text(json.dumps(items))
    monkeypatch.setenv("BISCOPE", str(copy))
    results = built(with_claims_retired(copy / "examples/biscope"))
    assert (results["data"]["rows"], results["figures"]["data.groups"]["value"]) == (600, 120)


def test_a_biscope_download_with_the_wrong_hash_is_refused(tmp_path, monkeypatch):
    (tmp_path / "Yelp").mkdir()
    (tmp_path / "Yelp/Yelp_human.json").write_text("[]")
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / name)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(ValueError, match="SHA256"):
            biscope.fetch("Yelp/Yelp_human.json", f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
