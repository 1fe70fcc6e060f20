"""Make this study's history again, by running onrecord's commands through each of its changes.

It deletes this folder's snapshots first, and accepts each record anew.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

STUDY = Path(__file__).parent
MODELS = {
    "first": '[models.detector]\npreset = "logreg"\ntitle = "Word counts"\n',
    "second": '[models.detector]\npreset = "tfidf_svm"\ntitle = "TF-IDF SVM"\n',
}
MODELS["shrunken"] = MODELS["second"] + "max_features = 100\n"


def onrecord(*arguments: str, expecting: int = 0) -> None:
    print("\n$ onrecord", *arguments, flush=True)
    done = subprocess.run([sys.executable, "-m", "onrecord", *arguments], cwd=STUDY, check=False)
    if done.returncode != expecting:
        sys.exit(f"That exited with {done.returncode}, and the records expect {expecting}.")


def deliver(batches: int, labels_mended: bool) -> None:
    text = f"batches = {batches}\nlabels_mended = {str(labels_mended).lower()}\n"
    (STUDY / "delivered.toml").write_text(text, encoding="utf-8")


def use(model: str) -> None:
    settings = STUDY / "onrecord.toml"
    others = settings.read_text(encoding="utf-8").partition("[models.")[0]
    settings.write_text(others + MODELS[model], encoding="utf-8")


def forget() -> None:
    """A record whose file name starts with _ is not yet a record."""
    shutil.rmtree(STUDY / "snapshots", ignore_errors=True)
    for path in list(STUDY.glob("decisions/DR-*.md")):
        text = re.sub(r"^(as_of|date): .*\n", "", path.read_text(encoding="utf-8"), flags=re.M)
        path.write_text(re.sub(r"status: \w+", "status: proposed", text, count=1), encoding="utf-8")
        path.rename(path.with_name(f"_{path.name}"))


def accept(record: str) -> None:
    (path,) = STUDY.glob(f"decisions/_{record}-*.md")
    path.rename(path.with_name(path.name.removeprefix("_")))
    onrecord("accept", record)


def replay() -> None:
    forget()
    deliver(batches=1, labels_mended=False)
    use("first")
    accept("DR-001")

    deliver(batches=3, labels_mended=False)
    onrecord("diff")
    accept("DR-002")

    deliver(batches=3, labels_mended=True)
    onrecord("diff")
    onrecord("snapshot", "mended")

    use("second")
    onrecord("diff", "--fail-if-worse", "0.01")
    accept("DR-003")

    use("shrunken")
    onrecord("diff", "--fail-if-worse", "0.01", expecting=1)
    onrecord("snapshot", "shrunken")

    use("second")
    accept("DR-004")
    onrecord("build")


if __name__ == "__main__":
    replay()
