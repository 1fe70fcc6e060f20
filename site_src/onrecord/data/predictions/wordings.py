"""The class that a freely worded answer names. Nothing is matched by likeness."""

import ast
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from onrecord.data.labels import label_key
from onrecord.data.reading.names import plain
from onrecord.data.reading.nested import cell_text
from onrecord.stats.values import NO_ANSWER

ANSWER_KEYS = (
    *("label", "prediction", "predicted_label", "answer", "class", "classification"),
    *("category", "intent", "sentiment", "topic", "result"),
)
THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL | re.IGNORECASE)
LONGEST_OBJECT = 100_000
MARKUP = re.compile(r"</?[a-z_]+>|[*`]+|(?<!\w)_+|_+(?!\w)")
WRAPPING = " \t\r\n\"'“”‘’«»„「」*`_.!。"
JOINTS = r"[\s_-]+"
# Not part of a longer word, an identifier, a compound or a number.
BEFORE, AFTER = r"(?<![\w+])(?<!\w-)(?<!\d[.,])(?!(?<=[-.])\d)", r"(?![\w+#]|-\w|[.,]\d)"
NEGATION = re.compile(
    r"n['’]t\b|\bn['’]|\b(?:not|no|non|none|never|neither|nor|nothing|cannot|without|hardly"
    r"|unlikely|unable|unsure|uncertain|unclear|whether|doubt|false|incorrect|wrong|except"
    r"|(?:rather|other) than|instead of|anything but|far from|free (?:of|from)|ruled? out"
    r"|isnt|dont|doesnt|cant|pas|aucune?|nicht|kein\w*|niet|geen|não|ni|nie|не|нет)\b"
)
SENTENCE_END = re.compile(r"[.!?]\s|\n")
CLAUSE_END = re.compile(r"[.,;:!?(\n—–]| - |\b(?:because|since|as|but|with|that|which|and)\b")
INTERJECTION = re.compile(r"\A\W*no\s*[,.!—–-]")
DENIAL = re.compile(r"\W*[:?=]\W*(?:no|not|false|none)\b(?! *\w)")  # as in "Spam? No."
ORDINARY_WORD = re.compile(r"[a-z]|no|none|not|other|true|false")
AT_CLAUSE_END = r"(?! +(?!because\b|since\b)\w)"
MENTION = "\0"


def folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("\\_", "_")
    return MARKUP.sub(" ", text.replace(MENTION, " ")).strip()


def words_of(name: str) -> tuple[str, ...]:
    """A leading hyphen is a sign, and joins nothing."""
    return tuple(re.split(rf"(?<=[^\s_-]){JOINTS}", folded(name)))


class Wordings:
    def __init__(
        self, classes: Mapping[str, int], numbers: Mapping[str, int] | None = None
    ) -> None:
        """`classes` has each name by its `label_key`. `numbers` count only as a whole answer."""
        self.classes = {**(numbers or {}), **classes}
        self.by_words: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for name, place in classes.items():
            if any(words := words_of(name)):
                self.by_words[words].add(place)
        # Longest first, so that "not spam" or "very good" is found before the class within it.
        names = sorted(self.by_words, key=lambda words: -len(" ".join(words)))
        self.mention = re.compile(f"{BEFORE}(?:{'|'.join(map(pattern_of, names))}){AFTER}")

    def read(self, answer: str) -> int:
        """The place of the one class that it names, or else `NO_ANSWER`."""
        if label_key(answer) in self.classes:
            return self.classes[label_key(answer)]
        answer = THINKING.sub("", answer)
        if (found := object_in(answer)) is not None:
            return self.read_object(found)
        if (whole := self.read_whole(answer)) != NO_ANSWER:
            return whole
        return self.read_sentence(folded(answer))

    def read_whole(self, answer: str) -> int:
        bare = answer.strip(WRAPPING)
        if not bare or re.search(r"\.\d", answer.removesuffix(bare)[-1:] + bare[:1]):
            return NO_ANSWER  # .5 is not 5
        if label_key(bare) in self.classes:
            return self.classes[label_key(bare)]
        return the_one(self.by_words.get(words_of(bare), set()))

    def read_object(self, found: dict[Any, Any]) -> int:
        """Only values answer. In {"spam": false}, the key is the question."""
        values = {plain(str(key)): value for key, value in found.items()}
        for key in map(plain, ANSWER_KEYS):
            if key in values:
                value = values[key]
                return self.read(", ".join(map(cell_text, as_list(value))))
        if len(values) == 1 and isinstance(only := next(iter(values.values())), dict):
            return self.read_object(only)
        # Beside other values, a number may be a confidence and not the class of that name.
        texts = (v for v in values.values() if isinstance(v, str) or len(values) == 1)
        return the_one({self.read_whole(cell_text(text)) for text in texts} - {NO_ANSWER})

    def read_sentence(self, text: str) -> int:
        named, marked = self.mentions(text)
        return NO_ANSWER if len(named) != 1 or is_negated(marked) else the_one(named)

    def mentions(self, text: str) -> tuple[set[int], str]:
        """The classes that it names, and the text with a `MENTION` in place of each."""
        named: set[int] = set()

        def mark(found: re.Match[str]) -> str:
            after = text[found.end() : found.end() + 1]
            if after and unicodedata.category(after).startswith("M"):
                return found[0]  # a vowel sign continues the word
            named.update(self.by_words.get(words_of(found[0]), ()))
            return MENTION

        return named, self.mention.sub(mark, text)


def pattern_of(words: tuple[str, ...]) -> str:
    """A name such as "a" or "no" is an answer only where its clause ends."""
    pattern = JOINTS.join(map(re.escape, words))
    return pattern + AT_CLAUSE_END if ORDINARY_WORD.fullmatch(" ".join(words)) else pattern


def is_negated(marked: str) -> bool:
    """By a word earlier in the class's sentence, or later in its clause."""
    pieces = marked.split(MENTION)
    pieces[0] = INTERJECTION.sub("", pieces[0])
    earlier = (SENTENCE_END.split(piece)[-1] for piece in pieces[:-1])
    later = (CLAUSE_END.split(piece, maxsplit=1)[0] for piece in pieces[1:])
    is_denied = any(map(DENIAL.match, pieces[1:]))
    return is_denied or any(map(NEGATION.search, [*earlier, *later]))


def object_in(answer: str) -> dict[Any, Any] | None:
    """A JSON object, or one as Python prints it, with or without words around it."""
    start, end = answer.find("{"), answer.rfind("}") + 1
    value = parsed(answer[start:end]) if 0 <= start < end else None
    return value if isinstance(value, dict) else None


def parsed(text: str) -> dict[Any, Any] | list[Any] | None:
    """An object or a list, in JSON or as Python prints it."""
    if len(text) <= LONGEST_OBJECT and text.startswith(("{", "[")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(value := parse(text), dict | list):
                    return value
    return None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def the_one(places: set[int]) -> int:
    return next(iter(places)) if len(places) == 1 else NO_ANSWER
