"""Which column is the text, the label, the id and the split, where the study does not say."""

from typing import NamedTuple

import polars as pl

from onrecord.corpus.reading import names
from onrecord.corpus.reading.table import GIVEN_LABEL, GIVEN_PART, Table
from onrecord.errors import InputError, listed
from onrecord.study.settings import Data

PROFILE_ROWS = 5_000
TOKEN_IDS = r"^[\[\s]*(?:\d+[,\s]*)*\]?\s*$"
# Two words, or a run of a script that is written without spaces.
PROSE = r"\p{L}\S*\s+\S*\p{L}|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]{3}"


class Profile(NamedTuple):
    distinct: int
    repeats: bool
    length: float
    is_prose: bool
    is_words: bool

    @classmethod
    def of(cls, column: pl.Series) -> "Profile":
        values = column.gather_every(len(column) // PROFILE_ROWS + 1).str.strip_chars()
        values = values.filter(values != "")
        distinct = values.n_unique()

        def mostly(pattern: str) -> bool:
            return 2 * values.str.contains(pattern).sum() > len(values)

        return cls(
            distinct,
            repeats=2 * distinct <= len(values),
            length=int(values.str.len_chars().sum()) / max(len(values), 1),
            is_prose=mostly(PROSE) or mostly(r"^\[?\d+(?:,?\s+\d+|,\d+){2,}\]?$"),
            is_words=mostly(r"^[^\d@/]+$"),
        )


def resolve_columns(table: Table, data: Data) -> Data:
    """The settings with every column spelt as the table spells it, and the blanks filled in."""
    roles = {
        role: table.column(name, f"--{role}") if (name := getattr(data, role)) else None
        for role in ("label", "id", "domain", "group", "split")
    }
    text = [table.column(name, "--text") for name in data.text]
    slices = [table.column(name, "--slice") for name in data.slices]
    taken = {*roles.values(), *text, *slices}
    free = {name: Profile.of(table.frame[name]) for name in table.columns if name not in taken}

    roles["id"] = roles["id"] or infer_id(table, list(free))
    if not roles["split"] and GIVEN_PART not in table.frame.columns:
        roles["split"] = next((name for name in free if is_split_column(table.frame[name])), None)
    free = {name: profile for name, profile in free.items() if name not in roles.values()}
    text = text or [infer_text(table, free)]
    labels_given = GIVEN_LABEL in table.frame.columns and (table.frame[GIVEN_LABEL] != "").all()
    if not roles["label"] and not labels_given:
        roles["label"] = infer_label(table, {n: p for n, p in free.items() if n not in text})
    if roles["label"] and roles["label"] in [*text, roles["domain"], roles["group"]]:
        raise InputError(f"Column {roles['label']!r} is the label, so it cannot play another part.")
    tokens = data.tokens or ("ids" if holds_token_ids(table, text) else "words")
    return data.model_copy(update={**roles, "text": text, "slices": slices, "tokens": tokens})


def holds_token_ids(table: Table, text: list[str]) -> bool:
    return all(table.frame[name].head(PROFILE_ROWS).str.contains(TOKEN_IDS).all() for name in text)


def is_split_column(column: pl.Series) -> bool:
    if names.plain(column.name) not in names.SPLIT:
        return False
    values = set(column.str.strip_chars().str.to_lowercase().unique()) - {""}
    return len(values) > 1 and values <= set(names.PARTS)


def infer_id(table: Table, columns: list[str]) -> str | None:
    named = sorted(filter(names.is_id, columns), key=lambda name: names.plain(name) != "id")
    for name in named:
        values = table.frame[name].str.strip_chars()
        if values.is_unique().all() and (values != "").all():
            return name
    return None


def infer_text(table: Table, free: dict[str, Profile]) -> str:
    free = {name: profile for name, profile in free.items() if not names.is_id(name)}
    prose = {n: p for n, p in free.items() if p.is_prose and names.plain(n) not in names.LABEL}
    named = [name for name in free if names.plain(name) in names.TEXT]
    if len(named) == 1 and (named[0] in prose or not prose or names.plain(named[0]) == "text"):
        return named[0]
    longest = max((profile.length for profile in prose.values()), default=0)
    varied = {name: profile for name, profile in prose.items() if not profile.repeats} or prose
    plausible = [name for name, profile in varied.items() if 3 * profile.length > longest]
    single_words = [name for name, p in free.items() if p.is_words and not p.repeats]
    return the_only(plausible or single_words, "text", table)


def infer_label(table: Table, free: dict[str, Profile]) -> str:
    plausible = [name for name, profile in free.items() if profile.repeats and profile.distinct > 1]
    certain = [name for name in free if names.plain(name) in names.LABEL]
    likely = [
        name
        for name in plausible
        if names.plain(name) in names.LIKELY_LABEL or names.plain(name).startswith("is_")
    ]
    others = [name for name in free if not names.is_id(name)]
    # A lone leftover column is taken even if unfit, so that the error can say what is wrong.
    leftover = others if len(others) == 1 else []
    unnamed = [name for name in plausible if name in others] or plausible
    return the_only(certain or likely or unnamed or leftover, "label", table)


def the_only(candidates: list[str], role: str, table: Table) -> str:
    if len(candidates) == 1:
        return candidates[0]
    problem = (
        f"the {role} could be any of {listed(candidates)}"
        if candidates
        else f"no column looks like the {role}"
    )
    repeat = " (repeat it to join several)" if role == "text" and candidates else ""
    raise InputError(
        f"{table.name}: {problem}. Its columns are {listed(table.columns, 40)}. "
        f"Name one with --{role}{repeat}, or as `{role}` under [data]."
    )
