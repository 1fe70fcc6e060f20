"""Quotes, line breaks and headers: the plain reading stands unless there is evidence."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import rows
from onrecord.data.reading.formats import Reader
from onrecord.errors import InputError

PAIRS = [(row["text"], row["label"]) for row in rows(300)]
HEADER = ("text", "label")
PRIVATE = "Jane Roe of 12 Elm Road owes us for her scan " * 2


@pytest.fixture
def read(tmp_path):
    def cells(text, **options):
        (path := tmp_path / "data.csv").write_text(text, encoding="utf-8", newline="")
        table = Reader(**options).read(path)
        return [tuple(table.columns), *table.frame[table.columns].rows()]

    return cells


def saved(grid, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(grid)
    return text.getvalue()


def typed(grid, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in grid)


def edited(changes):
    pairs = [(changes.get(n, "@").replace("@", text), y) for n, (text, y) in enumerate(PAIRS)]
    return [HEADER, *pairs]


@pytest.mark.parametrize(
    "changes",
    [
        {20: "'tis @", 25: "@ the boys'"} | dict.fromkeys(range(100, 170, 7), "'@'"),
        {15: 'the log said {"msg":"file \\"a\\" not found"}', 16: "C:\\temp\\"},
        {9: "Hello, you\nGoodbye"},
    ],
    ids=["apostrophes", "backslashes", "lines"],
)
def test_what_a_csv_writer_saved_is_read_back(read, changes):
    assert read(saved(edited(changes))) == edited(changes)


@pytest.mark.parametrize(
    "dialect",
    [
        {"quotechar": "'"},
        {"quotechar": "'", "quoting": csv.QUOTE_ALL},
        {"doublequote": False, "escapechar": "\\", "quoting": csv.QUOTE_ALL},
        {"delimiter": "|"},
    ],
)
def test_other_dialects_are_read_unasked(read, dialect):
    grid = edited({3: "well, @", 8: "it's @, is it", 9: 'say "@" now'})
    assert read(saved(grid, **dialect)) == grid


@pytest.mark.parametrize("delimiter", ["\t", ","])
def test_stray_quotes_that_would_swallow_rows_are_a_question(read, delimiter):
    grid = edited({15: '"@"', 200: '"@', 290: '@ 12"'})
    with pytest.raises(InputError, match=r"row 202: .*--quote none"):
        read(typed(grid, delimiter))
    assert read(typed(grid, delimiter), quote="none") == grid
    assert len(read(typed(grid, delimiter), quote="double")) == len(grid) - 90


@pytest.mark.parametrize(("inside", "end"), [("\r", "\n"), ("\n", "\r\n"), ("\r", "\r\n")])
@pytest.mark.parametrize("order", [1, -1])
def test_a_line_break_of_another_kind_is_part_of_the_text(read, inside, end, order):
    grid = [row[::order] for row in edited(dict.fromkeys(range(5, 300, 30), "is\n@"))]
    broken = [[cell.replace("\n", inside) for cell in row] for row in grid]
    assert read(typed(broken, end=end)) == grid


def test_a_text_broken_over_two_rows_is_a_question(read):
    with pytest.raises(InputError, match="row 8: this looks like the rest of the row above"):
        read(typed(row[::-1] for row in edited({5: "is\n@"})))


@pytest.mark.parametrize("delimiter", ["@", " ||| "])
def test_a_stated_delimiter_wins(read, delimiter):
    grid = [(f"{text}, and so .", label) for text, label in PAIRS]
    assert read(typed(grid, delimiter), delimiter=delimiter)[1:] == grid


def test_tabs_are_found_among_commas_and_quotes(read):
    grid = [
        (f'"{t}, so" she said, "no' if n % 7 else t, f"{n % 5},7", f"e{n}")
        for n, (t, _) in enumerate(PAIRS)
    ]
    assert read(typed(grid, "\t"))[1:] == grid


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("place", [0, 1, 7])
def test_a_row_that_holds_column_names_is_still_data(read, header, place):
    body = [("post", *pair) for pair in PAIRS]
    body[place] = ("comment", PRIVATE, "spam")
    grid = [("kind", "body", "verdict"), *body]
    assert read(saved(grid), header=header) == grid


@pytest.mark.parametrize("label", ["unsure", "comment"])
def test_a_first_text_with_an_odd_label_is_a_question(read, label):
    text = saved([(PRIVATE.strip(), label), *PAIRS])
    with pytest.raises(InputError, match=r"row 1: .*--header or --no-header"):
        read(text)
    assert len(read(text, header=False)) == 302


@pytest.mark.parametrize(
    "header",
    [("Frage", "Absicht"), ("Customer feedback", "Assigned team"), ("text", "spam"), ("0", "1")],
)
def test_a_header_in_any_words_is_no_question(read, header):
    assert read(saved([header, *PAIRS])) == [header, *PAIRS]


def test_the_index_of_a_frame_with_unnamed_columns(read):
    grid = [(str(n), text, str(n % 2)) for n, (text, _) in enumerate(PAIRS)]
    assert read(saved([("", "0", "1"), *grid])) == [("unnamed 1", "0", "1"), *grid]


def test_the_headers_of_joined_files_are_not_rows(read):
    assert read(saved([HEADER, *PAIRS[:99], HEADER, *PAIRS[99:]])) == [HEADER, *PAIRS]


@given(
    st.lists(st.text("ab ,;'\\\"\n\t|", max_size=6), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_no_marks_in_a_text_change_the_rows(tmp_path_factory, marks, delimiter, quoting, headed):
    grid = edited({3 * n + 1: f"x{mark}@{mark}x" for n, mark in enumerate(marks)})[:60]
    path = tmp_path_factory.mktemp("marks") / "data.csv"
    path.write_bytes(saved(grid[not headed :], delimiter=delimiter, quoting=quoting).encode())
    table = Reader().read(path)
    assert table.frame[table.columns].rows() == grid[1:]
