"""The manual's commands and examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import onrecord
from corpora import results_of, rows, write_csv
from onrecord.checks import CHECKS
from onrecord.models.presets import PRESETS

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *ROOT.glob("docs/*.md"),
    ROOT / "examples/README.md",
    ROOT / "data/README.md",
]


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def reviews(run, tmp_path, no_pictures):
    write_csv(tmp_path / "reviews.csv", rows(300, ("neg", "pos")))
    return tmp_path


def follow(page, run, study=None):
    """Run its commands and its Python, and make its edits to a study. Returns how many ran."""
    steps = 0
    for language, code in blocks(page):
        if language == "console":
            for line in code.splitlines():
                assert run(*shlex.split(line.removeprefix("$ onrecord"))).exit_code == 0, line
        elif language == "python":
            exec(code, {})
        elif language == "markdown" and study:
            newest = max(study.glob("decisions/*.md"))
            assert newest.name in (ROOT / page).read_text(encoding="utf-8")
            newest.write_text(code, encoding="utf-8")
        elif language == "toml" and study:
            settings = study / "onrecord.toml"
            settings.write_text(re.sub(r"\[models\.\w+\]\n", "", settings.read_text()) + code)
        steps += language in ("console", "python")
    return steps


@pytest.mark.parametrize("page", ["README.md", "docs/commands.md"])
def test_the_examples_build_a_site(run, reviews, page):
    assert follow(page, run)
    assert results_of(reviews / "site")["data"]["rows"] == 300


def test_the_guide_to_llms(run, reviews):
    shown = dict(blocks("docs/llms.md"))
    (reviews / "onrecord.toml").write_text(shown["toml"], encoding="utf-8")
    (reviews / "ask.py").write_text(shown["python"], encoding="utf-8")
    assert follow("docs/llms.md", run)
    figures = results_of(reviews / "site")["figures"]
    assert figures["llm.no_answer"]["value"] == 0
    assert figures["llm.cost_per_1000"]["value"] == pytest.approx(0.2)


def test_the_guide_to_automating(run, reviews):
    (reviews / "onrecord.toml").write_text(blocks("docs/automation.md")[0][1], encoding="utf-8")
    assert follow("docs/automation.md", run) == 2
    assert results_of(reviews / "site")["figures"]["best.confident.share"]["value"] > 0


def test_the_tutorial(run, reviews):
    assert follow("docs/tutorial.md", run, reviews / "study") == 10
    record = reviews / "study/decisions/DR-002-words-matter.md"
    page = reviews / "study/site/decisions/dr-002/index.html"
    assert "cannot be tested today" in page.read_text(encoding="utf-8")
    record.write_text(record.read_text().replace(" > ", " < "))
    assert run("build", "study").exit_code == 1


def test_the_settings_template_and_claim_shown_in_the_manual(reviews):
    shown = dict(blocks("docs/settings.md") + blocks("README.md"))
    (reviews / "templates").mkdir()
    for name, language in {
        "onrecord.toml": "toml",
        "templates/base.html": "jinja",
        "index.md": "markdown",
    }.items():
        (reviews / name).write_text(shown[language], encoding="utf-8")
    home = onrecord.build(reviews).site.read_text(encoding="utf-8")
    assert "Scored on" in home
    assert "It ranks texts better" in home


def test_every_plot_and_table_in_the_manual_can_be_cited_and_pinned(study, run):
    calls = re.findall(
        r"`((?:plot|table)\([^`]*\))`", (ROOT / "docs/records.md").read_text(encoding="utf-8")
    )
    calls.remove('table("together")')  # it needs several labels, which this study has not
    text = "\n\n".join(f"{{{{ {call} }}}}" for call in calls).replace(
        '"unseen"', '"unseen", column="maker"'
    )
    (study / "index.md").write_text(text)
    (study / "decisions/DR-003-all.md").write_text(text)
    assert run("accept", "DR-003", "--study", study).exit_code == 0
    site = onrecord.build(study).site.parent
    today, pinned = (
        re.findall(r"<figure.*?</figure>", (site / page).read_text(encoding="utf-8"), re.DOTALL)
        for page in ("index.html", "decisions/dr-003/index.html")
    )
    assert len(pinned) == len(calls) > 15
    assert [re.sub("<[^>]*>", "", one) for one in pinned] == [
        re.sub("<[^>]*>", "", one) for one in today[2:]
    ]


@pytest.mark.parametrize(("page", "names"), [("models", PRESETS), ("checks", CHECKS)])
def test_every_model_and_check_is_documented(page, names):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_links(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
