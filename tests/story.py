"""A study with a history, made through the command line."""

import html
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from typer.testing import CliRunner

from corpora import rows, write_csv, write_study
from onrecord.cli.app import app

FIRST_ROWS, WRONG_LABELS = 400, 12
ROWS = [
    row | {"id": f"case-{n}", "author": f"author-{n // 2}", "remark": f"qxsecret{n}"}
    for n, row in enumerate(rows(900, signal=0.15))
]
RECORD = """---
status: proposed
---
# Count words

It is right on {{ tfidf_svm.accuracy }} of the texts, {{ best.auc - length.auc }} ahead in AUC.
{{ claim(tfidf_svm.auc > length.auc, "It beats length") }}.
{{ claim(data.rows < 500, "The data is small") }}, and {{ check("no-signal") }}.

{{ plot("roc") }}
{{ table("verdicts", metric="auc") }}
{{ table("confusion") }}
"""


class Story(NamedTuple):
    folder: Path
    first_site: Path  # as it was when the record had just been accepted
    said: dict[str, str]


def command(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def text_of(page):
    markup = page.read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def live(root):
    other = {"ham": "spam", "spam": "ham"}
    first = [row | {"label": other[row["label"]]} for row in ROWS[:WRONG_LABELS]]
    data = {"text": "text", "label": "label", "id": "id", "group": "author", "positive": "spam"}
    folder = write_study(root / "study", first + ROWS[WRONG_LABELS:FIRST_ROWS], RECORD, data=data)
    here, settings = ("--study", folder), folder / "onrecord.toml"
    command("accept", "DR-001", *here)
    command("build", folder)
    first_site = shutil.copytree(folder / "site", root / "first-site")

    write_csv(folder / "data.csv", ROWS[::-1])
    said = {"diff after more rows": command("diff", *here)}
    command("snapshot", "grown", *here)
    whole = settings.read_text()
    settings.write_text(whole.replace("tfidf_svm]", "tfidf_svm]\nmax_features = 12"))
    command("snapshot", "shrunken", *here)
    settings.write_text(whole)
    return Story(folder, first_site, said | {"build": command("build", folder)})
