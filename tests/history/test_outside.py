"""Snapshots of a subject that onrecord did not train."""

import random

import onrecord
from corpora import rows, write_csv, write_study

ROWS = [row | {"split": "test" if n < 120 else "train"} for n, row in enumerate(rows(200))]
ASK = """
from pathlib import Path

def classify(texts):
    Path(__file__).with_name("called").touch()
    return ["spam" if len(text) % 2 else "I cannot say" for text in texts]
"""


def test_repeated_runs_are_stored_whole_and_a_worse_file_fails_the_gate(tmp_path, run):
    def write_runs(wrong):
        for number in range(3):
            draw = random.Random(number)
            answers = [
                {"id": row["id"], "label": "Sorry." if draw.random() < wrong else row["label"]}
                for row in ROWS[:120]
            ]
            write_csv(tmp_path / f"run-{number}.csv", answers)

    write_study(tmp_path, ROWS, models={"llm": {"predictions": "run-*.csv"}}, subject="llm")
    write_runs(wrong=0.05)
    assert "but not the model itself" in run("snapshot", "v1").stdout
    report = onrecord.build(tmp_path)
    assert report["rescored.v1.accuracy"][3:6] == report["llm.accuracy"][3:6]
    write_runs(wrong=0.3)
    worse = run("diff", "--fail-if-worse", "0.02")
    assert (worse.exit_code, "this counts the first" in worse.stdout) == (1, True)


def test_diff_makes_no_call(tmp_path, run):
    write_study(tmp_path, ROWS, models={"llm": {"function": "ask:classify"}}, subject="llm")
    (tmp_path / "ask.py").write_text(ASK)
    assert run("snapshot", "v1").exit_code == 0
    (tmp_path / "called").unlink()
    assert "0 fixed and 0 broken" in run("diff").stdout
    write_csv(tmp_path / "data.csv", [*ROWS, rows(1, seed=9)[0] | {"id": "x", "split": "test"}])
    assert (run("diff").exit_code, (tmp_path / "called").exists()) == (2, False)
