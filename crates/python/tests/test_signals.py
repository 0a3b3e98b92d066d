"""Rows for each node from arrays, and graph signals against NumPy and SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize

import difflab

pytestmark = pytest.mark.filterwarnings("ignore:.*has not settled")


def experiment(signals, **algorithm):
    return {
        "runs": 8,
        "iterations": 200,
        "network": {"ring": {"nodes": 6}},
        "signals": {"noise": {"variance": 0.01}, **signals},
        "algorithms": {"a": {"adapt": {"lms": {"mu": 0.1}}, **algorithm}},
    }


@pytest.mark.parametrize("taps", [1, 3])
def test_an_array_of_rows_is_its_list(taps):
    def curve(systems, regressors, starts):
        signals = {"system": {"per_node": systems}, "input": {"regressor": {"constant": regressors}}}
        return difflab.run(experiment(signals, start={"per_node": starts})).curves["nmsd_db"]

    rows = np.random.default_rng(1).normal(size=(3, 6, taps))
    assert np.array_equal(curve(*rows), curve(*rows.tolist()))


def test_the_weights_on_links_are_a_table():
    result = difflab.run(experiment({"taps": 2}), overrides={"record.quantities": ["combination"]})
    assert np.allclose(result.link_summary["window_weight"], np.full(18, 1 / 3))


def test_the_least_sum_is_what_a_general_optimiser_finds():
    generator = np.random.default_rng(2)
    rows, noise, mu, rate = generator.normal(size=(6, 2)), generator.uniform(0.001, 0.02, 6), 0.1, 0.5

    def information(weights):
        return rows.T @ (weights[:, None] * rows)

    def msd_db(p):
        return 10 * np.log10(mu / 12 * np.trace(np.linalg.solve(information(p), information(p * noise))))

    def optimum(limit):
        # The least eigenvalue has kinks, and the power in each of many directions has none.
        angles = np.linspace(0, np.pi, 720)
        powers = (np.c_[np.cos(angles), np.sin(angles)] @ rows.T) ** 2
        bounds = [lambda p: powers @ p - rate, lambda p: limit - msd_db(p)]
        constraints = [{"type": "ineq", "fun": bound} for bound in bounds]
        found = minimize(np.sum, np.full(6, 0.5), bounds=[(1e-9, 1)] * 6, constraints=constraints, tol=1e-10)
        assert found.success
        return found.x

    limit = msd_db(optimum(0)) - 1
    signals = {"input": {"regressor": {"constant": rows}}, "noise": {"variance": noise}}
    design = experiment(signals, sampling={"least_sum": {"rate": rate, "msd_db": limit}})
    result = difflab.run(design, overrides={"runs": 400, "iterations": 5000})
    assert np.allclose(result.node_summary["window_sampled"], optimum(limit), atol=0.005)
