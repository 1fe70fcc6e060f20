"""Workers, a cluster and sharded fits."""

import socket
import subprocess
import sys

import numpy as np
import pytest

from corpora import evaluation, onrecord_process, results_of, rows, write_study
from onrecord.models import fitting

MODELS = ["sgd", "nbsvm", "wordchar_svm"]


def figures(folder, **compute):
    result = onrecord_process(
        "build", write_study(folder, rows(300), models=MODELS, compute=compute)
    )
    assert result.returncode == 0, result.stderr
    return {
        id: f for id, f in results_of(folder / "site")["figures"].items() if "seconds" not in id
    }


@pytest.fixture(scope="module")
def in_turn(tmp_path_factory):
    return figures(tmp_path_factory.mktemp("in-turn"), workers=1)


def test_workers_give_the_same_figures(tmp_path, in_turn):
    assert figures(tmp_path, workers=2) == in_turn


CLUSTER = """
import sys
from distributed import LocalCluster
loopback = {"host": "127.0.0.1", "dashboard_address": None}
with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
    print(cluster.scheduler.n_tasks)
"""


def test_a_dask_cluster_gives_the_same_figures(tmp_path, in_turn):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **pipes) as cluster:
        assert figures(tmp_path, cluster=cluster.stdout.readline().strip()) == in_turn
        assert int(cluster.communicate()[0]) > len(MODELS)


def test_a_missing_scheduler_is_a_clear_error(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        compute = {"cluster": f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"}
        result = onrecord_process("build", write_study(tmp_path, rows(100), compute=compute))
    assert result.returncode == 2
    assert "No Dask scheduler answers" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_sharded_fit_ranks_like_a_whole_one_and_says_so(monkeypatch):
    records = rows(2000, signal=0.15)
    whole = evaluation(records).evaluated("tfidf_svm")
    monkeypatch.setattr(fitting, "SHARD_TOKENS", 20_000)
    sharded = evaluation(records).evaluated("tfidf_svm")
    assert "mean of fits on 3 parts" in sharded.card.notes[0]
    assert (
        np.corrcoef(whole.predictions.output.scores[:, 1], sharded.predictions.output.scores[:, 1])[
            0, 1
        ]
        > 0.97
    )
