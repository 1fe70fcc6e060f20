"""What people call their columns and the parts of a split."""

import re

TEXT = {
    *("text", "txt", "texts", "sentence", "review", "message", "content", "body", "comment"),
    *("tweet", "document", "utterance", "article", "abstract", "paragraph", "essay", "sms"),
    *("review_text", "comment_text", "tweet_text", "message_text", "full_text"),
}
LABEL = {"label", "labels", "class", "target", "y"}
LIKELY_LABEL = {
    *("category", "sentiment", "intent", "topic", "polarity", "rating", "stars", "emotion"),
    *("tag", "tags", "spam", "gold", "truth"),
}
SPLIT = {"split", "part", "set", "partition", "subset"}
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("dev", "val", "valid", "validation"), "dev"
)

ID = re.compile(r"(?i:^(.*[\W_])?(id|idx|uid|uuid|guid|index|key)$|^unnamed: 0$)|[a-z](Id|ID)$")


def plain(name: str) -> str:
    """A column's name without its case, padding and word separators."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def is_id(name: str) -> bool:
    return bool(ID.search(name.strip()))


def is_conventional(name: str) -> bool:
    return plain(name) in TEXT | LABEL | LIKELY_LABEL | {"id"}
