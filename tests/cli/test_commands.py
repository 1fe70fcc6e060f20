import csv
import gzip
import io
import json
import re
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import onrecord
from corpora import files_in, read_csv, results_of, rows, write_csv, write_study
from onrecord.pipeline import figures_of
from onrecord.study.study import Study

pytestmark = pytest.mark.usefixtures("no_pictures")


def answers(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def record_page(site):
    return (site / "decisions/dr-001/index.html").read_text(encoding="utf-8")


def test_report_goes_from_a_file_to_a_site_and_says_what_it_inferred(run, tmp_path):
    write_csv(tmp_path / "reviews.csv", rows(300, shares=[2, 1]))
    result = run("report", "reviews.csv")
    assert result.exit_code == 0
    assert "text: “text”; label: “label”; id: “id”; positive: “spam”" in result.stdout
    assert result.stdout.splitlines()[-1].replace("\\", "/") == "Open site/index.html"
    assert f"Ship <code>{results_of(tmp_path / 'site')['best']}</code>" in record_page(
        tmp_path / "site"
    )
    assert {path.name for path in tmp_path.iterdir()} == {"reviews.csv", "site", "site-local"}


@pytest.mark.parametrize("metric", ["brier", "auc", "mcc"])
def test_the_first_record_is_right_when_nothing_works(run, tmp_path, metric):
    write_csv(tmp_path / "noise.csv", rows(300, signal=0))
    result = run("report", "noise.csv", "--metric", metric, "--models", "logreg,sgd")
    assert "fail: no-signal" in result.stdout
    assert "Ship nothing yet" in record_page(tmp_path / "site")


def test_the_smallest_studies_build(run, tmp_path):
    write_csv(
        tmp_path / "tiny.csv", [{"text": f"word{n}", "label": "ab"[n % 2]} for n in range(10)]
    )
    assert "is not shown to beat chance" in run("report", "tiny.csv").stdout


def test_predictions_alone_make_a_study(run, tmp_path):
    records = rows(120, "abc")
    write_csv(tmp_path / "test.csv", records)
    write_csv(tmp_path / "llm.csv", [{"id": row["id"], "label": row["label"]} for row in records])
    assert run("report", "test.csv", "--predictions", "llm=llm.csv").exit_code == 0
    results = results_of(tmp_path / "site")
    assert (results["best"], list(results["models"])) == (None, ["majority", "chance", "llm"])
    assert results["figures"]["llm.accuracy"]["n"] == 120
    assert "needs training rows" in (tmp_path / "site/evaluation/index.html").read_text(
        encoding="utf-8"
    )
    assert (
        run("report", "test.csv", "--predictions", "llm=llm.csv", "--models", "sgd").exit_code == 2
    )


@pytest.mark.parametrize("command", [[], ["predict"]])
def test_h_asks_for_help(run, command):
    short, long = run(*command, "-h"), run(*command, "--help")
    assert (short.exit_code, short.stdout) == (0, long.stdout)


def test_bad_input_is_one_message_with_status_two(run):
    result = run("report", "absent.csv")
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1] == "error: absent.csv does not exist."


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of peak memory")
def test_a_file_that_unpacks_without_end_is_refused_in_little_memory_and_time(tmp_path):
    (bomb := tmp_path / "data.csv.gz").write_bytes(gzip.compress(b"a" * 2**24) * 120)
    peak = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))"
    script = f"{peak}; import onrecord.cli.app; onrecord.cli.app.main()"
    command = [sys.executable, "-c", script, "report", bomb]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "unpacks to more than" in done.stderr) == (2, True)
    assert int(re.search(r"VmHWM:\s*(\d+)", done.stdout)[1]) < 1_000_000


def test_init_writes_down_what_it_inferred_and_never_overwrites(run, tmp_path):
    (study := tmp_path / "study").mkdir()
    labels = ['a "}} *b*', "0.5 | `c`\n1,000%"]
    write_csv(study / "my data.csv", rows(200, labels))
    (study / ".gitignore").write_text("mine")
    assert run("init", "study/my data.csv", "--dir", "study", "--models", "sgd").exit_code == 0
    settings = tomllib.loads((study / "onrecord.toml").read_text(encoding="utf-8"))
    assert settings["strict"]
    assert {"files": ["my data.csv"], "text": ["text"], "label": "label"}.items() <= settings[
        "data"
    ].items()
    before = files_in(study / "decisions")
    assert run("build", "study").exit_code == 0
    assert run("init", "study/my data.csv", "--dir", "study").exit_code == 2
    assert files_in(study / "decisions") == before

    (study / "mine").touch()
    subprocess.run(["git", "init", "-q"], cwd=study, check=True)
    status = subprocess.run(
        ["git", "status", "--porcelain"], cwd=study, capture_output=True, text=True
    )
    assert status.stdout.split()[1::2] == [
        ".github/",
        ".gitignore",
        "decisions/",
        "onrecord.toml",
        "site/",
    ]


def test_new_numbers_the_record_and_links_supersession_both_ways(run, study):
    first = study / "decisions/DR-001-first.md"
    before = first.read_text()
    assert (
        run("new", "Try {{ words }}: again?", "--supersedes", "DR-001", "--study", study).exit_code
        == 0
    )
    assert "supersedes: [DR-001]" in (study / "decisions/DR-003-try-words-again.md").read_text()
    assert first.read_text() == before
    assert run("build", study).exit_code == 0
    assert "DR-003, Try {{ words }}: again?" in record_page(study / "site")
    assert "<dd>accepted</dd>" in record_page(study / "site")
    third = study / "decisions/DR-003-try-words-again.md"
    assert "would supersede" in (study / "site/decisions/dr-003/index.html").read_text("utf-8")
    third.write_text(third.read_text().replace("proposed", "accepted"))
    assert run("build", study).exit_code == 0
    assert "<dd>superseded</dd>" in record_page(study / "site")
    assert run("new", "Title", "--supersedes", "DR-009", "--study", study).exit_code == 2


def test_a_frozen_split_holds_as_rows_arrive_and_others_can_train_on_it(run, study):
    assert run("split", study).exit_code == 0
    frozen = {row["id"]: row["part"] for row in read_csv(study / "split.csv")}
    assert {row["id"] for row in read_csv(study / "split/test.csv")} == {
        i for i in frozen if frozen[i] == "test"
    }
    old = read_csv(study / "data.csv")
    new = [
        was | {"id": f"new-{was['id']}", "text": row["text"]}
        for was, row in zip(old, rows(60, seed=5), strict=False)
    ]
    strangers = [
        old[0] | row | {"id": f"s{n}", "thread": f"s{n}"} for n, row in enumerate(rows(50, seed=6))
    ]
    write_csv(study / "data.csv", old + new + strangers)
    settings = study / "onrecord.toml"
    settings.write_text("seed = 7\n" + settings.read_text())
    assert run("split", study).exit_code == 0
    now = {row["id"]: row["part"] for row in read_csv(study / "split.csv")}
    assert frozen.items() <= now.items()
    assert all(now[row["id"]] == frozen[row["id"][4:]] for row in new)
    assert 8 <= sum(now[row["id"]] == "test" for row in strangers) <= 12


@pytest.mark.parametrize("model", ["logreg", "each"])
def test_predict_gives_what_was_evaluated_in_input_order(run, study, model):
    run("split", study)
    held_out = read_csv(study / "split/test.csv")
    write_csv(
        study / "new.csv", [{k: row[k] for k in ("source", "text", "id")} for row in held_out[::-1]]
    )
    given = answers(run("predict", study / "new.csv", "--study", study, "--model", model))
    evaluated = figures_of(Study.open(study), print).results.predictions[model].output
    assert [row["id"] for row in given] == [row["id"] for row in held_out[::-1]]
    assert np.allclose([float(row["probability"]) for row in given], evaluated.scores[::-1, 1])
    assert [row["label"] == "spam" for row in given] == list(evaluated.predicted[::-1] == 1)


def test_predict_takes_the_domain_from_an_option_and_writes_a_submission(run, study):
    (study / "new.json").write_text(json.dumps([{"text": row["text"]} for row in rows(6, seed=3)]))
    predict = ("predict", study / "new.json", "--study", study, "--model", "each")
    assert "Give --domain" in run(*predict).stderr
    assert "'moon' is not one of the domains" in run(*predict, "--domain", "moon").stderr
    web, mail = (answers(run(*predict, "--domain", domain)) for domain in ("web", "mail"))
    assert web != mail
    board = answers(
        run(*predict, "--domain", "web", "--submission", "Id,Predicted", "--number-from", 0)
    )
    assert board == [{"Id": str(n), "Predicted": row["label"]} for n, row in enumerate(web)]


def test_predict_writes_ids_and_labels_verbatim(run, tmp_path):
    study = write_study(tmp_path / "study", rows(200, ["=a", "-b", "@c"]))
    write_csv(
        tmp_path / "new.csv", [{"id": id, "text": rows(1)[0]["text"]} for id in ("=1+1", "007")]
    )
    given = answers(run("predict", "new.csv", "--study", study))
    assert [row["id"] for row in given] == ["=1+1", "007"]
    assert given[0]["label"] in ("=a", "-b", "@c")


def test_a_required_check_fails_the_build_until_it_is_accepted(run, tmp_path):
    noise, checks = rows(300, signal=0), {"require": ["no-signal"]}
    study = write_study(tmp_path / "study", noise, checks=checks)
    assert run("build", study).exit_code == 1
    assert results_of(study / "site")["checks"]["no-signal"]["status"] == "fail"
    write_study(study, noise, checks=checks | {"accept": {"no-signal": "It is a control."}})
    assert run("build", study).exit_code == 0
    assert "It is a control." in (study / "site/index.html").read_text(encoding="utf-8")


def test_the_api_takes_frames_and_estimators(tmp_path):
    frame, mine = pd.DataFrame(rows(300)), make_pipeline(CountVectorizer(), MultinomialNB())
    report = onrecord.report(
        frame[:200], test=frame[200:], models={"mine": mine, "ours": "sgd"}, out=tmp_path / "out"
    )
    accuracy = mine.fit(frame.text[:200], frame.label[:200]).score(
        frame.text[200:], frame.label[200:]
    )
    assert report["mine.accuracy"].value == pytest.approx(accuracy)
    assert report["mine.auc - length.auc"].low > 0
    assert report.summary().filter(model="mine", metric="accuracy")[
        "value"
    ].item() == pytest.approx(accuracy)
    assert f"<td>{accuracy:.3f} (" in report._repr_html_()
    assert report.site.is_file()
    assert str(report["mine.accuracy"]).startswith(f"{accuracy:.3f} (")

    theirs = pd.DataFrame({"id": frame.id[200:], "label": mine.predict(frame.text[200:])})
    again = onrecord.report(
        frame, predictions={"theirs": theirs}, models=["sgd"], out=tmp_path / "out"
    )
    assert again["theirs.accuracy"].value == pytest.approx(accuracy)
