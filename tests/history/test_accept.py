"""`accept` changes three fields, however the record was written and saved."""

import shutil
from datetime import date

import pytest

from corpora import files_in
from onrecord.errors import InputError
from onrecord.records.editing import RecordFile

BODY = "# Café\n\nIt was proposed on 2020-01-01.  \n"
FORMS = {
    "front matter": (
        "---\n# why\nstatus: proposed  # by us\ndate: 2020-01-01\nother: [a,  b]\n---\n",
        "---\n# why\nstatus: accepted  # by us\ndate: 2027-02-03\nother: [a,  b]\nas_of: v1\n---\n",
    ),
    "quotes and a placeholder": (
        '---\nStatus: "On hold, supersedes DR-001"\ndate: {YYYY-MM-DD}\n---\n',
        '---\nStatus: "Accepted, supersedes DR-001"\ndate: 2027-02-03\nas_of: v1\n---\n',
    ),
    "empty and indented": (
        "\n---\n  status:\n  date:\n---\n",
        "\n---\n  status: accepted\n  date: 2027-02-03\n  as_of: v1\n---\n",
    ),
    "no fields": ("", "---\nstatus: accepted\ndate: 2027-02-03\nas_of: v1\n---\n"),
    "MADR 2": (
        "# T\n\n* Status: proposed\n* Date: 2020-01-01\n\n",
        "---\nas_of: v1\n---\n# T\n\n* Status: accepted\n* Date: 2027-02-03\n\n",
    ),
    "adr-tools": (
        "# 2. T\n\nDate: 2020-01-01\n\n## Status\n\nProposed\n\n",
        "---\nas_of: v1\n---\n# 2. T\n\nDate: 2027-02-03\n\n## Status\n\nAccepted\n\n",
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("encoding", "ending"),
    [
        ("utf-8", "\n"),
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("cp1252", "\r\n"),
        ("utf-8", "\r"),
    ],
)
def test_every_other_byte_stays(tmp_path, form, encoding, ending):
    before, after = ((text + BODY).replace("\n", ending).encode(encoding) for text in FORMS[form])
    (path := tmp_path / "DR-002.md").write_bytes(before)
    file = RecordFile.read(path)
    file.set_status("accepted")
    file.set("date", "2027-02-03")
    file.set("as_of", "v1")
    assert file.contents == after


def test_front_matter_that_cannot_take_a_line_is_refused(tmp_path):
    (path := tmp_path / "DR-002.md").write_text("---\n{status: proposed}\n---\n")
    with pytest.raises(InputError, match="cannot edit"):
        RecordFile.read(path).set("as_of", "v1")


def test_accepting_pins_dates_and_retires(story, tmp_path, run):
    study = shutil.copytree(story.folder, tmp_path / "study")
    first, second = study / "decisions/DR-001-first.md", study / "decisions/DR-002-next.md"
    claim = '# Next\n\n{{ claim(best.accuracy < rescored.shrunken.accuracy, "It is better") }}\n'
    second.write_text(f"---\nstatus: proposed\nsupersedes: DR-001\n---\n{claim}")
    before = files_in(study / "decisions"), files_in(study / "snapshots")
    assert run("accept", "DR-002", "--study", study).exit_code == 1
    assert "already accepted" in run("accept", "1", "--study", study).stderr
    assert "no record 'DR-009'" in run("accept", "DR-009", "--study", study).stderr
    assert (files_in(study / "decisions"), files_in(study / "snapshots")) == before

    second.write_text(second.read_text().replace(" < ", " > "))
    assert run("accept", "DR-002", "--study", study).exit_code == 0
    front = f"status: accepted\nsupersedes: DR-001\ndate: {date.today()}\nas_of: DR-002"
    assert second.read_text() == f"---\n{front}\n---\n{claim.replace(' < ', ' > ')}"
    assert first.read_bytes() == before[0][first.name].replace(b"accepted", b"superseded")

    # What it cites of an earlier snapshot is stored with it.
    shutil.rmtree(study / "snapshots/shrunken")
    built = run("build", study)
    assert (built.exit_code, "revisit" in built.stdout) == (0, False)
