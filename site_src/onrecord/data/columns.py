"""Which column is the text, the label, the id and the split, where the study does not say."""

import re

import polars as pl

from onrecord.data.label_columns import is_yes_or_no
from onrecord.data.reading import names
from onrecord.data.reading.profiles import SAMPLE_ROWS, Profile
from onrecord.data.reading.table import FILE, FILENAME_LABEL, GIVEN_LABEL, GIVEN_PART, Table
from onrecord.errors import InputError, listed
from onrecord.study.settings import DataSettings, one_or_several

Profiles = dict[str, Profile]

TOKEN_IDS = r"^[\[\s]*(?:\d+[,\s]*)*\]?\s*$"
YES_OR_NO = {"true", "false", "yes", "no"}
FEW_CODES = 10
FEWEST_LABEL_COLUMNS = 3  # of two, one is as likely to describe the text as to label it
SHARD = re.compile(r"[\W\d_]*(?:(?:part|batch|chunk|shard|of)[\W\d_]*)*", re.IGNORECASE)


def resolve_columns(table: Table, data: DataSettings) -> DataSettings:
    """The settings with every column spelt as the table spells it, and the blanks filled in."""
    roles = {
        role: table.column(name, f"--{role}") if (name := getattr(data, role)) else None
        for role in ("id", "domain", "group", "split", "time")
    }
    text = list(dict.fromkeys(table.column(name, "--text") for name in data.text))
    slices = list(dict.fromkeys(table.column(name, "--slice") for name in data.slices))
    label = list(dict.fromkeys(table.column(name, "--label") for name in data.label_columns))
    free = profiles_of(table, but={*roles.values(), *text, *slices, *label})

    roles["id"] = roles["id"] or infer_id(table, list(free))
    if not roles["split"] and GIVEN_PART not in table.frame.columns:
        roles["split"] = next((name for name in free if is_split_column(table.frame[name])), None)
    free = {name: profile for name, profile in free.items() if name not in roles.values()}
    text = text or [infer_text(table, free)]
    from_filename = data.label_from_filename
    if from_filename:
        check_filename_labels(table, data)
    elif not label and not is_filled(table, GIVEN_LABEL):
        label = infer_label(table, {n: p for n, p in free.items() if n not in text})
        from_filename = not label
    if reused := [name for name in label if name in [*text, roles["domain"], roles["group"]]]:
        raise InputError(f"Column {reused[0]!r} is the label, so it cannot play another part.")
    if roles["time"] and roles["time"] in [*text, *slices, *label]:
        raise InputError(
            f"Column {roles['time']!r} is the time, so it cannot be the text, the label or a "
            "slice. The scores are broken down by period in any case."
        )
    tokens = data.tokens or ("ids" if holds_token_ids(table, text) else "words")
    found = {"text": text, "slices": slices, "tokens": tokens, "label_from_filename": from_filename}
    return data.model_copy(update=roles | found | {"label": one_or_several(label)})


def profiles_of(table: Table, but: set[str | None]) -> Profiles:
    return {name: Profile.of_column(table.frame[name]) for name in table.columns if name not in but}


def is_filled(table: Table, column: str) -> bool:
    return column in table.frame.columns and (table.frame[column] != "").all()


def holds_token_ids(table: Table, text: list[str]) -> bool:
    heads = (table.frame[name].head(5 * SAMPLE_ROWS) for name in text)
    return all(head.str.contains(TOKEN_IDS).all() for head in heads)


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


def well_filled(profiles: Profiles) -> Profiles:
    """A column that is mostly blank beside a full one holds remarks, or cells that spilt over."""
    fullest = max((profile.filled for profile in profiles.values()), default=0)
    return {name: p for name, p in profiles.items() if 2 * p.filled > fullest}


def possible_texts(table: Table, free: Profiles) -> Profiles:
    """Columns of prose or, with none, of single words that seldom repeat."""
    usable = {
        name: profile
        for name, profile in free.items()
        if not names.is_id(name) and names.plain(name) not in names.LABEL
        if name not in table.label_columns
    }
    prose = {name: profile for name, profile in usable.items() if profile.kind == "prose"}
    varied = {name: profile for name, profile in prose.items() if not profile.repeats}
    words = {name: p for name, p in usable.items() if p.kind == "word" and not p.repeats}
    return well_filled(varied or prose or {n: p for n, p in words.items() if is_wordy(p)})


def is_wordy(profile: Profile) -> bool:
    """As codes, addresses and paths are not."""
    return 2 * sum(not re.search(r"[\d@/]", cell) for cell in profile.cells) > len(profile.cells)


def infer_text(table: Table, free: Profiles) -> str:
    possible = possible_texts(table, free)
    by_name = {name: p for name, p in free.items() if names.plain(name) in names.TEXT}
    usable = well_filled(possible | by_name) or by_name
    if exact := [name for name in usable if names.plain(name) == "text"]:
        return exact[0]
    named = [name for name in possible or usable if names.last_step(name) in names.TEXT]
    if len(named) == 1:
        return named[0]
    longest = max((profile.length for profile in possible.values()), default=0)
    candidates = [
        name
        for name, profile in possible.items()
        if 3 * profile.length > longest or names.plain(name) in names.TEXT_OR_NOTE
    ]
    return the_only(candidates or list(usable), "text", table)


def infer_label(table: Table, free: Profiles) -> list[str]:
    """No column where the labels are the files' names."""
    by_format = [name for name in free if name in table.label_columns]
    by_name = [name for name in free if names.plain(name) in names.LABEL]
    if certain := [name for name in by_name if name in by_format] or by_format or by_name:
        return [the_only(certain, "label", table)]
    candidates = label_candidates({name: of_items(table, name, p) for name, p in free.items()})
    if FILENAME_LABEL in table.frame.columns:
        if not candidates:
            return []
        if filenames_could_be_labels(table, candidates):
            classes = table.frame[FILENAME_LABEL].unique(maintain_order=True)
            raise InputError(
                f"{table.name}: the label could be the column {listed(candidates)}, or the files' "
                f"names: {listed(classes)}. Name a column with --label, or give "
                "--label-from-filename."
            )
    block = yes_or_no_block(table, free)
    if block and set(candidates) <= set(block):
        if len(candidates) != 1:
            return block
        table.notes.append(
            f"{listed(block, 4)} all say yes or no. If each is a label, repeat --label for each."
        )
    others = [name for name in free if not names.is_id(name) and free[name].kind != "date"]
    others = [name for name in others if free[name].repeats] or others
    # A lone leftover column is taken even if unfit, so that the error can say what is wrong.
    return [the_only(candidates or (others if len(others) == 1 else []), "label", table)]


def of_items(table: Table, name: str, profile: Profile) -> Profile:
    """Sets of labels may seldom repeat, though the labels in them do."""
    if profile.repeats or names.last_step(name) not in names.LIKELY_LABEL:
        return profile
    cells = Profile.of_column(table.printed(name)).cells
    return Profile.of(item for cell in cells for item in re.split(r"[][|;#,]", cell) if item)


def yes_or_no_block(table: Table, free: Profiles) -> list[str]:
    """The yes-or-no columns, if there are several and they lie side by side."""
    block = [name for name in free if is_yes_or_no(table.frame[name])]
    if len(block) < FEWEST_LABEL_COLUMNS:
        return []
    start = table.columns.index(block[0])
    return block if table.columns[start : start + len(block)] == block else []


def label_candidates(free: Profiles) -> list[str]:
    """Each kind of evidence narrows the columns whose values repeat, unless it leaves none."""
    repeating = {
        name: profile
        for name, profile in free.items()
        if profile.repeats and len(profile.counts) > 1 and not is_bookkeeping(name, profile)
    }
    targets = [name for name in repeating if names.plain(name) in names.LABEL_OR_SUBJECT]
    likely = [name for name in repeating if names.is_likely_label(name)]
    if coded := [name for name in targets if is_coded(repeating[name])]:
        return coded
    if likely:
        return targets + likely
    unnamed = {name: profile for name, profile in repeating.items() if not names.is_id(name)}
    return list(well_filled(unnamed or repeating))


def is_coded(profile: Profile) -> bool:
    return profile.kind == "number" or set(profile.counts) <= YES_OR_NO


def is_bookkeeping(name: str, profile: Profile) -> bool:
    """A date, a count or who did the labelling: it repeats, but it is no class."""
    if names.is_likely_label(name) or names.plain(name) in names.LABEL_OR_SUBJECT:
        return False
    is_amount = profile.kind == "number" and (names.is_quantity(name) or is_measurement(profile))
    return is_amount or profile.kind == "date" or names.plain(name) in names.LABELLER


def is_measurement(profile: Profile) -> bool:
    """Class numbers are few, or else run from about zero without gaps."""
    whole = [int(value) for value in profile.counts if re.fullmatch(r"[0-9]{1,18}", value)]
    are_timestamps = min(whole, default=0) > 10**8
    are_numbered = len(whole) == len(profile.counts) and 0.9 * max(whole, default=0) <= len(whole)
    return are_timestamps or (len(profile.counts) > FEW_CODES and not are_numbered)


def filenames_could_be_labels(table: Table, candidates: list[str]) -> bool:
    """Not if the files are numbered parts of one table, or if a column says the same as they do."""
    filenames = table.frame[FILENAME_LABEL]
    if all(SHARD.fullmatch(name) for name in filenames.unique()):
        return False
    pairs = (pl.DataFrame([filenames, table.frame[name]]).n_unique() for name in candidates)
    return filenames.n_unique() not in pairs


def check_filename_labels(table: Table, data: DataSettings) -> None:
    if data.label:
        raise InputError("Give either --label or --label-from-filename, not both.")
    if FILENAME_LABEL not in table.frame.columns:
        files = listed(table.frame[FILE].unique(maintain_order=True))
        raise InputError(
            f"--label-from-filename needs a file or folder for each class, not {files}."
        )


def the_only(candidates: list[str], role: str, table: Table) -> str:
    if len(candidates) == 1:
        return candidates[0]
    problem = (
        f"the {role} could be any of {listed(candidates)}"
        if candidates
        else f"no column looks like the {role}"
    )
    use = "to join several" if role == "text" else "for a yes-or-no column for each label"
    repeat = f" (repeat it {use})" if candidates else ""
    undivided = " If it was not split rightly, give --delimiter." if not candidates else ""
    raise InputError(
        f"{table.name}: {problem}. Its columns are {listed(table.columns, 40)}. "
        f"Name one with --{role}{repeat}, or as `{role}` under [data].{undivided}"
    )
