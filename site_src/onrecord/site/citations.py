"""Figures and claims as HTML, each linked to its entry on /methods."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from onrecord.cache import digest
from onrecord.records.record import Record
from onrecord.records.values import Cited, CitedCheck, Claim
from onrecord.results import RESCORED, SNAPSHOT, ModelCard
from onrecord.site.history import address_of
from onrecord.wording import counted, upper_first

METHODS = "~/methods/index.html"
LAPSED = "held then, no longer holds"
OWNERS = {"data": "The data", "reported": "Reported elsewhere", SNAPSHOT: "Snapshots"}
OWNERS[RESCORED] = OWNERS[SNAPSHOT]
DERIVED = re.compile(r" [-+*/] ")


def anchor(id: str) -> str:
    plain = re.sub(r"[^\w.]+", "-", id, flags=re.ASCII).strip("-")
    return plain if plain == id.replace(" - ", "-") else f"{plain}-{digest(id)[:6]}"


def claim_anchor(claim: Claim) -> str:
    return f"claim-{digest(claim.source, *filter(None, [claim.as_of]))[:8]}"


def origin(cited: Cited) -> str:
    figure = cited.figure
    rows = f" On {counted(figure.n, 'row')}." if figure.n and figure.kind != "reported" else ""
    method = f"Undefined: {figure.method}" if figure.value is None else figure.method
    return f"{figure.about}.{rows} {upper_first(method).rstrip('.')}."


class Statement(NamedTuple):
    words: str
    record: Record | None  # None on the home page


class Today(NamedTuple):
    style: str
    words: str
    evidence: str


def outcome(claim: Claim) -> str:
    if claim.as_of:
        return f"{'held' if claim.test.holds else 'did not hold'} as of {claim.as_of}"
    return "holds" if claim.test.holds else "no longer holds"


def on_today(claim: Claim) -> Today:
    """How a pinned record's claim fares on today's results."""
    if isinstance(claim.today, str):
        return Today("note", "cannot be tested today", claim.today)
    evidence = f"Today: {claim.today.evidence}."
    if claim.today.holds:
        return Today("pass", "still holds" if claim.test.holds else "holds today", evidence)
    return Today("fail", LAPSED if claim.test.holds else "does not hold today", evidence)


def link(style: str, address: str, origin: str, text: str, label: str = "") -> Markup:
    """The page's script shows the origin to a reader who points at the link."""
    aria = Markup(' aria-label="{}"').format(label) if label else ""
    html = Markup('<a class="{}" href="{}" data-origin="{}"{}>{}</a>')
    return html.format(style, address, origin, aria, text)


@dataclass
class Citations:
    figures: dict[str, Cited] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)
    statements: dict[str, list[Statement]] = field(default_factory=dict)  # by the claim's anchor

    def made_in(self, record: Record | None, claim: Claim) -> None:
        self.statements.setdefault(claim_anchor(claim), []).append(Statement(claim.text, record))

    def by_owner(self, models: dict[str, ModelCard]) -> dict[str, list[Cited]]:
        """The figures, under the title of the model or the name that their ids start with."""
        groups: dict[str, list[Cited]] = {}
        for id, cited in sorted(self.figures.items()):
            first = re.split(r"\W", id)[0]
            owner = models[first].title if first in models else OWNERS.get(first, "Diagnostics")
            is_derived = cited.verdict or not first or DERIVED.search(id)
            groups.setdefault("Differences and ratios" if is_derived else owner, []).append(cited)
        return dict(sorted(groups.items()))

    def figure(self, cited: Cited, brief: bool = False) -> Markup:
        self.figures[cited.id] = Cited(cited.id, cited.figure, cited.verdict)
        aside = cited.interval
        if cited.figure.value is None and not brief:
            aside = f"({cited.figure.method})"
        if cited.figure.kind == "reported":
            aside += " reported"
        elif "unpaired" in cited.figure.method:
            aside += " unpaired"
        rest = Markup(' <span class="interval">{}</span>').format(aside.strip()) if aside else ""
        return link("figure", f"{METHODS}#{anchor(cited.id)}", origin(cited), cited.point + rest)

    def claim(self, claim: Claim) -> Markup:
        name = claim_anchor(claim)
        self.claims[name] = claim
        address = f"{METHODS}#{name}"
        when = f"as of {claim.as_of}" if claim.as_of else "at every build"
        tested = f"Tested {when}: {claim.source}. Measured: {claim.test.evidence}."
        if not claim.test.holds:
            mark = link("badge fail", address, tested, outcome(claim))
            return Markup('<span class="claim lapsed">{}</span>{}').format(claim.text, mark)
        mark = link("tested", address, tested, "✓", "✓ tested claim")
        if claim.as_of:
            today = on_today(claim)
            mark = Markup() if claim.has_lapsed else mark
            mark += " " + link(f"badge {today.style}", address, today.evidence, today.words)
        return Markup('<span class="claim">{}</span>{}').format(claim.text, mark)

    def check(self, check: CitedCheck) -> Markup:
        page = address_of(check.as_of) if check.as_of else "evaluation/index.html"
        finding, address = check.finding, f"~/{page}#{check.name}"
        return link("figure", address, f"{finding.title}: {finding.message}", finding.status)
