"""A study that version 0.1.0 wrote, on generated rows, opens unchanged. Never edit its files."""

import shutil
from pathlib import Path

import pytest

import onrecord
from corpora import files_in, read_csv, results_of

pytestmark = pytest.mark.usefixtures("no_pictures")

STORED = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    study = shutil.copytree(STORED, tmp_path_factory.mktemp("stored") / "study")
    onrecord.build(study)  # strict, so the claims of its record hold
    return study


def test_its_files_are_left_as_they_were(rebuilt):
    assert files_in(STORED).items() <= files_in(rebuilt).items()


def test_its_frozen_split_is_obeyed(rebuilt):
    tested = {row["id"] for row in read_csv(STORED / "split.csv") if row["part"] == "test"}
    assert results_of(rebuilt / "site")["figures"]["data.test_rows"]["value"] == len(tested)
    assert {row["id"] for row in read_csv(rebuilt / "site-local/errors.csv")} <= tested


def test_its_results_keep_every_key_and_the_figures_that_no_training_decides(rebuilt):
    old, new = results_of(STORED), results_of(rebuilt / "site")
    assert new["format"] == old["format"] == 1
    assert old.keys() <= new.keys()
    for section in ("data", "models", "checks", "figures"):
        assert old[section].keys() <= new[section].keys(), section
    for id in ("theirs.accuracy", "theirs.macro_f1", "majority.accuracy", "data.train_rows"):
        assert new["figures"][id] == pytest.approx(old["figures"][id])
