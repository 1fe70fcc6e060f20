"""The lines of .gitignore that keep a study's data out of git, and its site in."""

import os
from collections import defaultdict
from pathlib import Path

# A stock .gitignore leaves out `site` and `downloads`, and many leave out `data` or `*.csv`.
SITE_LINES = ["# The site is committed, and the workflow publishes it.", "!/site/", "!/site/**"]
PRIVATE_LINES = ["/split.csv", "/split/", "/site-local/", "/.onrecord/"]
LITERAL = str.maketrans({char: f"\\{char}" for char in "*?[]\\ "} | {"\n": "?", "\r": "?"})


def ignore_data(study_folder: Path, data: list[Path]) -> list[Path]:
    """Returns the files added to: the study's, and that of a repository that holds the data."""
    study = study_folder.resolve()
    roots = [study, *(folder for folder in study.parents if (folder / ".git").exists())]
    patterns: dict[Path, list[str]] = defaultdict(list, {study: list(PRIVATE_LINES)})
    for path in (entry for given in data for entry in beside_study(given.resolve(), study)):
        if root := next((root for root in roots if path.is_relative_to(root)), None):
            patterns[root].append(f"/{path.relative_to(root).as_posix().translate(LITERAL)}")
    for root, lines in patterns.items():
        first = SITE_LINES if root == study else []
        root.mkdir(parents=True, exist_ok=True)
        with (root / ".gitignore").open("ab") as file:
            gap = [""] if file.tell() else []  # the file may not end in a line break
            added = [*gap, *first, "# The study's texts stay private.", *lines, ""]
            file.write(os.fsencode("\n".join(added)))
    return [root / ".gitignore" for root in patterns]


def beside_study(data: Path, study: Path) -> list[Path]:
    """The data itself or, where ignoring it would ignore the study too, what it holds."""
    if not study.is_relative_to(data):
        return [data]
    visible = (entry for entry in sorted(data.iterdir()) if not entry.name.startswith("."))
    return [entry for entry in visible if not study.is_relative_to(entry)]
