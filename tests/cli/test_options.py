"""Names, paths and options as users really give them."""

import csv
import html
import io
import re
import shlex

import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import onrecord
from corpora import results_of, rows, write_csv

pytestmark = pytest.mark.usefixtures("no_pictures")

ROWS = rows(100)


def scores(site):
    return {id: f for id, f in results_of(site)["figures"].items() if "seconds" not in id}


def command_on(site):
    page = (site / "methods/index.html").read_text(encoding="utf-8")
    return html.unescape(re.search(r"<pre><code>(.*?)</code>", page, re.DOTALL)[1])


@pytest.mark.parametrize("names", [("^t.*$", "count", "*"), ("*", "value", "^.*$")])
def test_a_users_column_name_never_meets_one_of_ours(run, tmp_path, names):
    text, label, other = names
    records = [
        {text: row["text"], label: row["label"], other: "ab"[n % 2], "len": n % 3, "literal": n}
        for n, row in enumerate(ROWS)
    ]
    write_csv(tmp_path / "~$d.csv", records)
    given = ("--text", text, "--text", text, "--label", label, "--slice", other, "--domain", "len")
    assert run("report", "~$d.csv", *given, "--models", "sgd").exit_code == 0
    assert results_of(tmp_path / "site")["data"]["rows"] == 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--predictions", "length=p.csv"], "name of a baseline"),
        (["--predictions", "majority=p.csv"], "name of a baseline"),
        (["--label", "label", "--label", "id"], "must say yes or no"),
        (["--label-from-filename"], "a file or folder for each class"),
        (["--delimiter", ""], "characters between the cells"),
        (["--quote", "x"], "'double', 'single' or 'none'"),
        (["--encoding", "x"], "no encoding 'x'"),
    ],
)
def test_an_option_that_cannot_be_meant_is_refused(run, tmp_path, options, message):
    write_csv(tmp_path / "data.csv", ROWS)
    result = run("report", "data.csv", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_command_on_the_site_builds_the_same_site(run, tmp_path):
    for folder, part in (("old", ROWS[:70]), ("new", ROWS[70:])):
        (tmp_path / folder).mkdir()
        write_csv(tmp_path / folder / "rows.txt", part, delimiter="@")
    paths = [tmp_path / "old/rows.txt", tmp_path / "new/rows.txt"]
    onrecord.report(paths[0], test=paths[1], seed=7, delimiter="@", models=["sgd"], out="first")
    command = command_on(tmp_path / "first")
    assert str(tmp_path) not in command
    assert run(*shlex.split(command)[1:]).exit_code == 0
    assert scores(tmp_path / "site") == scores(tmp_path / "first")


def test_the_python_on_the_site_builds_the_same_site(run, tmp_path):
    frame, mine = pl.DataFrame(ROWS), LogisticRegression()
    models = {"mine": mine, "small": {"preset": "sgd", "max_features": 50}}
    onrecord.report(frame, models=models, seed=3, out="first")
    exec(command_on(tmp_path / "first"), {"onrecord": onrecord, "frame": frame, "mine": mine})
    assert scores(tmp_path / "site") == scores(tmp_path / "first")


@pytest.fixture
def predict(run, built_study, tmp_path):
    def answer(name, text, *options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return run("predict", name, "--study", built_study, *options)

    return answer


def ids_of(result):
    assert result.exit_code == 0, result.stderr
    return [row["id"] for row in csv.DictReader(io.StringIO(result.stdout))]


def test_predict_asks_which_of_two_texts_is_meant(predict):
    text = "id,feedback,comment\n" + "".join(
        f"{r['id']},{r['text']},so it goes {r['id']}\n" for r in ROWS
    )
    assert "any of 'feedback', 'comment'" in predict("new.csv", text).stderr
    assert len(ids_of(predict("new.csv", text, "--text", "feedback"))) == 100


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("new.txt", "one, two, three", 1),
        ("new.txt", "one two\n\nthree four\n", 3),
        ("new.csv", 'text\none two\n""\nthree, four\n\nfive\n', 5),
        ("new.csv", "text,source\none two,web\n,\nthree four,web\n,\n\n", 4),
        ("new.jsonl", '{"text": "one two"}\n{"text": null}\n{}\n', 3),
    ],
)
def test_predict_answers_every_row(predict, name, text, count):
    assert ids_of(predict(name, text, "--number-from", 0)) == [str(n) for n in range(count)]
