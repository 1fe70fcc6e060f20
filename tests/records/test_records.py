import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

import onrecord
from corpora import files_in
from onrecord.records.markdown import parser

pytestmark = pytest.mark.usefixtures("no_pictures")

PIXEL = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"


@pytest.fixture
def write(study):
    def write(text, name="DR-003-third.md"):
        (study / "decisions" / name).write_text(text, encoding="utf-8")
        return study

    return write


def page(study, number=3):
    onrecord.build(study)
    return (study / f"site/decisions/dr-00{number}/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        (
            '{{ claim(length.auc > logreg.auc, "Length wins") }}',
            1,
            ["false", "length.auc is 0.", "logreg.auc is 0."],
        ),
        ("{{ logreg.acu }}", 2, ["Did you mean logreg.auc"]),
        ("It got 0.96.", 2, ["0.96 is typed into prose"]),
        ('{{ claim(data.rows > 5, "Over 90% right") }}', 2, ["90% is typed into prose"]),
        ("{{ logreg.auc", 2, ["never closed"]),
        ('{{ plot("rock") }}', 2, ["Did you mean roc"]),
        ("{{ table(model=[logreg]) }}", 2, ["It takes: models, metrics"]),
        ('{{ table(metrics=["acu"]) }}', 2, ["no figure"]),
        ("See [this](DR-009-gone.md).", 2, ["leads to no record"]),
        ("![x](../../outside.png)", 2, ["outside the study"]),
    ],
)
def test_a_fault_fails_the_build_with_file_and_line_and_leaves_the_last_site(
    run, write, line, status, words
):
    study = write(
        f"---\nstatus: accepted\n---\n# Third\n\nOn {{{{ data.rows }}}} `rows\nof code`\n{line}\n"
    )
    before = files_in(study / "site")
    result = run("build", study)
    assert result.exit_code == status
    assert "DR-003-third.md:8: " in result.stderr
    assert [word for word in words if word not in result.stderr] == []
    assert files_in(study / "site") == before


@pytest.mark.parametrize("status", ["deprecated", "rejected", "superseded by DR-001"])
def test_a_false_claim_in_a_retired_record_is_shown_as_lapsed(write, status):
    claim = '{{ claim(length.auc > logreg.auc, "Length wins") }}'
    assert "no longer holds" in page(write(f"---\nstatus: {status}\n---\n# Third\n\n{claim}"))


def test_supersession_shows_on_both_records_whichever_declares_it(write):
    study = write("---\nstatus: accepted\nsupersedes: DR-001\n---\n# Third\n")
    assert 'Supersedes <a href="../../decisions/dr-001/' in page(study)
    assert 'Superseded by <a href="../../decisions/dr-003/' in page(study, 1)
    assert 'Supersedes <a href="../../decisions/dr-002/' in page(study, 1)


def test_code_anchors_and_jinja_statements_stay_text(write):
    body = (
        "## One {#one}\n\nkept\n\n## Two {#two}\n\n`{{ a }}` {% include 'x' %}\n\n```\n{{ b "
        "}} 0.5\n```\n"
    )
    html = page(
        write(f"# Third\n\n{body}\n<unk> and <script>x()</script> H<sub onclick='x'>2</sub>")
    )
    for text in (
        "kept",
        "{#two}",
        "{{ a }}",
        "{% include",
        "{{ b }} 0.5",
        "&lt;unk&gt;",
        "&lt;script&gt;",
        "<sub>2",
    ):
        assert text in html


def test_lists_nest_as_on_github(write):
    html = page(write("# Third\n\nOptions:\n- a\n  - b\n- c\n")).replace("\n", "")
    assert "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>" in html


def test_front_matter_means_what_was_typed_and_anchors_keep_unicode(write):
    front = (
        "date: 2023-04 (recorded 2026-10)\ndecision-makers: [no, 010]\napplies_to: "
        "[/weights, the API]"
    )
    html = page(write(f"---\n{front}\n---\n# 決定\n\n## なぜ why?\n", "DR-003-決定.md"))
    for text in (
        "2023-04 (recorded 2026-10)",
        "no, 010",
        'id="なぜ-why"',
        "the API",
        'weights/index.html">/weights',
    ):
        assert text in html


def test_a_record_as_windows_saves_it_reads_the_same(study):
    before, path = page(study, 1), study / "decisions/DR-001-first.md"
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode("utf-16"))
    assert page(study, 1) == before


def test_a_madr_folder_builds_unchanged_and_only_warns(study, write):
    (study / "decisions/img").mkdir()
    (study / "decisions/img/a b.gif").write_bytes(PIXEL)
    write("# {title}", "adr-template.md")
    write("# Use Y\n\nIt got 0.9. [Old](0003-use-x.md#outcome) [code](../x.py)", "0004-use-y.md")
    write(
        (
            '---\nstatus: "superseded by ADR-0004"\n---\n<!-- a\n\nnote -->\n# Use '
            "X\n\n![map](img/a%20b.gif)"
        ),
        "0003-use-x.md",
    )
    notes = " ".join(onrecord.build(study).notes)
    assert "0004-use-y.md:3: 0.9 is typed" in notes
    assert "Superseded by" in page(study)
    assert "note" not in page(study).partition("<article>")[2]
    assert 'dr-003/index.html#outcome">Old</a> code' in page(study, 4)
    assert [path.read_bytes() for path in (study / "site/images").rglob("*.gif")] == [PIXEL]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs privileges there")
def test_a_record_cannot_be_a_link_to_a_file_outside_the_study(study):
    (secret := study.parent / "secret.md").write_text("# Secret")
    (study / "decisions/DR-003-link.md").symlink_to(secret)
    with pytest.raises(onrecord.InputError, match="outside the study"):
        onrecord.build(study)


def test_two_records_with_one_number_are_both_named(write):
    with pytest.raises(onrecord.InputError, match=r"0001-again.md and .*DR-001-first.md"):
        onrecord.build(write("# Again", "0001-again.md"))


def test_broken_front_matter_names_its_line(write):
    with pytest.raises(onrecord.InputError, match=r"DR-003-third.md:3: the front matter"):
        onrecord.build(write("---\nstatus: accepted\ndate: a: b\n---\n# Third"))


@given(st.text(st.sampled_from('ab }{"\\*_<|'), max_size=12))
def test_an_expression_ends_only_outside_its_strings(text):
    source = f" fixed({text!r}) "
    children = parser().parseInline(f"*a* {{{{{source}}}}} `{{{{ b }}}}`")[0].children
    assert [child.content for child in children if child.type == "expression"] == [source]
