"""Figures and claims as HTML, each linked to its entry on /methods."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup

from onrecord.cache import digest
from onrecord.records.values import Cited, CitedCheck, Claim
from onrecord.wording import counted, upper_first

METHODS = "~/methods/index.html"


def anchor(id: str) -> str:
    plain = re.sub(r"[^\w.]+", "-", id, flags=re.ASCII).strip("-")
    return plain if plain == id.replace(" - ", "-") else f"{plain}-{digest(id)[:6]}"


def origin(cited: Cited) -> str:
    figure = cited.figure
    rows = f" On {counted(figure.n, 'row')}." if figure.n and figure.kind != "reported" else ""
    method = f"Undefined: {figure.method}" if figure.value is None else figure.method
    return f"{figure.about}.{rows} {upper_first(method).rstrip('.')}."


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
        name = f"claim-{digest(claim.source)[:8]}"
        self.claims[name] = claim
        tested = f"Tested at every build: {claim.source}. Measured: {claim.test.evidence}."
        if claim.test.holds:
            mark = link("tested", f"{METHODS}#{name}", tested, "✓", "✓ tested claim")
            return Markup('<span class="claim">{}</span>{}').format(claim.text, mark)
        mark = link("badge fail", f"{METHODS}#{name}", tested, "no longer holds")
        return Markup('<span class="claim lapsed">{}</span>{}').format(claim.text, mark)

    def check(self, check: CitedCheck) -> Markup:
        finding, address = check.finding, f"~/evaluation/index.html#{check.name}"
        return link("figure", address, f"{finding.title}: {finding.message}", finding.status)
