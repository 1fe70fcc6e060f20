"""Several labels to a text: every form gives the same rows, and doubt is a question."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import contents, dataset_of, evaluation, tagged_rows, write_csv
from onrecord.data.label_cells import joined_cell, printed_list, split_cell
from onrecord.errors import InputError

LABELS = ["bills", "bugs", "late refund", "login"]
ROWS = tagged_rows(120, LABELS)
TEXTS = [row["text"] for row in ROWS]
EXPECTED = sorted(((row["text"],), "|".join(row["label"]), False) for row in ROWS)


def cells(write, name="label"):
    return [{"text": row["text"], name: write(row["label"])} for row in ROWS]


def flags(yes, no):
    return [
        {"text": row["text"]} | {name: yes if name in row["label"] else no for name in LABELS}
        for row in ROWS
    ]


def numbers(labels):
    return [LABELS.index(label) for label in labels]


def read(labels=None, records=None, **data):
    records = records or [{"text": t, "label": own} for t, own in zip(TEXTS, labels, strict=True)]
    return evaluation(records, data=data).setup.dataset


def write_lines(path, records):
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path


def task(row):
    chosen = [{"from_name": "topic", "value": {"choices": row["label"]}}] if row["label"] else []
    return {"data": {"text": row["text"]}, "annotations": [{"result": chosen}]}


def studio_cell(labels):
    return labels[0] if len(labels) == 1 else {"choices": labels}


IN_CSV = {
    "bars": cells("|".join),
    "commas": cells(", ".join),
    "semicolons, cased": cells(lambda own: " ; ".join([n.upper() for n in own[2:]] + own[:2])),
    "doccano": cells("#".join),
    "python": cells(str),
    "json": cells(json.dumps, "tags"),
    "tuples": cells(lambda own: str(tuple(own))),
    "sets": cells(lambda own: str(set(own))),
    "numpy": cells(lambda own: str(np.array(own))),
    "numpy scalars": cells(lambda own: str(list(np.array(own)))),
    "spark": cells(lambda own: f"[{', '.join(own)}]"),
    "label studio": cells(lambda own: own[0] if len(own) == 1 else json.dumps({"choices": own})),
    "ones": flags(1, 0),
    "floats": flags(1.0, 0.0),
    "savetxt": flags(f"{1:e}", f"{0:e}"),
    "words": flags("Yes", "No"),
    "crosses": flags("x", ""),
}
IN_JSON = {
    "lists": cells(list),
    "another name": cells(list, "whatever"),
    "label studio": list(map(task, ROWS)),
    "label studio, short": cells(studio_cell, "topic"),
    "prodigy": [row | {"answer": "accept"} for row in cells(list, "accept")],
    "booleans": flags(True, False),
}


@pytest.mark.parametrize("form", IN_CSV)
def test_cells_in_any_form_give_the_same_rows(form, tmp_path):
    assert sorted(contents(dataset_of(write_csv(tmp_path / "a.csv", IN_CSV[form])))) == EXPECTED


@pytest.mark.parametrize("form", IN_JSON)
def test_json_in_any_form_gives_the_same_rows(form, tmp_path):
    assert sorted(contents(dataset_of(write_lines(tmp_path / "a", IN_JSON[form])))) == EXPECTED


def test_fasttext_repeats_its_label(tmp_path):
    def line(row):
        return " ".join([*(f"__label__{n.replace(' ', '_')}" for n in row["label"]), row["text"]])

    (tmp_path / "a.txt").write_text("\n".join(map(line, ROWS)))
    found = contents(dataset_of(tmp_path / "a.txt"))
    assert sorted((text, own.replace("_", " "), False) for text, own, _ in found) == EXPECTED


@pytest.mark.parametrize("kind", ["Sequence", "List"])
def test_hugging_faces_lists_of_numbers_get_their_names(kind, tmp_path):
    feature = {"_type": kind, "feature": {"_type": "ClassLabel", "names": LABELS}}
    metadata = {"huggingface": json.dumps({"info": {"features": {"gold": feature}}})}
    pl.DataFrame(cells(numbers, "gold")).write_parquet(tmp_path / "a", metadata=metadata)
    assert sorted(contents(dataset_of(tmp_path / "a"))) == EXPECTED


@pytest.mark.parametrize("holder", [np.array, set, tuple])
def test_a_pandas_frame_may_hold_any_collection(holder):
    from onrecord.data.loading import Loader
    from onrecord.study.reports import report_study

    study = report_study(pd.DataFrame(cells(holder)), None, (), None, "macro_f1", None, False)
    assert sorted(contents(Loader(study).dataset())) == EXPECTED


NAMES = {
    "lines": "\r\n".join(LABELS) + "\r\n\r\n",
    "table": "id,name\n" + "\n".join(f'{n},"{name}"' for n, name in enumerate(LABELS)),
    "list": json.dumps(LABELS),
    "config": json.dumps({"id2label": dict(enumerate(LABELS)), "dim": 4}),
    "by name": json.dumps({name: n for n, name in enumerate(LABELS)}),
}


@pytest.mark.parametrize(
    ("names", "write"),
    [
        *((names, lambda own: ",".join(map(str, numbers(own)[::-1]))) for names in NAMES),
        ("lines", lambda own: str(np.isin(LABELS, own).astype(float))),
        ("lines", lambda own: str([int(name in own) for name in LABELS])),
    ],
)
def test_numbers_are_named_from_a_file(names, write, tmp_path):
    (tmp_path / "names").write_text(NAMES[names], newline="")
    found = dataset_of(write_csv(tmp_path / "a.csv", cells(write)), label_names="names")
    assert sorted(contents(found)) == EXPECTED


@pytest.mark.parametrize(
    ("names", "labels", "message"),
    [
        ("a\nb", [1, 2], "no name for '2'. It names 0 to 1"),
        ("a\nA", [0, 1], "repeats 'a'"),
        ("a\n\nb", [0, 2], "no empty line"),
        ("a\nb", ["a", "b"], "names numbers"),
    ],
)
def test_names_that_do_not_fit_are_refused(names, labels, message, tmp_path):
    (tmp_path / "names").write_text(names)
    records = [{"text": text, "label": labels[n % 2]} for n, text in enumerate(TEXTS)]
    with pytest.raises(InputError, match=message):
        dataset_of(write_csv(tmp_path / "a.csv", records), label_names="names")


@pytest.mark.parametrize(
    "values",
    [
        ["Health, Safety", "Pay"],
        ["Health, Safety", "Health", "Pay, other", "Leave, other"],
        ["bills|late", "bills|wrong", "app|late", "app|wrong"],
        ["C", "C#", "F#"],
        ["good", "very good", "not good"],
        ["[spam]", "[ham]"],
    ],
)
def test_a_name_that_holds_a_separator_is_one_class(values):
    target = read((values * 60)[:120]).target
    assert not target.is_multilabel and sorted(target.classes) == sorted(values)


@pytest.mark.parametrize(
    "values",
    [
        ["Health, Safety", "Health", "Safety", "Pay"],
        ["Health, Safety", "a", "b", "c", "a, b", "b, c"],
        ["3", "3,5", "4", "4,5", "5"],
        ["a|b", "b|c", "c|a"],
    ],
)
def test_where_both_readings_fit_the_user_chooses(values):
    labels, separator = (values * 60)[:120], "|" if "|" in values[0] else ","
    with pytest.raises(InputError, match=r"--label-separator '.'.*--label-separator none"):
        read(labels)
    assert sorted(read(labels, label_separator="none").target.classes) == sorted(values)
    parts = {part.strip() for value in values for part in value.split(separator)}
    assert set(read(labels, label_separator=separator).target.classes) == parts


def test_one_stray_cell_does_not_change_the_task():
    with pytest.raises(InputError, match="one class or several labels"):
        read(["a|b", "a", *["a", "b"] * 59])


def test_spaces_are_split_only_on_request():
    labels = ["a", "b", "c", "a b", "b c", "a c"] * 20
    assert "--label-separator 'space'" in " ".join(read(labels).notes)
    assert read(labels, label_separator="space").labels_read == {"a": 60, "b": 60, "c": 60}


def test_one_label_to_a_row_stays_single_in_any_form():
    plain = read(["a", "b", "c"] * 40)
    one_hot = [
        {"text": t} | {c: int(c == "abc"[n % 3]) for c in "abc"} for n, t in enumerate(TEXTS)
    ]
    for dataset in (
        read([["a"], ["b"], ["c"]] * 40),
        read(["['a']", "['b']", "['c']"] * 40),
        read(records=one_hot),
    ):
        assert dataset.target == plain.target and contents(dataset) == contents(plain)


def test_an_empty_list_is_a_row_and_a_missing_one_is_not():
    dataset = read([["a", "b"], ["a"], [], None] * 30)
    assert (len(dataset), dataset.rows_read, dataset.labels_read) == (90, 90, {"a": 60, "b": 30})
    assert "Set aside 30 rows whose labels are missing." in dataset.notes
    unfinished = [["a"], ["b"], []] * 40
    assert "40 empty lists counted as unlabelled" in " ".join(read(unfinished).notes)
    assert len(read(unfinished)) == 80 and len(read(unfinished, label_separator="|")) == 120


def test_a_file_without_labels_is_not_taken_for_rows_with_none(tmp_path):
    write_csv(tmp_path / "a.csv", cells("|".join)[:100])
    write_csv(tmp_path / "b.csv", [{"text": text, "label": ""} for text in TEXTS[100:]])
    data = {"files": ["a.csv", "b.csv"], "label": "label"}
    dataset = evaluation(folder=tmp_path, data=data).setup.dataset
    blanks = sum(not row["label"] for row in ROWS[:100])
    assert len(dataset) == 100 and f"Took {blanks} blank label cells" in " ".join(dataset.notes)


def test_yes_or_no_columns_are_never_features_and_a_gap_is_unknown():
    records = [row | {"source": "web"} for row in flags("1", "0")]
    records[0]["bugs"], records[1]["login"] = "", "-1"
    dataset = read(records=records, label=LABELS)
    assert len(dataset) == 118 and dataset.texts.others.columns == ["source"]
    records[2]["bills"] = "0.7"
    with pytest.raises(InputError, match=r"row 3: bills is '0.7'"):
        read(records=records, label=LABELS)


def test_yes_or_no_columns_beside_another_candidate_are_a_question():
    records = [row | {"team": "ab"[n % 2]} for n, row in enumerate(flags(1, 0))]
    with pytest.raises(InputError, match="repeat it for a yes-or-no column for each label"):
        read(records=records)


def test_one_column_named_like_a_label_stands_alone_and_the_others_are_pointed_out():
    records = [{key.replace("bugs", "spam"): row[key] for key in row} for row in flags(1, 0)]
    dataset = read(records=records)
    assert dataset.settings.label == "spam" and "repeat --label" in " ".join(dataset.notes)


def test_a_rare_label_is_counted_and_never_named_and_its_rows_stay():
    labels = [[*row["label"], *["Jane Roe"] * (n < 4)] for n, row in enumerate(ROWS)]
    dataset = read(labels)
    assert sorted(contents(dataset)) == EXPECTED
    assert "Set aside 1 label that fewer than 5 groups have, on 4 rows." in " ".join(dataset.notes)
    assert "Roe" not in f"{dataset.notes} {dataset.labels_read} {dataset.settings}"


def test_a_label_that_cannot_be_learnt_is_set_aside_and_its_rows_stay():
    records = [
        {"text": row["text"], "label": [*row["label"], "all", *["new"] * (n < 8)]}
        | {"split": "test" if n < 30 else "train"}
        for n, row in enumerate(ROWS)
    ]
    dataset = read(records=records)
    assert (dataset.target.classes, len(dataset)) == (LABELS, 120)
    assert "no training rows ('new'), on 8 rows" in " ".join(dataset.notes)
    assert "every row has ('all')" in " ".join(dataset.notes)


def test_too_many_labels_or_a_positive_one_are_refused():
    with pytest.raises(InputError, match="600 labels on 5 rows or more; the limit is 500"):
        read([[f"t{n % 20}-{k}" for k in range(30)] for n in range(120)])
    with pytest.raises(InputError, match="--positive needs two classes"):
        read([row["label"] for row in ROWS], positive="bugs")


NAME = st.text("ab ,|'\"[]\\é", min_size=1).map(str.strip).filter(bool)


@given(st.lists(NAME, max_size=4), st.sampled_from([*"|, \n", "::"]))
def test_any_labels_survive_a_cell(labels, separator):
    assert split_cell(joined_cell(labels, separator), separator) == labels
    assert printed_list(str(labels)) == printed_list(json.dumps(labels)) == labels
