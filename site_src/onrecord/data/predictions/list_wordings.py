"""The labels that a freely worded answer names, where a text may have several."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from onrecord.data.label_cells import (
    NO,
    SEPARATORS,
    YES,
    are_indicators,
    bracketed_list,
    numbers_indicated,
    printed_list,
    split_cell,
)
from onrecord.data.labels import label_key
from onrecord.data.predictions.file import SET_ASIDE
from onrecord.data.predictions.wordings import (
    ANSWER_KEYS,
    NEGATION,
    THINKING,
    WRAPPING,
    Wordings,
    folded,
    is_negated,
    object_in,
    parsed,
)
from onrecord.data.reading.names import plain
from onrecord.data.reading.nested import cell_text
from onrecord.stats.values import NO_ANSWER

LIST_KEYS = (
    *("labels", "predictions", "predicted_labels", "classes", "categories", "tags", "intents"),
    *("topics", "emotions", "choices", *ANSWER_KEYS),
)
LIST = re.compile(r"\[[^\[\]]*\]")
BULLET = re.compile(r"^\s*(?:[-•*]|\d+[.)])\s+|^\s*and\s+")
HEADING = re.compile(r"\A\W*(?:\w+ ){0,3}\w+\W{0,2}:\s*")  # as in "Final labels: "
VERDICT = re.compile(r"(.+?)\W*[:=?]\W*(\w+)\W*")  # as in "Spam: no"
NOTHING = re.compile(
    r"(?:none(?: of (?:these|them|the above|the labels))?|no (?:labels?|tags?|categor(?:y|ies)))"
    r"(?: appl(?:y|ies))?"
)
LONGEST_NAME = 3  # in words; a longer item of a list is a remark, and no attempt at a label


class Named(NamedTuple):
    places: frozenset[int]
    unknown: tuple[str, ...] = ()  # items beside those, which are no label of the study


class ListWordings:
    def __init__(self, wordings: Wordings, separator: str | None) -> None:
        """`separator` is the study's own, which its systems may have learnt."""
        self.wordings = wordings
        self.separators = dict.fromkeys(filter(None, [separator, "\n", *SEPARATORS]))

    def read(self, answer: str) -> Named | None:
        """None if it is no answer. An answer may name no label."""
        if (place := self.wordings.classes.get(label_key(answer))) is not None:
            return Named(frozenset([place]))
        answer = THINKING.sub("", answer).strip()
        if isinstance(value := parsed(answer), list):
            return self.read_value(value)
        if (found := object_in(answer)) and (items := printed_list(answer)) is None:
            return self.read_object(found)
        if (items := bracketed_list(answer)) is not None:
            return self.read_items(items)
        lists = [found for found in map(printed_list, LIST.findall(answer)) if found is not None]
        if len(lists) == 1 and (named := self.read_items(lists[0])):
            return named
        return self.read_text(answer)

    def read_value(self, value: Any) -> Named | None:
        if isinstance(value, dict):
            return self.read_object(value)
        if not isinstance(value, list):
            return None if value is None else self.read(cell_text(value))
        return self.read_items([cell_text(item) for item in value])

    def read_object(self, found: dict[Any, Any]) -> Named | None:
        """The value under a key such as "labels", or else a yes or a no under each label."""
        if named := self.read_verdicts((str(key), cell_text(found[key])) for key in found):
            return named
        values = {plain(str(key)): value for key, value in found.items()}
        if key := next((key for key in LIST_KEYS if key in values), None):
            return self.read_value(values[key])
        return self.read_value(*values.values()) if len(values) == 1 else None

    def read_verdicts(self, pairs: Iterable[tuple[str, str]]) -> Named | None:
        verdicts = {self.wordings.read_whole(name): label_key(said) for name, said in pairs}
        verdicts.pop(NO_ANSWER, None)
        if not verdicts or not set(verdicts.values()) <= {*YES, *NO}:
            return None
        return Named(frozenset(place for place, said in verdicts.items() if said in YES))

    def read_items(self, items: list[str]) -> Named | None:
        if len(items) > 2 and are_indicators([items]):
            return self.read_indicators(items)
        places = {item: self.wordings.read(item) for item in items if item.strip()}
        known = frozenset(places.values()) - {NO_ANSWER}
        unknown = [item for item in places if places[item] == NO_ANSWER and not is_nothing(item)]
        return Named(known, tuple(unknown)) if known or not unknown else None

    def read_indicators(self, items: list[str]) -> Named | None:
        """A 0 or 1 for each label, which needs labels with numbers."""
        places = {n: self.wordings.classes.get(n) for n in map(str, range(len(items)))}
        if not {*places.values(), SET_ASIDE} >= set(self.wordings.classes.values()):
            return None
        given = numbers_indicated(items)
        known = frozenset(place for n in given if (place := places[n]) is not None)
        return Named(known, tuple(n for n in given if places[n] is None))

    def without_heading(self, answer: str) -> str:
        """Words before a colon are no heading if they negate, or name a label themselves."""
        heading = folded(found[0]) if (found := HEADING.match(answer)) else ""
        says_more = NEGATION.search(heading) or self.wordings.mentions(heading)[0]
        return answer if says_more else HEADING.sub("", answer)

    def read_text(self, answer: str) -> Named | None:
        for text in dict.fromkeys([answer, self.without_heading(answer)]):
            for pieces in [[text], *(split_cell(text, mark) for mark in (*self.separators, " "))]:
                places = {self.wordings.read_whole(BULLET.sub("", piece)) for piece in pieces}
                if places and NO_ANSWER not in places:
                    return Named(frozenset(places))
            if is_nothing(text):
                return Named(frozenset())
        pieces = [BULLET.sub("", piece).strip() for piece in re.split(r"[\n|;,]", text)]
        lines = (BULLET.sub("", line).strip() for line in re.split(r"[\n|;,]", answer))
        verdicts = filter(None, map(VERDICT.fullmatch, lines))
        if named := self.read_verdicts((found[1], found[2]) for found in verdicts):
            return named
        mentioned, marked = self.wordings.mentions(folded(answer))
        if not mentioned or is_negated(marked):
            return None
        is_list = any(self.wordings.read_whole(piece) != NO_ANSWER for piece in pieces)
        short = (piece for piece in pieces if is_list and 0 < len(piece.split()) <= LONGEST_NAME)
        unknown = [piece for piece in short if not self.wordings.mentions(folded(piece))[0]]
        return Named(frozenset(mentioned), tuple(unknown))


def is_nothing(text: str) -> bool:
    return bool(NOTHING.fullmatch(folded(text).strip(WRAPPING + "()")))
