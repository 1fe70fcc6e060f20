"""Folders of records as other tools lay them out, and what each record's status comes to."""

import pytest

import onrecord
from onrecord.cli.new import new_record
from onrecord.errors import InputError
from onrecord.records.document import read_document
from onrecord.records.names import record_files
from onrecord.records.record import linked_records
from onrecord.study.settings import Settings
from onrecord.study.study import Study

pytestmark = pytest.mark.usefixtures("no_pictures")


def write(folder, files):
    for name, text in files.items():
        (folder / "decisions" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "decisions" / name).write_text(text, encoding="utf-8")


@pytest.fixture
def read(tmp_path):
    def read(files):
        write(tmp_path, files)
        paths = record_files(tmp_path / "decisions")
        return linked_records({name: read_document(p, tmp_path) for name, p in paths.items()})

    return read


def statuses(records):
    return {name: record.status for name, record in records.items()}


def front(*lines):
    return "\n".join(["---", *lines, "---", "# Title", "", "Some words.", ""])


def nygard(*status):
    return "\n\n".join(
        ["# 1. Title", "Date: 2024-01-05", "## Status", *status, "## Context", "So."]
    )


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (nygard("Accepted"), "accepted"),
        (nygard("Accepted", "Amended by [2. Other](0002-other.md)"), "accepted"),
        (nygard("<!-- pick one -->", "**Rejected** on second thoughts"), "rejected"),
        ("# T\n\n* Status: rejected <!-- optional -->\n* Date: 2024-01-05\n", "rejected"),
        ("# T\n\n- Status: draft\n- Deciders: Ann\n- Date: 2024-01-05\n- Tags: a\n", "draft"),
        ("# T\n\n**Status:** Deprecated  \n**Date:** 2024-01-05\n", "deprecated"),
        ("# T\n\n| Status | Accepted |\n|---|---|\n| Date | 2024-01-05 |\n", "accepted"),
        (front("# optional", "nav_order: 3", "status: on hold", "date: 2024-01-05"), "on hold"),
        (front('status: "accepted"', "date: 2024-01-05", "consulted:"), "accepted"),
        ("# T\n\nDate: 2024-01-05\n\n```\nStatus: 404\n```\n\n## API\n\nStatus: 200\n", "proposed"),
    ],
)
def test_each_tools_status_and_date_are_read(read, text, status):
    record = read({"0001-title.md": text})["DR-001"]
    assert (record.status, record.date) == (status, "2024-01-05")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (nygard("Superceded by [3. New](0003-new.md)"), nygard("Accepted")),
        (
            nygard("Accepted"),
            nygard("Accepted", "Supersedes [1. A](0001-a.md)", "Supersedes ADR-2"),
        ),
        ("# T\n\n* Status: superseded by [ADR-0003](0003-new.md)\n", "# T\n\n* Status: accepted"),
        (front("status: superseded by ADR-0003"), front("status: deprecated")),
        (front("status: accepted"), front("status: accepted", "supersedes: [1, 2]")),
        (front("status: accepted"), front("status: accepted", "supersedes: DR-001, dr-2")),
        (front("status: accepted"), front("status: accepted", "supersedes: [DR-001, 2]")),
    ],
)
def test_every_way_to_supersede_retires_every_record_named(read, old, new):
    records = read({"0001-a.md": old, "0002-b.md": old, "0003-new.md": new})
    assert records["DR-003"].supersedes == ["DR-001", "DR-002"]
    assert [records[name].status for name in ("DR-001", "DR-002")] == ["superseded"] * 2


@pytest.mark.parametrize("old", ["status: superseded by DR-002", "superseded_by: 2"])
@pytest.mark.parametrize(
    "new", ["", "# Title\n\n## Context\n", front("status: proposed"), front("status: rejected")]
)
def test_a_record_binds_until_its_successor_is_accepted(read, old, new):
    records = read({"DR-001-old.md": front(old), "DR-002-new.md": new})
    assert records["DR-001"].in_force
    assert (records["DR-002"].supersedes, records["DR-002"].would_supersede) == ([], ["DR-001"])


@pytest.mark.parametrize("names", [("1-a.md", "2-b.md", "3-c.md"), ("3-a.md", "2-b.md", "1-c.md")])
def test_a_record_stays_retired_when_its_successor_is_superseded_in_turn(read, names):
    texts = [front("status: accepted")]
    texts += [front("status: accepted", f"supersedes: {name[0]}") for name in names[:2]]
    records = read(dict(zip(names, texts, strict=True)))
    assert [r.document.path.name for r in records.values() if r.in_force] == [names[2]]


LOG4BRAINS = {
    "20240105-use-x.md": "# X\n\n- Status: superseded by [20240105-use-y](20240105-use-y.md)\n",
    "20240105-use-y.md": "# Y\n\n- Status: accepted\n\n## Links\n\n- Supersedes 20240105-use-x\n",
    "template.md": "# [title]\n\n- Status: [draft | proposed]\n",
    "index.md": "Welcome",
    "README.md": "Read me",
}
CATEGORIES = {
    "api/0001-rest.md": front("status: superseded by ADR-0002"),
    "api/0002-rpc.md": front("status: accepted") + "Unlike ADR-0001, or [it](../ui/0001-vue.md).",
    "ui/0001-vue.md": front("status: rejected"),
    "ui/0002-web.md": front("status: accepted"),
    "_notes/meeting.md": "Notes",
}


def test_log4brains_names_records_by_day_and_title(read, tmp_path):
    records = read(LOG4BRAINS)
    assert statuses(records) == {"20240105-use-x": "superseded", "20240105-use-y": "accepted"}
    assert records["20240105-use-y"].date == "2024-01-05"
    path = new_record(Study(tmp_path, Settings()), "Use Z", ["20240105-use-y"])
    assert read({})[path.stem].would_supersede == ["20240105-use-y"]


def test_numbers_may_start_again_in_each_category(read, tmp_path):
    assert statuses(read(CATEGORIES)) == {
        "api/DR-001": "superseded",
        "api/DR-002": "accepted",
        "ui/DR-001": "rejected",
        "ui/DR-002": "accepted",
    }
    with pytest.raises(InputError, match="ui/DR-002"):
        new_record(Study(tmp_path, Settings()), "Which", ["DR-002"])
    new_record(Study(tmp_path, Settings()), "This", ["ui/DR-002"])
    assert read({})["DR-003"].would_supersede == ["ui/DR-002"]


def test_such_folders_build_with_links_to_the_right_records(study):
    write(study, CATEGORIES | LOG4BRAINS)
    onrecord.build(study)
    page = (study / "site/decisions/api/dr-002/index.html").read_text(encoding="utf-8")
    assert 'href="../../../decisions/api/dr-001/index.html">ADR-0001<' in page
    assert 'href="../../../decisions/ui/dr-001/index.html">it<' in page
    assert (study / "site/decisions/20240105-use-x/index.html").is_file()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("0002-b.md", front("date: 2024", "status: acepted"), ":3: .*Did you mean accepted"),
        ("0002-b.md", front("staus: accepted"), ":2: .*Did you mean status"),
        ("0002-b.md", front("status: {proposed | accepted}"), ":2: .*not a status"),
        ("0002-b.md", nygard("Done"), ":7: 'Done' is not a status"),
        ("0002-b.md", front("supersedes: [1, 7]"), ":2: '7' does not name"),
        ("0002-b.md", front("supersedes: the first"), ":2: 'the first' does not name"),
        ("0002-b.md", front("supersedes: 1", "superseded_by: 1"), ":[12]: .*each other"),
        ("0002-b.md", "---\nstatus: accepted\n# Title\n", ":1: front matter"),
        ("0002-b.md", '+++\nstatus = "accepted"\n+++\n# Title\n', ":1: front matter"),
        ("2027-01-03-meeting.md", "# Notes", "meeting.md:1: .*starts with its number"),
        ("use-svm.md", front("status: accepted"), "use-svm.md:1: .*starts with its number"),
    ],
)
def test_anything_else_is_an_error_with_its_line(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read({"0001-a.md": front("status: accepted"), name: text})
