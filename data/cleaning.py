"""The one rule that cleans a paragraph, whoever wrote it."""

import re
import unicodedata

MIN_WORDS, MAX_WORDS = 25, 250

TYPOGRAPHY = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "`": "'"})
STAGE_NOTE = re.compile(r"\[[^\]]*\]|\((?:applause|laughter|cheers)[^)]*\)", re.IGNORECASE)
SPEAKER = re.compile(r"^(?:The President|Audience members?)[.:]\s+", re.IGNORECASE)
LIST_MARK = re.compile(r"^(?:[-\u2013\u2014\u2022.\s]+|\(?\d{1,2}[.)]\s+)+")
MARKUP = re.compile(r"[*_#|\u2022\ufffd]+")
# Transcribers typed a dash as "--", an em dash or a bare hyphen, so all of them become a space.
DASH = re.compile(r"[-\u2010-\u2015]+")
WHOLE_SENTENCES = re.compile(r".*[.!?]['\")]*(?=\s|$)")


def clean(paragraph: str) -> str:
    """Remove what a transcriber or a token limit left behind, and keep what the author wrote."""
    text = unicodedata.normalize("NFKC", paragraph).translate(TYPOGRAPHY)
    text = MARKUP.sub(" ", STAGE_NOTE.sub(" ", text)).strip()
    text = LIST_MARK.sub("", SPEAKER.sub("", text))
    text = " ".join(DASH.sub(" ", text).replace('"', "").split())
    whole = WHOLE_SENTENCES.match(text)
    return whole[0][:1].upper() + whole[0][1:] if whole else ""


def has_usable_length(text: str) -> bool:
    return MIN_WORDS <= len(text.split()) <= MAX_WORDS
