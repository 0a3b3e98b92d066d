"""The Numba side of `cargo xtask bench kinds`: sets up the runs of one kind, and times them.

Each thread takes one run at a time, with NumPy's fastest generator. Only the NMSD is measured, and compilation is not
timed. A request holds difflab's own `algorithm`, so both sides have the same parameters. Its `grade` is `tuned`,
for `loops.py`, or `vectors`, for `instants.py`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import instants
import loops
import numpy as np
from harness import Floats, Outcome, Request, as_matrix, metropolis, serve, timed
from instants import Network, Nodes
from vectors import LARGEST_MEDIAN, Vector, aligned_rows, inlined, total

Instant = Callable[..., Vector]
SIGNALS = ("input", "desired")


@cache
def kernel(instant: Instant) -> Callable[..., None]:
    @inlined
    def run(rng: np.random.Generator, network: Network, nodes: Nodes, own: Any, nmsd: Floats) -> None:
        for n in range(len(nmsd)):
            nmsd[n] = total(instant(rng, network, nodes, own, n)) / network.size

    return run


def prepare(kind: str, request: Request, network: Network, errors: Floats) -> tuple[Instant, Callable[[], Any]]:
    """A kind's instant, and a function that makes what one run of it keeps."""
    algorithm, (size, taps) = request["algorithm"], errors.shape
    match kind:
        case "plain":
            return instants.plain, lambda: None
        case "rls":
            rls = algorithm["adapt"]["rls"]
            inverse = np.tile(np.eye(taps) / rls["delta"], (size, 1))
            return instants.rls, lambda: (rls["forgetting"], aligned_rows(inverse), aligned_rows(errors))
        case "share":
            return instants.shared_data, lambda: None
        case "adaptive":
            nu = algorithm["combine"]["adaptive"]["nu"]
            return instants.adaptive_weights, lambda: (nu, np.zeros_like(network.weight))
        case "cta":
            return instants.cta, lambda: None
        case "dense":
            if size % 4:
                raise ValueError(f"the dense kernel needs a multiple of 4 nodes, not {size}")
            weights = as_matrix(network.start, network.source, network.weight)
            return instants.dense, lambda: weights
        case "one_mean":
            return instants.one_mean, lambda: None
        case "quantize":
            quantize = algorithm["send"]["quantize"]
            highest = 2.0 ** (quantize["depth"] - 1) - 1
            return instants.quantize, lambda: (highest, highest / quantize["range"], aligned_rows(errors))
        case "median":
            if np.diff(network.start).max() > LARGEST_MEDIAN:
                raise ValueError(f"a neighbourhood has over {LARGEST_MEDIAN} nodes: raise LARGEST_MEDIAN")
            return instants.median_of_neighbours, lambda: None
        case "exact_diffusion":
            return instants.exact_diffusion, lambda: aligned_rows(errors)
        case "round_robin":
            return instants.round_robin, lambda: None
        case "recording":
            signals = tuple(np.reshape(request["recorded"][name], (-1, size)) for name in SIGNALS)
            return instants.recording, lambda: signals
    raise ValueError(f"there is no kernel for {kind}")


def in_loops(request: Request, kind: str) -> Outcome:
    algorithm, deviation, system = request["algorithm"], np.sqrt(request["noise_variance"]), np.array(request["system"])
    links, parameters, table = metropolis(len(deviation), request["edges"]), loops.Parameters(), np.zeros((1, 1))
    match kind:
        case "rls":
            parameters = loops.Parameters(**algorithm["adapt"]["rls"])
        case "adaptive":
            parameters = loops.Parameters(**algorithm["combine"]["adaptive"])
        case "quantize":
            highest = 2.0 ** (algorithm["send"]["quantize"]["depth"] - 1) - 1
            parameters = loops.Parameters(highest=highest, scale=highest / algorithm["send"]["quantize"]["range"])
        case "dense":
            table = as_matrix(*links)
        case "recording":
            table = np.hstack([np.reshape(request["recorded"][name], (-1, len(deviation))) for name in SIGNALS])
    step_size = algorithm["adapt"].get("lms", {}).get("mu", np.nan)
    run_one = loops.tuned(len(system), loops.KINDS.index(kind))

    def curve(run: int, iterations: int = request["iterations"]) -> Floats:
        rng = np.random.Generator(np.random.SFC64(run))
        return run_one(rng, *links, deviation, system, step_size, parameters, table, iterations)

    curve(0, iterations=1)
    return timed(curve, request["runs"], request["threads"])


def in_vectors(request: Request, kind: str) -> Outcome:
    deviation, system = np.sqrt(request["noise_variance"]), np.array([request["system"]])
    size, is_recorded = len(deviation), kind == "recording"
    step_size = request["algorithm"]["adapt"].get("lms", {}).get("mu", np.nan)
    network = Network(size, *metropolis(size, request["edges"]), deviation, aligned_rows(system), step_size)
    errors = np.repeat(np.zeros_like(system) if is_recorded else system, size, axis=0)
    instant, make_own = prepare(kind, request, network, errors)

    def curve(run: int, iterations: int = request["iterations"]) -> Floats:
        rng, nmsd = np.random.Generator(np.random.SFC64(run)), np.empty(iterations)
        lines = np.zeros_like(errors) if is_recorded else rng.standard_normal(errors.shape)
        nodes = Nodes(aligned_rows(lines), np.empty(size), aligned_rows(errors), aligned_rows(errors))
        kernel(instant)(rng, network, nodes, make_own(), nmsd)
        return nmsd

    curve(0, iterations=1)
    return timed(curve, request["runs"], request["threads"])


if __name__ == "__main__":
    serve(lambda request, kind: (in_loops if request["grade"] == "tuned" else in_vectors)(request, kind))
