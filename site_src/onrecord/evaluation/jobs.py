"""Running independent fits: in turn, in worker processes, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import joblib
from threadpoolctl import threadpool_limits
lazy from distributed import Client

from onrecord.errors import InputError
from onrecord.evaluation.setup import Setup
from onrecord.study.settings import Compute
from onrecord.text.embeddings import PretrainedBlock
from onrecord.text.encoder import Block, count_ahead

# Below this many tokens times classes times folds, starting workers takes longer than they save.
WORTH_WORKERS = 3_000_000
# Past this many tokens, encoding dwarfs the fits, and PyTorch needs the workers' memory.
SLOW_TO_ENCODE = 2_000_000
MOST_WORKERS = 4  # each holds a feature matrix of its own
CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Job:
    step: str
    key: tuple[object, ...]
    work: Callable[[Setup], Any]
    needs: tuple[Block, ...]
    stays_here: bool = False


def perform(name: str, work: Callable[[Setup], Any], setup: Setup) -> tuple[str, Any]:
    # On sparse fits, BLAS threads only add overhead and make sums vary.
    with threadpool_limits(1):
        return name, work(setup)


def warm_up() -> None:
    """Unpickling this function makes a worker import the libraries."""


def default_workers(jobs: Iterable[Job], setup: Setup) -> int:
    tokens, classes = len(setup.dataset.texts.tokens.ids), len(setup.dataset.target.classes)
    encodes = any(isinstance(block, PretrainedBlock) for job in jobs for block in job.needs)
    if encodes and tokens > SLOW_TO_ENCODE:
        return 1
    is_large = tokens * classes * len(setup.split.folds) >= WORTH_WORKERS
    return min(joblib.cpu_count(), MOST_WORKERS) if is_large else 1


def run_jobs(
    jobs: dict[str, Job], setup: Setup, compute: Compute, say: Callable[[str], None]
) -> Iterator[tuple[str, Any]]:
    """Each job's name and outcome, as they finish."""
    sent = {name: job for name, job in jobs.items() if not job.stays_here}
    workers = compute.workers or default_workers(sent.values(), setup)
    if not sent or not (compute.cluster or min(workers, len(sent)) > 1):
        sent = {}
    else:
        with pool(compute.cluster, workers) as parallel:
            warming = parallel(joblib.delayed(warm_up)() for _ in range(workers))
            say("Counting terms")
            for job in sent.values():
                prepare(job, setup)
            list(warming)
            yield from parallel(dispatch(sent, setup.without_texts(), say))
    for name, job in jobs.items():
        if name not in sent:
            say(job.step)
            prepare(job, setup)
            yield perform(name, job.work, setup)


def dispatch(jobs: dict[str, Job], setup: Setup, say: Callable[[str], None]) -> Iterator[Any]:
    """Last first, so that the quick baselines fill the gaps at the end."""
    for name, job in reversed(jobs.items()):
        say(job.step)
        yield joblib.delayed(perform)(name, job.work, setup)


def prepare(job: Job, setup: Setup) -> None:
    for block in job.needs:
        count_ahead(block, setup.task.store)


@contextmanager
def pool(cluster: str | None, workers: int) -> Iterator[joblib.Parallel]:
    options = {"return_as": "generator_unordered", "batch_size": 1, "pre_dispatch": "n_jobs"}
    if cluster is None:
        with joblib.Parallel(workers, **options) as parallel:
            yield parallel
        return
    if not find_spec("distributed"):
        raise InputError('A cluster needs the extra `cluster`: pip install ".[cluster]"')
    try:
        client = Client(cluster, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {cluster}. Start one, or take `cluster` out "
            "of [compute]."
        ) from error
    with client, joblib.parallel_config("dask"), joblib.Parallel(-1, **options) as parallel:
        yield parallel
