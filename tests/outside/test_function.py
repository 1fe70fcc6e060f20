"""A study's own function is asked once about each text, whatever happens."""

import json
import shutil
import subprocess
from dataclasses import replace

import pytest

from corpora import evaluation, onrecord_process, rows, write_study
from onrecord.cli.serve import Preview
from onrecord.errors import InputError
from onrecord.evaluation.outside import evaluate_outside
from onrecord.evaluator import Evaluator
from onrecord.study.study import Study

pytestmark = pytest.mark.usefixtures("no_pictures")

ROWS = [row | {"split": "test" if n < 40 else "train"} for n, row in enumerate(rows(100))]
ASK = """
import os
from pathlib import Path

HERE = Path(__file__).parent

def classify(texts):
    for text in texts:
        log = HERE / "calls.log"
        if (HERE / "fault").exists() and log.exists() and log.read_text().count("\\n") == 15:
            exec((HERE / "fault").read_text())
        with log.open("a") as file:
            print(text, file=file)
        yield "**Spam**." if len(text) % 2 else "It is ham"
"""
ACCURACY = sum(["ham", "spam"][len(r["text"]) % 2] == r["label"] for r in ROWS[:40]) / 40


def study_with(folder, code=ASK, records=ROWS, **options):
    write_study(folder, records, models={"llm": {"function": "ask:classify"} | options})
    (folder / "ask.py").write_text(code)
    return folder


def outcome(evaluator):
    return evaluate_outside(evaluator.study, evaluator.setup, print)["llm"]


def asked(folder, may_call=True):
    return outcome(Evaluator.of(Study.open(folder, may_call), print))


def accuracy(evaluated):
    return (evaluated.predictions.output.predicted == evaluated.predictions.truth).mean()


def calls(folder):
    log = folder / "calls.log"
    return log.read_text().splitlines() if log.exists() else []


def test_only_test_texts_are_asked_about_and_only_once(tmp_path, capsys):
    study = study_with(tmp_path, records=[*ROWS, ROWS[0] | {"id": "copy"}], batch_size=16)
    asked(study)
    assert "will make 3 calls to its function, for 40 texts" in capsys.readouterr().err
    shutil.rmtree(study / ".onrecord")
    more = rows(1, seed=5)[0] | {"id": "new", "split": "test"}
    asked(study_with(tmp_path, f"{ASK}\nraise SystemExit", ROWS, title="Renamed"))
    assert "file has changed" in capsys.readouterr().err
    asked(study_with(tmp_path, records=[*ROWS, more]))
    assert "will make 1 call to its function, for 1 text (40 more" in capsys.readouterr().err
    assert sorted(calls(study)) == sorted(row["text"] for row in [*ROWS[:40], more])


def test_a_new_version_or_source_asks_again_and_the_old_answers_stay(tmp_path):
    asked(study := study_with(tmp_path))
    asked(study_with(tmp_path, version="2"))
    assert len(calls(study)) == 80
    assert accuracy(asked(study_with(tmp_path, ASK.replace("% 2", "% 2 == 0")))) == 1 - ACCURACY
    assert accuracy(asked(study_with(tmp_path))) == ACCURACY
    assert len(calls(study)) == 120


@pytest.mark.parametrize(
    ("fault", "raised"),
    [("raise OSError('rate limit')", InputError), ("raise KeyboardInterrupt", KeyboardInterrupt)],
)
def test_a_failure_within_a_batch_loses_nothing(tmp_path, fault, raised):
    (study_with(tmp_path, batch_size=100) / "fault").write_text(fault)
    with pytest.raises(raised) as error:
        asked(tmp_path)
    assert raised is KeyboardInterrupt or "only about 25 texts" in str(error.value)
    (tmp_path / "fault").unlink()
    assert accuracy(asked(tmp_path)) == ACCURACY
    assert len(calls(tmp_path)) == 40


def test_a_killed_build_and_a_torn_line_lose_only_that_answer(tmp_path):
    (study_with(tmp_path) / "fault").write_text("os._exit(9)")
    killed = onrecord_process("build", tmp_path)
    assert (killed.returncode, "will make 40 calls" in killed.stderr) == (9, True)
    (tmp_path / "fault").unlink()
    (stored,) = tmp_path.glob(".answers/*.jsonl")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert accuracy(asked(tmp_path)) == accuracy(asked(tmp_path)) == ACCURACY
    assert len(calls(tmp_path)) == 41

    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.run(["git", "check-ignore", "-q", stored], cwd=tmp_path).returncode == 0
    stored.write_text(stored.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match="format 2, from a newer onrecord"):
        asked(tmp_path)


def test_answers_stored_in_format_1_are_still_found(tmp_path):
    code = "def classify(texts):\n    raise SystemExit\n"
    records = [row | {"split": "train"} for row in ROWS] + [
        {"id": label, "text": f"Café {label}", "label": label, "split": "test"}
        for label in ("ham", "spam")
    ]
    (study_with(tmp_path, code, records, version="1") / ".answers").mkdir()
    lines = [
        {"format": 1, "text": text, "answer": answer, "seconds": 2.0, "module": ""}
        for text, answer in (
            ("db2616635677942d6ff4f8cead75df40", "Ham."),
            ("9167e096cf17140657bdf315193bd0a2", {"label": "spam"}),
        )
    ]
    (tmp_path / ".answers/0a1f451e59d3fe9dcfceefd24aead7d4.jsonl").write_text(
        "\n".join(map(json.dumps, lines))
    )
    evaluated = asked(tmp_path, may_call=False)
    assert (accuracy(evaluated), evaluated.usage.seconds.values.mean()) == (1, 2)


def test_a_preview_makes_no_call(tmp_path):
    preview = Preview(study_with(tmp_path))
    preview.rebuild()
    assert "Run `onrecord build` first, which will make 40 calls" in preview.error
    assert not calls(tmp_path)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 'spam'", "list of 4 texts, and returned a str"),
        ("return ['spam'] * 3", "returned 3 answers"),
        ("yield from ['spam'] * 3", "returned 3 answers"),
        ("yield from ['spam'] * 5", "more answers than that"),
    ],
)
def test_answers_that_do_not_line_up_are_not_stored(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        asked(study_with(tmp_path, f"def classify(texts):\n    {body}\n", batch_size=4))
    assert [path.read_text() for path in tmp_path.glob(".answers/*.jsonl")] == [""]


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"other": {"function": "ask:clasify"}}, "Could not import"),
        ({"other": {"function": "ask:classify", "labels": {"x": "eggs"}}}, "'eggs' is not in"),
        ({"other": {"predictions": "absent.csv"}}, "do not exist"),
        ({"other": {"preset": "logerg"}}, "no model 'logerg'"),
        ({"both": {"cascade": ["nbsvm", "llm"]}}, "needs `target_accuracy`"),
        ({"both": {"cascade": ["nbsvn", "llm"], "target_accuracy": 0.9}}, "Did you mean nbsvm"),
    ],
)
def test_a_slip_in_the_settings_is_found_before_any_call(tmp_path, models, message):
    write_study(study_with(tmp_path), ROWS, models={"llm": {"function": "ask:classify"}} | models)
    with pytest.raises(InputError, match=message):
        Evaluator.of(Study.open(tmp_path), print).results()
    assert not calls(tmp_path)


def test_from_python_an_answer_may_be_a_row_with_scores_and_a_cost(tmp_path):
    async def classify(texts):
        odd = len(texts[0]) % 2
        return [{"p_spam": 0.2 + 0.6 * odd, "usd": 0.01} if texts[0] != ROWS[0]["text"] else None]

    evaluator = evaluation(ROWS, tmp_path, models={"llm": {"function": classify, "cost": "usd"}})
    evaluated = outcome(evaluator)
    was_right = ["ham", "spam"][len(ROWS[0]["text"]) % 2] == ROWS[0]["label"]
    assert accuracy(evaluated) == pytest.approx(ACCURACY - was_right / 40)
    assert (evaluated.usage.cost.values == 0.01).sum() == 39
    evaluator.study = replace(evaluator.study, may_call=False)
    assert accuracy(outcome(evaluator)) == accuracy(evaluated)
