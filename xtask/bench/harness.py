"""What the Python sides of `cargo xtask bench` share: the weights, the clock and the exchange of requests."""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.uint32]
Request = dict[str, Any]
Outcome = tuple[float, float]
"""The seconds that one algorithm takes, and its NMSD over the last fifth in dB."""


def metropolis(nodes: int, edges: list[list[int]]) -> tuple[Indices, Indices, Floats]:
    """Where each neighbourhood starts, its members, and their weights. A node is the first member of its own."""
    pairs = [*([k, k] for k in range(nodes)), *edges, *([b, a] for a, b in edges)]
    target, source = np.array(sorted(pairs, key=lambda pair: pair[0])).T
    size = np.bincount(target)
    weight = np.where(target == source, 0.0, 1 / np.maximum(size[target], size[source]))
    weight[target == source] = 1 - np.bincount(target, weight)
    return np.searchsorted(target, np.arange(nodes + 1)).astype(np.uint32), source.astype(np.uint32), weight


def as_matrix(start: Indices, source: Indices, weight: Floats) -> Floats:
    """The same weights, with those that node k gives in row k."""
    nodes = len(start) - 1
    matrix = np.zeros((nodes, nodes))
    matrix[np.repeat(np.arange(nodes), np.diff(start)), source] = weight
    return matrix


def timed(curve: Callable[[int], Floats], jobs: int, threads: int) -> Outcome:
    """Averages `curve(job)` over the jobs, of which each thread takes one at a time."""
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        nmsd = np.asarray(sum(pool.map(curve, range(jobs)))) / jobs
    return time.perf_counter() - began, float(10 * np.log10(nmsd[-len(nmsd) // 5 :].mean()))


def serve(simulate: Callable[[Request, str], Outcome]) -> None:
    """Answers each line of JSON with another, after simulating each of the `rules` that it names."""
    for line in sys.stdin:
        request = json.loads(line)
        seconds, levels = zip(*(simulate(request, rule) for rule in request["rules"]), strict=True)
        print(json.dumps({"seconds": sum(seconds), "nmsd_db": levels}), flush=True)
