"""With a real encoder, all-MiniLM-L6-v2, which is downloaded once."""

import json
import shutil
import threading
import tomllib
import zipfile
from collections import Counter
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import onrecord
from corpora import evaluation, files_in, read_csv, results_of, write_csv
from onrecord.cli.app import app
from onrecord.errors import InputError
from onrecord.evaluator import Evaluator
from onrecord.fitted import predictor_of
from onrecord.history.snapshots import Snapshots
from onrecord.models.fitting import score_rows
from onrecord.models.pretrained.choice import ENGLISH, REVISIONS
from onrecord.study.study import Study
from onrecord.text.pretrained import hub, vectors
from onrecord.text.pretrained.checkpoint import Checkpoint
from onrecord.text.pretrained.encoder import SentenceEncoder
from onrecord.text.store import FeatureStore
from onrecord.text.texts import Texts
from onrecord.text.tokens import tokenise
from sentences import UNSEEN, need_the_extra, sentences

LONG = "the dog and the horse " * 60
STORED = Path(__file__).parents[1] / "shipping/format-1/pretrained"


@pytest.fixture(scope="module", autouse=True)
def real():
    need_the_extra()
    return hub.snapshot(ENGLISH, REVISIONS[ENGLISH])


@pytest.fixture(scope="module")
def shallow(real, tmp_path_factory):
    """A folder with the real encoder's first layer alone, which trains six times as fast."""
    from transformers import AutoModel

    folder = shutil.copytree(real, tmp_path_factory.mktemp("private") / "shallow")
    AutoModel.from_pretrained(real, num_hidden_layers=1).save_pretrained(folder)
    edit(folder / "config.json", _name_or_path=str(folder))
    edit(folder / "tokenizer_config.json", special_tokens_map_file=str(folder / "absent.json"))
    return folder


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def spy_on_encoding(monkeypatch):
    from onrecord.text.pretrained import network

    seen, encode = Counter(), network.encode
    monkeypatch.setattr(network, "encode", lambda n, rows: seen.update(rows) or encode(n, rows))
    return seen


def test_vectors_are_the_librarys_own_and_cut_texts_are_known(real):
    from sentence_transformers import SentenceTransformer

    texts = ["", "Été à Tōkyō 東京", "a " * 14, "b " * 15, LONG, "a dog", "one cat", "a dog"]
    theirs = SentenceTransformer(str(real))
    theirs.max_seq_length = 16  # of which two mark the start and the end
    encoder = SentenceEncoder(Checkpoint.on_hub(ENGLISH, REVISIONS[ENGLISH]), 16)
    ours = vectors.encoded(encoder, [(text,) for text in texts], None)
    np.testing.assert_allclose(ours.vectors, theirs.encode(texts), atol=1e-5)
    assert np.flatnonzero(ours.is_cut).tolist() == [3, 4]


def test_a_text_that_names_an_image_stays_text(real, tmp_path):
    (tmp_path / "dog.png").write_bytes(b"")
    encoder = SentenceEncoder(Checkpoint.on_hub(ENGLISH, REVISIONS[ENGLISH]), 64)
    found = vectors.encoded(encoder, [(str(tmp_path / "dog.png"),)], None).vectors
    assert np.linalg.norm(found) == pytest.approx(1, abs=1e-5)


def test_a_damaged_cache_entry_is_encoded_again(shallow, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "ENTRY_CHARACTERS", 100)
    encoder, seen = SentenceEncoder(Checkpoint.in_folder(shallow), 16), spy_on_encoding(monkeypatch)
    rows = [(row["text"],) for row in sentences(12)]
    first = vectors.encoded(encoder, rows, tmp_path)
    next(tmp_path.glob("vectors/*.pickle")).write_bytes(b"damaged")
    again = vectors.encoded(encoder, rows[::-1], tmp_path)
    np.testing.assert_allclose(again.vectors[::-1], first.vectors, atol=1e-6)
    assert max(seen.values()) == 2
    seen.clear()
    vectors.encoded(encoder, rows, tmp_path)
    assert not seen
    vectors.encoded(SentenceEncoder(encoder.checkpoint, 8), rows, tmp_path)
    assert len(seen) == 12


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """`init --pretrained` and a build, in three folds; and how often each text was encoded."""
    folder = tmp_path_factory.mktemp("started")
    write_csv(folder / "data.csv", [*sentences(49), {"text": LONG, "label": "animal"}])
    with pytest.MonkeyPatch.context() as monkeypatch, chdir(folder):
        seen = spy_on_encoding(monkeypatch)
        for words in ("init data.csv --pretrained --models logreg --folds 3", "build"):
            result = CliRunner().invoke(app, words.split(), catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
    return folder, seen, result.stdout


def test_each_text_is_encoded_once_for_all_folds_models_and_builds(started, tmp_path, monkeypatch):
    folder, seen, _ = started
    assert (len(seen), set(seen.values())) == (50 + len(UNSEEN), {1})  # and the class names
    study, seen = shutil.copytree(folder, tmp_path / "study"), spy_on_encoding(monkeypatch)
    new = {"text": "they sold the old bus", "label": "vehicle"}
    write_csv(study / "data.csv", [*read_csv(study / "data.csv"), new])
    evaluator = Evaluator.of(Study.open(study), print)
    assert len(evaluator.evaluated("embedding").predictions.keys) == 51
    assert list(seen) == [(new["text"],)]


def test_the_revision_the_cut_and_the_encoders_cost_are_recorded(started):
    folder, _, said = started
    pinned = {"encoder": ENGLISH, "revision": REVISIONS[ENGLISH]}
    models = tomllib.loads((folder / "onrecord.toml").read_text())["models"]
    assert models == {"logreg": {}, "embedding": pinned, "hybrid": pinned}
    results = results_of(folder / "site")
    figures = {id: figure["value"] for id, figure in results["figures"].items()}
    assert figures["hybrid.settings.revision"] == REVISIONS[ENGLISH]
    assert figures["hybrid.cut_share"] == 1 / 50
    assert 22e6 < figures["embedding.parameters"] < 23e6 < 90e6 < figures["embedding.size_bytes"]
    assert figures["embedding.predict_seconds"] > figures["logreg.predict_seconds"]
    assert "torch" in results["versions"]
    methods = (folder / "site/methods/index.html").read_text(encoding="utf-8")
    assert REVISIONS[ENGLISH] in methods
    assert all("first 256 word pieces, which cuts 2% of" in text for text in (methods, said))


def test_a_snapshot_keeps_the_revision_and_not_the_encoder(started, run, tmp_path):
    study = shutil.copytree(started[0], tmp_path / "study")
    assert run("snapshot", "v1", "--study", study).exit_code == 0
    assert sum(map(len, files_in(study / "snapshots").values())) < 1_000_000
    results, _ = Snapshots.of(Study.open(study)).latest.read()
    assert results.subject in ("embedding", "hybrid", "best")
    assert results.models["hybrid"].pretrained.revision == REVISIONS[ENGLISH]


@pytest.mark.parametrize("page", ["weights", "detector"])
def test_the_pages_say_what_they_cannot_show(started, page):
    text = (started[0] / f"site/{page}/index.html").read_text(encoding="utf-8")
    assert "Not here:" in text
    assert "“Embeddings and TF-IDF”" in text
    assert ('value="logreg"' in text, 'value="hybrid"' in text) == (True, False)


def test_an_exported_model_knows_words_that_it_was_not_trained_on(started, run, tmp_path):
    unseen = sentences(30, UNSEEN, seed=1)
    write_csv(tmp_path / "new.csv", [{"text": row["text"]} for row in unseen])
    right = {}
    for name in ("hybrid", "logreg"):
        assert run("export", started[0], "--model", name, "--out", "m.onrecord").exit_code == 0
        assert (tmp_path / "m.onrecord").stat().st_size < 100_000  # it only names its encoder
        answers = run("predict", "new.csv", "--model", "m.onrecord").stdout.splitlines()[1:]
        right[name] = sum(row["label"] in line for row, line in zip(unseen, answers, strict=True))
    assert right["hybrid"] >= 26 > 18 >= right["logreg"]


def test_the_flag_keeps_the_default_models_and_a_folder_is_not_published(shallow, tmp_path):
    data = write_csv(tmp_path / "data.csv", sentences(30))
    mine = {"embedding": {"encoder": str(shallow)}}
    for models, kept in (((), "tfidf_svm"), (mine, "embedding")):
        onrecord.report(data, pretrained=True, models=models, holdout=True, out=tmp_path / "site")
        assert {kept, "hybrid"} < set(results_of(tmp_path / "site")["models"])
        methods = (tmp_path / "site/methods/index.html").read_text(encoding="utf-8")
        assert ("pretrained=True" if models else "--pretrained") in methods
        assert "--models" not in methods
    assert not any(shallow.parent.name.encode() in f for f in files_in(tmp_path / "site").values())


def test_a_class_name_counts_as_an_example():
    """Nothing in the rows tells the classes apart, so only their names can."""
    records = [
        row | {"label": list(UNSEEN)[n // 3 % 3]}
        for n, row in enumerate(sentences(45, {"": ["thing"]}))
    ]
    for preset in ("embedding", "hybrid"):
        study = evaluation(records, models={preset: {"C": 3}})
        fitted = study.evaluated(preset).model.pipelines[-1].fit
        texts = pl.DataFrame({"text": ["animals", "foods", "vehicles"]})
        store = FeatureStore(Texts(texts, tokenise(texts, "words"), np.full(3, -1)))
        assert score_rows([fitted], store, np.arange(3))[0][1].tolist() == [0, 1, 2]


def test_on_a_large_corpus_hybrid_leaves_out_characters_and_says_so(monkeypatch):
    def hybrid():
        spec = evaluation(sentences(45), models={"hybrid": {}}).specs["hybrid"]
        return [block.unit for block in spec.features[:-1]], "characters" in spec.about

    assert hybrid() == (["words", "characters"], True)
    monkeypatch.setattr("onrecord.models.catalogue.LARGE_TOKENS", 100)
    assert hybrid() == (["words"], False)


def in_pairs(count):
    """The label is whether the two are on one topic."""
    firsts, seconds = sentences(count), sentences(count + 1, seed=1)
    return [
        {"text": row["text"], "reply": seconds[n + n % 2]["text"], "label": ["same", "not"][n % 2]}
        for n, row in enumerate(firsts)
    ]


@pytest.mark.parametrize("preset", ["embedding", "hybrid", "transformer"])
def test_a_model_file_gives_the_scored_answers_without_its_folder(shallow, preset, tmp_path):
    folder = shutil.copytree(shallow, tmp_path / "encoder")
    options = {"encoder": "encoder"} | ({"epochs": 1} if preset == "transformer" else {"C": 1})
    study = evaluation(
        in_pairs(40), tmp_path, data={"text": ["text", "reply"]}, models={preset: options}
    )
    scored = study.evaluated(preset)
    study.evaluated = lambda name: scored
    fitted = onrecord.TextClassifier(predictor_of(study, preset), {"name": preset, "title": ""})
    if preset == "transformer":
        with pytest.raises(InputError, match=r"is a fine-tune.*--include-training-rows"):
            fitted.save(tmp_path / "m")
    fitted.save(tmp_path / "m", include_training_rows=preset == "transformer")
    shutil.rmtree(folder)
    assert shallow.parent.name.encode() not in (tmp_path / "m").read_bytes()
    model, setup = onrecord.load(tmp_path / "m"), study.setup
    columns = [setup.task.classes.index(label) for label in model.classes_]
    found = model.predict_proba(setup.dataset.texts.columns[setup.split.test])
    np.testing.assert_allclose(found, scored.predictions.output.scores[:, columns], atol=1e-4)
    assert model.predict_proba([("", None)]).sum() == pytest.approx(1)


def test_fine_tuning_learns_word_order_and_owes_nothing_to_test_labels(shallow, tmp_path):
    records = []
    for n, row in enumerate(sentences(120)):
        words = ["this", "that"][:: 1 if n % 2 else -1]
        text, part = " ".join([*words, *row["text"].split()[1:]]), "train" if n % 3 else "test"
        records.append({"text": text, "label": words[0], "split": part})
    swapped = [row | {"label": "this"} if row["split"] == "test" else row for row in records[:60]]
    tuned = {"encoder": str(shallow), "epochs": 5, "learning_rate": 1e-3}
    models = {"transformer": tuned, "embedding": {"encoder": str(shallow)}}
    study, other = (
        evaluation(r, tmp_path, models=models) for r in (records, swapped + records[60:])
    )
    found = {name: study.evaluated(name).predictions for name in models}
    right = {name: np.mean(one.output.predicted == one.truth) for name, one in found.items()}
    assert right["transformer"] >= 0.9 > right["embedding"], right
    again = other.evaluated("transformer").predictions
    assert np.array_equal(
        np.sort(again.output.scores, 0), np.sort(found["transformer"].output.scores, 0)
    )


@pytest.mark.parametrize("preset", ["hybrid", "transformer"])
def test_files_of_format_1_give_their_answers(preset):
    expected = json.loads((STORED / "answers.json").read_text())
    found = onrecord.load(STORED / f"{preset}.model").predict_proba(expected["texts"])
    np.testing.assert_allclose(found, expected[preset], atol=2e-5)


@pytest.mark.parametrize("name", ["../config.json", "/config.json", "modeling.py"])
def test_a_model_file_cannot_unpack_code_or_leave_its_folder(name, tmp_path):
    with zipfile.ZipFile(STORED / "transformer.model") as old:
        members = {member: old.read(member) for member in old.namelist()}
    with zipfile.ZipFile(tmp_path / "m", "w") as new:
        for member, contents in members.items():
            new.writestr(member, contents.replace(b'"config.json"', json.dumps(name).encode()))
    with pytest.raises(InputError, match=r"damaged.*should match pattern"):
        onrecord.load(tmp_path / "m")


def with_own_module(folder):
    modules = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([modules[0] | {"type": "own.Own"}]))


def with_own_network(folder):
    own = {"AutoConfig": "own.Own", "AutoModel": "own.Own"}
    edit(folder / "config.json", model_type="own", auto_map=own)


def without_tokeniser(folder):
    for name in ("tokenizer.json", "vocab.txt"):
        (folder / name).unlink()


SPOILT = {
    "module": (with_own_module, "code of its own"),
    "network": (with_own_network, "code of its own"),
    "pickle": (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "Pickled"),
    "weights": (lambda f: (f / "model.safetensors").write_bytes(b"x"), "could not be loaded"),
    "settings": (lambda f: (f / "config.json").write_text("{"), r"damaged config\.json"),
    "tokeniser": (without_tokeniser, "lacks its tokeniser"),
}


@pytest.mark.parametrize(("spoil", "complaint"), SPOILT.values(), ids=SPOILT)
def test_a_folder_that_cannot_be_used_is_refused_unrun(shallow, tmp_path, spoil, complaint):
    folder = shutil.copytree(shallow, tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: pass")
    spoil(folder)
    study = evaluation(sentences(30), tmp_path, models={"embedding": {"encoder": "encoder"}})
    with pytest.raises(InputError, match=complaint):
        study.evaluated("embedding")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("options", "status", "complaint"),
    [
        ({"encoder": "nobody/nothing"}, 404, "There is no encoder 'nobody/nothing'"),
        ({"encoder": ENGLISH, "revision": "v9"}, 404, "at the revision 'v9'"),
        ({"encoder": "nobody/nothing"}, None, "Connect to the network once"),
        ({"encoder": "./no/such/folder"}, None, "neither a folder nor a name"),
        ({"max_tokens": 513}, None, "runs from 8 to 512"),  # a copy here needs no network
    ],
)
def test_an_encoder_that_cannot_be_had(options, status, complaint, tmp_path, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            if status:  # or else it hangs up
                self.send_error(status)

    hub.snapshot.cache_clear()
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", address)
        with pytest.raises(InputError, match=complaint):
            evaluation(sentences(30), tmp_path, models={"embedding": options}).results()
        server.shutdown()


def test_each_preset_learns_several_labels_and_ships_them(shallow, tmp_path):
    single = sentences(120)
    pairs = zip(single, single[7:] + single[:7], strict=True)
    frame = pl.DataFrame(
        {"text": f"{a['text']} {b['text']}", "labels": sorted({a["label"], b["label"]})}
        for a, b in pairs
    )
    encoder = {"encoder": str(shallow)}
    models = {"embedding": encoder, "hybrid": encoder, "transformer": encoder | {"epochs": 1}}
    report = onrecord.report(frame, models=models, holdout=True, out=tmp_path / "site")
    for name in models:
        assert report[f"{name}.auc"].value > 0.75, name
    model, texts = report.model("hybrid"), frame["text"].head(5).to_list()
    model.save(tmp_path / "model")
    assert (
        onrecord.load(tmp_path / "model").predict(texts).tolist() == model.predict(texts).tolist()
    )
