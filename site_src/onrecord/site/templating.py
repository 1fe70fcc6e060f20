"""The Jinja environment: the study's templates over ours, and what they can call."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import jinja2

from onrecord import glossary, wording
from onrecord.cache import Cache
from onrecord.errors import InputError
from onrecord.records.links import page_address
from onrecord.results import figure_id
from onrecord.site.citations import anchor, on_today, origin, outcome
from onrecord.site.history import address_of
from onrecord.study.study import Study

BUILT_IN = Path(str(files("onrecord.templates")))


class CompiledTemplates(jinja2.BytecodeCache):
    """Compiling takes a fifth of a rebuild. Jinja checks the source and its own version."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        if stored := self.cache.read(("template", bucket.key)):
            bucket.bytecode_from_string(stored[0])

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        self.cache.write(("template", bucket.key), bucket.bytecode_to_string())


def template_folders(study: Study) -> list[Path]:
    return list(filter(None, [study.own("templates"), BUILT_IN]))


def environment(study: Study, cache: Cache) -> jinja2.Environment:
    overridable = jinja2.FileSystemLoader(template_folders(study), "utf-8-sig")
    ours = jinja2.PrefixLoader({"onrecord": jinja2.FileSystemLoader(BUILT_IN)})
    env = jinja2.Environment(
        loader=jinja2.ChoiceLoader([overridable, ours]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=CompiledTemplates(cache),
    )
    env.filters |= {"counted": wording.counted, "joined": wording.joined, "quoted": wording.quoted}
    env.filters |= {"percent": wording.percent, "anchor": anchor, "origin": origin}
    env.filters |= {"page_address": page_address, "upper_first": wording.upper_first}
    env.filters |= {"outcome": outcome, "on_today": on_today, "snapshot_address": address_of}
    env.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    env.globals |= {"costs": glossary.COSTS, "id": figure_id}
    return env


def static_files(study: Study) -> dict[str, str | bytes]:
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for folder in reversed(template_folders(study))
        for path in sorted((folder / "static").rglob("*"))
        if path.is_file() and not path.name.startswith(".")
    }


@contextmanager
def blaming_templates(study: Study) -> Iterator[None]:
    """An error inside one of the study's own templates is the user's to fix, so say where."""
    try:
        yield
    except Exception as error:
        own = study.own("templates")
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if own and Path(frame.filename).resolve().is_relative_to(own.resolve()):
                raise InputError(f"{frame.filename}:{frame.lineno}: {error}") from error
        raise
