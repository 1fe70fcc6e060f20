"""Timing and weighing a process or a call."""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from statistics import median
from typing import Any, NamedTuple

import psutil

Row = tuple[str, str, str]  # the work, its target, and what was measured


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    said: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB"


def weigh(running: subprocess.Popen[bytes], peaks: list[int]) -> None:
    """Sample the memory of a process and its workers, counting shared pages once."""
    while running.returncode is None:
        time.sleep(0.1 + peaks[-1] / 1e10)  # a large process is slow to weigh
        with suppress(psutil.Error):
            family = [parent := psutil.Process(running.pid), *parent.children(recursive=True)]
            peaks.append(sum(member.memory_full_info().pss for member in family))


def process(*command: object, runs: int = 1, before: Callable[[], object] = bool) -> Cost:
    """The run of median length."""
    costs = []
    for _ in range(runs):
        before()
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            running = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
            weigher = threading.Thread(target=weigh, args=(running, peaks := [0]))
            weigher.start()
            status, seconds = running.wait(), time.perf_counter() - started
            weigher.join()
            output.seek(0)
            costs.append(Cost(seconds, max(peaks) / 1e9, output.read()))
        assert status == 0, costs[-1].said
    return sorted(costs)[runs // 2]


def onrecord(*arguments: object, **options: Any) -> Cost:
    return process(sys.executable, "-m", "onrecord", *arguments, **options)


def timed(work: Callable[[], Any], runs: int = 3) -> tuple[float, Any]:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - started)
    return median(times), outcome


def ratio(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f} times: {ours:.3g} s against {theirs:.3g} s"
