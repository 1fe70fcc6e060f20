import os
import subprocess
import sys

import pytest

import onrecord
from corpora import files_in, read_csv, results_of, rows, write_csv, write_study
from onrecord import cache
from onrecord.evaluator import Evaluator
from onrecord.study import fingerprint
from onrecord.study.study import Study

pytestmark = pytest.mark.usefixtures("no_pictures")


def trained(result):
    assert result.exit_code == 0, result.stderr
    return [line.split()[-1] for line in result.stderr.splitlines() if "Training" in line]


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_cached_build_equals_the_cold_one(run, study, built_study):
    assert trained(run("build", study)) == []
    assert files_in(study / "site") == files_in(built_study / "site")


def test_a_prose_edit_loads_no_heavy_library(study):
    script = "import sys, onrecord; onrecord.build(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, study]
    subprocess.run(command, check=True, capture_output=True)
    edit(study / "decisions/DR-001-first.md", "Ship the SVM", "Ship it")
    loaded = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    assert not {"sklearn", "polars", "jax", "scipy", "matplotlib"} & set(loaded)
    assert "Ship it" in (study / "site/index.html").read_text(encoding="utf-8")


def test_changing_one_model_fits_that_model_alone(run, study):
    edit(study / "onrecord.toml", "[models.logreg]", "[models.logreg]\nC = 5.0")
    assert trained(run("build", study)) == ["logreg"]
    assert results_of(study / "site")["figures"]["logreg.settings.C"]["value"] == 5


def test_changed_data_or_software_is_never_served_from_the_cache(run, study, monkeypatch):
    write_csv(study / "data.csv", read_csv(study / "data.csv")[:-1])
    assert "logreg" in trained(run("build", study))
    assert results_of(study / "site")["data"]["rows"] == 999
    (study / "packages/numpy-99.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(study / "packages")
    monkeypatch.setattr(fingerprint, "software_key", fingerprint.software_key.__wrapped__)
    assert "logreg" in trained(run("build", study))


def test_a_change_to_the_studys_own_code_refits_its_estimator(tmp_path):
    study = write_study(tmp_path, rows(100), models={"mine": {"estimator": "own:model"}, "sgd": {}})
    (study / "own.py").write_text(
        "from sklearn.dummy import DummyClassifier as D\nfrom answer import ANSWER\nmodel "
        "= D(strategy='constant', constant=ANSWER)"
    )
    for answer, recall in (("ham", 1), ("spam", 0)):
        (study / "answer.py").write_text(f"ANSWER = {answer!r}")
        onrecord.build(study)
        assert results_of(study / "site")["figures"]["mine.label.ham.recall"]["value"] == recall


def test_a_change_to_a_package_outside_the_study_refits_its_estimator(tmp_path, monkeypatch):
    (package := tmp_path / "library/team_models").mkdir(parents=True)
    (tmp_path / "study").mkdir()
    monkeypatch.syspath_prepend(package.parent)
    models = {"mine": {"estimator": "team_models.constant:model"}, "sgd": {}}
    study = write_study(tmp_path / "study", rows(100), models=models)
    for answer, recall in (("ham", 1), ("spam", 0)):
        (package / "constant.py").write_text(
            "from sklearn.dummy import DummyClassifier\n"
            f"model = DummyClassifier(strategy='constant', constant={answer!r})"
        )
        onrecord.build(study)
        assert results_of(study / "site")["figures"]["mine.label.ham.recall"]["value"] == recall


@pytest.mark.skipif(sys.platform != "linux", reason="it needs links and names of any bytes")
def test_the_cache_sees_through_linked_class_folders(tmp_path):
    study = write_study(tmp_path / "study", rows(1), data={"files": "texts"})
    (study / "texts").mkdir()
    for label in ("ham", "spam"):
        (tmp_path / "store" / label).mkdir(parents=True)
        (tmp_path / "store" / label / "up").symlink_to("..")
        (tmp_path / "store" / label / "back").symlink_to(study / "texts" / label)
        (study / "texts" / label).symlink_to(tmp_path / "store" / label)
    for count in (40, 50):
        for row in rows(count):
            (tmp_path / "store" / row["label"] / f"{row['id']}.txt").write_text(row["text"])
        assert len(Evaluator.of(Study.open(study), print).setup.dataset.ids) == count
    before = fingerprint.dataset_key(Study.open(study))
    (tmp_path / "store/ham" / os.fsdecode(b"caf\xe9.txt")).write_text("one more")
    assert fingerprint.dataset_key(Study.open(study)) != before


def test_a_damaged_cache_is_rebuilt(run, study):
    before = results_of(study / "site")["figures"]["logreg.auc"]
    for turn, path in enumerate(sorted((study / ".onrecord").glob("*.pickle"))):
        path.write_bytes(path.read_bytes()[: turn % 3 * 50])
    assert "logreg" in trained(run("build", study))
    assert results_of(study / "site")["figures"]["logreg.auc"] == before


def test_the_cache_does_not_grow_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SPARE_BYTES", 3_500)
    (tmp_path / "model.pickle").write_bytes(bytes(9000))
    for turn in range(20):
        store = cache.Cache(tmp_path)
        store.get((turn,), lambda: bytes(1000))
        store.trim()
    assert len(list(tmp_path.glob("*.pickle"))) == 4 + 1
    assert (tmp_path / "model.pickle").exists()
    assert store.read((19,))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("titel = 'x'", "unknown setting 'titel'. Did you mean title"),
        ("[data]\nlable = 'x'", "unknown setting 'data.lable'. Did you mean label"),
        ("seed = 'soon'", "seed: .*integer.*'soon'"),
        ("metric = 'f2'", "metric: .*macro_f1"),
        ("format = 2", "format: "),
        ("title = \n", "line 1"),
        ("seed = 1\rstrict = true", "CR alone"),
        ("seed =\xa01", "no-break space"),
        ("[checks]\nrequire = ['leaks']", "no check 'leaks'"),
        ("[models.my-model]", "cannot cite 'my-model'"),
        ("[reported.x]\nsource = 'a'\ncount = 3", "count and total"),
        ("[site]\naccent = 'red; x: y'", "site.accent"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, line, message):
    (tmp_path / "onrecord.toml").write_bytes(line.encode())
    with pytest.raises(onrecord.InputError, match=f"onrecord.toml: .*{message}"):
        onrecord.build(tmp_path)
