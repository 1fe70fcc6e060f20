import uuid

import pytest

from corpora import dataset_of, evaluation, rows, write_csv
from onrecord.errors import InputError

ROWS = rows(80)
TEXTS, LABELS = ([row[key] for row in ROWS] for key in ("text", "label"))


def read(data=None, **columns):
    records = [
        dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)
    ]
    return evaluation(records, data=data or {}).setup.dataset


def test_columns_are_found_by_content_when_names_say_nothing():
    ids = [str(uuid.UUID(int=n)) * 9 for n in range(80)]
    found = read(
        review_id=ids, wann=[f"2020-01-01 10:{n:02}" for n in range(80)], was=TEXTS, wie=LABELS
    )
    assert (found.settings.text, found.settings.label, found.settings.id) == (
        ["was"],
        "wie",
        "review_id",
    )


def test_an_id_column_is_never_the_text():
    with pytest.raises(InputError, match=r"no column looks like the text.*'id', 'label'.*--text"):
        read(id=TEXTS, label=LABELS)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"one": TEXTS, "two": TEXTS[::-1], "label": LABELS}, "any of 'one', 'two'.*--text"),
        ({"text": TEXTS, "one": LABELS, "two": LABELS[::-1]}, "any of 'one', 'two'.*--label"),
        ({"text": TEXTS, "label": [n / 7 for n in range(80)]}, "continuous"),
        ({"text": TEXTS, "label": list(range(80))}, "80 different values in 80 rows"),
        ({"text": TEXTS, "label": ["a"] * 80}, "needs two classes"),
        (
            {"text": TEXTS, "label": ["a", "b"] * 40, "split": ["test", *["train"] * 3] * 20},
            "holds only 'a'",
        ),
        ({"text": [""] * 80, "label": LABELS}, "no row has both"),
        ({"text": ["the same words"] * 80, "label": LABELS}, "80 of 80 rows are copies"),
        ({"text": TEXTS * 30, "label": [f"c{n // 2}" for n in range(2400)]}, "the limit is 1,000"),
    ],
)
def test_what_cannot_be_read_one_way_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        read(**columns)


def test_a_misspelt_column_gets_a_suggestion():
    with pytest.raises(InputError, match=r"no column 'lable' for --label\. Did you mean label"):
        read({"label": "lable"}, text=TEXTS, label=LABELS)


def test_a_group_that_holds_most_rows_is_refused():
    with pytest.raises(InputError, match="60 of 80 rows share one value of 'by'"):
        read({"group": "by"}, text=TEXTS, label=LABELS, by=["me"] * 60 + list(map(str, range(20))))


def test_a_repeated_id_names_both_rows(tmp_path):
    path = write_csv(tmp_path / "data.csv", [*ROWS, ROWS[2] | {"text": "another text"}])
    with pytest.raises(InputError, match=r"row 82: the id 'r2' is repeated from data.csv, row 4"):
        dataset_of(path, id="id")


def test_words_for_missing_are_ordinary_labels(tmp_path):
    records = [
        {"text": text, "label": ["NA", "null", "None"][n % 3]} for n, text in enumerate(TEXTS)
    ]
    assert dataset_of(write_csv(tmp_path / "data.csv", records)).target.classes == [
        "NA",
        "None",
        "null",
    ]


def test_only_case_padding_and_a_trailing_zero_are_merged():
    dataset = read(text=TEXTS, label=["1", "1.0", " 1", "01", "Ok", "ok ", "Ok", "o k"] * 10)
    assert dataset.labels_read == {"01": 10, "1": 30, "o k": 10, "Ok": 30}
    assert sum("Merged" in note for note in dataset.notes) == 2


@pytest.mark.parametrize(
    ("labels", "named", "positive"),
    [
        (["yes", "yes", "yes", "no"], None, "yes"),
        (["1", "1", "1", "0"], None, "1"),
        (["a", "z", "z", "z"], None, "a"),
        (["a", "z", "a", "z"], None, "z"),
        (["a", "z", "a", "z"], "A", "a"),
    ],
)
def test_the_positive_class_is_found_by_name(labels, named, positive):
    dataset = read({"positive": named}, text=TEXTS, label=labels * 20)
    assert dataset.target.classes[dataset.target.positive] == positive


def test_rows_set_aside_are_counted():
    dataset = read(text=[" ", *TEXTS[1:]], label=[LABELS[0], "", "", "rare", *LABELS[4:]])
    assert (len(dataset.truth), sum(dataset.labels_read.values())) == (76, 78)
    assert dataset.notes == [
        "Set aside 2 rows with no label.",
        "Set aside 1 row with no text.",
        "Set aside 1 row under 1 label that fewer than 5 groups have.",
    ]


def test_a_label_found_only_in_the_test_set_is_set_aside():
    dataset = read(
        text=TEXTS, label=[*LABELS[:74], *["new"] * 6], split=["train"] * 60 + ["test"] * 20
    )
    assert dataset.target.classes == ["ham", "spam"]
    assert dataset.notes == ["Set aside 6 rows in 1 class with no training rows ('new')."]


NOTES = [f"coder thinks so, see {n}" * (n % 3 == 0) for n in range(80)]


@pytest.mark.parametrize(
    "rival",
    [
        {"comment": NOTES},
        {"3": [TEXTS[n] * (n in (4, 9)) for n in range(80)]},
        {"posted": [f"Mon Jan {n % 9 + 1} 10:00:00 PDT 2026" for n in range(80)]},
        {"posted": [f"{n % 3 + 1} March 2026" for n in range(80)]},
        {"at": [1_790_000_000 + n % 4 for n in range(80)]},
        {"retweetCount": [n % 4 for n in range(80)]},
        {"seen": [(n % 20) ** 2 for n in range(80)]},
    ],
    ids=["remarks", "spill", "time", "date", "epoch", "count", "measure"],
)
def test_a_column_that_cannot_be_meant_is_no_rival(rival):
    found = read(response=TEXTS, outcome=LABELS, **rival).settings
    assert (found.text, found.label) == (["response"], "outcome")


def test_a_target_is_the_label_only_with_evidence():
    subjects = ["tax", "rail"] * 40
    for name in ("Stance", "Haltung"):
        with pytest.raises(InputError, match=f"any of 'Target', '{name}'"):
            read(Tweet=TEXTS, Target=subjects, **{name: LABELS})
    assert read(text=TEXTS, keyword=subjects, target=[0, 0, 1, 1] * 20).settings.label == "target"


def test_a_comment_beside_another_text_is_a_question():
    with pytest.raises(InputError, match="any of 'feedback', 'comment'"):
        read(feedback=TEXTS, comment=TEXTS[::-1], label=LABELS)


def test_a_few_codes_are_classes_and_joined_numbers_are_not():
    assert read(text=TEXTS, label=["1.1", "1.10", "1.2", "2"] * 20).target.classes[:2] == [
        "1.1",
        "1.10",
    ]
    with pytest.raises(InputError, match="one class or several labels"):
        read(text=TEXTS, label=["1", "2", "1,2", "2"] * 20)


def test_a_rare_label_is_counted_and_never_named():
    dataset = read(text=TEXTS, label=["Jane Roe", "jane roe ", "owes us", *LABELS[3:]])
    assert sum(dataset.labels_read.values()) == 80
    assert "roe" not in f"{dataset.labels_read} {dataset.notes}".lower()
