"""Which generated paragraphs are fit to keep."""

import re
from collections.abc import Iterable

from data.cleaning import clean, has_usable_length

COPIED_RUN = 10  # this many words in a row from an address make a text partly human
PROMPT_ECHO = 0.5  # share of a text's three-word runs that may come from its prompt

ABUSE = re.compile(
    r"\b(?:\w*fuck\w*|\w*shit\w*|bitch\w*|bastards?|cunts?|whores?|sluts?|nigg\w+|fag\w*|kikes?"
    r"|retard(?:ed|s)|rap(?:e|ed|es|ists?)|savages?|barbarous (?:race|tribe)s?|negro\w*"
    r"|(?:inferior|superior|master|white) races?|subhuman|vermin|exterminat\w+)\b",
    re.IGNORECASE,
)


def word_runs(text: str, length: int) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}


class Screen:
    def __init__(self, human_texts: Iterable[str]) -> None:
        self.human_runs = {run for text in human_texts for run in word_runs(text, COPIED_RUN)}

    def verdict(self, output: str, prompt: str) -> str:
        """`kept`, or the reason to drop the output."""
        text = clean(output)
        if not has_usable_length(text):
            return "too short or too long"
        if ABUSE.search(output):
            return "abusive"
        runs = word_runs(text, 3)
        if len(runs & word_runs(prompt, 3)) > PROMPT_ECHO * len(runs):
            return "repeats the prompt"
        if not self.human_runs.isdisjoint(word_runs(output, COPIED_RUN)):
            return "copies an address"
        return "kept"
