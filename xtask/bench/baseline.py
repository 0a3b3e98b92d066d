"""The speed baseline: the simulator that a skilled Python user would write, in two grades.

Both are compiled by Numba with fast-math, keep sparse neighbour lists, draw signals in the loop, and give each thread
one run at a time. They measure only the NMSD. `plain` is the direct transcription. `tuned` is compiled anew for each
filter length and sampling rule, so that its loops unroll, and uses NumPy's fastest generator.

`cargo xtask bench` sends one JSON request a line, and reads one answer a line. Compilation is not timed.
"""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from harness import Floats, Indices, Outcome, Request, metropolis, serve, timed

Kernel = Callable[..., Floats]

RULES = ["always", "random", "dtras", "momentum"]
ALWAYS, RANDOM, DTRAS, MOMENTUM = range(len(RULES))
MU, BETA, POWER, EPSILON = 0.2, 0.5, 1.7, 0.01
"""The momentum rule, which samples always: v = βv + (1 - β) |e|^(p - 1) sign(e) u / (ε + ‖u‖²), and w += μv."""
ALPHA_MAX = 4.0
PHI_RANGE = float(np.tanh(ALPHA_MAX / 2))
PROBABILITY, GAMMA, DELTA_N = 0.04, 25.0, 100
SLOPES = [1 / (4 * PHI_RANGE * float(np.cosh(alpha / 2)) ** 2) for alpha in (0, ALPHA_MAX)]
STEP = ALPHA_MAX / ((GAMMA - 1) * (SLOPES[0] - SLOPES[1])) * ((SLOPES[0] / SLOPES[1]) ** (1 / DELTA_N) - 1)
"""Eq. (11) times the neighbourhood's noise variance."""


def _plain(
    rng: np.random.Generator,
    start: Indices,
    source: Indices,
    weight: Floats,
    noise: Floats,
    floor: Floats,
    system: Floats,
    iterations: int,
    mode: int,
) -> Floats:
    nodes, taps = len(noise), len(system)
    mu, nmsd = 1 / taps, np.zeros(iterations)
    error, local = np.empty((nodes, taps)), np.empty((nodes, taps))
    error[:] = system
    line = np.empty((nodes, 2 * taps))  # the delay line, stored twice so that a window never wraps
    line[:, :taps] = rng.standard_normal((nodes, taps))
    line[:, taps:] = line[:, :taps]
    alpha, held, deviation = np.full(nodes, ALPHA_MAX), np.zeros(nodes), np.sqrt(noise)
    velocity = np.zeros((nodes, taps))
    for n in range(iterations):
        head = taps - 1 - n % taps
        for k in range(nodes):
            line[k, head] = line[k, head + taps] = rng.standard_normal()
            if mode == MOMENTUM:
                e, energy = deviation[k] * rng.standard_normal(), EPSILON
                for j in range(taps):
                    e += line[k, head + j] * error[k, j]
                    energy += line[k, head + j] * line[k, head + j]
                gain = np.copysign((1 - BETA) * abs(e) ** (POWER - 1) / energy, e)
                for j in range(taps):
                    velocity[k, j] = BETA * velocity[k, j] + gain * line[k, head + j]
                    local[k, j] = error[k, j] - MU * velocity[k, j]
            elif mode == ALWAYS or (rng.random() < PROBABILITY if mode == RANDOM else alpha[k] >= 0):
                e = deviation[k] * rng.standard_normal()
                for j in range(taps):
                    e += line[k, head + j] * error[k, j]
                held[k] = e * e
                for j in range(taps):
                    local[k, j] = error[k, j] - mu * e * line[k, head + j]
            else:
                for j in range(taps):
                    local[k, j] = error[k, j]
        total = 0.0
        for k in range(nodes):
            power = 0.0
            for j in range(taps):
                error[k, j] = 0.0
            for q in range(start[k], start[k + 1]):
                i, c = source[q], weight[q]
                power += c * held[i]
                for j in range(taps):
                    error[k, j] += c * local[i, j]
            for j in range(taps):
                total += error[k, j] * error[k, j]
            if mode == DTRAS:
                s = 1 / (1 + np.exp(-alpha[k]))
                drive = power / floor[k] - (GAMMA if alpha[k] >= 0 else 0.0)
                alpha[k] = min(ALPHA_MAX, max(-ALPHA_MAX, alpha[k] + STEP * s * (1 - s) / PHI_RANGE * drive))
        nmsd[n] = total / nodes
    return nmsd


@cache
def plain() -> Kernel:
    kernel: Kernel = numba.njit(fastmath=True, nogil=True)(_plain)
    return kernel


@cache
def tuned(taps: int, rule: int) -> Kernel:
    def run(
        rng: np.random.Generator,
        start: Indices,
        source: Indices,
        weight: Floats,
        noise: Floats,
        floor: Floats,
        system: Floats,
        iterations: int,
        _mode: int,
    ) -> Floats:
        nodes, mu, nmsd = len(noise), 1 / taps, np.zeros(iterations)
        error, combined = np.empty((nodes, taps)), np.empty((nodes, taps))
        error[:] = system
        line = np.empty((nodes, 2 * taps))
        line[:, :taps] = rng.standard_normal((nodes, taps))
        line[:, taps:] = line[:, :taps]
        alpha, held, deviation = np.full(nodes, ALPHA_MAX), np.zeros(nodes), np.sqrt(noise)
        velocity = np.zeros((nodes, taps))
        for n in range(iterations):
            # An unsigned index spares the check for a negative one.
            head = np.uint64(taps - 1 - n % taps)
            for k in range(nodes):
                line[k, head] = line[k, head + np.uint64(taps)] = rng.standard_normal()
                if rule == MOMENTUM:
                    e, energy = deviation[k] * rng.standard_normal(), EPSILON
                    for j in range(taps):
                        e += line[k, head + np.uint64(j)] * error[k, j]
                        energy += line[k, head + np.uint64(j)] * line[k, head + np.uint64(j)]
                    gain = np.copysign((1 - BETA) * abs(e) ** (POWER - 1) / energy, e)
                    for j in range(taps):
                        velocity[k, j] = BETA * velocity[k, j] + gain * line[k, head + np.uint64(j)]
                        error[k, j] -= MU * velocity[k, j]
                elif rule == ALWAYS or (rng.random() < PROBABILITY if rule == RANDOM else alpha[k] >= 0):
                    e = deviation[k] * rng.standard_normal()
                    for j in range(taps):
                        e += line[k, head + np.uint64(j)] * error[k, j]
                    held[k] = e * e
                    for j in range(taps):
                        error[k, j] -= mu * e * line[k, head + np.uint64(j)]
            total = 0.0
            for k in range(nodes):
                i, c = source[start[k]], weight[start[k]]
                power = c * held[i]
                for j in range(taps):
                    combined[k, j] = c * error[i, j]
                for q in range(start[k] + np.uint32(1), start[k + 1]):
                    i, c = source[q], weight[q]
                    power += c * held[i]
                    for j in range(taps):
                        combined[k, j] += c * error[i, j]
                for j in range(taps):
                    total += combined[k, j] * combined[k, j]
                if rule == DTRAS:
                    s = 1 / (1 + np.exp(-alpha[k]))
                    drive = power / floor[k] - (GAMMA if alpha[k] >= 0 else 0.0)
                    alpha[k] = min(ALPHA_MAX, max(-ALPHA_MAX, alpha[k] + STEP * s * (1 - s) / PHI_RANGE * drive))
            error, combined = combined, error
            nmsd[n] = total / nodes
        return nmsd

    kernel: Kernel = numba.njit(fastmath=True, nogil=True, error_model="numpy")(run)
    return kernel


def simulate(request: Request, rule: str) -> Outcome:
    noise, system = np.array(request["noise_variance"]), np.array(request["system"])
    start, source, weight = metropolis(len(noise), request["edges"])
    shared = (start, source, weight, noise, np.add.reduceat(weight * noise[source], start[:-1]), system)
    mode, runs, iterations = RULES.index(rule), request["runs"], request["iterations"]
    is_tuned = request["grade"] == "tuned"
    kernel, bits = (tuned(len(system), mode), np.random.SFC64) if is_tuned else (plain(), np.random.PCG64)
    kernel(np.random.Generator(bits(0)), *shared, 1, mode)
    return timed(
        lambda run: kernel(np.random.Generator(bits(run)), *shared, iterations, mode), runs, request["threads"]
    )


if __name__ == "__main__":
    serve(simulate)
