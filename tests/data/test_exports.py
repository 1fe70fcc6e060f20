"""What labelling tools, hubs and pandas write is read with no option."""

import json
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from corpora import contents, dataset_of, evaluation, rows, write_csv
from onrecord.data.reading.formats import Reader
from onrecord.errors import InputError

ROWS = [{"text": row["text"], "label": row["label"]} for row in rows(60)]
ROWS[0]["text"] += ", she said “no”"
FRAME = pd.DataFrame(ROWS)
OTHER = {"ham": "spam", "spam": "ham"}


@pytest.fixture(scope="module")
def expected():
    return contents(evaluation(ROWS).setup.dataset)


def lines(items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def annotation(label, **more):
    value = {"choices": [label]}
    return {"result": [{"from_name": "kind", "type": "choices", "value": value}]} | more


def task(number, row, annotations=None):
    return {
        "id": number,
        "data": {"text": row["text"], "label": "ab"[number % 2]},
        "annotations": [annotation(row["label"])] if annotations is None else annotations,
        "predictions": [annotation(OTHER[row["label"]])],
    }


def prodigy(row, **fields):
    return {"text": row["text"], "_input_hash": len(row["text"]), "answer": "accept"} | fields


BOOKKEEPING = pd.DataFrame(
    {"annotator": n % 3, "annotation_id": n, "created_at": f"2026-03-0{n % 4 + 1}T10:00:00Z"}
    for n in range(60)
)
REJECTED = [prodigy(row, label="ham", answer="reject") for row in rows(20, seed=4)]
EXPORTS = {
    "label studio": json.dumps([task(*pair) for pair in enumerate(ROWS)], indent=1),
    "label studio csv": FRAME.rename(columns={"label": "kind"})
    .join(BOOKKEEPING)
    .to_csv(index=False),
    "doccano": lines(
        {"id": n, "data": row["text"], "label": [row["label"]], "Comments": []}
        for n, row in enumerate(ROWS)
    ),
    "prodigy binary": lines([prodigy(row, label=row["label"]) for row in ROWS] + REJECTED),
    "prodigy choice": lines(
        prodigy(row, accept=[row["label"]], options=[{"id": k, "text": k} for k in OTHER])
        for row in ROWS
    ),
    "fasttext": "".join(f"__label__{row['label']} {row['text']}\n" for row in ROWS),
    "fasttext, label last": "".join(f"{row['text']}\t__label__{row['label']}\n" for row in ROWS),
    "fasttext as csv": ("__label__" + FRAME.label + " " + FRAME.text + " __comment__ hm").to_csv(
        index=False, header=False
    ),
    "nested": lines({"post": {"body": row["text"]}, "label": row["label"]} for row in ROWS),
    "lists": json.dumps(FRAME.to_dict("list")),
    "unnamed columns": pd.DataFrame(FRAME.to_numpy()).to_csv(),
} | {
    f"pandas {orient}": FRAME.to_json(orient=orient)
    for orient in ("columns", "index", "split", "table", "values", "records")
}
SAVED_AGAIN = {
    "as written": lambda text: text.encode(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "ansi": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_reads_like_a_clean_file_however_it_is_saved_again(tmp_path, expected, form):
    for save in SAVED_AGAIN.values():
        (path := tmp_path / "export").write_bytes(save(EXPORTS[form]))
        assert contents(dataset_of(path)) == expected
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("project/all.txt", EXPORTS[form])
        archive.writestr("__MACOSX/project/._all.txt", "\0\1")
    assert contents(dataset_of(path)) == expected


def test_label_studio_counts_only_annotations_that_stand_and_agree(tmp_path):
    ham, spam = annotation("ham"), annotation("spam")
    cases = [
        [ham, ham],
        [annotation("spam", was_cancelled=True), ham],
        [spam, annotation("ham", ground_truth=True)],
        [ham, spam],
        [],
    ]
    tasks = [task(number, ROWS[0], case) for number, case in enumerate(cases)]
    (path := tmp_path / "tasks.json").write_text(json.dumps(tasks))
    table = Reader().read(path)
    assert table.frame["kind"].to_list() == ["ham", "ham", "ham", "", ""]
    assert "1 task whose annotations disagree" in table.notes[0]


def test_prodigy_rejections_are_set_aside_unless_they_answer_one_question(tmp_path):
    (path := tmp_path / "db.jsonl").write_text(EXPORTS["prodigy binary"], encoding="utf-8")
    assert "Set aside 20 rows with no label." in dataset_of(path).notes
    answers = {"spam": "accept", "ham": "reject"}
    asked = lines(prodigy(row, label="SPAM", answer=answers[row["label"]]) for row in ROWS)
    path.write_text(asked, encoding="utf-8")
    spam = int((FRAME.label == "spam").sum())
    assert dataset_of(path).labels_read == {"not SPAM": 60 - spam, "SPAM": spam}


def test_hugging_face_class_names_and_unlabelled_rows(tmp_path, expected):
    texts = [*(text.encode() for text in FRAME.text), b"nobody labelled this"]
    codes = [*(["spam", "ham"].index(label) for label in FRAME.label), -1]
    features = {"fine": {"names": ["spam", "ham"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    frame = pl.DataFrame({"text": texts, "fine": codes, "topic": ["a", "b"] * 30 + ["a"]})
    frame.write_parquet(path := tmp_path / "train.parquet", metadata=metadata)
    assert contents(dataset_of(path)) == expected
    assert dataset_of(path).notes == ["Set aside 1 row with no label."]


@pytest.mark.parametrize("form", ["jsonl", "parquet", "csv", "frame"])
def test_a_dotted_path_reaches_into_any_json(tmp_path, expected, form):
    chats = [
        {"messages": [{"content": "Be brief."}, *({"content": cell} for cell in row.values())]}
        for row in ROWS
    ]
    paths, path = {"text": "messages.1.content", "label": "messages.-1.content"}, tmp_path / form
    match form:
        case "jsonl":
            path.write_text(lines(chats), encoding="utf-8")
        case "parquet":
            pl.DataFrame(chats).write_parquet(path)
        case "csv":
            write_csv(
                path,
                [{"id": n, "messages": json.dumps(c["messages"])} for n, c in enumerate(chats)],
            )
    dataset = (
        evaluation(chats, data=paths).setup.dataset
        if form == "frame"
        else dataset_of(path, **paths)
    )
    assert contents(dataset) == expected


def test_half_an_emoji_is_replaced_and_counted(tmp_path):
    cut = [*ROWS, {"text": "so good \ud83d", "label": "ham"}]
    (path := tmp_path / "cut.jsonl").write_text("\n".join(map(json.dumps, cut)))
    dataset = dataset_of(path)
    assert "so good \ufffd" in dataset.texts.columns.to_series()
    assert "in 1 row" in dataset.notes[0]


def test_one_object_that_holds_each_split(tmp_path):
    path, parts = tmp_path / "data.json", {"train": ROWS[:45], "test": ROWS[45:]}
    path.write_text(json.dumps(parts))
    assert sum(dataset_of(path).parts == "test") == 15
    path.write_text(json.dumps({k: [list(r.values()) for r in part] for k, part in parts.items()}))
    with pytest.raises(InputError, match=r"holds each split as a list: 'train', 'test'. Save each"):
        dataset_of(path)


def fill(sheet, records):
    for place, row in enumerate([list(records[0]), *(list(r.values()) for r in records)]):
        sheet.write_row(place, 0, row)
    return sheet


def test_a_hidden_sheet_is_passed_over_and_two_like_sheets_are_a_question(tmp_path, expected):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        fill(book.add_worksheet("Final"), ROWS)
        fill(book.add_worksheet("Old"), rows(90, "ab")).hide()
    assert contents(dataset_of(path)) == expected
    assert "read “Final”, and passed over 91 rows" in dataset_of(path).notes[0]
    with xlsxwriter.Workbook(path) as book:
        fill(book.add_worksheet("Final"), ROWS)
        fill(book.add_worksheet("Old"), ROWS + ROWS)
    with pytest.raises(InputError, match=r"'Final', 'Old' have the same columns.*--sheet"):
        dataset_of(path)
    assert contents(dataset_of(path, sheet="final")) == expected


def test_merged_cells_fill_their_rows_and_small_numbers_keep_their_digits(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = fill(book.add_worksheet(), [r | {"p": 1e-12 * (n + 1)} for n, r in enumerate(ROWS)])
        sheet.write(0, 3, "author")
        for author in range(20):
            sheet.merge_range(1 + 3 * author, 3, 3 + 3 * author, 3, f"author {author}")
    assert len(set(dataset_of(path, group="author").groups)) == 20
    read = Reader().read(path).frame["p"].cast(float).to_list()
    assert read == pytest.approx([1e-12 * (n + 1) for n in range(60)], rel=1e-9, abs=0)


def per_class(folder, **more):
    folder.mkdir()
    for label in OTHER:
        own = [row for row in ROWS if row["label"] == label]
        extra = ({name: values[n % 2] for name, values in more.items()} for n in range(60))
        write_csv(folder / f"{label}.csv", [{"text": r["text"]} | next(extra) for r in own])
    return folder


def test_file_names_beside_a_likely_column_are_a_question(tmp_path, expected):
    folder = per_class(tmp_path / "both", topic="ab")
    with pytest.raises(InputError, match=r"'topic', or the files' names.*--label-from-filename"):
        dataset_of(folder)
    assert contents(dataset_of(folder, label_from_filename=True)) == expected
    assert dataset_of(folder, label="topic").target.classes == ["a", "b"]
    dated = per_class(tmp_path / "dated", seen=["2026-01-02", "2026-01-03"])
    assert contents(dataset_of(dated)) == expected


def test_numbered_parts_of_one_table_are_no_question(tmp_path, expected):
    for part in (0, 1):
        FRAME[part::2].set_axis(["text", "kind"], axis=1).to_csv(
            tmp_path / f"part-{part}.csv", index=False
        )
    assert contents(dataset_of(tmp_path)) == expected


@pytest.mark.parametrize("name", ["eval", "Evaluation", "holdout"])
def test_train_beside_eval_is_a_supplied_split(tmp_path, name):
    for place, row in enumerate(ROWS):
        folder = tmp_path / "texts" / (name if place < 15 else "train") / row["label"]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{place}.txt").write_text(row["text"], encoding="utf-8")
    (tables := tmp_path / "tables").mkdir()
    write_csv(tables / "train.csv", ROWS[15:])
    write_csv(tables / f"{name}.csv", ROWS[:15])
    for dataset in map(dataset_of, (tmp_path / "texts", tables)):
        held_out = {texts[0] for texts, _, is_test in contents(dataset) if is_test}
        assert held_out == set(FRAME.text[:15])


@pytest.mark.parametrize("names", [("texts.txt", "labels.txt"), ("seq.in", "label")])
def test_parallel_files_are_named_as_such(tmp_path, names):
    for name, column in zip(names, FRAME, strict=True):
        (tmp_path / name).write_text("\n".join(FRAME[column]), encoding="utf-8")
    with pytest.raises(InputError, match=r"two parallel files.*side by side"):
        dataset_of(tmp_path)


def test_an_archive_names_its_own_files_in_errors(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
        archive.writestr("../rows.csv", "text,label\ntrès bien,a\n".encode() + b"\xa35,b\n")
    with pytest.raises(InputError, match=r"data\.zip.rows\.csv, line 3"):
        dataset_of(path)
    assert [entry.name for entry in tmp_path.iterdir()] == ["data.zip"]
