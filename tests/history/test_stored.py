"""A snapshot of format 1, which every later release must open. Never write it again."""

import json
import shutil
from pathlib import Path

import onrecord

TESTS = Path(__file__).parents[1]


def test_it_gives_its_figures_and_answers(tmp_path):
    study = shutil.copytree(TESTS / "study/format-1", tmp_path / "study")
    shutil.copytree(TESTS / "history/format-1", study / "snapshots")
    header = json.loads((study / "snapshots/v1/snapshot.json").read_bytes())
    report, metric = onrecord.build(study), header["metric"]
    scores = {name: str(report[f"snapshot.v1.{name}.{metric}"]) for name in header["scores"]}
    assert scores == header["scores"]
    assert report[f"rescored.v1.{metric}"].value == report[f"snapshot.v1.subject.{metric}"].value
