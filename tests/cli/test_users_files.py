"""No command loses a file of the user's, or hands one to git."""

import os
import random
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import onrecord
from corpora import files_in, results_of, rows, write_csv, write_study
from onrecord.cli.serve import Preview

pytestmark = pytest.mark.usefixtures("no_pictures")

TEMPTING = [
    *("split.csv", ".split.csv.next", "split/train.csv", "split/test.csv", "split/split.csv"),
    *("split/.gitignore", "split/notes.txt", ".onrecord/.gitignore", ".onrecord/model.pickle"),
    *("site/CNAME", "site/index.html", "site/downloads/mine.csv", "site/.git/HEAD", "site/mine"),
    *("site/decisions/dr-002", "site-local/errors.csv", "site-local/errors-2.csv"),
    *("site-local/label-issues.csv", "site-local/data/index.html", "site-local/static/notes.txt"),
    *("news/index.html", "news-local/errors.csv", "inner/.github/workflows/pages.yml"),
    *("inner/decisions/DR-001-which-model-to-ship.md", "decisions/.DR-001-first.md.next"),
]
# The names under which a file of the user's stops a command.
BLOCKING = (
    *("site/index", "site/decisions", "site-local/data"),
    *("split/train", "split/test", "split/split"),
)
COMMANDS = [
    *("build", "build --out news", "split", "serve", "predict data.csv"),
    *("new Next --supersedes DR-001", "report data.csv --models sgd --holdout"),
    "init data.csv --dir inner --models sgd --holdout",
]


@pytest.fixture(scope="module")
def small_study(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("small"), rows(60), "# First\n")
    onrecord.build(folder)
    return folder


def plant(path, draw):
    """Edit the file if it is there, and write it if not."""
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        return False
    if path.name == "split.csv":
        parts = [{"id": f"r{n}", "part": "train" if n % 3 else "test"} for n in range(60)]
        path.parent.mkdir(exist_ok=True)
        return bool(write_csv(path, parts))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(f"mine {draw.getrandbits(32):x}\n")
    return True


def succeeds(run, command):
    if command == "serve":
        (preview := Preview(Path())).rebuild()
        assert "Traceback" not in preview.error
        return not preview.error
    status = run(*command.split()).exit_code
    assert status in (0, 2)
    return status == 0


@pytest.mark.parametrize("seed", range(4))
def test_no_command_changes_a_file_that_the_user_wrote_or_edited(
    run, small_study, tmp_path, monkeypatch, seed
):
    study, draw = shutil.copytree(small_study, tmp_path / "study"), random.Random(seed)
    monkeypatch.chdir(study)
    mine = {"data.csv", "onrecord.toml", "decisions/DR-001-first.md"}
    names, done = draw.sample(TEMPTING, len(TEMPTING)), 0
    for command in draw.sample(COMMANDS, len(COMMANDS)) + ["build", "split"] * 7:
        planted = {name for name in names[:2] if plant(study / name, draw)}
        names, mine = names[2:], mine | planted
        before = files_in(study)
        succeeded = succeeds(run, command)
        after = files_in(study)
        assert [name for name in mine if after.get(name) != before[name]] == [], command
        done += succeeded
        if not succeeded:  # do as a refusal says, so that later commands get further
            for name in [name for name in mine if name.startswith(BLOCKING)]:
                (study / name).unlink()
                mine.remove(name)
    assert done >= 8


def staged_by_git(repository):
    isolated = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": str(repository)}
    subprocess.run(["git", "add", "."], cwd=repository, check=True, env=isolated)
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=repository, text=True)
    return set(listing.split("\0")[:-1])


@pytest.mark.parametrize("folder", ["study/", ""])
def test_git_takes_the_whole_site_and_none_of_the_data(run, tmp_path, folder):
    subprocess.run(["git", "init", "-q"], check=True)
    (tmp_path / ".gitignore").write_text("downloads/\nlib/\nparts/\n/site\ndata/\n*.json")
    (tmp_path / "raw").mkdir()
    records = rows(100, shares=[2, 1])
    write_csv(tmp_path / "raw/re[v]iews #1.csv", records[:70])
    write_csv(tmp_path / "held.csv", records[70:])
    data = ("raw/re[v]iews #1.csv", "--test", "held.csv", "--models", "sgd")
    said = run("init", *data, "--dir", folder or ".").stdout
    study = tmp_path / folder
    assert (run("split", study).exit_code, run("build", study).exit_code) == (0, 0)
    written = [".gitignore", "onrecord.toml", ".github/workflows/pages.yml"]
    written += [
        f"{part}/{name}" for part in ("site", "decisions") for name in files_in(study / part)
    ]
    assert staged_by_git(tmp_path) == {".gitignore", *(folder + name for name in written)}

    assert "positive" not in tomllib.loads((study / "onrecord.toml").read_text("utf-8"))["data"]
    assert "positive: “spam”" in said
    assert results_of(study / "site")["data"]["positive"] == "spam"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a name is always Unicode")
def test_a_file_name_that_is_not_utf8_gives_a_site_or_a_plain_error(run, tmp_path):
    data = write_csv(tmp_path / os.fsdecode(b"caf\xe9.csv"), rows(60))
    assert run("report", data, "--models", "sgd", "--holdout").exit_code == 0
    assert results_of(tmp_path / "site")["data"]["rows"] == 60
    assert "Rename it" in run("init", data, "--models", "sgd").stderr


def test_init_writes_down_a_positive_class_that_was_declared(run, tmp_path):
    write_csv(tmp_path / "data.csv", rows(60, shares=[2, 1]))
    assert run("init", "data.csv", "--positive", "ham", "--models", "sgd").exit_code == 0
    assert tomllib.loads((tmp_path / "onrecord.toml").read_text())["data"]["positive"] == "ham"
