"""Records: their status, and which supersedes which."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from onrecord.errors import InputError, suggestion
from onrecord.records.document import Document, Field
from onrecord.records.names import DATED, Index, slug

RETIRED = ("superseded", "deprecated", "rejected")
STATUSES = ("draft", "proposed", "on hold", "accepted", *RETIRED)
ONCE_ACCEPTED = ("accepted", "deprecated", "superseded")
ANY_STATUS = "|".join([*STATUSES, "superceded"])
# A remark may follow, but not the other choices of a template.
STATUS = re.compile(rf"[\W_]*({ANY_STATUS})(?![a-z])(?!\s*[|/]\s*(?:{ANY_STATUS}))", re.IGNORECASE)
SUPERSESSION = re.compile(r"super[sc]ede([sd])(?: by)?[*_:]*((?:(?!super[sc]ede).)*)", re.I | re.S)
NOTHING = ("none", "null", "~", "n/a", "-")


@dataclass
class Record:
    name: str
    document: Document
    status: str
    supersedes: list[str] = field(default_factory=list)
    would_supersede: list[str] = field(default_factory=list)  # once it is accepted
    superseded_by: list[str] = field(default_factory=list)  # or, while in force, would be

    @property
    def address(self) -> str:
        return f"decisions/{'/'.join(map(slug, self.name.split('/')))}/index.html"

    @property
    def date(self) -> str:
        day = DATED.fullmatch(self.document.path.name)
        return self.document.field("date") or ("-".join(day.groups()) if day else "")

    @property
    def as_of(self) -> str:
        return self.document.field("as_of")

    @property
    def in_force(self) -> bool:
        return self.status not in RETIRED


class Supersession(NamedTuple):
    old: str
    new: str


def linked_records(documents: dict[str, Document]) -> dict[str, Record]:
    """Either side may declare a supersession. It takes effect once the successor is accepted."""
    files = {name: document.path for name, document in documents.items()}
    declared = {
        name: set(supersessions(name, document, Index(files, document.path)))
        for name, document in documents.items()
    }
    links = {link for found in declared.values() for link in found}
    stated = {name: stated_status(document) for name, document in documents.items()}

    def has_taken_effect(link: Supersession) -> bool:
        if stated[link.new] is None:  # MADR's status is optional, so the old record's word stands
            return link in declared[link.old] and documents[link.new].has_prose
        return stated[link.new] in ONCE_ACCEPTED

    effective = set(filter(has_taken_effect, links))
    records, pending = {}, links - effective
    for name, document in documents.items():
        records[name] = record = Record(name, document, stated[name] or "proposed")
        record.supersedes = [old for old in documents if (old, name) in effective]
        record.would_supersede = [old for old in documents if (old, name) in pending]
        successors = [new for new in documents if (name, new) in effective]
        record.superseded_by = successors or [new for new in documents if (name, new) in pending]
        if successors:
            record.status = "superseded"
        elif record.superseded_by and record.status == "superseded":
            record.status = "accepted"
    refuse_circles(records)
    return records


def stated_status(document: Document) -> str | None:
    if not (fields := document.fields("status")):
        return "superseded" if document.fields("superseded_by") else None
    typed = fields[0]
    if not (match := STATUS.match(typed.value)):
        raise InputError(
            f"{document.path}:{typed.line}: {typed.value[:60]!r} is not a status. "
            + suggestion(typed.value.lower(), STATUSES)
        )
    return match[1].lower().replace("superceded", "superseded")


def supersession_fields(document: Document) -> Iterator[Field]:
    yield from document.fields("supersedes")
    yield from document.fields("superseded_by")
    for status in document.fields("status"):
        for ending, others in SUPERSESSION.findall(status.value):
            name = "supersedes" if ending.lower() == "s" else "superseded_by"
            yield Field(name, others, status.line)


def supersessions(name: str, document: Document, index: Index) -> Iterator[Supersession]:
    for typed in supersession_fields(document):
        references = index.references(typed.value)
        # Prose may speak of something that is no record, but a field of its own must name one.
        if not references and typed in document.front and typed.value.lower() not in NOTHING:
            references = {typed.value: None}
        for reference, other in references.items():
            if other is None or other == name:
                raise InputError(
                    f"{document.path}:{typed.line}: {reference!r} does not name one other record."
                )
            is_successor = typed.name == "supersedes"
            yield Supersession(other, name) if is_successor else Supersession(name, other)


def refuse_circles(records: dict[str, Record]) -> None:
    """Records that retired each other would leave no claim in force."""
    try:
        TopologicalSorter({name: r.superseded_by for name, r in records.items()}).prepare()
    except CycleError as error:
        circle = error.args[1]
        document = records[circle[0]].document
        line = next((typed.line for typed in supersession_fields(document)), 1)
        raise InputError(
            f"{document.path}:{line}: records supersede each other: {' > '.join(circle)}."
        ) from error
