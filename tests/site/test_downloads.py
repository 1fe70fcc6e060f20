"""Tables and plots as they leave the site."""

import random
import shutil
import subprocess

import pytest

from corpora import read_csv
from onrecord.records.values import Cited
from onrecord.results import Figure
from onrecord.site.latex import table_latex
from onrecord.site.plots.canvas import render, short_names
from onrecord.site.tables import DisplayTable

SCORE = Cited("", Figure("estimate", "", "", 0.5, 0.0004, 0.99995))


def awkward_table(draw):
    def words():
        alphabet = draw.choice(["abcdefghijklmnopqrstuvwxyz_", "WMm@%", 'Aé1&$#{}\\~^<|"[* '])
        return "".join(draw.choices(alphabet, k=draw.randint(1, 60)))

    makers = [words, *draw.choices([words, lambda: SCORE, lambda: 1234567], k=draw.randint(1, 9))]
    rows = [[make() for make in makers] for _ in range(draw.randint(0, 30))]
    return DisplayTable(f"{words()} {words()}", [words() for _ in makers], rows)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_tables_compile_and_fit_the_page(built_study, tmp_path):
    sources = [p.read_text(encoding="utf-8") for p in (built_study / "site").rglob("*.tex")]
    assert len(sources) > 10
    tall = DisplayTable("", ["Label", *"abcdef"], [[f"l{n}", *[SCORE] * 6] for n in range(200)])
    sources += map(table_latex, [tall, *(awkward_table(random.Random(n)) for n in range(20))])
    body = "\\clearpage\n".join(sources)
    document = f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout[-1000:]
    assert [x for x in done.stdout.splitlines() if "Overfull" in x or "too large" in x] == []


def test_a_table_that_is_split_loses_no_cell():
    rows = [[f"row{n}", *(f"cell{n}x{k}y" for k in range(12))] for n in range(90)]
    source = table_latex(DisplayTable("Caption.", list("abcdefghijklm"), rows))
    assert source.count("Caption. Continued.") == source.count(r"\begin{table}") - 1 > 3
    assert {source.count(cell) for row in rows for cell in row[1:]} == {1}


def test_only_a_table_in_another_script_has_a_hint():
    sources = [table_latex(DisplayTable("", ["a"], [[word]])) for word in ("旅行", "“café”")]
    assert ["lualatex" in source for source in sources] == [True, False]


def test_downloads_say_what_they_measure(built_study):
    folder = built_study / "site/downloads"
    (verdicts,) = folder.glob("verdicts-*.csv")
    row = read_csv(verdicts)[0]
    assert (row["Metric"], row["Against"]) == ("Macro-F1", "TF-IDF SVM")
    for suffix in (".tex", ".md"):
        text = verdicts.with_suffix(suffix).read_text(encoding="utf-8")
        assert "Macro-F1 of each model minus TF-IDF SVM" in text
    headings = {heading for path in folder.glob("models*.csv") for heading in read_csv(path)[0]}
    assert {"Training time (seconds)", "Size (bytes)"} <= headings


@pytest.mark.parametrize(("label", "lacks"), [("plain", False), ("\U00013000", True)])
def test_a_png_that_lacks_a_glyph_is_known_to(label, lacks):
    def draw(axes):
        axes.set_xlabel(label)
        return "", ""

    assert render(draw, "").lacks_glyphs == lacks


def test_long_names_stay_apart_in_plots():
    sizes = ("small", "large", "larger")
    names = [f"A sentence encoder of ours, {size}, with a linear model on top" for size in sizes]
    labels = short_names([*names, "Short"])
    assert all(size in label for size, label in zip(sizes, labels, strict=False))
    assert len(set(labels)) == 4
    assert max(map(len, labels)) <= 30
