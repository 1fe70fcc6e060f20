"""Opening a study and checking its settings."""

import glob
import os
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from onrecord.cache import Cache
from onrecord.errors import InputError, suggestion
from onrecord.study.settings import Reported, Settings, Source
from onrecord.study.text_files import read_text

SETTINGS_FILE = "onrecord.toml"
SPLIT_FILE = "split.csv"
ANSWERS_FOLDER = ".answers"
CACHE_FOLDER = ".onrecord"
RECORDS_FOLDER = "decisions"
SNAPSHOTS_FOLDER = "snapshots"


class Frames(NamedTuple):
    """Rows passed from Python. Either may be None, where files were named or nothing was."""

    data: Any
    test: Any = None


@dataclass(frozen=True)
class Study:
    folder: Path
    settings: Settings
    # A report is a study with no settings file: it ignores any records and split in its folder.
    is_report: bool = False
    frames: Frames | None = None
    prediction_frames: Collection[str] = ()  # the models whose predictions were passed that way
    may_call: bool = True  # whether a model's `function` may be asked for answers not yet stored
    added_models: Collection[str] = ()  # by --pretrained, so they displace no default model
    vectors_in: Path | None = None  # another study, whose cache keeps a report's vectors

    @classmethod
    def open(cls, folder: str | Path, may_call: bool = True) -> Study:
        path = Path(folder) / SETTINGS_FILE
        if not path.is_file():
            raise InputError(f"{path} does not exist. Start a study with `onrecord init DATA`.")
        try:
            values = tomllib.loads(text := read_text(path))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: {error}.{toml_hint(text)}") from error
        return cls(Path(folder), parse_section(Settings, values, str(path)), may_call=may_call)

    def path(self, name: str) -> Path:
        """`~` and `$NAME` expand, so settings need not say where one machine keeps its data."""
        if os.path.lexists(self.folder / name):
            return self.folder / name
        return self.folder / expanded(name)

    def encoder_folder(self, encoder: object) -> Path | None:
        """None if the setting names no folder, and so is left to the Hugging Face Hub."""
        is_folder = isinstance(encoder, str) and encoder and os.path.isdir(self.path(encoder))  # noqa: PTH112
        return self.path(str(encoder)) if is_folder else None

    def named_paths(self) -> list[Path]:
        data, models = self.settings.data, self.settings.models
        names = [source.path for source in data.files + data.test] + (data.depends_on or [])
        names += [data.label_names] if data.label_names else []
        return [*map(self.path, names), *(path for name in models for path in self.runs(name))]

    def runs(self, model: str) -> list[Path]:
        """A model's files of predictions. A pattern, such as runs/*.jsonl, may name several."""
        if (name := self.settings.models[model].predictions) is None:
            return []
        if os.path.lexists(path := self.path(name)):
            return [path]
        matches = glob.glob(expanded(name), root_dir=self.folder)  # noqa: PTH207
        return [self.folder / match for match in sorted(matches)] or [path]

    def input_paths(self) -> list[Path]:
        """The files and folders that decide what the rows are and how they are split."""
        return [*self.named_paths(), *filter(None, [self.frozen_split()])]

    def reads_data_from(self, path: Path) -> bool:
        """Whether the settings name this very file as data or predictions."""
        return path.exists() and any(
            named.exists() and named.samefile(path) for named in self.named_paths()
        )

    def frozen_split(self) -> Path | None:
        """The study's split.csv, unless that is only what its data is called."""
        path = self.own(SPLIT_FILE)
        return None if path is None or self.reads_data_from(path) else path

    @property
    def names_test_set(self) -> bool:
        return bool(self.settings.data.test or (self.frames and self.frames.test is not None))

    def cache(self) -> Cache:
        """A report leaves nothing behind but its site."""
        return Cache(None if self.is_report else self.folder / CACHE_FOLDER)

    def vector_cache(self) -> Path | None:
        return self.vectors_in / CACHE_FOLDER if self.vectors_in else self.cache().folder

    def own(self, name: str) -> Path | None:
        """One of the study's optional files or folders, if it has it."""
        return self.folder / name if not self.is_report and (self.folder / name).exists() else None


def expanded(name: str) -> str:
    return os.path.expanduser(os.path.expandvars(name))  # noqa: PTH111


def toml_hint(text: str) -> str:
    """The usual causes that cannot be seen in the parser's message."""
    if "\r" in text.replace("\r\n", "\n"):
        return " Its lines end in CR alone. Save it with LF or CRLF."
    if "\xa0" in text:
        return " It holds a no-break space, as text copied from a web page may. Retype the spaces."
    return " Write paths with / or in 'single quotes'." if "\\" in text else ""


def parse_section[S: BaseModel](section: type[S], values: Mapping[str, Any], origin: str) -> S:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        problems = [f"{origin}: {explain(details, section)}" for details in error.errors()]
        raise InputError("\n".join(problems)) from error


def explain(error: ErrorDetails, section: Any) -> str:
    *path, last = error["loc"] or ("",)
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        if len(path) > 1:
            section = Reported if path[0] == "reported" else Source
        elif path:
            section = section.model_fields[path[0]].annotation
        return f"unknown setting {place!r}. {suggestion(str(last), section.model_fields)}"
    if error["type"] in ("value_error", "missing"):
        return f"{place}: {error['msg'].removeprefix('Value error, ')}."
    return f"{place}: {error['msg']}, not {error['input']!r}."
