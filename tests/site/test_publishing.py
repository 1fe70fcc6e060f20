import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

import onrecord
from corpora import files_in, onrecord_process, results_of, rows, write_study
from onrecord.cli.serve import Preview

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs links and file modes")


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


def test_a_build_and_a_preview_take_turns_and_leave_no_lock(study, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    onrecord.build(study)
    preview, write, previews = Preview(study), Path.write_bytes, []

    def start_a_preview_halfway(path, contents):
        if path.name == "results.json" and not previews:
            previews.append(pool.submit(preview.rebuild))
            wait(previews, timeout=1.5)
        return write(path, contents)

    before = files_in(study / "site-local")
    monkeypatch.setattr(Path, "write_bytes", start_a_preview_halfway)
    with ThreadPoolExecutor() as pool:
        onrecord.build(study)
    assert preview.error == ""
    assert files_in(study / "site-local") == before
    assert list(scratch.iterdir()) == []


def test_a_repository_in_the_site_survives_a_build(study):
    subprocess.run(["git", "init", "-q"], cwd=study / "site", check=True)
    (study / "site/downloads/empty").mkdir()
    onrecord.build(study)
    found = subprocess.run(
        ["git", "rev-parse", "--git-dir"], cwd=study / "site", capture_output=True, text=True
    )
    assert found.stdout == ".git\n"
    assert (study / "site/downloads/empty").is_dir()


def test_notes_in_a_worksheet_are_kept_beside_the_fresh_list(study):
    sheet = study / "site-local/label-issues.csv"
    fresh = sheet.read_bytes()
    sheet.write_bytes(fresh + b"r1,checked with Ann\r\n")
    for _ in range(2):
        assert "Today's list is label-issues-2.csv" in " ".join(onrecord.build(study).notes)
    assert sheet.read_bytes() == fresh + b"r1,checked with Ann\r\n"
    assert (study / "site-local/label-issues-2.csv").read_bytes() == fresh
    sheet.unlink()
    onrecord.build(study)
    assert [path.name for path in sheet.parent.glob("label-issues*")] == [sheet.name]


def test_an_edited_page_stops_the_build_but_line_endings_do_not(run, study):
    home = study / "site/index.html"
    home.write_bytes(home.read_bytes().replace(b"\n", b"\r\n"))
    (study / "index.md").write_text("New words")
    assert run("build", study).exit_code == 0
    home.write_bytes(edited := home.read_bytes().replace(b"New words", b"My words"))
    assert "'index.html'" in run("build", study).stderr
    assert home.read_bytes() == edited


def test_a_site_with_a_manifest_of_names_alone_is_replaced_and_its_notes_kept(study):
    for copy in (study / "site", study / "site-local"):
        (copy / "stale.html").write_text("old")
        (copy / "index.html").write_text("old")
        names = sorted(files_in(copy).keys() - {".onrecord-site"})
        (copy / ".onrecord-site").write_text("\n".join(names))
    written = (study / "site-local/results.json").stat().st_mtime
    for name, seconds_later in (("errors.csv", -1), ("label-issues.csv", 60)):
        (study / "site-local" / name).write_text("old")
        os.utime(study / "site-local" / name, (written, written + seconds_later))
    onrecord.build(study)
    assert b"old" not in files_in(study / "site").values()
    left = [name for name, text in files_in(study / "site-local").items() if text == b"old"]
    assert left == ["label-issues.csv"]


@posix_only
def test_texts_are_private_from_the_start_and_a_chosen_mode_stays(study):
    modes = [(study / name).stat().st_mode & 0o777 for name in ("site-local", ".onrecord")]
    assert modes == [0o700, 0o700]
    (study / "site-local").chmod(0o750)
    onrecord.build(study)
    assert (study / "site-local").stat().st_mode & 0o777 == 0o750


@pytest.mark.parametrize(
    "command",
    [
        "report data.csv",
        "report data.csv --out news-local",
        "build --out news",
        "build --out site/more",
        "build --out site-local",
    ],
)
def test_one_site_never_takes_the_place_of_another(run, study, monkeypatch, command):
    shutil.copytree(study / "site", study / "news-local")
    monkeypatch.chdir(study)
    before = files_in(study)
    result = run(*command.split())
    assert (result.exit_code, "--out" in result.stderr) == (2, True)
    assert files_in(study) == before


@posix_only
@pytest.mark.parametrize("out", ["loop", "loop/site"])
def test_a_loop_of_links_is_no_destination(run, study, out):
    Path("loop").symlink_to("loop")
    assert "symbolic links" in run("build", study, "--out", out).stderr
    assert "symbolic links" in run("init", study / "data.csv", "--dir", out).stderr


def without_timings(site):
    files = {
        n: c
        for n, c in files_in(site).items()
        if not re.search(r"cost-|results.json|onrecord-site", n) and b"Training time" not in c[:200]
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
