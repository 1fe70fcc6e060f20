import math
import random

import polars as pl
import pytest
from playwright.sync_api import expect

import onrecord
from corpora import rows, write_study
from onrecord.evaluator import Evaluator
from onrecord.study.study import Study
from onrecord.text.tokens import tokenise
from viewing import assert_opens_as_the_whole_model_would, cells, settle

pytestmark = pytest.mark.usefixtures("no_pictures")

AWKWARD = [
    *(
        "İstanbul",
        "STRAẞE straße",
        "ΟΔΟΣ Σ",
        "हिन्दी भाषा",
        "今日は良い天気",
        "ภาษาไทยที่",
        "مَرْحَبًا بكم",
        "한국어 ㄱㅏ",
    ),
    *(
        "👩‍👩‍👧 👍🏽 ❤️ 🇫🇷",
        "ｶﾞｷﾞ Ｆｕｌｌ ﬁ ½",
        "cafe\u0301",
        "don’t",
        "𠮷野家 𝐁old",
        "a\u00a0b\u200bc\u0085d\ufeffe",
    ),
    *(
        "constructor",
        "__proto__",
        "<unk>",
        "a|b $x$ {{ =1+1",
        "</script>",
        "7",
        "x@y.org",
        "020 7946 0958",
        "१२३४५६७८",
    ),
]

TYPE_EACH = """async (rows) => {
  const boxes = [...document.querySelectorAll("textarea")];
  const output = document.querySelector("output");
  const answers = [];
  for (const texts of rows) {
    texts.forEach((text, place) => (boxes[place].value = text));
    delete output.dataset.label;
    boxes[0].dispatchEvent(new Event("input", { bubbles: true }));
    for (const deadline = Date.now() + 20000; !("label" in output.dataset); ) {
      if (Date.now() > deadline) throw new Error("The detector gave no answer.");
      await new Promise((done) => setTimeout(done));
    }
    answers.push([output.dataset.label, Number(output.dataset.probability)]);
  }
  return answers;
}"""


def assert_parity(page, study, model, domain=None, count=200):
    evaluation = Evaluator.of(Study.open(study), print)
    dataset, output = evaluation.setup.dataset, evaluation.evaluated(model).predictions.output
    page.select_option("#model", model)
    test = evaluation.setup.split.test
    places = range(len(test))
    if domain:
        page.focus("textarea")
        page.select_option("#domain", label=domain)
        places = [
            p for p in places if dataset.domain_names[dataset.texts.domains[test[p]]] == domain
        ]
    assert len(places) >= count
    answers = page.evaluate(
        TYPE_EACH, [list(dataset.texts.columns.row(int(test[p]))) for p in places[:count]]
    )
    for place, (label, probability) in zip(places, answers, strict=False):
        reported = (
            output.predicted[place] if dataset.target.positive is None else dataset.target.positive
        )
        assert label == dataset.target.classes[output.predicted[place]]
        assert probability == pytest.approx(output.scores[place, reported], abs=1e-6)


def test_it_gives_the_probabilities_that_were_evaluated(visit, root, built_study):
    page = visit(root, "detector/index.html")
    assert_opens_as_the_whole_model_would(page)
    assert_parity(page, built_study, "tfidf_svm")
    assert page.url.endswith("index.html")
    for domain in ("web", "mail"):
        assert_parity(page, built_study, "each", domain, count=50)


@pytest.mark.parametrize("labels", [("yes", "zero"), ("a", "b", "c")])
def test_every_linear_model_on_every_script(visit, tmp_path, labels):
    draw, records = random.Random(0), rows(310, labels)
    for row in records:
        row["text"] = " ".join([*draw.sample(AWKWARD, 3), *row["text"].split()[:15]])
    for row in records[::9]:
        row["text"] += f" {draw.choice(['旅行', 'top-up', 'U.S'])}"
    names = [
        "logreg",
        "sgd",
        "binary_logreg",
        "naive_bayes",
        "tfidf_logreg",
        "tfidf_svm",
        "nbsvm",
        "wordchar_svm",
    ]
    study = write_study(tmp_path, records, models=names, subject="wordchar_svm")
    onrecord.build(study)
    weights = settle(visit(study / "site", "weights/index.html?model=tfidf_svm"))
    for query, term in {"旅行": "旅 行", "DON’T": "don't", "top-": "top -", "u.": "u ."}.items():
        weights.fill("#search", query)
        assert cells(weights, ".terms")[0][0] == term
    for copy in ("site-local", "site"):
        page = visit(study / copy, "detector/index.html")
        assert_opens_as_the_whole_model_would(page)
    expect(page.locator("#provenance")).to_contain_text("This is no real text")
    for name in names:
        assert_parity(page, study, name, count=60)

    alphabet = sorted(set("".join(AWKWARD) + " .-@'"))
    texts = [*AWKWARD, *("".join(draw.choices(alphabet, k=25)) for _ in range(500))]
    tokens = tokenise(pl.DataFrame({"text": texts}), "words")
    theirs = page.evaluate(
        "(texts) => texts.flatMap((t) => onrecord.tokenise(t).map((x) => x.text))", texts
    )
    assert theirs == tokens.vocabulary[tokens.ids].to_list()


def test_pairs_of_token_ids(visit, tmp_path):
    draw, records = random.Random(0), []
    for n in range(300):
        first = draw.choices(range(60), k=draw.randint(8, 20))
        second = first[n % 2 * 5 : 8] + draw.choices(range(60), k=6)
        records.append(
            {"a": ", ".join(map(str, first)), "b": " ".join(map(str, second)), "label": n % 2}
        )
    study = write_study(tmp_path, records, data={"text": ["a", "b"]}, models={})
    onrecord.build(study)
    page = visit(study / "site", "detector/index.html")
    assert_opens_as_the_whole_model_would(page)
    for name in ("nbsvm", "pair_logreg"):
        assert_parity(page, study, name, count=50)
    for text, caution in (("901 902 903 " * 30, "unlike the training"), ("", "is empty")):
        page.fill("textarea", text)
        expect(page.locator("#caution")).to_contain_text(caution)

    page = settle(visit(study / "site", "weights/index.html?model=pair_logreg&search=both"))
    term, _, *counts, _ = cells(page, ".terms")[0]
    setup = Evaluator.of(Study.open(study), print).setup
    pairs = setup.dataset.texts.columns[setup.split.train].rows()
    word = term.removeprefix("both: ")
    assert sum(map(int, counts)) == sum(
        word in a.split(", ") and word in b.split() for a, b in pairs
    )


def test_contributions_are_marked_in_the_original_text_and_add_up(visit, root):
    page, words = visit(root, "detector/index.html"), rows(1, seed=9)[0]["text"].upper()
    page.fill("textarea", f"{words} {words} and more")
    page.fill("textarea", text := f"İİ ﬁ x@y.org  {words}\n<b>")
    expect(page.locator("#marked mark").first).to_be_visible()
    page.wait_for_function("(text) => onrecord.byId('marked').textContent === text", arg=text)
    marks = page.eval_on_selector_all(
        "mark", "(all) => all.map((m) => [m.textContent, m.contribution])"
    )
    assert {word for word, _ in marks} <= set(words.split())
    probability = float(page.get_attribute("output", "data-probability"))
    total = float(page.text_content("#sum td")) + sum(push for _, push in marks)
    assert total == pytest.approx(math.log(probability / (1 - probability)), abs=0.006)
    expect(page.locator("#towards")).to_have_text("towards “spam”")
    expect(page.locator("#against")).to_have_text("towards “ham”")
    expect(page.locator("#gauge")).to_contain_text("threshold")
    expect(page.locator("#by-length")).to_contain_text("From its length alone")


def test_a_tokens_part_is_shown_by_touch_and_by_keyboard(visit, root):
    page = visit(root, "detector/index.html", has_touch=True)
    marks, said = page.locator("#marked mark"), page.locator("#contribution")

    def words(mark):
        return f"“{mark.text_content()}” adds {mark.evaluate('(m) => m.contribution'):+.2f}"

    marks.nth(2).tap()
    expect(said).to_contain_text(words(marks.nth(2)))
    page.press("#marked", "ArrowRight")
    expect(said).to_contain_text(words(marks.nth(3)))


def test_it_declines_an_empty_text_and_doubts_a_short_or_strange_one(visit, root):
    page = visit(root, "detector/index.html")
    page.locator("[data-texts]").first.click()
    expect(page.locator("output[data-label]")).to_be_visible()
    expect(page.locator("#caution")).to_be_hidden()
    page.fill("textarea", page.input_value("textarea").split()[0])
    expect(page.locator("#caution")).to_contain_text("shorter")
    page.fill("textarea", "quite another language " * 10)
    expect(page.locator("#caution")).to_contain_text("unlike the training texts")
    page.fill("textarea", "  ")
    expect(page.locator("output:not([data-label])")).to_contain_text("nothing to judge")
