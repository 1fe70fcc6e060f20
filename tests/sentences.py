"""Seeded English sentences on three topics, for models that know what words mean."""

import os
import random
from importlib.util import find_spec

import pytest

SEEN = {
    "animal": ["dog", "horse", "rabbit", "tiger", "sheep", "mouse", "monkey", "wolf"],
    "food": ["bread", "soup", "cheese", "pasta", "cake", "rice", "salad", "pizza"],
    "vehicle": ["car", "bus", "train", "truck", "bicycle", "tractor", "taxi", "tram"],
}
UNSEEN = {
    "animal": ["zebra", "fox", "deer", "lion"],
    "food": ["noodles", "pudding", "sandwich", "biscuit"],
    "vehicle": ["van", "jeep", "lorry", "motorbike"],
}
PEOPLE = ["we", "they", "you", "both", "some", "few", "many", "others"]
VERBS = ["noticed", "described", "wanted", "found", "liked", "mentioned", "missed", "chose"]
TIMES = ["today", "again", "there", "later", "once", "first", "twice", "then"]


def sentences(count, nouns=SEEN, seed=0):
    draw, found = random.Random(seed), {}
    while len(found) < count:
        label = list(nouns)[len(found) % len(nouns)]
        who, verb, noun, when = map(draw.choice, (PEOPLE, VERBS, nouns[label], TIMES))
        found[f"{who} {verb} the {noun} {when}"] = label
    return [{"text": text, "label": label} for text, label in found.items()]


def need_the_extra():
    if not find_spec("sentence_transformers"):
        reason = 'The extra `pretrained` is absent: pip install ".[pretrained]"'
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
