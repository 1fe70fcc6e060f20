import csv
import io
import random
import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest

import onrecord
from corpora import files_in, read_csv, results_of, rows, write_study
from onrecord.site.downloads import as_csv, table_markdown
from onrecord.site.latex import table_latex
from onrecord.site.tables import DisplayTable


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.targets = [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.ids += [value for name, value in attributes if name == "id"]
        self.targets += [
            value for name, value in attributes if name in ("href", "src", "xlink:href")
        ]


@pytest.mark.parametrize("copy", ["site", "site-local"])
def test_every_link_is_relative_and_leads_somewhere(built_study, copy):
    pages = {path.resolve(): Page(path) for path in (built_study / copy).rglob("*.html")}
    assert len(pages) == 12
    for path, page in pages.items():
        assert len(page.ids) == len(set(page.ids)), path
        for target in set(page.targets) - {"data:,"}:
            address = urlsplit(target)
            assert not (address.scheme or address.netloc or target.startswith("/")), target
            file = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert file.is_file(), (path, target)
            assert not address.fragment or unquote(address.fragment) in pages[file].ids, target


def test_results_json(built_study):
    results, labels = (
        results_of(built_study / "site"),
        [r["label"] for r in read_csv(built_study / "data.csv")],
    )
    assert results["format"] == 1
    assert results["data"]["rows"] == 1000
    assert results["data"]["labels"] == {label: labels.count(label) for label in ("ham", "spam")}
    assert results["data"]["positive"] == "spam"
    figure = results["figures"]["best.accuracy"]
    assert figure == results["figures"][f"{results['best']}.accuracy"]
    assert figure["low"] < figure["value"] < figure["high"]
    assert results["checks"]["no-signal"]["status"] == "pass"


def test_plots_and_tables_download(built_study):
    folder = built_study / "site/downloads"
    for plot in folder.glob("*.svg"):
        assert ElementTree.parse(plot).getroot().tag == "{http://www.w3.org/2000/svg}svg"
        assert "var(" not in plot.read_text(encoding="utf-8")
        assert plot.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert len(list(folder.glob("*.svg"))) >= 8
    recall = results_of(built_study / "site")["figures"]["subject.label.spam.recall"]
    row = read_csv(folder / "classes.csv")[1]
    assert [float(row[f"Recall{end}"]) for end in ("", " low", " high")] == [
        recall[k] for k in ("value", "low", "high")
    ]


def test_data_stays_text_in_downloads():
    cells = ["=1+1", "@x", "+a", "-2", "-0.5", "\tx"]
    assert next(csv.reader(io.StringIO(as_csv([cells])[1:]))) == [
        "'=1+1",
        "'@x",
        "'+a",
        "-2",
        "-0.5",
        "'\tx",
    ]
    table = DisplayTable("", ["a|b", "$x$"], [["__init__", "\\input{x} <unk> 5%"]])
    assert (
        r"\_\_init\_\_ & \textbackslash{}input\{x\} \textless{}unk\textgreater{} 5\% \\"
        in table_latex(table)
    )
    assert table_markdown(table).startswith(r"| a\|b | \$x\$ |")


def test_nothing_private_is_published_and_the_local_copy_shows_mistakes(tmp_path):
    email, phone, draw = "mara.quill@example.org", "020 7946 0958", random.Random(0)
    records = [
        row | {"thread": f"secret-thread-{n}", "contact": "", "id": f"secret-id-{n}"}
        for n, row in enumerate(rows(400))
    ]
    for row in draw.sample(records, 20):
        row |= {"text": f"{row['text']} {email} or {phone}", "contact": f"{email} {phone}"}
    for row in records[:5]:
        row |= {"text": f"{row['text']} Zebulon Quixley", "thread": "secret-thread"}
    records[9]["label"] = f"a misaligned row from {email}"
    study = write_study(tmp_path, records, data={"group": "thread"}, models={})
    onrecord.build(study)
    published = b"\n".join(files_in(study / "site").values()).decode(errors="replace").lower()
    for secret in (
        "mara.quill",
        "quill",
        "example.org",
        "7946 0958",
        '"7946"',
        "zebu",
        "quix",
        "secret-",
        str(tmp_path).lower(),
    ):
        assert secret not in published
    assert not any(" ".join(row["text"].split()[:5]) in published for row in records)

    mistake = read_csv(study / "site-local/errors.csv")[0]
    assert {key: mistake[key] for key in ("id", "text", "label")}.items() <= records[
        int(mistake["id"][10:])
    ].items()
    local = (study / "site-local/evaluation/index.html").read_text(encoding="utf-8")
    assert mistake["text"] in local
    assert "Local copy" in local
    assert (study / "site-local/.gitignore").read_text() == "*\n"


def test_examples_reach_the_pages_but_never_results_json(built_study):
    text = read_csv(built_study / "site-local/errors.csv")[0]["text"]
    assert text in (built_study / "site/evaluation/index.html").read_text(encoding="utf-8")
    assert text[:30] not in (built_study / "site/results.json").read_text(encoding="utf-8")


def test_published_examples_are_capped_and_the_local_copy_has_them_all(tmp_path):
    onrecord.build(write_study(tmp_path, rows(2000, signal=0), publish={"examples": True}))
    public, local = (
        (tmp_path / copy / "mistakes/0.js").read_text(encoding="utf-8")
        for copy in ("site", "site-local")
    )
    wrong = len(read_csv(tmp_path / "site-local/errors.csv"))
    assert public.count('"heading"') == 100 < wrong == local.count('"heading"')
    assert sum(map(int, re.findall(r'"count": (\d+)', public))) == wrong - 100
    assert "up to 100 of them" in (tmp_path / "site/evaluation/index.html").read_text(
        encoding="utf-8"
    )


def test_a_study_can_extend_any_template_and_introduce_itself(study):
    (study / "templates/static").mkdir(parents=True)
    (study / "templates/static/logo.txt").write_text("logo")
    base = (
        '{% extends "onrecord/base.html" %}{% block footer %}Ours: {{ figure("data.rows") '
        "}}{% endblock %}"
    )
    (study / "templates/base.html").write_text(base)
    (study / "index.md").write_text("# Home\n\nWe hold out {{ data.test_rows }} texts.")
    onrecord.build(study)
    assert re.search(
        "Ours: <a[^>]*>1,000", (study / "site/data/index.html").read_text(encoding="utf-8")
    )
    assert "We hold out <a" in (study / "site/index.html").read_text(encoding="utf-8")
    assert (study / "site/static/logo.txt").read_text() == "logo"


@pytest.mark.parametrize("fault", ["{% if %}", "{{ nothing.here }}", '{{ figure("logreg.acu") }}'])
def test_a_broken_template_is_named_with_its_line(study, fault):
    (study / "templates").mkdir()
    (study / "templates/data.html").write_text(f"fine\n{fault}")
    with pytest.raises(onrecord.InputError, match=r"data.html:2: "):
        onrecord.build(study)


def test_footnotes_tasks_linked_figures_and_headings_render(study):
    (study / "decisions/DR-003-more.md").write_text(
        "# More\n\n## Decision\n\nWait.[^why]\n\n## Origin\n\n- [x] done\n- [ ] to do\n\n"
        "## Theme\n\n[All {{ data.rows }} rows](/data)\n\n[^why]: Of {{ data.test_rows }} rows.\n"
    )
    onrecord.build(study)
    path = study / "site/decisions/dr-003/index.html"
    page, html = Page(path), path.read_text(encoding="utf-8")
    assert len(page.ids) == len(set(page.ids))
    assert {"origin", "fn1"} <= set(page.ids)
    for part in ("☑ done", "☐ to do", '/data/index.html">All 1,000 rows</a>', ">200</a> rows."):
        assert part in html
    assert "#fn1" not in Page(study / "site/decisions/index.html").targets
