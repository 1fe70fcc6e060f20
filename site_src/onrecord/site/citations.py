"""Figures and claims as HTML, each linked to its entry on /methods."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup

from onrecord.cache import digest
from onrecord.records.values import Cited, CitedCheck, Claim
from onrecord.wording import counted

METHODS = "~/methods/index.html"


def anchor(id: str) -> str:
    plain = re.sub(r"[^\w.]+", "-", id, flags=re.ASCII).strip("-")
    return plain if plain == id.replace(" - ", "-") else f"{plain}-{digest(id)[:6]}"


def origin(cited: Cited) -> str:
    figure = cited.figure
    rows = f" On {counted(figure.n, 'row')}." if figure.n and figure.kind != "reported" else ""
    method = f"Undefined: {figure.method}" if figure.value is None else figure.method
    return f"{figure.about}.{rows} {method[:1].upper()}{method[1:].rstrip('.')}."


@dataclass
class Citations:
    figures: dict[str, Cited] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)

    def figure(self, cited: Cited, brief: bool = False) -> Markup:
        self.figures[cited.id] = Cited(cited.id, cited.figure, cited.verdict)
        aside = cited.interval
        if cited.figure.value is None and not brief:
            aside = f"({cited.figure.method})"
        if cited.figure.kind == "reported" or "unpaired" in cited.figure.method:
            aside = (
                f"{aside} {'reported' if cited.figure.kind == 'reported' else 'unpaired'}".strip()
            )
        rest = Markup(' <span class="interval">{}</span>').format(aside) if aside else ""
        return Markup('<a class="figure" href="{}#{}" data-origin="{}">{}{}</a>').format(
            METHODS, anchor(cited.id), origin(cited), cited.point, rest
        )

    def claim(self, claim: Claim) -> Markup:
        name, holds = f"claim-{digest(claim.source)[:8]}", claim.test.holds
        self.claims[name] = claim
        return Markup(
            '<span class="claim{}">{}</span><a class="{}" href="{}#{}" data-origin="{}"{}>{}</a>'
        ).format(
            "" if holds else " lapsed",
            claim.text,
            "tested" if holds else "badge fail",
            METHODS,
            name,
            f"Tested at every build: {claim.source}. Measured: {claim.test.evidence}.",
            Markup(' aria-label="✓ tested claim"') if holds else "",
            "✓" if holds else "no longer holds",
        )

    def check(self, check: CitedCheck) -> Markup:
        return Markup(
            '<a class="figure" href="~/evaluation/index.html#{}" data-origin="{}">{}</a>'
        ).format(
            check.name, f"{check.finding.title}: {check.finding.message}", check.finding.status
        )
