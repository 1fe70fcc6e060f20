"""Splitting by time, and the score over time."""

import re
import shlex
from datetime import datetime

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import TimeSeriesSplit

import onrecord
from corpora import evaluation, files_in, read_csv, results_of, write_csv
from dated import dated_rows
from onrecord.errors import InputError


def timed(records, data=None, **split):
    data = {"time": "sent"} | (data or {})
    return evaluation(records, data=data, split={"method": "time"} | split)


def ids(setup, rows):
    return set(setup.dataset.ids[rows])


def test_test_rows_are_exactly_those_after_the_date_and_their_relatives_are_dropped():
    records = [row | {"author": row["id"]} for row in dated_rows(300)]
    records[3]["text"], records[5]["author"] = records[-1]["text"], records[-2]["author"]
    setup = timed(records, {"group": "author"}, test_after="2025-09-01").setup
    assert ids(setup, setup.split.test) == {r["id"] for r in records if r["sent"] >= "2025-09-02"}
    assert ids(setup, setup.split.final.dropped) == {"r3", "r5"}
    assert "sent" not in setup.dataset.texts.others.columns


def test_the_default_cut_keeps_equal_times_together():
    records = [row | {"sent": row["sent"][:7]} for row in dated_rows(300)]
    setup = timed(records).setup
    assert ids(setup, setup.split.test) == {r["id"] for r in records if r["sent"] >= "2025-11"}


def test_validation_is_scikit_learns_expanding_windows_with_the_latest_first():
    setup = timed(dated_rows(300), folds=3).setup
    expected = [
        [{f"r{place}" for place in side} for side in sides]
        for sides in TimeSeriesSplit(3).split(range(240))
    ]
    found = [[ids(setup, w.train), ids(setup, w.test)] for w in setup.split.final.validation]
    assert found == expected[::-1]


def test_a_window_with_one_class_joins_the_one_before():
    records = dated_rows(300)
    for row in records[195:240]:
        row["label"] = "ham"
    setup = timed(records).setup
    assert ids(setup, setup.split.final.validation[0].test) == {f"r{n}" for n in range(160, 240)}


def test_with_one_training_date_validation_is_random_and_says_so():
    records = [r | {"sent": "2024" if n < 200 else "2025"} for n, r in enumerate(dated_rows(300))]
    results = timed(records).results()
    assert results.figures["data.test_rows"].value == 100
    assert any("at random" in note for note in results.data.notes)
    assert [period.name for period in results.periods.values()] == ["2025"]


def test_a_domain_that_ended_before_validation_began_is_served_by_the_pooled_model():
    records = [r | {"source": "old" if n < 30 else "new"} for n, r in enumerate(dated_rows(300))]
    results = evaluation(
        records,
        data={"time": "sent", "domain": "source"},
        split={"method": "time"},
        models={"each": {"preset": "tfidf_svm", "per_domain": True}},
        experiments={"leak": True},
    ).results()
    assert any("“old”" in note for note in results.models["each"].notes)


@pytest.mark.parametrize(
    ("test_after", "message"),
    [
        ("2031-01-01", "No row comes after.*runs from 2025-01-01"),
        ("2020-01-01", "Every row comes after"),
        ("03/04/2025", "2025-04-03 or 2025-03-04"),
        ("last spring", "cannot be read"),
    ],
)
def test_a_date_that_cannot_cut_the_rows(test_after, message):
    with pytest.raises(InputError, match=message):
        timed(dated_rows(100), test_after=test_after).results()


def test_the_figures_of_a_period_are_those_of_its_rows():
    records = dated_rows(300, signal=0.15)
    evaluator = evaluation(records, data={"time": "sent"}, split={"method": "folds"})
    results, dataset = evaluator.results(), evaluator.setup.dataset
    in_march = dataset.ids.is_in([r["id"] for r in records if r["sent"].startswith("2025-03")])
    march = results.predictions["tfidf_svm"][in_march.to_numpy()]
    figure = results.figures['tfidf_svm.period["2025-03"].macro_f1']
    assert figure.value == pytest.approx(
        f1_score(march.truth, march.output.predicted, average="macro")
    )
    assert figure.low < figure.value < figure.high
    assert len(results.periods) == 12


def test_a_test_set_stands_beside_time_but_not_beside_a_date_to_cut_at(run, tmp_path):
    records = dated_rows(200)
    write_csv(tmp_path / "a.csv", records[::2])
    write_csv(tmp_path / "b.csv", records[1::2])
    options = ["report", "a.csv", "--test", "b.csv", "--time", "sent", "--models", "tfidf_svm"]
    assert "supplied with the data" in run(*options).output
    refused = run(*options, "--test-after", "2025-09-01")
    assert refused.exit_code == 2
    assert "either a test set or a time split" in refused.output


def test_from_init_to_a_frozen_split_a_record_and_a_site_with_no_timestamp(run, tmp_path):
    records = dated_rows(400)
    for row in records:
        row["sent"] = f"{datetime.fromisoformat(row['sent']):%d/%m/%Y %H:%M:%S}"
    write_csv(tmp_path / "mail.csv", records)
    options = "--test-after 01/08/2025 --text text --time sent --time-format day-first"
    given = ["mail.csv", "--models", "tfidf_svm", *shlex.split(options)]
    assert run("report", *given).exit_code == 0
    assert options in (tmp_path / "site/methods/index.html").read_text(encoding="utf-8")
    assert run("init", *given, "--dir", "study").exit_code == 0
    assert run("split", "study").exit_code == 0
    assert "sent" in read_csv(tmp_path / "study/split/train.csv")[0]
    (tmp_path / "study/index.md").write_text(
        '{{ plot("time", models=[tfidf_svm, length], metric="auc") }}\n\n'
        '{{ subject.period["2025-12"].accuracy - subject.period["2025-09"].accuracy }}'
    )
    site = onrecord.build(tmp_path / "study").site.parent

    def scores(folder):
        figures = results_of(folder)["figures"]
        return {id: figure for id, figure in figures.items() if id.endswith(("f1", "_rows"))}

    assert scores(site) == scores(tmp_path / "site")
    assert "AUC on the test rows of each month" in (site / "index.html").read_text(encoding="utf-8")
    published = b"".join(files_in(site).values()).decode(errors="ignore")
    assert "Does it hold over time?" in published
    assert not np.isin(
        [r["sent"][11:] for r in records], re.findall(r"\d\d:\d\d:\d\d", published)
    ).any()

    settings = tmp_path / "study/onrecord.toml"
    settings.write_text(settings.read_text().replace("01/08/2025", "2025-06-30"))
    assert "split.csv names other test rows" in run("build", "study").output
