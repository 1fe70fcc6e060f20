"""GitHub's Markdown, with {{ expressions }} as inline tokens, so code is never evaluated."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, newline
from mdit_py_plugins.footnote import footnote_plugin

EXPRESSION = re.compile(r"""\{\{((?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^"'])*?)\}\}""", re.S)
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
TASK = re.compile(r"\[([ xX])\](?=\s)")


def expression(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith("{{", state.pos):
        return False
    match = EXPRESSION.match(state.src, state.pos, state.posMax)
    if not silent:
        token = state.push("expression" if match else "unclosed", "", 0)
        token.content = match[1] if match else ""
        token.meta["line"] = state.src.count("\n", 0, state.pos)
    state.pos = match.end() if match else state.pos + 2
    return True


def numbered_newline(state: StateInline, silent: bool) -> bool:
    """A code span can swallow a line break, so counting the breaks would misplace an error."""
    if (found := newline(state, silent)) and not silent:
        state.tokens[-1].meta["line"] = state.src.count("\n", 0, state.pos)
    return found


def without_comments(text: str) -> str:
    """Their line breaks stay, so that line numbers still hold."""
    return COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def html_as_prose(state: StateCore) -> None:
    """Text inside a block of HTML holds figures and numbers like any other."""
    for token in state.tokens:
        if token.type == "html_block":
            token.type, token.children = "inline", []
            token.content = without_comments(token.content)


def task_boxes(state: StateCore) -> None:
    for item, token in zip(state.tokens, state.tokens[2:], strict=False):
        if item.type == "list_item_open" and (box := TASK.match(token.content)):
            token.content = ("☐" if box[1] == " " else "☑") + token.content[box.end() :]


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.inline.ruler.before("text", "expression", expression)
    markdown.inline.ruler.at("newline", numbered_newline)
    markdown.core.ruler.before("inline", "html_as_prose", html_as_prose)
    markdown.core.ruler.before("inline", "task_boxes", task_boxes)
    return markdown.use(footnote_plugin, inline=False)
