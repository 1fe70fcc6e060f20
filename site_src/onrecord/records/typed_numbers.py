"""Numbers typed into prose, which go stale where a figure would not."""

import re
from collections.abc import Iterator

NUMBER = re.compile(
    r"""
    (?<![\w.,/:\#])(?<![^\W\d]-)          # not the tail of a name such as GPT-3.5 or ADR-0123
    (?: (?P<date> \d{4}-\d\d(?:-\d\d)? | \d\d?[./]\d\d?[./]\d{4} | \d{4}/\d\d?/\d\d? )(?!\d)
      | (?P<version> \d+(?:\.\d+){2,} )
      | \d[\d,]*(?:\.\d+)?\s?(?:%|per\s?cent\b)
      | (?:\d[\d,]*)?\.\d+
      | \d{1,3}(?:,\d{3})+(?!\d)
      | (?P<whole> [1-9]\d{3,} )\b
    )""",
    re.VERBOSE,
)
ADDRESS = re.compile(r"\b(?:https?://|www\.)\S+")
COUNTED_THINGS = re.compile(
    r"\s+(?:[\w-]+\s+){0,2}?(?:rows|texts|examples|samples|documents|tokens|words|features|messages"
    r"|reviews|paragraphs|articles|labels|items|errors|groups|parameters|weights|times|of them)\b"
)


def typed_numbers(text: str) -> Iterator[str]:
    text = ADDRESS.sub(" ", text)
    for match in NUMBER.finditer(text):
        could_be_year = match["whole"] and 1700 <= int(match["whole"][:5]) < 2100
        is_year = could_be_year and not COUNTED_THINGS.match(text, match.end())
        if not (match["date"] or match["version"] or is_year):
            yield match[0]
