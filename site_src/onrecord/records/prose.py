"""A document as HTML: figures filled in, claims tested, and every problem noted with its line."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from markdown_it.token import Token
from markupsafe import Markup, escape

from onrecord.errors import FalseClaimError, InputError
from onrecord.records.document import Document
from onrecord.records.language import Language
from onrecord.records.links import Links
from onrecord.records.markdown import parser
from onrecord.records.names import MENTION
from onrecord.records.typed_numbers import typed_numbers
from onrecord.records.values import Claim, Exhibit

HARMLESS_TAG = re.compile(
    r"<(/?(?:br|sub|sup|kbd|b|i|em|strong|code|details|summary|p|div|ul|ol|li|table|thead|tbody"
    r"|tr|th|td))(?:\s[^>]*|/)?>",
    re.IGNORECASE,
)
LINK_TAG = re.compile(r"</?a\b[^>]*>")
NUMBER_IN_TITLE = re.compile(r"^(?:A?DR-\d+\s*[:.–—-]?\s*|\d+\. )")
PUNCTUATION = re.compile(r"[!-,./:-@\[-^`{-~‘’“”]")
SUMMARY_HEADINGS = ("decision in one line", "decision outcome", "decision")


@dataclass
class Problems:
    errors: list[str] = field(default_factory=list)
    false_claims: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def stop_if_any(self) -> None:
        if self.errors:
            raise InputError("\n".join(self.errors + self.false_claims))
        if self.false_claims:
            raise FalseClaimError("\n".join(self.false_claims))


class Prose(NamedTuple):
    title: Markup
    html: Markup
    contents: list[tuple[str, str]]  # the anchor and text of each section
    summary: Markup
    words: str  # each word once, for search
    lapsed: list[Claim]  # if pinned and in force, its claims that held then and do not today


@dataclass
class Writer:
    """Renders one document."""

    document: Document
    language: Language
    links: Links
    show: Callable[[object], Markup]
    problems: Problems
    strict: bool
    in_force: bool = True
    line: int = 1
    lapsed: list[Claim] = field(default_factory=list)

    def write(self) -> Prose:
        if pins := self.document.fields("as_of"):
            self.line = pins[0].line
            try:
                self.language = self.language.at(self.document.field("as_of"))
            except InputError as error:
                raise InputError(self.place(f"as_of: {error}")) from error
        tokens = parser().parse(self.document.body)
        for place, token in enumerate(tokens):
            self.line = token.map[0] + 1 if token.map else self.line
            if token.type == "inline":
                token.children = list(self.inline(token.children or []))
                if any(child.meta.get("is_block") for child in token.children):
                    for edge in (tokens[place - 1], tokens[place + 1]):
                        edge.hidden = edge.hidden or edge.tag == "p"
        title = Markup()
        if (first := next((i for i, t in enumerate(tokens) if t.tag == "h1"), None)) is not None:
            heading = to_html(tokens[first + 1 : first + 2])
            title = Markup(NUMBER_IN_TITLE.sub("", heading))
            del tokens[first : first + 3]
        title = title or escape(self.document.field("title") or self.document.path.stem)
        contents = anchor_headings(tokens)
        html = to_html(tokens).replace(Markup("<table>"), Markup('<table tabindex="0">'))
        words = " ".join(sorted(set(re.findall(r"\w+", self.document.body.lower()))))
        return Prose(title, html, contents, summary_of(tokens), words, self.lapsed)

    def place(self, message: object) -> str:
        return f"{self.document.path}:{self.line}: {message}"

    def complain(self, message: object, is_error: bool) -> None:
        """A plain record, with no expression in it, only ever gets warnings."""
        is_error = is_error and "{{" in self.document.body
        (self.problems.errors if is_error else self.problems.warnings).append(self.place(message))

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.complain(error, is_error=True)

    def inline(self, children: list[Token]) -> Iterator[Token]:
        first_line, link = self.line, None
        for child in children:
            if "line" in child.meta:
                self.line = first_line + child.meta["line"]
            if child.type in ("expression", "unclosed"):
                with self.noting_errors():
                    yield self.expression(child, is_linked=link is not None and not link.hidden)
                self.line += child.content.count("\n")
            elif child.type == "link_open":
                link = self.link(child)
                yield child
            elif child.type == "link_close":
                child.hidden, link = link is not None and link.hidden, None
                yield child
            elif child.type == "text" and link is None:
                yield self.text(child.content)
            elif child.type in ("image", "html_inline"):
                with self.noting_errors():
                    yield self.image_or_tag(child)
            else:
                yield child

    def expression(self, token: Token, is_linked: bool) -> Token:
        if token.type == "unclosed":
            raise InputError("This {{ is never closed. Check its quotes, or put it in `backticks`.")
        value = self.language.evaluate(token.content)
        if isinstance(value, Claim):
            if self.in_force and not value.test.holds:
                message = f"This claim is false: {value.source}. Measured: {value.test.evidence}."
                self.problems.false_claims.append(self.place(message))
            line, words = self.line, parser().parseInline(" ".join(value.text.split()))[0]
            words.children, self.line = list(self.inline(words.children or [])), line
            value = replace(value, text=to_html([words]))
            self.lapsed += [value] if self.in_force and value.has_lapsed else []
        html = self.show(value)
        shown = html_token(LINK_TAG.sub("", html) if is_linked else html)  # links cannot nest
        shown.meta["is_block"] = isinstance(value, Exhibit)
        return shown

    def text(self, text: str) -> Token:
        for number in typed_numbers(text):
            remedy = f'Cite a figure, or mark a constant as {{{{ fixed("{number}") }}}}.'
            self.complain(f"{number} is typed into prose. {remedy}", self.strict)
        return html_token(MENTION.sub(self.mention, str(escape(text))))

    def mention(self, match: re.Match[str]) -> str:
        index = self.links.index(self.document.path)
        if (name := index.by_number(int(match["number"]), match["category"])) is None:
            self.complain(f"There is no record {match[0]}.", self.strict)
        if name is None or index.files[name] == self.document.path:
            return match[0]
        link = f'<a href="~/{self.links.records[name].address}">{match["name"]}</a>'
        return match[0].removesuffix(match["name"]) + link

    def link(self, token: Token) -> Token:
        target, token.hidden = str(token.attrs["href"]), True
        with self.noting_errors():
            if address := self.links.link(target, self.document.path):
                token.attrs["href"], token.hidden = address, False
            else:
                self.complain(f"{target} is not on the site, so its link is plain text.", False)
        return token

    def image_or_tag(self, token: Token) -> Token:
        """A few tags keep their meaning, without attributes. Any other stays text."""
        if token.type == "image":
            source, description = str(token.attrs["src"]), token.content
        elif token.content.lower().startswith("<img "):
            attributes = dict(re.findall(r"""(\w+)=["']([^"']*)""", token.content))
            source, description = attributes.get("src", ""), attributes.get("alt", "")
        elif tag := HARMLESS_TAG.fullmatch(token.content):
            return html_token(f"<{tag[1]}>")
        else:
            return html_token("" if token.content.startswith("<!--") else escape(token.content))
        address = self.links.image(source, self.document.path)
        return html_token(Markup('<img src="{}" alt="{}">').format(address, description))


def html_token(html: str) -> Token:
    """As a plain string: adding Markup to what has been rendered so far would escape it."""
    return Token("html_inline", "", 0, content=str(html))


def to_html(tokens: list[Token]) -> Markup:
    return Markup(parser().renderer.render(tokens, parser().options, {}))


def anchor_headings(tokens: list[Token]) -> list[tuple[str, str]]:
    """Give headings GitHub's anchors, and list the sections."""
    contents, seen = [], Counter(["main", "theme"])  # the ids that every page has
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            text = to_html(tokens[place + 1 : place + 2]).striptags()
            slug = PUNCTUATION.sub("", text.lower()).replace(" ", "-") or "section"
            token.attrs["id"] = anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            contents += [(anchor, text)] if token.tag == "h2" else []
    return contents


def summary_of(tokens: list[Token]) -> Markup:
    for wanted in SUMMARY_HEADINGS:
        for place in range(len(tokens) - 4):
            opening, heading, _, below, paragraph = tokens[place : place + 5]
            is_wanted = opening.type == "heading_open" and heading.content.lower() == wanted
            if is_wanted and below.tag == "p" and not below.hidden:
                # It is shown on other pages, which lack the footnotes.
                words = [one for one in paragraph.children or [] if one.type != "footnote_ref"]
                return to_html([paragraph.copy(children=words)])
    return Markup()
