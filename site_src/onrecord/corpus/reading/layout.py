"""What a set of paths means: tables, a folder or file per class, or a supplied split."""

import re
from itertools import takewhile
from pathlib import Path

import polars as pl

from onrecord.corpus.reading.formats import Reader
from onrecord.corpus.reading.names import PARTS
from onrecord.corpus.reading.table import (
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
from onrecord.study.text_files import decode
from onrecord.wording import counted

NOT_DATA = re.compile(
    r"(readme|licen[cs]e)(\.\w+)?|.*\.readme\b.*|~\$.*|thumbs\.db|desktop\.ini|labels\.txt",
    re.IGNORECASE,
)


def read_sources(sources: list[Source], study: Study, reader: Reader) -> Table:
    paths = [study.path(source.path) for source in sources]
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    if all(source.label is None and source.domain is None for source in sources):
        return read_folder(paths[0], reader) if is_one_folder(paths) else read_paths(paths, reader)
    return stack(
        [
            read_one(path, reader, source.label)
            .with_constant(GIVEN_LABEL, source.label)
            .with_constant(GIVEN_DOMAIN, source.domain)
            for source, path in zip(sources, paths, strict=True)
        ]
    )


def is_one_folder(paths: list[Path]) -> bool:
    return len(paths) == 1 and paths[0].is_dir()


def read_one(path: Path, reader: Reader, label: str | None = None) -> Table:
    if not path.is_dir():
        return reader.read(path, may_be_lines=label is not None)
    return read_folder(path, reader) if label is None else read_texts(path, reader)


def part_named_by(path: Path) -> str | None:
    named = {PARTS[word] for word in re.split(r"[\W_\d]+", path.name.lower()) if word in PARTS}
    return named.pop() if len(named) == 1 else None


def is_split(paths: list[Path]) -> bool:
    parts = set(map(part_named_by, paths)) - {None}
    return "train" in parts and len(parts) > 1


def read_folder(folder: Path, reader: Reader) -> Table:
    visible = sorted(
        path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))
    )
    paths = [path for path in visible if path.is_dir() or not NOT_DATA.fullmatch(path.name)]
    if is_split(paths):
        paths = [path for path in paths if part_named_by(path)]
    elif sum(path.is_dir() for path in paths) > 1:
        paths = [path for path in paths if path.is_dir()]
    if not paths:
        raise InputError(f"{folder} holds no data.")
    table = read_paths(paths, reader)
    if stray := len(visible) - len(paths):
        table.notes.append(
            f"Passed over {counted(stray, 'file or folder', 'files or folders')} beside the data."
        )
    return table


def read_paths(paths: list[Path], reader: Reader) -> Table:
    if len(paths) == 1:
        return read_one(paths[0], reader)
    if is_split(paths):
        return stack(
            [read_one(p, reader).with_constant(GIVEN_PART, part_named_by(p)) for p in paths]
        )
    tables = [
        read_texts(path, reader) if path.is_dir() else reader.read(path, may_be_lines=True)
        for path in paths
    ]
    if all(len(table.columns) == 1 or p.is_dir() for p, table in zip(paths, tables, strict=True)):
        for table, label in zip(tables, class_names(paths), strict=True):
            table.with_constant(GIVEN_LABEL, label)
    return stack(tables)


def read_texts(folder: Path, reader: Reader) -> Table:
    """A folder with one text in each file."""
    found = list(files_under(folder))
    files = [file for file in found if not NOT_DATA.fullmatch(file.name)]
    columns = {
        "id": [f"{folder.name}/{file.relative_to(folder).as_posix()}" for file in files],
        "text": [decode(file.read_bytes(), file, reader.encoding) for file in files],
    }
    table = make_table(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), folder.name)
    if stray := len(found) - len(files):
        table.notes.append(f"{folder.name}: passed over {counted(stray, 'file')} such as a README.")
    return table


def shared_start(lists: list[list[str]]) -> int:
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def class_names(paths: list[Path]) -> list[str]:
    """A folder's name, or what sets a file's apart: reviews.pos.txt beside reviews.neg.txt."""
    if all(path.is_dir() for path in paths):
        return [path.name for path in paths]
    words = [re.split(r"([._\s-]+)", path.name) for path in paths]
    start = shared_start(words)
    end = shared_start([name[start:][::-1] for name in words])
    names = ["".join(name[start : len(name) - end]) for name in words]
    return [name or path.stem for name, path in zip(names, paths, strict=True)]
