"""`onrecord split`, and what a frozen split does when the data changes under it."""

import pytest

from corpora import files_in, read_csv, rows, write_csv, write_study
from onrecord.errors import InputError
from onrecord.evaluator import Evaluator
from onrecord.study.study import Study

pytestmark = pytest.mark.usefixtures("no_pictures")

PREDICTIONS = {"theirs": {"predictions": "theirs.csv"}}


def numbered(records):
    return [row | {"id": str(number)} for number, row in enumerate(records)]


def read(study):
    return Evaluator.of(Study.open(study), print).setup


def held_out(study):
    setup = read(study)
    return set(setup.dataset.texts.columns[setup.split.test].to_series())


@pytest.fixture
def frozen(run, tmp_path):
    """Row numbers for ids, and a perfect system's predictions."""
    records = numbered(rows(200))
    study = write_study(tmp_path / "study", records)
    assert run("split", study).exit_code == 0
    tested = [records[int(row["id"])] for row in read_csv(study / "split/test.csv")]
    write_csv(study / "theirs.csv", [{"id": r["id"], "prediction": r["label"]} for r in tested])
    return study


@pytest.mark.parametrize(
    "rearranged",
    [
        lambda records: sorted(records, key=lambda row: row["text"]),
        lambda records: [records[1], records[0], *records[2:]],
        lambda records: [rows(1, seed=9)[0], *records],
    ],
    ids=["sorted", "swapped", "inserted"],
)
def test_renumbered_rows_keep_their_part_and_are_never_scored_by_id(run, frozen, rearranged):
    before, records = held_out(frozen), numbered(rearranged(rows(200)))
    write_study(frozen, records)
    assert held_out(frozen) == before
    assert "matched to it by their texts" in " ".join(read(frozen).split.notes)
    assert "row numbers" in run("split", frozen).stderr
    write_study(frozen, records, models=PREDICTIONS)
    with pytest.raises(InputError, match="wrong texts"):
        read(frozen)


def test_a_few_corrected_texts_are_reported_and_keep_their_part(frozen):
    before, records = read(frozen), numbered(rows(200))
    for row in records[:3]:
        row["text"] += " corrected"
    after = read(write_study(frozen, records, models=PREDICTIONS))
    assert set(after.dataset.ids[after.split.test]) == set(before.dataset.ids[before.split.test])
    assert "The text of 3 rows has changed" in " ".join(after.split.notes)


def test_rows_both_sorted_and_rewritten_are_a_question(frozen):
    write_study(frozen, numbered([row | {"text": row["text"].upper()} for row in rows(200)][::-1]))
    with pytest.raises(InputError, match=r"200 ids .* delete the text_hash column"):
        read(frozen)


def test_a_split_of_the_users_is_obeyed_and_kept(run, tmp_path):
    study = write_study(tmp_path / "study", records := rows(100))
    parts = [{"id": r["id"], "part": "train" if n % 4 else "test"} for n, r in enumerate(records)]
    before = write_csv(study / "split.csv", parts).read_bytes()
    for _ in range(2):
        assert "Kept" in run("split", study).stdout
    assert (study / "split.csv").read_bytes() == before
    assert held_out(study) == {row["text"] for row in records[::4]}


def test_a_split_frozen_without_hashes_gains_them(run, frozen):
    before = read_csv(frozen / "split.csv")
    write_csv(frozen / "split.csv", [{"id": row["id"], "part": row["part"]} for row in before])
    (frozen / "split/split.csv").unlink()
    (frozen / "split/.onrecord-split").write_text("")
    assert run("split", frozen).exit_code == 0
    assert read_csv(frozen / "split.csv") == before


def test_data_named_like_the_split_is_read_and_never_overwritten(run, tmp_path):
    records = [row | {"part": "train" if n % 5 else "test"} for n, row in enumerate(rows(100))]
    study = write_study(tmp_path / "study", records, data={"files": "split.csv", "label": "label"})
    (study / "data.csv").rename(study / "split.csv")
    assert len(read(study).dataset) == 100
    before = files_in(study)
    result = run("split", study)
    assert (result.exit_code, "is the study's data" in result.stderr) == (2, True)
    assert files_in(study) == before
