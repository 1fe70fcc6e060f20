"""The detector's model, cut down to the text that it opens on, so that the page loads light."""

import json
import re
import unicodedata
from itertools import compress
from typing import Any

import numpy as np

from onrecord.glossary import IN_BOTH, IN_ONE
from onrecord.records.figures import Figures
from onrecord.site.summary import Summary

BETWEEN_LETTERS = re.compile(r"\W+")


def opening_model(figures: Figures, texts: list[str]) -> list[dict[str, Any]]:
    """It gives these texts just the answer that the whole model does."""

    def made() -> list[dict[str, Any]]:
        card = figures.results.models[Summary(figures.results).browser_models[0]]
        folded = letters(unicodedata.normalize("NFKC", " ".join(texts)).lower())
        return [cut_down(pipeline, folded) for pipeline in json.loads(card.weights_json or "")]

    return figures.cache.get(("opening", figures.key, texts), made)


def letters(text: str) -> str:
    return BETWEEN_LETTERS.sub("", text.casefold().replace("_", ""))


def might_hold(text: str, term: str, unit: str) -> bool:
    """Errs only towards keeping a term, which spares the site the tokeniser's slow imports."""
    if unit == "pair":
        term = term.removeprefix(IN_BOTH).removeprefix(IN_ONE)
    return unit == "curves" or "<" in term or letters(term) in text


def cut_down(pipeline: dict[str, Any], text: str) -> dict[str, Any]:
    blocks, is_kept = [], list[bool]()
    for block in pipeline["blocks"]:
        kept = [might_hold(text, term, block["unit"]) for term in block["names"]]
        lists = {
            key: list(compress(block[key], kept)) for key in ("names", "idf") if block.get(key)
        }
        blocks.append(block | lists)
        is_kept += kept
    stays = np.array(is_kept, dtype=bool)
    new_places, columns = np.cumsum(stays) - 1, []
    for column in pipeline["columns"]:
        places = np.cumsum(column["gaps"], dtype=int)
        gaps = np.diff(new_places[places[stays[places]]], prepend=0)
        steps = list(compress(column["steps"], stays[places]))
        columns.append({"gaps": gaps.tolist(), "steps": steps})
    return pipeline | {"blocks": blocks, "columns": columns, "documentFrequency": None}
