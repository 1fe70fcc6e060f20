import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from onrecord.errors import InputError
from onrecord.pipeline import figures_of
from onrecord.records.language import Language
from onrecord.records.typed_numbers import typed_numbers
from onrecord.results import figure_id
from onrecord.site.citations import anchor
from onrecord.study.study import Study


@pytest.fixture(scope="module")
def language(built_study):
    return Language(figures_of(Study.open(built_study), print))


def test_a_figure_prints_with_its_interval(language):
    value, low, high = language.figures.results.figures["length.auc"][3:6]
    assert str(language.evaluate("length.auc")) == f"{value:.3f} ({low:.3f} to {high:.3f})"
    assert str(language.evaluate("length.auc.low")) == f"{low:.3f}"
    assert str(language.evaluate("data.rows")) == "1,000"
    assert str(language.evaluate("reported.board")) == "0.720 (0.691 to 0.747)"
    assert str(language.evaluate("percent(reported.board)")) == "72% (69% to 75%)"


def test_arithmetic_gives_the_right_number_and_unit(language):
    figures = language.figures.results.figures
    size, share = figures["logreg.size_bytes"].value, figures["data.label.spam.share"].value
    expected = {
        "logreg.size_bytes / 1000": f"{size / 1000:.3g}",
        "logreg.size_bytes * 8": f"{size * 8:,}",
        "logreg.size_bytes - logreg.size_bytes + 1500": "1.5 kB",
        "logreg.size_bytes - logreg.size_bytes - 1500": "-1.5 kB",
        "data.label.spam.share * 100": f"{share * 100:.3g}",
        "data.label.spam.share * data.rows": f"{share * 1000:.0f}",
        "1 - data.label.spam.share": f"{1 - share:.0%}",
        "data.rows / 80": "12.5",
        "percent(data.rows / (data.rows * 4))": "25%",
    }
    assert {source: str(language.evaluate(source)) for source in expected} == expected


def test_an_expressions_id_works_out_to_the_same_figure(language):
    sources = ["(data.rows - data.classes) * 2", "data.rows - data.classes * 2"]
    sources += ["data.rows - (data.classes - 2)", "data.rows - data.classes - 2"]
    cited = [language.evaluate(source) for source in sources]
    assert [language.evaluate(one.id).figure.value for one in cited] == [1996, 996, 1000, 996]
    assert len({anchor(one.id) for one in cited}) == len(sources)


def test_brackets_aliases_and_shorthand_name_the_same_figure(language):
    spellings = ['subject.label["spam"].recall', "tfidf_svm.label.spam.recall", "tfidf_svm.recall"]
    assert len({language.evaluate(source).figure for source in spellings}) == 1


def test_a_one_class_slice_is_scored_against_all_of_the_other_class(language):
    rows = sum(
        language.evaluate(id).figure.value
        for id in ("data.label.ham.test_rows", "data.slice.maker.alpha.test_rows")
    )
    assert language.evaluate("logreg.slice.maker.alpha.auc").figure.n == rows


def test_a_difference_is_paired_on_the_same_rows_and_unpaired_on_disjoint_ones(language):
    a, b, gap = (
        language.evaluate(s) for s in ("logreg.auc", "tfidf_svm.auc", "logreg.auc - tfidf_svm.auc")
    )
    assert gap.figure.value == pytest.approx(a.figure.value - b.figure.value)
    assert gap.figure.high - gap.figure.low < a.figure.high - a.figure.low
    assert gap.verdict.pairs == 3
    assert "unpaired" not in gap.figure.method
    for source in (
        "logreg.domain.web.auc - logreg.domain.mail.auc",
        "logreg.accuracy - reported.board",
    ):
        assert "unpaired" in language.evaluate(source).figure.method


def test_paired_accuracy_on_single_rows_is_mcnemars_test():
    from corpora import evaluation, rows

    results = evaluation(rows(500), metric="accuracy").results()
    ours, theirs = (
        run.output.predicted == run.truth
        for run in map(results.predictions.get, ("tfidf_svm", "length"))
    )
    expected = binomtest(int(np.sum(ours & ~theirs)), int(np.sum(ours != theirs))).pvalue
    assert results.verdicts["tfidf_svm", "length"].difference.p == pytest.approx(expected)


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("logreg.auc > length.auc", True),
        ("logreg.auc < length.auc", False),
        ("logreg.auc > tfidf_svm.auc or logreg.auc < tfidf_svm.auc", False),
        ("logreg.brier < majority.brier", True),
        ("reported.board > 0.69", True),
        ("reported.board > 0.7", False),
        ("0.6 < reported.board < 0.74", False),
        ("logreg.auc - length.auc > 0.1", True),
        ("logreg.auc - length.auc > 0.6", False),
        ("inconclusive(logreg.auc, tfidf_svm.auc)", True),
        ("inconclusive(logreg.auc, length.auc)", False),
        ("equivalent(logreg.auc, tfidf_svm.auc, within=0.1)", True),
        ("equivalent(logreg.auc, tfidf_svm.auc, within=0.001)", False),
        ("data.rows == 1000 and not data.classes > 2", True),
        ("logreg.parameters > 10 * length.parameters", True),
        ("faster(logreg, majority, times=3)", False),
        ("faster(majority.fit_seconds, logreg.fit_seconds, times=2)", True),
        ('check("no-signal")', True),
        ('check("no-signal").failed', False),
        ('check("no-signal") == "pass"', True),
        ("subject == tfidf_svm", True),
    ],
)
def test_claims(language, test, holds):
    assert language.evaluate(f'claim({test}, "so")').test.holds is holds


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("logreg.acu", "no figure logreg.acu. Did you mean logreg.auc"),
        ('claim(logreg.auc >= 0.5, "")', "cannot be tested with >="),
        ('claim(logreg.auc == length.auc, "")', "cannot be tested with =="),
        ('claim(not logreg.auc > length.auc, "")', "`not` cannot apply"),
        ('claim(logreg.auc.value > length.auc.value, "")', "only for printing"),
        ('claim(logreg.auc > logreg.accuracy, "")', "different metrics"),
        ('claim(logreg.auc > logreg.domain.web.auc, "")', "share some rows"),
        ('claim(logreg.auc > data.rows, "")', "another estimate or a plain number"),
        ('claim(logreg.fit_seconds < 5, "")', "faster"),
        ('claim(logreg.auc, "")', "not a comparison"),
        ('claim(1 < 2, "")', "no figure"),
        ("claim(logreg.auc > 0.5)", "missing a required argument"),
        ("logreg.auc > 0.5", "belongs in a claim"),
        (
            'claim(inconclusive(logreg.recall_at_1pct_fpr, length.recall_at_1pct_fpr), "")',
            "no test",
        ),
        ('claim(equivalent(logreg.recall_at_1pct_fpr, length.recall_at_1pct_fpr), "")', "no test"),
        ('claim(logreg.recall_at_1pct_fpr > length.recall_at_1pct_fpr, "")', "no test"),
        ('claim(logreg.recall_at_1pct_fpr - length.recall_at_1pct_fpr < 0.1, "")', "no test"),
        ('claim(logreg.fit_seconds * 1000 < 5, "")', "faster"),
        ('claim(logreg.fit_seconds / length.fit_seconds > 2, "")', "faster"),
        ("logreg.size_bytes + logreg.fit_seconds", "different units"),
        ("logreg.auc.high - length.auc.low", "only for printing"),
        ("logreg.auc * 2", "only arithmetic"),
        ('check("no-singal")', "Did you mean no-signal"),
        ("logreg.auc.__class__", "no .__class__"),
        ('"".join.__globals__', "no .join"),
        ('__import__("os")', "no function __import__"),
        ('open("onrecord.toml").read()', "not part of the record language"),
        ("[x for x in data]", "not part of the record language"),
        ("9 ** 9 ** 9", "not part of the record language"),
        ("logreg.auc +", "Cannot read"),
    ],
)
def test_what_means_nothing_is_an_error(language, source, message):
    with pytest.raises(InputError, match=message):
        language.evaluate(source)


PIECES = [
    "logreg",
    "length",
    "data",
    ".auc",
    ".rows",
    ".value",
    " - ",
    " > ",
    " / ",
    "0",
    "(",
    ")",
    "[",
    "]",
    '"a"',
    ", ",
    "not ",
]
PIECES += ["claim(", "check(", "faster(", "percent(", "equivalent(", "table(", "fixed(", "within="]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_expression_has_a_value_or_a_plain_error(language, source):
    try:
        assert language.evaluate(source) is not None
    except InputError as error:
        assert str(error)


@given(st.text(min_size=1))
def test_any_label_can_be_cited(language, label):
    id = figure_id("data", "label", label, "rows")
    with pytest.raises(InputError) as error:
        language.evaluate(id + ".nothing")
    assert str(error.value).startswith(f"There is no figure {id}.nothing")


def test_typed_numbers():
    prose = "We got 0.96, or 12% and 3.5 %, on 25,217 and 2000 test rows, and 5000 in all."
    assert list(typed_numbers(prose)) == ["0.96", "12%", "3.5 %", "25,217", "2000", "5000"]
    harmless = "In 2023, on 2023-04-14, ADR-0123 had 999 rows of GPT-3.5 at v1.2 or 3.11.7: https://a.b/1.5"
    assert list(typed_numbers(harmless)) == []
