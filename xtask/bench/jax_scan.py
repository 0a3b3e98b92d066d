"""The JAX side of `cargo xtask bench jax`: plain dLMS as a jitted scan in f64, mapped over runs.

It measures only the NMSD, and compilation is not timed. XLA may use every core, whatever the request's threads.
"""

from collections.abc import Callable
from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np
from harness import Floats, Outcome, Request, as_matrix, metropolis, serve, timed

jax.config.update("jax_enable_x64", True)

BATCHES = (5, 50)
"""How many runs to map over at once. Few stay in the cache and many share the overhead, so the faster one counts."""


def run(iterations: int, weights: jax.Array, deviation: jax.Array, system: jax.Array, seed: jax.Array) -> jax.Array:
    """One run's NMSD. Its signals are drawn beforehand, which is faster than in the scan."""
    nodes, taps = len(deviation), len(system)
    input_key, noise_key = jax.random.split(jax.random.key(seed))
    inputs = jax.random.normal(input_key, (iterations + taps - 1, nodes))
    noise = deviation * jax.random.normal(noise_key, (iterations, nodes))

    def instant(error: jax.Array, n: jax.Array) -> tuple[jax.Array, jax.Array]:
        """`error` is w° - w, with a column for each node. The newest input comes first."""
        u = jax.lax.dynamic_slice_in_dim(inputs, iterations - 1 - n, taps)
        e = noise[n] + (u * error).sum(axis=0)
        error = (error - e / taps * u) @ weights.T
        return error, (error * error).sum() / nodes

    return jax.lax.scan(instant, jnp.tile(system[:, None], nodes), jnp.arange(iterations))[1]


@cache
def mapped(iterations: int) -> Callable[..., jax.Array]:
    kernel: Callable[..., jax.Array] = jax.jit(jax.vmap(partial(run, iterations), in_axes=(None, None, None, 0)))
    return kernel


def in_batches(request: Request, batch: int) -> Outcome:
    if request["runs"] % batch:
        raise ValueError(f"{request['runs']} runs do not divide into batches of {batch}")
    deviation, system = np.sqrt(request["noise_variance"]), np.array(request["system"])
    weights = as_matrix(*metropolis(len(deviation), request["edges"]))
    kernel = mapped(request["iterations"])

    def curve(job: int) -> Floats:
        curves = kernel(weights, deviation, system, job * batch + np.arange(batch))
        return np.asarray(curves.mean(axis=0))

    curve(0)
    return timed(curve, request["runs"] // batch, request["threads"])


def simulate(request: Request, _rule: str) -> Outcome:
    return min(in_batches(request, batch) for batch in BATCHES)


if __name__ == "__main__":
    serve(simulate)
