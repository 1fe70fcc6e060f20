"""What a set of paths means: tables, a folder or file per class, or a supplied split."""

import re
from itertools import permutations, takewhile
from pathlib import Path

import polars as pl

from onrecord.data.reading.archives import is_archive, unzipped
from onrecord.data.reading.formats import DELIMITED_SUFFIXES, Reader
from onrecord.data.reading.names import PARTS
from onrecord.data.reading.profiles import Profile
from onrecord.data.reading.table import (
    FILENAME_LABEL,
    GIVEN_DOMAIN,
    GIVEN_LABEL,
    GIVEN_PART,
    Table,
    make_table,
    stack,
)
from onrecord.errors import InputError
from onrecord.study.fingerprint import files_under
from onrecord.study.settings import Source
from onrecord.study.study import Study
from onrecord.study.text_files import decode, printable_name
from onrecord.wording import counted

NOT_DATA = re.compile(
    r"(readme|licen[cs]e)(\.\w+)?|.*\.readme\b.*|~\$.*|thumbs\.db|desktop\.ini"
    r"|dataset_infos?\.json",
    re.IGNORECASE,
)
HIDDEN = (".", "__MACOSX")
TABLE_SUFFIXES = {*DELIMITED_SUFFIXES, ".jsonl", ".parquet", ".xlsx"}


def read_sources(sources: list[Source], study: Study, reader: Reader) -> Table:
    paths = [study.path(source.path) for source in sources]
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    if all(source.label is None and source.domain is None for source in sources):
        return read_paths(paths, reader)
    tables = []
    for source, path in zip(sources, paths, strict=True):
        table = read_path(path, reader, is_one_class=source.label is not None)
        table.with_constant(GIVEN_LABEL, source.label).with_constant(GIVEN_DOMAIN, source.domain)
        tables.append(table)
    return stack(tables)


def read_path(path: Path, reader: Reader, is_one_class: bool = False) -> Table:
    """What may be all of one class needs no label column, so it may be bare texts."""
    if is_archive(path):
        with unzipped(path) as folder:
            return read_path(folder, reader, is_one_class)
    if not path.is_dir():
        return reader.read(path, may_be_lines=is_one_class)
    if is_one_class and not holds_tables(path):
        return read_texts(path, reader)
    return read_folder(path, reader)


def holds_tables(folder: Path) -> bool:
    files = (file for file in files_under(folder) if not NOT_DATA.fullmatch(file.name))
    return all(TABLE_SUFFIXES & {suffix.lower() for suffix in file.suffixes} for file in files)


def read_folder(folder: Path, reader: Reader) -> Table:
    visible = [path for path in sorted(folder.iterdir()) if not path.name.startswith(HIDDEN)]
    paths = [path for path in visible if path.is_dir() or is_data(path)]
    if is_split(paths):
        paths = [path for path in paths if part_named_by(path)]
    elif sum(path.is_dir() for path in paths) > 1:
        paths = [path for path in paths if path.is_dir()]
    if not paths:
        raise InputError(f"{folder} holds no data.")
    table = read_paths(paths, reader)
    if stray := len(visible) - len(paths):
        others = counted(stray, "file or folder", "files or folders")
        table.notes.append(f"Passed over {others} beside the data.")
    return table


def is_data(file: Path) -> bool:
    if file.name.lower() == "labels.txt":  # a list of the classes, unless its lines repeat
        lines = file.read_bytes().splitlines()
        return 2 * len(set(lines)) <= len(lines)
    return not NOT_DATA.fullmatch(file.name)


def part_named_by(path: Path) -> str | None:
    words = re.split(r"[\W_\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path.name).lower())
    named = {PARTS[word] for word in words if word in PARTS}
    # In eval_train.csv, `eval` names the project.
    named = named - {"dev"} if len(named) > 1 else named
    return named.pop() if len(named) == 1 else None


def is_split(paths: list[Path]) -> bool:
    parts = set(map(part_named_by, paths)) - {None}
    return "train" in parts and len(parts) > 1


def read_paths(paths: list[Path], reader: Reader) -> Table:
    if len(paths) == 1:
        return read_path(paths[0], reader)
    if is_split(paths):
        by_part: dict[str | None, list[Path]] = {}
        for path in paths:
            by_part.setdefault(part_named_by(path), []).append(path)
        parts = by_part.items()
        return stack([read_paths(own, reader).with_constant(GIVEN_PART, p) for p, own in parts])
    tables = [read_path(path, reader, is_one_class=True) for path in paths]
    refuse_parallel_files(tables)
    for table, label in zip(tables, class_names(paths), strict=True):
        table.with_constant(FILENAME_LABEL, printable_name(label))
    return stack(tables)


def refuse_parallel_files(tables: list[Table]) -> None:
    lists = [table for table in tables if len(table.columns) == 1]
    if len(lists) > 4:
        return
    profiles = [(table, Profile.of_column(table.frame[table.columns[0]])) for table in lists]
    for (texts, of_texts), (labels, of_labels) in permutations(profiles, 2):
        is_as_long = abs(len(texts.frame) - len(labels.frame)) <= 1 + len(texts.frame) // 100
        are_names = of_labels.repeats and 2 * of_labels.length < of_texts.length
        if is_as_long and are_names and not of_texts.repeats:
            raise InputError(
                f"{texts.name} and {labels.name} look like two parallel files, one of texts and "
                "one of their labels. Put them side by side as the two columns of one table, or "
                "return a frame from a `function` under [data]."
            )


def read_texts(folder: Path, reader: Reader) -> Table:
    """A folder with one text in each file."""
    found, name = list(files_under(folder)), printable_name(folder.name)
    files = [file for file in found if not NOT_DATA.fullmatch(file.name)]
    columns = {
        "id": [f"{name}/{printable_name(file.relative_to(folder).as_posix())}" for file in files],
        "text": [decode(file.read_bytes(), file, reader.encoding) for file in files],
    }
    table = make_table(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), name)
    if stray := len(found) - len(files):
        others = counted(stray, "file")
        table.notes.append(f"Passed over {others} such as a README among the texts.")
    return table


def shared_start(lists: list[list[str]]) -> int:
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def class_names(paths: list[Path]) -> list[str]:
    """A folder's name, or what sets a file's apart: reviews.pos.txt beside reviews.neg.txt."""
    if all(path.is_dir() for path in paths):
        return [path.name for path in paths]
    if len({path.name for path in paths}) == 1:
        return [path.resolve().parent.name for path in paths]
    words = [re.split(r"([._\s-]+)", path.name) for path in paths]
    start = shared_start(words)
    end = shared_start([name[start:][::-1] for name in words])
    names = ["".join(name[start : len(name) - end]) for name in words]
    return [name or path.stem for name, path in zip(names, paths, strict=True)]
