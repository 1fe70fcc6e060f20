"""Figures and claims as HTML, each linked to its entry on /methods."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from onrecord.cache import digest
from onrecord.records.values import Cited, CitedCheck, Claim
from onrecord.site.history import address_of
from onrecord.wording import counted, upper_first

METHODS = "~/methods/index.html"
LAPSED = "held then, no longer holds"


def anchor(id: str) -> str:
    plain = re.sub(r"[^\w.]+", "-", id, flags=re.ASCII).strip("-")
    return plain if plain == id.replace(" - ", "-") else f"{plain}-{digest(id)[:6]}"


def origin(cited: Cited) -> str:
    figure = cited.figure
    rows = f" On {counted(figure.n, 'row')}." if figure.n and figure.kind != "reported" else ""
    method = f"Undefined: {figure.method}" if figure.value is None else figure.method
    return f"{figure.about}.{rows} {upper_first(method).rstrip('.')}."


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
        name = f"claim-{digest(claim.source, *filter(None, [claim.as_of]))[:8]}"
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
