"""Whatever one row holds, in any column or place, stays off the public site."""

import csv
import io
import json
import random

import pytest

from corpora import files_in, rows

COLUMNS = ["id", "text", "label", "source", "maker", "thread", "score", "remark"]
NAMED = ["--domain", "source", "--slice", "maker", "--slice", "score", "--group", "thread"]


def secret(draw):
    """One word, a name or a sentence, each with a word that nothing else holds."""
    word = "qx" + "".join(draw.choices("bcdfghjkvwz", k=7))
    return word, draw.choice(["{}", "Jane {}", "she owes {} for the scan", "{} "]).format(word)


def planted(draw):
    grid = [
        [*row.values(), draw.choice(["web", "mail"]), draw.choice("pq"), f"t{n // 2}", str(n), ""]
        for n, row in enumerate(rows(160, seed=draw.randrange(99)))
    ]
    words = []
    for column in range(len(COLUMNS)):
        for place in (0, len(grid) - 1, draw.randrange(len(grid))):
            word, cell = secret(draw)
            words.append(word)
            if draw.random() < 0.7:
                grid[place][column] = cell
                if column and draw.random() < 0.3:  # the same slip twice, spelt another way
                    grid[draw.randrange(len(grid))][column] = cell.upper()
    return grid, words


def as_csv(grid):
    csv.writer(text := io.StringIO()).writerows(grid)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(8))
def test_no_planted_secret_is_published(run, tmp_path, seed):
    draw = random.Random(seed)
    grid, words = planted(draw)
    word, title = secret(draw)
    text, options = [
        (as_csv([COLUMNS, *grid]), NAMED),
        (as_csv([[title], COLUMNS, *grid]), []),
        (as_csv(grid), ["--text", "2", "--label", "3"]),
        (json.dumps([dict(zip(COLUMNS, row, strict=True)) for row in grid]), NAMED),
    ][seed % 4]
    (tmp_path / "data").write_text(text, encoding="utf-8")
    report = ("report", "data", "--models", "wordchar_svm", *options, *["--holdout"] * (seed >= 4))
    result = run(*report)
    if "--no-header" in result.stderr:
        result = run(*report, "--no-header")
    assert result.exit_code == 0, result.stderr
    published = b"\n".join(files_in(tmp_path / "site").values()).lower()
    assert [found for found in [word, *words] if found.encode() in published] == []
