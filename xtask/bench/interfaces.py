"""Times the Python package against the command, and a Dask cluster against one worker. Its argument is the command."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import psutil
from distributed import Client, LocalCluster

import difflab

FIG2 = "experiments/fig2.yaml"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def against_the_command(binary: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        command = partial(subprocess.run, [binary, "run", FIG2, "--out", out], check=True, capture_output=True)
        times = [(seconds(lambda: difflab.run(FIG2).save(out)), seconds(command)) for _ in range(30)]
    python, native = (min(side) for side in zip(*times, strict=True))
    print(f"Python runs and saves Fig. 2 in {python / native:.2f} times the command's time.")


def on_a_cluster(workers: int, runs: int) -> tuple[float, float]:
    """The seconds for Fig. 2 with this many runs, and the driver's memory afterwards in MB."""
    cluster = LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        run = partial(difflab.run, FIG2, executor=client.get_executor(), progress=False)
        client.run(lambda: difflab.__version__)
        return seconds(partial(run, overrides={"runs": runs})), psutil.Process().memory_info().rss / 2**20


def main() -> None:
    against_the_command(sys.argv[1])
    runs = round(20 / seconds(partial(difflab.run, FIG2, overrides={"runs": 1000}, threads=1, progress=False))) * 1000
    (_, few), (two, many), (one, _) = on_a_cluster(2, runs // 10), on_a_cluster(2, runs), on_a_cluster(1, runs)
    print(f"On {runs} runs, one Dask worker takes {one:.1f} s and two are {one / two:.2f} times as fast.")
    print(f"The driver holds {few:.0f} MB after {runs // 10} runs, and {many:.0f} MB after {runs}.")


if __name__ == "__main__":
    main()
