import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

import difflab

pytestmark = pytest.mark.filterwarnings("ignore:.*has not settled")

EDGES = [(1, 2), (1, 3), (1, 4), (2, 3), (4, 5)]
ADJACENCY = nx.to_numpy_array(nx.Graph(EDGES))


def curve(experiment, **overrides):
    keys = {key.replace("__", "."): value for key, value in overrides.items()}
    return difflab.run(experiment, overrides=keys).curves["nmse_db"].tobytes()


def layouts(matrix):
    """The same numbers in other memory orders and numeric types."""
    strided = np.repeat(np.repeat(matrix, 2, 0), 3, 1)[::2, ::3]
    typed = [matrix.astype(kind) for kind in (np.int8, np.uint64, np.float16, np.float32, ">f8", np.longdouble)]
    return [matrix, np.asfortranarray(matrix), strided, matrix[::-1].copy()[::-1], *typed]


@pytest.mark.parametrize(
    "network",
    [
        nx.Graph(EDGES[::-1]),
        nx.MultiGraph(EDGES * 2),
        nx.Graph(EDGES).to_directed(),
        {"edges": np.array(EDGES)},
        {"edges": np.array(EDGES, dtype=float)},
        {"edges": pd.DataFrame(EDGES, columns=["source", "target"])},
        {"edges": pd.DataFrame(EDGES)},
        {"edges": nx.Graph(EDGES).edges},
        nx.relabel_nodes(nx.Graph(EDGES), float),
        {"adjacency": ADJACENCY > 0},
        {"adjacency": {"file": ADJACENCY}},
        {"adjacency": scipy.sparse.csr_array(ADJACENCY)},
        {"adjacency": nx.to_pandas_adjacency(nx.Graph(EDGES[::-1]))},
        *({"adjacency": layout} for layout in layouts(ADJACENCY)),
    ],
)
def test_any_form_of_a_network_is_that_network(small, network):
    assert curve({**small, "network": network}) == curve(small)


def test_a_directed_graph_keeps_its_directions(small):
    arcs = curve({**small, "network": {"arcs": EDGES}})
    assert curve({**small, "network": nx.DiGraph(EDGES)}) == arcs != curve(small)


def test_weights_keep_their_orientation_in_any_memory_order(small):
    weights = (ADJACENCY + np.eye(5)) / (ADJACENCY + np.eye(5)).sum(0)
    for matrix in [weights, np.asfortranarray(weights), scipy.sparse.csc_array(weights)]:
        assert curve(small, algorithms__a__combine={"matrix": matrix}) == curve(small)
    with pytest.raises(ValueError, match="transpose"):
        curve(small, algorithms__a__combine={"matrix": weights.T})


def test_values_for_each_node(small):
    values = [0.5, 0.25, 0.125, 1.0, 0.75]
    by_name = pd.Series(values, index=range(1, 6))[::-1]
    table = pd.DataFrame({"node": by_name.index, "variance": by_name.to_numpy()})
    for form in [np.array(values), np.float32(values)[:, None], {"file": np.array(values)}, by_name, table]:
        assert curve(small, signals__noise__variance=form) == curve(small, signals__noise__variance=values)


def test_any_node_names_match_between_a_graph_and_a_series(small):
    for graph in [nx.grid_2d_graph(2, 2), nx.path_graph(["#1", "a, b", "%", "d"])]:
        by_name = pd.Series(dict(zip(graph, [0.1, 0.2, 0.3, 0.4], strict=True)))
        found = curve(small, network=graph, signals__noise__variance=by_name[::-1])
        assert found == curve(small, network=graph, signals__noise__variance=by_name.to_numpy())


def test_a_recording_is_the_same_from_an_array_a_table_or_a_file(small, tmp_path):
    series = np.random.default_rng(1).integers(0, 3, (60, 5)).astype(float)
    experiment = {**small, "runs": None, "iterations": None}

    def recorded(source):
        return curve({**experiment, "signals": {"taps": 2, "recorded": {"series": source}}})

    np.savetxt(tmp_path / "series.txt", series)
    expected = recorded(tmp_path / "series.txt")
    shuffled = pd.DataFrame(series, columns=range(1, 6), index=pd.date_range("2026", periods=60))[[5, 3, 1, 2, 4]]
    assert all(recorded(form) == expected for form in [*layouts(series), shuffled])

    masked = np.ma.masked_array(series, series == 2)
    assert recorded(masked) == recorded(masked.filled(np.nan)) != expected


@pytest.mark.parametrize("compressed", [False, True])
def test_mat_files_that_scipy_wrote(small, tmp_path, compressed):
    path, system = tmp_path / "lab.mat", np.array([0.5, -1.5, 2.0])
    sparse = scipy.sparse.csc_array(ADJACENCY)
    variables = {"A": ADJACENCY.astype(np.uint8), "S": sparse, "L": sparse > 0, "lab": {"w": system}, "note": "text"}
    scipy.io.savemat(path, variables, do_compression=compressed)
    for name in "ASL":
        network, taps = {"adjacency": {"file": path, "variable": name}}, {"file": path, "variable": "lab.w"}
        assert curve(small, network=network, signals__system=taps) == curve(small, signals__system=system)
    for name, cause in [(None, "it holds A, S, L, lab, note"), ("note", "real numbers"), ("B", "no variable `B`")]:
        with pytest.raises(ValueError, match=cause):
            curve(small, network={"adjacency": {"file": path, "variable": name}})


def test_a_saved_result_holds_its_arrays_and_can_be_made_again(small, tmp_path, command):
    graph = nx.random_geometric_graph(12, 0.6, seed=1)
    difflab.run({**small, "network": graph}).save(tmp_path / "first")
    assert command("run", "first/manifest.json", "--out", "second").returncode == 0
    assert (tmp_path / "first/curves.csv").read_bytes() == (tmp_path / "second/curves.csv").read_bytes()
