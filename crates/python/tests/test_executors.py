import multiprocessing
import os
import signal
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import difflab

LONG = {"runs": 1500}


def assert_same(spread, local):
    for table in ["curves", "summary", "estimates", "node_summary"]:
        found, expected = (pd.DataFrame(getattr(result, table)) for result in (spread, local))
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=tmp_path_factory.mktemp("dask"),
    )
    with cluster, Client(cluster) as client:
        yield client


class Watched(Executor):
    """Passes tasks on, and calls `midway` when the third of them is done."""

    def __init__(self, inner, midway):
        self.inner, self.midway, self.futures = inner, midway, []

    def submit(self, *arguments):
        self.futures.append(self.inner.submit(*arguments))
        if len(self.futures) == 3:
            self.futures[-1].add_done_callback(lambda _: self.midway())
        return self.futures[-1]


def test_dask_gives_the_bits_of_a_local_run(client, fig2):
    assert_same(difflab.run(fig2, overrides=LONG, executor=client.get_executor()), difflab.run(fig2, overrides=LONG))


def test_dask_runs_formulas_to_the_same_bits(client, fig2):
    rule = {"state": {"v": "normal(M)"}, "adapt": "v = v / 2 + erf(e) * u; w = w + 0.02 * v"}
    overrides = LONG | {"rules.mine": rule, "algorithms.mine": {"adapt": "mine"}}
    spread = difflab.run(fig2, overrides=overrides, executor=client.get_executor())
    assert_same(spread, difflab.run(fig2, overrides=overrides))


def test_a_killed_worker_changes_nothing(client, fig2):
    victim, unfinished = next(iter(client.run(os.getpid).values())), []

    def kill():
        os.kill(victim, signal.SIGKILL)
        unfinished.extend(future for future in executor.futures if not future.done())

    executor, overrides = Watched(client.get_executor(), kill), {"runs": 3000}
    assert_same(difflab.run(fig2, overrides=overrides, executor=executor), difflab.run(fig2, overrides=overrides))
    assert unfinished and victim not in client.run(os.getpid).values()


@pytest.mark.filterwarnings("ignore:.*has not settled")
def test_workers_need_no_files(small, tmp_path):
    path = tmp_path / "noise.csv"
    np.savetxt(path, [0.1, 0.2, 0.1, 0.3, 0.1])
    overrides = {"signals.noise.variance": {"file": path}, "sweep": [{"seed": np.arange(5)}]}
    local = difflab.run(small, overrides=overrides)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=os.remove, initargs=[path]) as pool:
        assert_same(difflab.run(small, overrides=overrides, executor=pool), local)
    assert not path.exists()


def test_predictions_spread_too(small):
    overrides = {"sweep": [{"signals.taps": [2, 3, 4]}]}
    with ThreadPoolExecutor(2) as pool:
        assert_same(
            difflab.predict(small, overrides=overrides, executor=pool), difflab.predict(small, overrides=overrides)
        )
