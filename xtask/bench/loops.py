"""The kinds of `instants.py` in ordinary Numba, tuned as `baseline.py` is: compiled anew for each kind and length.

Nodes hold their error w° - w, or -w for a recording. The recursions are those of docs/algorithms.md.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numba
import numpy as np
from harness import Floats, Indices

KINDS = ["plain", "rls", "share", "adaptive", "cta", "quantize", "median", "exact_diffusion", "round_robin"]
KINDS += ["dense", "one_mean", "recording"]
PLAIN, RLS, SHARE, ADAPTIVE, CTA, QUANTIZE, MEDIAN, EXACT, ROUND_ROBIN, DENSE, ONE_MEAN, RECORDING = range(len(KINDS))


class Parameters(NamedTuple):
    """Those of RLS, of adaptive weights and of `quantize`."""

    forgetting: float = 1.0
    delta: float = 1.0
    nu: float = 1.0
    highest: float = 1.0
    scale: float = 1.0


@cache
def tuned(taps: int, kind: int) -> Callable[..., Floats]:
    """`table` is the weight matrix of a dense graph, or a recording's input beside its desired values."""

    def run(
        rng: np.random.Generator,
        start: Indices,
        source: Indices,
        weight: Floats,
        deviation: Floats,
        system: Floats,
        mu: float,
        own: Parameters,
        table: Floats,
        iterations: int,
    ) -> Floats:
        nodes, nmsd = len(deviation), np.zeros(iterations)
        error, local, line = np.zeros((nodes, taps)), np.zeros((nodes, taps)), np.zeros((nodes, 2 * taps))
        if kind != RECORDING:
            error[:] = system
            line[:, :taps] = rng.standard_normal((nodes, taps))
            line[:, taps:] = line[:, :taps]
        previous, noise, gain, distance = error.copy(), np.zeros(nodes), np.zeros(taps), np.zeros(len(weight))
        inverse, ranked = np.zeros((nodes if kind == RLS else 0, taps, taps)), np.zeros((nodes, taps))
        message, columns = np.zeros((nodes, taps)), np.zeros((taps, nodes))
        for j in range(taps):
            inverse[:, j, j] = 1 / own.delta
        for n in range(iterations):
            # An unsigned index spares the check for a negative one.
            head, total = np.uint64(taps - 1 - n % taps), 0.0
            for k in range(nodes):
                line[k, head] = line[k, head + np.uint64(taps)] = (
                    table[n, k] if kind == RECORDING else rng.standard_normal()
                )
                if kind == RECORDING:
                    noise[k] = table[n, nodes + k]
                elif kind != ROUND_ROBIN or k == n % nodes:
                    noise[k] = deviation[k] * rng.standard_normal()

            if kind == ONE_MEAN:
                gain[:] = 0
                for k in range(nodes):
                    e = noise[k]
                    for j in range(taps):
                        e += line[k, head + np.uint64(j)] * error[0, j]
                    for j in range(taps):
                        gain[j] += e * line[k, head + np.uint64(j)]
                for j in range(taps):
                    error[0, j] -= mu / nodes * gain[j]
                    nmsd[n] += error[0, j] * error[0, j]
                continue

            # Adapting. CTA's errors are those of ATC's ψ, so it differs only in where it measures.
            for k in range(nodes):
                if kind == ROUND_ROBIN and k != n % nodes:
                    continue
                e = noise[k]
                for j in range(taps):
                    e += line[k, head + np.uint64(j)] * error[k, j]
                if kind == RLS:
                    spread = own.forgetting
                    for i in range(taps):
                        product = 0.0
                        for j in range(taps):
                            product += inverse[k, i, j] * line[k, head + np.uint64(j)]
                        gain[i] = product
                        spread += product * line[k, head + np.uint64(i)]
                    # P must stay symmetric to the last bit, so c g gᵀ / λ is taken as one vector times itself.
                    root = np.sqrt(1 / (spread * own.forgetting))
                    for j in range(taps):
                        error[k, j] -= e / spread * gain[j]
                        gain[j] *= root
                    for i in range(taps):
                        factor = gain[i]
                        for j in range(taps):
                            inverse[k, i, j] = inverse[k, i, j] / own.forgetting - factor * gain[j]
                elif kind == SHARE:
                    for j in range(taps):
                        gain[j] = weight[start[k]] * e * line[k, head + np.uint64(j)]
                    for q in range(start[k] + np.uint32(1), start[k + 1]):
                        member = source[q]
                        e = noise[member]
                        for j in range(taps):
                            e += line[member, head + np.uint64(j)] * error[k, j]
                        e *= weight[q]
                        for j in range(taps):
                            gain[j] += e * line[member, head + np.uint64(j)]
                    for j in range(taps):
                        error[k, j] -= mu * gain[j]
                elif kind == EXACT:
                    for j in range(taps):
                        psi = error[k, j] - mu * e * line[k, head + np.uint64(j)]
                        error[k, j], previous[k, j] = psi + error[k, j] - previous[k, j], psi
                else:
                    for j in range(taps):
                        if kind == ADAPTIVE:
                            previous[k, j] = error[k, j]
                        error[k, j] -= mu * e * line[k, head + np.uint64(j)]
                        if kind == QUANTIZE:
                            level = min(own.highest, max(-own.highest, np.rint(own.scale * (system[j] - error[k, j]))))
                            message[k, j] = system[j] - level / own.scale
                        elif kind == CTA:
                            total += error[k, j] * error[k, j]

            # Combining.
            if kind == DENSE:
                for k in range(nodes):
                    for j in range(taps):
                        columns[j, k] = error[k, j]
                # Four nodes at a time share each load, which is faster than BLAS on so thin a matrix.
                for k in range(0, nodes, 4):
                    rows = table[k : k + 4]
                    for j in range(taps):
                        a = b = c = d = 0.0
                        for i in range(nodes):
                            a += rows[0, i] * columns[j, i]
                            b += rows[1, i] * columns[j, i]
                            c += rows[2, i] * columns[j, i]
                            d += rows[3, i] * columns[j, i]
                        local[k, j], local[k + 1, j], local[k + 2, j], local[k + 3, j] = a, b, c, d
            heard = message if kind == QUANTIZE else error
            for k in range(nodes):
                if kind == MEDIAN:
                    count = np.int64(start[k + 1] - start[k])
                    for place in range(count):
                        member = source[start[k] + place]
                        for j in range(taps):
                            gain[j] = error[member, j]
                        for lower in range(place):
                            for j in range(taps):
                                low = ranked[lower, j]
                                ranked[lower, j], gain[j] = min(low, gain[j]), max(low, gain[j])
                        for j in range(taps):
                            ranked[place, j] = gain[j]
                    for j in range(taps):
                        local[k, j] = 0.5 * (ranked[(count - 1) // 2, j] + ranked[count // 2, j])
                elif kind == ADAPTIVE:
                    scores = 0.0
                    for j in range(taps):
                        local[k, j] = 0.0
                    for q in range(start[k], start[k + 1]):
                        member, gap = source[q], 0.0
                        for j in range(taps):
                            gap += (error[member, j] - previous[k, j]) * (error[member, j] - previous[k, j])
                        distance[q] = (1 - own.nu) * distance[q] + own.nu * gap
                        c = 1 / distance[q]
                        scores += c
                        for j in range(taps):
                            local[k, j] += c * error[member, j]
                    for j in range(taps):
                        local[k, j] /= scores
                elif kind != DENSE:
                    c = weight[start[k]]
                    for j in range(taps):
                        local[k, j] = c * error[k, j]
                    for q in range(start[k] + np.uint32(1), start[k + 1]):
                        member, c = source[q], weight[q]
                        for j in range(taps):
                            local[k, j] += c * heard[member, j]
                for j in range(taps):
                    if kind == EXACT:
                        local[k, j] = 0.5 * (local[k, j] + error[k, j])
                    if kind != CTA:
                        miss = local[k, j] + system[j] if kind == RECORDING else local[k, j]
                        total += miss * miss
            error, local = local, error
            nmsd[n] = total / nodes
        return nmsd

    kernel: Callable[..., Floats] = numba.njit(fastmath=True, nogil=True, error_model="numpy")(run)
    return kernel
