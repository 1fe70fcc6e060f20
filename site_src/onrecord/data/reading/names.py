"""What people call their columns and the parts of a split."""

import re

TEXT = {
    *("text", "txt", "texts", "sentence", "review", "message", "content", "body", "tweet"),
    *("document", "utterance", "article", "abstract", "paragraph", "essay", "sms"),
    *("review_text", "comment_text", "tweet_text", "message_text", "full_text"),
}
TEXT_OR_NOTE = {"comment"}  # as often a labeller's remark as the text
LABEL = {"label", "labels", "class"}
LABEL_OR_SUBJECT = {"target", "y"}  # in stance data, the target is what the text is about
LIKELY_LABEL = {
    *("category", "sentiment", "intent", "topic", "polarity", "rating", "stars", "emotion"),
    *("tag", "tags", "spam", "gold", "truth", "stance", "verdict"),
    *("categories", "intents", "topics", "emotions", "genres", "cats"),
}
OTHERS = {"id", "date", "timestamp"}
SPLIT = {"split", "part", "set", "partition", "subset"}
PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation", "eval", "evaluation"), "dev"),
    **dict.fromkeys(("test", "testing", "holdout", "heldout"), "test"),
}

ID = re.compile(r"(?i:^(.*[\W_])?(id|idx|uid|uuid|guid|index|key)$|^unnamed: 0$)|[a-z](Id|ID)$")
QUANTITIES = {
    *("count", "counts", "n", "num", "total", "length", "len", "words", "chars", "tokens", "size"),
    *("likes", "retweets", "replies", "shares", "views", "votes", "upvotes", "followers"),
    *("timestamp", "time", "date", "year", "month", "day", "hour", "age", "duration", "price"),
}
LABELLER = {"annotator", "coder", "rater", "user", "_annotator_id", "_session_id", "_view_id"}


def plain(name: str) -> str:
    """A column's name without its case, padding and word separators."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def last_step(name: str) -> str:
    """`data.text` is named `text`."""
    return plain(name.rpartition(".")[2])


def is_id(name: str) -> bool:
    return bool(ID.search(name.strip()))


def is_quantity(name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)
    return any(word.lower() in QUANTITIES for word in words)


def is_likely_label(name: str) -> bool:
    return last_step(name) in LABEL | LIKELY_LABEL or last_step(name).startswith("is_")


def is_conventional(name: str) -> bool:
    return plain(name) in {*TEXT, *TEXT_OR_NOTE, *LABEL, *LABEL_OR_SUBJECT, *LIKELY_LABEL, *OTHERS}
