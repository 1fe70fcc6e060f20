"""One study through its life: a decision, more rows, mended labels, and a worse model."""

import json
import re
import shutil
import subprocess
import zipfile

import pytest
import yaml
from sklearn.metrics import accuracy_score, f1_score

import onrecord
from corpora import files_in, read_csv, results_of
from onrecord.site.templating import BUILT_IN
from story import FIRST_ROWS, ROWS, text_of


@pytest.fixture
def lived(story, tmp_path):
    return shutil.copytree(story.folder, tmp_path / "study")


def test_a_pinned_record_keeps_its_figures_plots_and_tables(story):
    def evidence(site):
        page = (site / "decisions/dr-001/index.html").read_text(encoding="utf-8")
        article = re.search(r"<article>(.*)</article>", page, re.DOTALL)[1]
        return re.sub(r' ?<a class="(badge|tested).*?</a>', "", article)

    assert evidence(story.folder / "site") == evidence(story.first_site)
    recorded = results_of(story.first_site)["figures"]["tfidf_svm.accuracy"]["value"]
    assert f"{recorded:.3f}" in text_of(story.folder / "site/decisions/dr-001/index.html")
    assert results_of(story.folder / "site")["figures"]["tfidf_svm.accuracy"]["value"] != recorded


def test_a_claim_that_lapses_is_raised_and_fails_nothing(story):
    site = story.folder / "site"
    record = text_of(site / "decisions/dr-001/index.html")
    assert "It beats length✓ still holds" in record
    assert "The data is small held then, no longer holds" in record
    assert "A decision to revisit" in record
    for page in ("index.html", "decisions/index.html", "history/index.html"):
        assert "1 decision to revisit" in text_of(site / page)
        assert "revisit" not in text_of(story.first_site / page)
    assert "revisit: DR-001" in story.said["build"]
    assert "data.rows < 500" in story.said["build"]


def test_a_claim_about_a_dropped_model_cannot_be_tested_today(lived):
    settings = lived / "onrecord.toml"
    settings.write_text(settings.read_text().replace("tfidf_svm", "logreg"))
    onrecord.build(lived)
    record = text_of(lived / "site/decisions/dr-001/index.html")
    assert "It beats length✓ cannot be tested today" in record


def test_the_old_subject_is_rescored_as_its_own_file_scores_those_rows(lived, run):
    assert run("split", lived).exit_code == 0
    parts = {row["id"]: row["part"] for row in read_csv(lived / "split.csv")}
    test = [row for row in read_csv(lived / "data.csv") if parts[row["id"]] == "test"]
    old = onrecord.load(lived / "snapshots/DR-001/subject.onrecord")
    truth, answers = [row["label"] for row in test], old.predict([row["text"] for row in test])
    report = onrecord.build(lived)
    assert report['rescored["DR-001"].test_rows'].value == len(test)
    assert report['rescored["DR-001"].accuracy'].value == pytest.approx(
        accuracy_score(truth, answers)
    )
    assert report['rescored["DR-001"].macro_f1'].value == pytest.approx(
        f1_score(truth, answers, average="macro")
    )
    today = report.model().predict([row["text"] for row in test])
    fixed = sum(a != t == b for a, b, t in zip(answers, today, truth, strict=True))
    broken = sum(a == t != b for a, b, t in zip(answers, today, truth, strict=True))
    assert f"{fixed} fixed and {broken} broken" in run("diff", "DR-001", "--study", lived).stdout


def test_diff_counts_the_rows_and_keeps_a_reviewers_order(story):
    said = story.said["diff after more rows"]
    assert f"from {FIRST_ROWS}: {len(ROWS) - FIRST_ROWS} added, 0 removed and 12 relabelled" in said
    assert re.search(r"test rows, from \d+: \d+ added, 0 removed", said)
    assert "The change of test set moves" in said
    titles = re.findall(r"^(Data|Settings|Subject|Checks|Rows)$", said, re.MULTILINE)
    assert titles == ["Data", "Settings", "Subject", "Checks", "Rows"]


def test_the_gate_catches_a_worse_model_and_only_that(story, run):
    def gate(margin, *names):
        return run("diff", *names, "--study", story.folder, "--fail-if-worse", margin)

    worse = gate(0.01, "grown", "shrunken")
    assert (worse.exit_code, "The gate fails" in worse.stdout) == (1, True)
    assert re.search(r"max_features +not set +12", worse.stdout)
    assert "any change is the model's" in worse.stdout
    assert "The change of test set" not in worse.stdout
    wide = gate(0.9, "grown", "shrunken")
    assert (wide.exit_code, "shown not to be worse" in wide.stdout) == (0, True)
    assert "too small" not in wide.stdout
    assert "is better than" in gate(0, "shrunken").stdout
    same = gate(0, "grown", "today")
    assert (same.exit_code, "0 fixed and 0 broken" in same.stdout) == (0, True)
    assert "test set is too small" in same.stdout


def test_snapshot_figures_pair_only_on_the_same_rows(story):
    report = onrecord.build(story.folder)
    assert report["snapshot.grown.best.accuracy"].value == report["best.accuracy"].value
    across = report["snapshot.shrunken.subject.accuracy - tfidf_svm.accuracy"]
    assert across[3:6] == pytest.approx(report["rescored.shrunken.accuracy - best.accuracy"][3:6])
    assert across.high < 0
    with pytest.raises(onrecord.InputError, match=r"share some rows.*rescored"):
        report['snapshot["DR-001"].best.accuracy - best.accuracy']
    with pytest.raises(onrecord.InputError, match=r"no snapshot 'grwn'. Did you mean grown"):
        report["snapshot.grwn.best.accuracy"]


def test_the_history_page(story):
    site = story.folder / "site"
    page = text_of(site / "history/index.html")
    assert "Of 3 snapshots, 2 used the same test rows as today" in page
    assert page.count("test set changed") == 2  # on one entry, and in the plot's key
    assert "The gate" not in text_of(site / "history/snapshots/shrunken/index.html")
    assert "is worse than in the snapshot grown" in text_of(
        site / "history/snapshots/shrunken/index.html"
    )
    for path in site.rglob("*.html"):
        for link, anchor in re.findall(r'href="([^":#]*)#?([^":]*)"', path.read_text("utf-8")):
            target = path.parent / link if link else path
            assert target.exists(), (path, link)
            assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), (path, anchor)


def test_no_text_id_group_or_path_is_stored_or_published(story):
    def opened(path):
        if not zipfile.is_zipfile(path):
            return path.read_bytes()
        with zipfile.ZipFile(path) as archive:
            return b"\n".join(map(archive.read, archive.namelist()))

    paths = [*(story.folder / "snapshots").rglob("*"), *(story.folder / "site").rglob("*")]
    stored = b"\n".join(opened(path) for path in paths if path.is_file())
    secrets = [" ".join(row["text"].split()[:5]) for row in ROWS[::9]]
    secrets += ["case-", "author-", "qxsecret", str(story.folder.parent)]
    assert [s for s in secrets if s.encode() in stored or s.encode("utf-32-le") in stored] == []


@pytest.mark.parametrize("name", ["../x", "a/b", "", ".git", "today", "NUL", "GROWN", "grown"])
def test_a_bad_or_taken_name_changes_nothing(story, run, name):
    before = files_in(story.folder / "snapshots")
    result = run("snapshot", name, "--study", story.folder)
    assert (result.exit_code, "snapshot" in result.stderr) == (2, True)
    assert files_in(story.folder / "snapshots") == before
    assert not (story.folder / "x").exists()


def test_a_snapshot_that_cannot_be_finished_leaves_nothing(lived, run, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    before = files_in(lived / "snapshots"), files_in(lived / "decisions")
    (lived / "decisions/DR-002-next.md").write_text("# Next\n")
    monkeypatch.setattr("onrecord.history.writing.header_of", full_disk)
    for command in (("snapshot", "v9"), ("accept", "2")):
        result = run(*command, "--study", lived)
        assert (result.exit_code, "No space left" in result.stderr) == (2, True)
    assert files_in(lived / "snapshots") == before[0]
    assert files_in(lived / "decisions") == before[1] | {"DR-002-next.md": b"# Next\n"}


@pytest.mark.parametrize(
    ("file", "harm", "message"),
    [
        ("results.zip", lambda raw: raw[:-40], "damaged"),
        ("rows.zip", None, "lacks rows.zip"),
        ("snapshot.json", None, "lacks snapshot.json"),
        ("subject.onrecord", lambda raw: b"", "damaged"),
        ("snapshot.json", lambda raw: b"<<<<<<< HEAD\n" + raw, "damaged"),
        ("snapshot.json", lambda raw: raw.replace(b'"number": 1', b'"number": 7'), "changed"),
        ("snapshot.json", lambda raw: raw.replace(b'"format": 1', b'"format": 2'), "newer"),
    ],
)
def test_a_damaged_snapshot_is_named_and_the_site_stays(lived, run, file, harm, message):
    path, site = lived / "snapshots/DR-001" / file, files_in(lived / "site")
    path.write_bytes(harm(path.read_bytes())) if harm else path.unlink()
    result = run("build", lived)
    assert (result.exit_code, message in result.stderr, "DR-001" in result.stderr) == (
        2,
        True,
        True,
    )
    assert files_in(lived / "site") == site


def test_a_missing_snapshot_names_the_record(lived, run):
    shutil.rmtree(lived / "snapshots/DR-001")
    assert re.search(r"first.md:\d: as_of: There is no snapshot", run("build", lived).stderr)


def test_windows_line_endings_do_not_damage_a_snapshot(lived, run):
    header = lived / "snapshots/grown/snapshot.json"
    header.write_bytes(header.read_bytes().replace(b"\n", b"\r\n"))
    assert run("diff", "DR-001", "grown", "--study", lived).exit_code == 0
    assert json.loads(header.read_bytes())["format"] == 1


def test_the_workflows_gate_compares_committed_snapshots_without_the_data(story, lived, run):
    def git(*arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *who, *arguments], cwd=lived, check=True, capture_output=True)

    def gate():
        workflow = yaml.safe_load((BUILT_IN / "starter/pages.yml").read_text(encoding="utf-8"))
        job = workflow["jobs"]["gate"]
        command = (
            job["steps"][-1]["run"].partition(" | ")[0].replace('"$MARGIN"', job["env"]["MARGIN"])
        )
        return run(*command.split()[1:], "--study", lived)

    with_data = run("diff", "DR-001", "grown", "--study", lived).stdout
    (lived / "data.csv").unlink()
    assert "cannot be run" not in run("diff", "DR-001", "shrunken", "--study", lived).stdout
    assert run("diff", "DR-001", "grown", "--study", lived).stdout == with_data
    assert with_data.replace("grown", "today").split() == story.said["diff after more rows"].split()
    assert "onrecord diff OLD NEW" in run("diff", "--study", lived).stderr
    git("init")
    git("add", "snapshots/DR-001", "snapshots/grown")
    git("commit", "-m", "Base")
    git("add", "snapshots")
    git("commit", "-m", "Shrink the model")
    failed = gate()
    assert (failed.exit_code, failed.stdout.split("\n")[0]) == (1, "## From grown to shrunken")
    assert "| Macro-F1 |" in failed.stdout
    assert failed.stdout.count("The settings that changed") == 1
    git("commit", "--allow-empty", "-m", "Reword a record")
    assert (gate().exit_code, "adds no snapshot" in gate().stdout) == (0, True)

    # A snapshot from another branch may be older than the base's.
    git("rm", "-r", "--cached", "snapshots/grown")
    git("commit", "-m", "A base without it")
    git("add", "snapshots")
    git("commit", "-m", "Merge it")
    assert gate().stdout.startswith("## From shrunken to grown")
