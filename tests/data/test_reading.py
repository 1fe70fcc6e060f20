import gzip
import json
import unicodedata
import zipfile

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from corpora import contents, dataset_of, evaluation, rows, write_csv
from onrecord.data.reading.formats import Reader
from onrecord.errors import InputError

ROWS = [{"text": row["text"], "label": row["label"]} for row in rows(60)]
ROWS[0]["text"] = 'Café, "déjà vu"; and\na second line'
ROWS[1]["text"] = "NA"


@pytest.fixture
def clean(tmp_path):
    return write_csv(tmp_path / "clean.csv", ROWS)


def resaved(clean, change, encoding="utf-8"):
    path = clean.with_name("resaved")
    path.write_bytes(change(clean.read_text(encoding="utf-8")).encode(encoding))
    return path


SENTENCES = {
    "utf-8-sig": "Très bien, 今日は 🙂",
    "utf-16": "Très bien, 今日は 🙂",
    "cp1252": "Le café était très bon, et l’hôtel coûte 80 € à peine",
    "cp1250": "Obsługa była świetna, a pokój czysty i położony blisko plaży",
    "cp1251": "Обслуживание было отличным, а номер чистым",
    "cp1256": "كانت الخدمة ممتازة والغرفة نظيفة",
    "cp932": "今日は良い天気ですね、散歩に行きましょう",
    "gb18030": "今天天气很好，我们一起去公园散步吧",
    "cp949": "오늘은 날씨가 좋아서 산책을 하러 갑니다",
}


@pytest.mark.parametrize("encoding", SENTENCES)
def test_encodings_read_alike(tmp_path, encoding):
    texts = [f"{SENTENCES[encoding]} {number}" for number in range(40)]
    path = write_csv(tmp_path / "data.csv", [{"text": text, "label": "a"} for text in texts])
    assert Reader().read(resaved(path, str, encoding)).frame["text"].to_list() == texts


@pytest.mark.parametrize(("in_utf8", "in_cp1252"), [(300, 1), (150, 150), (10, 300)])
def test_a_file_in_two_encodings_is_refused_with_its_line(tmp_path, in_utf8, in_cp1252):
    first = ("text,label\n" + "très bien,pos\n" * in_utf8).encode()
    (path := tmp_path / "data.csv").write_bytes(first + b"it was \xa35,pos\n" * in_cp1252)
    with pytest.raises(InputError, match=f"line {in_utf8 + 2}: this line is not UTF-8"):
        Reader().read(path)


def test_one_latin_1_post_among_class_folders_is_read(tmp_path):
    for place, row in enumerate(ROWS[2:]):
        (tmp_path / "posts" / row["label"]).mkdir(parents=True, exist_ok=True)
        (tmp_path / "posts" / row["label"] / str(place)).write_text(row["text"])
    post = "Ich wäre dafür: ½ Größe ±5° ¶¶ ÆÐÞ »so« ¿qué?"
    (tmp_path / "posts/ham/odd").write_bytes(post.encode("latin-1"))
    assert post in dataset_of(tmp_path / "posts").texts.columns.to_series()


@pytest.mark.parametrize(
    "text",
    [
        "I\x92m on my way. " + "The others will follow after lunch. " * 3,
        "Content-Type: text/plain; charset=windows-1252\n" + "We will meet soon. " * 500 + "Café",
    ],
    ids=["stray-control", "quoted-mail-header"],
)
def test_utf8_that_could_pass_for_windows_1252_is_read_as_utf8(tmp_path, text):
    path = write_csv(tmp_path / "data.csv", [{"text": text, "label": "ham"}])
    assert Reader().read(path).frame["text"].to_list() == [text]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "Exported messages\n\n" + text,
        lambda text: "Messages, January\n" + text,
        lambda text: text.replace("spam\n", "spam\n\n,\n", 3),
        lambda text: text.replace("text,label", " TEXT , Label"),
        lambda text: text.replace(",spam\n", ",Spam \n", 3),
        lambda text: text.partition("\n")[2],
        lambda text: text.rstrip(),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(",ham", "\0,ham", 1),
    ],
    ids=[
        "crlf",
        "title",
        "title-with-comma",
        "empty-rows",
        "names",
        "labels",
        "no-header",
        "no-end",
        "nfd",
        "nul",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(clean, change):
    assert contents(dataset_of(resaved(clean, change))) == contents(dataset_of(clean))


WRITERS = {
    "semicolons": lambda path: write_csv(path, ROWS, delimiter=";"),
    "tabs": lambda path: write_csv(path, ROWS, delimiter="\t"),
    "gzip": lambda path: path.write_bytes(gzip.compress(write_csv(path, ROWS).read_bytes())),
    "parquet": lambda path: pl.DataFrame(ROWS).write_parquet(path),
    "xlsx": lambda path: pl.DataFrame(ROWS).write_excel(path),
    "array": lambda path: path.write_text(json.dumps(ROWS, indent=1)),
    "lines": lambda path: path.write_text("\n".join(map(json.dumps, ROWS))),
    "wrapped": lambda path: path.write_text(json.dumps({"data": ROWS})),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_reads_alike_whatever_its_extension(clean, form):
    WRITERS[form](path := clean.with_name("data.dat"))
    assert contents(dataset_of(path)) == contents(dataset_of(clean))


def test_frames_read_like_files(clean):
    import pandas as pd

    from onrecord.data.reading.table import from_frame

    assert contents(evaluation(ROWS).setup.dataset) == contents(dataset_of(clean))
    frame = pd.DataFrame({"text": ["a", None, [1, 2]], "label": [1.0, float("nan"), 2.0]})
    table = from_frame(frame, "frame")
    assert table.frame[table.columns].rows() == [("a", "1.0"), ("", ""), ("1 2", "2.0")]


def test_bare_quotes_lose_no_row(tmp_path):
    lines = [f"{row['label']}\t{row['text']}" for row in ROWS[2:]]
    lines[3:5] = ['ham\t"Keep calm she said', 'spam\tand then" he "left']
    (path := tmp_path / "messages").write_text("\n".join(lines))
    texts = dataset_of(path).texts.columns.to_series().to_list()
    assert len(texts) == len(lines)
    assert '"Keep calm she said' in texts


@pytest.mark.parametrize("text", ["plain words", 'with, a comma and "quotes"'])
def test_a_table_of_one_column(tmp_path, text):
    texts = [text, *(row["text"] for row in ROWS[2:8])]
    path = write_csv(tmp_path / "new.csv", [{"text": text} for text in texts])
    assert Reader().read(path).frame["text"].to_list() == texts


def test_quoting_that_first_appears_late_is_honoured(tmp_path):
    many = [*rows(900), {"id": "last", "text": "one, two\nthree", "label": "ham"}]
    dataset = dataset_of(write_csv(tmp_path / "late.csv", many))
    assert "one, two\nthree" in dataset.texts.columns.to_series()


@given(st.lists(st.text('ab é,;"\n\t|', min_size=1).map("x{}x".format), min_size=5, max_size=12))
def test_texts_survive_csv_and_json(tmp_path_factory, texts):
    records = [{"text": text, "label": "ab"[n % 2]} for n, text in enumerate(texts)]
    folder = tmp_path_factory.mktemp("round-trip")
    (folder / "data.json").write_text(json.dumps(records))
    for path in (write_csv(folder / "data.csv", records), folder / "data.json"):
        assert Reader(encoding="utf-8").read(path).frame["text"].to_list() == texts
        assert Reader().read(path).frame["text"].to_list() == texts


def test_a_folder_per_class_and_a_file_per_class(tmp_path):
    plain = ROWS[2:]
    for place, row in enumerate(plain):
        (folder := tmp_path / "folders" / row["label"]).mkdir(parents=True, exist_ok=True)
        (folder / f"license_{place}.txt").write_text(row["text"] + "\n")
    (tmp_path / "folders/README.TXT").write_text("About this corpus")
    (tmp_path / "files").mkdir()
    for label in ("ham", "spam"):
        lines = [row["text"] for row in plain if row["label"] == label]
        (tmp_path / f"files/mail.{label}.txt").write_text("\n".join(lines))
    expected = contents(evaluation(plain).setup.dataset)
    assert contents(dataset_of(tmp_path / "folders")) == expected
    assert contents(dataset_of(tmp_path / "files")) == expected


def test_a_folder_of_train_dev_and_test_is_a_supplied_split(tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for name, part in {"train": ROWS[:35], "dev": ROWS[35:45], "test": ROWS[45:]}.items():
        write_csv(folder / f"{name}.tsv", part, delimiter="\t")
    (folder / "labels.txt").write_text("ham\nspam")
    held_out = {texts[0] for texts, _, is_test in contents(dataset_of(folder)) if is_test}
    assert held_out == {row["text"] for row in ROWS[45:]}


def test_sheets_named_train_and_test_are_a_supplied_split(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        pl.DataFrame(ROWS[:45]).write_excel(book, "Train")
        pl.DataFrame(ROWS[45:]).write_excel(book, "Test")
    assert sorted(dataset_of(path).parts) == ["test"] * 15 + ["train"] * 45


def test_files_with_constant_labels_domains_and_token_ids(tmp_path):
    sources = []
    for start, (label, domain) in enumerate([("a", "x"), ("b", "x"), ("b", "y")]):
        items = [{"prompt": [0, n], "txt": [start, 1234, 5678, n, 9]} for n in range(12)]
        (tmp_path / f"{start}.json").write_text(json.dumps(items))
        sources.append({"path": f"{start}.json", "label": label, "domain": domain})
    dataset = evaluation(
        folder=tmp_path, data={"files": sources, "text": ["prompt", "txt"]}
    ).setup.dataset
    assert (dataset.labels_read, dataset.domain_names) == ({"a": 12, "b": 24}, ["x", "y"])
    assert set(dataset.texts.tokens.lengths) == {7}


def zipped(path, member):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", member)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: b"", "is empty"),
        (lambda path: b"text,label\n", "has no rows"),
        (lambda path: bytes(range(256)) * 20, "not text|binary"),
        (lambda path: b'text,label\n"a, b",x\n"c, d",y\n"e, f",x\n"cut sh', "row 5.*cut short"),
        (lambda path: b"text,label\na b,x\nc d,y\ne f,y\nwell, then,x\n", "row 5: 3 cells"),
        (lambda path: json.dumps(ROWS, indent=1).encode()[:900], r"line \d+: broken or truncated"),
        (lambda path: gzip.compress(json.dumps(ROWS).encode())[:400], "truncated gzip"),
        (lambda path: b"PAR1" + b"x" * 50, "truncated Parquet"),
        (lambda path: b"PK\x03\x04" + b"x" * 50, "not a whole workbook"),
        (lambda path: b'{"text": ' + b"[" * 50_000 + b"]" * 50_000 + b"}", "levels deep"),
        (lambda path: b'{"text": ' + b"[" * 40 + b"]" * 40 + b"}", "levels deep"),
        (lambda path: gzip.compress(b"a" * 2**27, 4), "unpacks to more than"),
        (lambda path: zipped(path, b"a" * 2**27), "unpacks to more than"),
        (
            lambda path: b"text,label\n" + b"a b,x\n" * 9000 + b"a " * 2_600_000 + b",y",
            "row 9002.*limit",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, make, message):
    (path := tmp_path / "bad.csv").write_bytes(make(path))
    with pytest.raises(InputError, match=f"bad.csv.*({message})"):
        dataset_of(path)
