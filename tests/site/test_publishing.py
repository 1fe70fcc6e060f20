import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import onrecord
from corpora import files_in, onrecord_process, results_of, rows, write_study


@pytest.mark.parametrize("out", [".", "..", "study", "study/decisions", "study/data.csv"])
def test_a_folder_of_the_users_is_refused_untouched(run, study, out):
    before = files_in(study)
    result = run("build", study, "--out", out)
    assert result.exit_code == 2
    assert "--out" in result.stderr
    assert files_in(study) == before


def test_a_rebuild_drops_its_own_stale_pages_and_keeps_the_users_files(study):
    (study / "site/CNAME").write_text("example.org")
    (study / "decisions/DR-002-length.md").rename(study / "decisions/DR-007-length.md")
    first = study / "decisions/DR-001-first.md"
    first.write_text(first.read_text().replace("DR-002", "DR-007"))
    onrecord.build(study)
    assert (study / "site/CNAME").read_text() == "example.org"
    assert not (study / "site/decisions/dr-002").exists()


def test_a_full_disk_leaves_the_last_site(study, monkeypatch):
    before, write = files_in(study / "site"), Path.write_bytes

    def write_until_full(path, contents):
        if path.name == "results.json" and "local" not in path.parent.name:
            raise OSError(28, "No space left on device")
        return write(path, contents)

    (study / "index.md").write_text("New words")
    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(onrecord.InputError, match="No space left"):
        onrecord.build(study)
    assert files_in(study / "site") == before
    assert not list(study.glob(".site*"))


KILLED = """
import os, pathlib, sys, onrecord
original, calls = getattr(pathlib.Path, sys.argv[2]), iter(range(int(sys.argv[3]), -1, -1))
setattr(pathlib.Path, sys.argv[2], lambda *a: original(*a) if next(calls) else os._exit(9))
onrecord.build(sys.argv[1])
"""


@pytest.mark.parametrize(("step", "survived"), [("write_bytes", 100), ("rename", 1), ("rename", 3)])
def test_the_build_after_a_killed_one_succeeds(study, step, survived):
    (study / "site/CNAME").write_text("example.org")
    before = files_in(study / "site")
    assert (
        subprocess.run([sys.executable, "-c", KILLED, study, step, str(survived)]).returncode == 9
    )
    if survived != 3:  # between the two renames of the swap, the last site waits beside its place
        assert files_in(study / "site") == before
    onrecord.build(study)
    assert files_in(study / "site").keys() == before.keys()
    assert not list(study.glob(".site*"))


def test_two_builds_at_once_leave_one_whole_site(study):
    onrecord_process("build", study)
    before = files_in(study / "site")
    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(lambda _: onrecord_process("build", study), range(3)))
    assert [build.returncode for build in builds] == [0, 0, 0]
    assert files_in(study / "site") == before


def without_timings(site):
    files = {
        n: c
        for n, c in files_in(site).items()
        if not re.search(r"cost-|results.json", n) and b"Training time" not in c[:200]
    }
    timed = (
        rb'<figure class="plot">\s*<div role="img" aria-label="[^"]* for (under )?[\d.]+ '
        rb"m?s.*?</figure>|(under )?[\d.]+ m?s\b"
    )
    figures = {
        id: figure for id, figure in results_of(site)["figures"].items() if "seconds" not in id
    }
    return {
        name: re.sub(timed, b"", contents, flags=re.DOTALL) for name, contents in files.items()
    }, figures


def test_the_site_is_the_same_whatever_the_row_order_folder_threads_or_locale(tmp_path):
    records, sites = rows(300), []
    for turn, name in enumerate(["one", "ünï code"]):
        shuffled = random.Random(turn).sample(records, len(records))
        study = write_study(tmp_path / name, shuffled, "# Café\n\n{{ best.auc }}", models={})
        machine = {"POLARS_MAX_THREADS": str(1 + 2 * turn), "PYTHONHASHSEED": str(turn)}
        ascii_only = {} if turn else {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        assert (
            onrecord_process("build", study, env=os.environ | machine | ascii_only).returncode == 0
        )
        sites.append(without_timings(study / "site"))
    assert sites[0] == sites[1]
