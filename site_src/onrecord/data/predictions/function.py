"""Asking a study's own function about the test rows, and only ever once about a text."""

import asyncio
import inspect
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cache, cached_property
from threading import Thread
from typing import Any

import numpy as np
import polars as pl
from pydantic import PositiveInt

from onrecord.arrays import Ints
from onrecord.data.dataset import Dataset
from onrecord.data.predictions.file import Options, PredictionsFile, class_names, options_of
from onrecord.data.predictions.labels import find_label_column
from onrecord.data.predictions.list_wordings import LIST_KEYS
from onrecord.data.predictions.store import Answer, AnswerStore, AnswerWriter, hashed
from onrecord.data.predictions.usage import Amounts
from onrecord.data.predictions.wordings import ANSWER_KEYS
from onrecord.data.reading.table import from_rows
from onrecord.errors import InputError
from onrecord.study.function_source import source_of
from onrecord.study.own_code import import_object
from onrecord.study.study import ANSWERS_FOLDER, Study
from onrecord.wording import counted, seconds

Say = Callable[[str], None]
PROGRESS_SECONDS = 10


class FunctionOptions(Options):
    batch_size: PositiveInt = 1


class Misaligned(InputError):
    """Nothing says which answer is for which text."""


def notify(words: str) -> None:
    """Unlike progress, this is said in Python too, since it is about the user's money."""
    print(words, file=sys.stderr, flush=True)


@dataclass
class Asker:
    study: Study
    name: str
    dataset: Dataset
    test: Ints

    def __post_init__(self) -> None:
        """Whatever can be refused is refused here, before any call."""
        self.section = f"[models.{self.name}]"
        self.options = options_of(self.study, self.name, FunctionOptions)
        class_names(self.options, self.dataset, self.section)
        self.function = self.study.settings.models[self.name].function
        source = source_of(self.function)
        if source.function is None and self.options.version is None:
            raise InputError(
                f"{self.section}: the function's source cannot be found, so nothing would show "
                "when it changes. Give it a `version`."
            )
        # Two objects can share their source, so each goes by its model's name.
        self.path = self.function if isinstance(self.function, str) else self.name
        key = hashed(self.path, source.function, self.options.version)
        self.store = AnswerStore(self.study.folder / ANSWERS_FOLDER / f"{key}.jsonl")
        self.module = hashed(source.module)

    @cached_property
    def texts(self) -> list[str]:
        columns = self.dataset.texts.columns[self.test]
        return columns.select(pl.concat_str(pl.all(), separator="\n")).to_series().to_list()

    def unanswered(self) -> list[str]:
        stored = self.store.read()
        return [text for text in dict.fromkeys(self.texts) if hashed(text) not in stored]

    def announce(self) -> None:
        texts, stored = len(self.unanswered()), self.store.read()
        calls = counted(-(-texts // self.options.batch_size), "call")
        if texts and not self.study.may_call:
            raise InputError(
                f"{self.name} has no stored answer for {counted(texts, 'text')}, and this command "
                f"makes no call. Run `onrecord build` first, which will make {calls}."
            )
        if texts:
            known = len(set(self.texts)) - texts
            more = f" ({known:,} more are stored)" if known else ""
            notify(
                f"{self.name}: will make {calls} to its function, for {counted(texts, 'text')}"
                f"{more}. Ctrl+C stops, and keeps every answer."
            )
        used = (stored[key] for key in map(hashed, self.texts) if key in stored)
        if any(answer.module != self.module for answer in used):
            notify(
                f"{self.name}: the function's file has changed since answers were stored, though "
                f"the function has not. To ask again, change `version` under {self.section}."
            )

    def ask(self, say: Say) -> None:
        if not self.unanswered():
            return
        is_path = isinstance(self.function, str)
        function = import_object(self.function) if is_path else self.function
        with self.store.adding() as writer:
            texts, size = self.unanswered(), self.options.batch_size  # another build may have asked
            started = told = time.perf_counter()
            for done in range(0, len(texts), size):
                if (now := time.perf_counter()) - told > PROGRESS_SECONDS:
                    left, told = seconds((now - started) / done * (len(texts) - done)), now
                    say(f"Asking {self.name}: {done:,} of {len(texts):,}, about {left} left")
                self.ask_batch(function, texts[done : done + size], writer)

    def ask_batch(self, function: Any, texts: list[str], writer: AnswerWriter) -> None:
        before = writer.size
        try:
            with redirect_stdout(sys.stderr):  # stdout may be a command's result
                for answers in self.arrivals(function, texts):
                    writer.add(*answers)
        except Misaligned:
            writer.take_back(before)
            raise
        except Exception as error:
            left = len(self.unanswered())
            raise InputError(
                f"The function {self.path} raised {type(error).__name__}: {error}\nThe answers so "
                f"far are stored, so the next build asks only about {counted(left, 'text')}."
            ) from error

    def arrivals(self, function: Any, texts: list[str]) -> Iterator[list[Answer]]:
        """A list's answers come together and share its time. A generator's come one by one."""
        keys, started = list(map(hashed, texts)), time.perf_counter()
        returned = awaited(function(list(texts)))
        if isinstance(returned, Iterator):
            count = 0
            for count, answer in enumerate(returned, start=1):
                if count > len(keys):
                    raise self.misaligned("more answers than that", len(keys))
                yield [Answer(keys[count - 1], answer, time.perf_counter() - started, self.module)]
                started = time.perf_counter()
            if count < len(keys):
                raise self.misaligned(counted(count, "answer"), len(keys))
            return
        each = (time.perf_counter() - started) / len(keys)
        if isinstance(returned, str | bytes | Mapping) or not hasattr(returned, "__len__"):
            raise self.misaligned(f"a {type(returned).__name__}", len(keys))
        if len(returned) != len(keys):
            raise self.misaligned(counted(len(returned), "answer"), len(keys))
        if hasattr(returned, "columns"):
            raise self.misaligned("a frame", len(keys))
        yield [Answer(key, one, each, self.module) for key, one in zip(keys, returned, strict=True)]

    def misaligned(self, returned: str, texts: int) -> Misaligned:
        return Misaligned(
            f"The function {self.path} was given a list of {counted(texts, 'text')}, and returned "
            f"{returned}. It must return a list with one answer for each, in order."
        )

    def answers(self) -> tuple[PredictionsFile, Amounts]:
        """As if from a file, with the times that were measured."""
        stored = self.store.read()
        answers = [stored[hashed(text)] for text in self.texts]
        method = "measured around its function, as the answers were stored"
        if self.options.batch_size > 1:
            method += f", and shared among the up to {self.options.batch_size} texts of a call"
        times = Amounts(np.array([[one.seconds for one in answers]]), method)

        is_object = np.array([isinstance(one.answer, dict) for one in answers])
        file = self.as_file([one.answer for one in answers if isinstance(one.answer, dict)], None)
        keys = LIST_KEYS if self.dataset.target.is_multilabel else ANSWER_KEYS
        column = self.options.label_column or find_label_column(file)
        column = column or next(filter(None, map(file.table.find, keys)), None)
        if is_object.any() and column is None:  # scores alone, so a row without them is missing
            return replace(file, test=self.test[is_object]), times
        column = column or "label"
        rows = [a.answer if isinstance(a.answer, dict) else {column: a.answer} for a in answers]
        return self.as_file(rows, column), times

    def as_file(self, rows: list[dict[str, Any]], label_column: str | None) -> PredictionsFile:
        table = from_rows(rows, f"What {self.name} answered", self.options.columns)
        options = self.options.model_copy(update={"label_column": label_column})
        return PredictionsFile.of(self.study, self.name, options, table, self.dataset, self.test)


def awaited(returned: Any) -> Any:
    if not inspect.iscoroutine(returned):
        return returned
    return asyncio.run_coroutine_threadsafe(returned, event_loop()).result()


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since a client is tied to its loop; and apart from a notebook's own."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop
