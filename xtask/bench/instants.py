"""One instant of each kind of algorithm, as tuned Numba. The recursions are those of docs/algorithms.md.

Nodes hold their error w° - w in place of w, so that e = v + uᵀ(w° - w) takes one product. Each instant takes the
generator, the network, the nodes, what its kind keeps besides, and n. It returns the squared errors, summed over
the nodes.
"""

from typing import NamedTuple

import numpy as np
from harness import Floats, Indices
from numpy.random import Generator
from vectors import Rows, Vector, inlined, load, median, pushed, rounded, store, total


class Network(NamedTuple):
    """What all runs share. The members of neighbourhood k are `source[start[k] : start[k + 1]]`, and k is the first."""

    size: int
    start: Indices
    source: Indices
    weight: Floats
    deviation: Floats
    system: Rows
    step_size: float


class Nodes(NamedTuple):
    """One run's u, v, w° - w and w° - ψ."""

    regressor: Rows
    noise: Floats
    error: Rows
    local: Rows


@inlined
def draw_input(rng: Generator, network: Network, nodes: Nodes) -> None:
    for k in range(network.size):
        newest = rng.standard_normal()
        store(nodes.regressor, k, pushed(load(nodes.regressor, k), newest))


@inlined
def draw_signals(rng: Generator, network: Network, nodes: Nodes) -> None:
    """Draws ahead of the arithmetic, since each call of the generator empties the vector registers."""
    draw_input(rng, network, nodes)
    for k in range(network.size):
        nodes.noise[k] = network.deviation[k] * rng.standard_normal()


@inlined
def zero(network: Network) -> Vector:
    return 0.0 * load(network.system, 0)


@inlined
def links(network: Network, k: int) -> range:
    """The places of the other members of a neighbourhood. Being unsigned, they spare the check for a negative index."""
    return range(np.uint32(network.start[k] + 1), network.start[k + 1])


@inlined
def correction(network: Network, nodes: Nodes, k: int, error: Vector, weight: float) -> Vector:
    """What LMS takes off an error for the sample of node k: weight · μ e u."""
    u = load(nodes.regressor, k)
    return weight * network.step_size * (nodes.noise[k] + total(u * error)) * u


@inlined
def adapted(network: Network, nodes: Nodes, k: int, error: Vector) -> Vector:
    return error - correction(network, nodes, k, error, 1.0)


@inlined
def adapt_all(network: Network, nodes: Nodes) -> None:
    for k in range(network.size):
        store(nodes.local, k, adapted(network, nodes, k, load(nodes.error, k)))


@inlined
def combined(network: Network, k: int, own: Rows, heard: Rows) -> Vector:
    mean = network.weight[network.start[k]] * load(own, k)
    for link in links(network, k):
        mean += network.weight[link] * load(heard, network.source[link])
    return mean


@inlined
def kept(rows: Rows, k: int, error: Vector) -> Vector:
    """Stores a node's new error, and returns its squares."""
    store(rows, k, error)
    return error * error


@inlined
def combine_all(network: Network, own: Rows, heard: Rows, errors: Rows) -> Vector:
    squares = zero(network)
    for k in range(network.size):
        squares += kept(errors, k, combined(network, k, own, heard))
    return squares


@inlined
def in_turn(nodes: Nodes, n: int) -> tuple[Rows, Rows]:
    """The old errors and room for the new, for the kinds that need no ψ beside w."""
    return (nodes.local, nodes.error) if n % 2 else (nodes.error, nodes.local)


@inlined
def plain(rng: Generator, network: Network, nodes: Nodes, _own: None, _n: int) -> Vector:
    draw_signals(rng, network, nodes)
    adapt_all(network, nodes)
    return combine_all(network, nodes.local, nodes.local, nodes.error)


@inlined
def rls(rng: Generator, network: Network, nodes: Nodes, own: tuple[float, Rows, Rows], _n: int) -> Vector:
    """`inverse` holds the rows of each node's P. White input excites every tap, so forgetting never has to pause."""
    forgetting, inverse, root = own
    taps = len(root[0]["taps"])
    draw_signals(rng, network, nodes)
    for k in range(network.size):
        gain = zero(network)
        for j in range(taps):
            gain += nodes.regressor[k]["taps"][j] * load(inverse, k * taps + j)
        u, error = load(nodes.regressor, k), load(nodes.error, k)
        scale = 1 / (forgetting + total(u * gain))
        store(nodes.local, k, error - scale * (nodes.noise[k] + total(u * error)) * gain)
        # P must stay symmetric to the last bit, so c g gᵀ / λ is taken as one vector times itself.
        store(root, k, np.sqrt(scale / forgetting) * gain)
    for k in range(network.size):
        column = load(root, k)
        for j in range(taps):
            store(inverse, k * taps + j, 1 / forgetting * load(inverse, k * taps + j) - root[k]["taps"][j] * column)
    return combine_all(network, nodes.local, nodes.local, nodes.error)


@inlined
def shared_data(rng: Generator, network: Network, nodes: Nodes, _own: None, _n: int) -> Vector:
    draw_signals(rng, network, nodes)
    for k in range(network.size):
        error = load(nodes.error, k)
        step = correction(network, nodes, k, error, network.weight[network.start[k]])
        for link in links(network, k):
            step += correction(network, nodes, network.source[link], error, network.weight[link])
        store(nodes.local, k, error - step)
    return combine_all(network, nodes.local, nodes.local, nodes.error)


@inlined
def adaptive_weights(rng: Generator, network: Network, nodes: Nodes, own: tuple[float, Floats], _n: int) -> Vector:
    nu, distance = own
    draw_signals(rng, network, nodes)
    adapt_all(network, nodes)
    squares = zero(network)
    for k in range(network.size):
        error, weighted, scores = load(nodes.error, k), zero(network), 0.0
        for link in range(network.start[k], network.start[k + 1]):
            heard = load(nodes.local, network.source[link])
            distance[link] = (1 - nu) * distance[link] + nu * total((heard - error) * (heard - error))
            score = 1 / distance[link]
            weighted += score * heard
            scores += score
        squares += kept(nodes.error, k, 1 / scores * weighted)
    return squares


@inlined
def cta(rng: Generator, network: Network, nodes: Nodes, _own: None, n: int) -> Vector:
    draw_signals(rng, network, nodes)
    old, new = in_turn(nodes, n)
    squares = zero(network)
    for k in range(network.size):
        squares += kept(new, k, adapted(network, nodes, k, combined(network, k, old, old)))
    return squares


@inlined
def dense(rng: Generator, network: Network, nodes: Nodes, weights: Floats, _n: int) -> Vector:
    """Any weights, as a matrix product for four nodes at a time, which is faster than BLAS on so thin a matrix."""
    draw_signals(rng, network, nodes)
    adapt_all(network, nodes)
    squares = zero(network)
    for k in range(0, network.size, 4):
        rows = weights[k : k + 4]
        first = second = third = fourth = zero(network)
        for i in range(network.size):
            heard = load(nodes.local, i)
            first += rows[0, i] * heard
            second += rows[1, i] * heard
            third += rows[2, i] * heard
            fourth += rows[3, i] * heard
        for offset, error in enumerate((first, second, third, fourth)):
            squares += kept(nodes.error, k + offset, error)
    return squares


@inlined
def one_mean(rng: Generator, network: Network, nodes: Nodes, _own: None, _n: int) -> Vector:
    """On a complete graph every Metropolis weight is 1/V, so all nodes hold the same estimate."""
    draw_signals(rng, network, nodes)
    error, step = load(nodes.error, 0), zero(network)
    for k in range(network.size):
        step += correction(network, nodes, k, error, 1 / network.size)
    return network.size * kept(nodes.error, 0, error - step)


@inlined
def quantize(rng: Generator, network: Network, nodes: Nodes, own: tuple[float, float, Rows], _n: int) -> Vector:
    highest, scale, message = own
    draw_signals(rng, network, nodes)
    system = load(network.system, 0)
    for k in range(network.size):
        local = adapted(network, nodes, k, load(nodes.error, k))
        store(nodes.local, k, local)
        store(message, k, system - 1 / scale * rounded(scale * (system - local), highest))
    return combine_all(network, nodes.local, message, nodes.error)


@inlined
def median_of_neighbours(rng: Generator, network: Network, nodes: Nodes, _own: None, _n: int) -> Vector:
    draw_signals(rng, network, nodes)
    adapt_all(network, nodes)
    squares = zero(network)
    for k in range(network.size):
        squares += kept(nodes.error, k, median(nodes.local, network.source[network.start[k] : network.start[k + 1]]))
    return squares


@inlined
def exact_diffusion(rng: Generator, network: Network, nodes: Nodes, previous: Rows, _n: int) -> Vector:
    draw_signals(rng, network, nodes)
    for k in range(network.size):
        error = load(nodes.error, k)
        psi = adapted(network, nodes, k, error)
        store(nodes.local, k, psi + error - load(previous, k))
        store(previous, k, psi)
    squares = zero(network)
    for k in range(network.size):
        squares += kept(nodes.error, k, 0.5 * (load(nodes.local, k) + combined(network, k, nodes.local, nodes.local)))
    return squares


@inlined
def round_robin(rng: Generator, network: Network, nodes: Nodes, _own: None, n: int) -> Vector:
    """The period is V, so one node is sampled, and only it needs noise."""
    draw_input(rng, network, nodes)
    old, new = in_turn(nodes, n)
    k = n % network.size
    nodes.noise[k] = network.deviation[k] * rng.standard_normal()
    store(old, k, adapted(network, nodes, k, load(old, k)))
    return combine_all(network, old, old, new)


@inlined
def recording(_rng: Generator, network: Network, nodes: Nodes, own: tuple[Floats, Floats], n: int) -> Vector:
    """Nodes hold -w here, so that d takes the place of v in e."""
    inputs, desired = own
    for k in range(network.size):
        store(nodes.regressor, k, pushed(load(nodes.regressor, k), inputs[n, k]))
        nodes.noise[k] = desired[n, k]
        store(nodes.local, k, adapted(network, nodes, k, load(nodes.error, k)))
    system, squares = load(network.system, 0), zero(network)
    for k in range(network.size):
        negated = combined(network, k, nodes.local, nodes.local)
        store(nodes.error, k, negated)
        squares += (system + negated) * (system + negated)
    return squares
