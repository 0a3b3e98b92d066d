"""Files that other people's libraries write, read by difflab."""

import json
import pickle
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.io.wavfile
import scipy.sparse

import difflab

# Multiples of 2⁻¹⁵ survive 16-bit sound and single precision.
VALUES = np.random.default_rng(1).integers(-20000, 20000, (40, 3)) / 32768


def cells(*arrays):
    held = np.empty(len(arrays), dtype=object)
    held[:] = list(arrays)
    return held


def workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["three sensors"]}).to_excel(book, sheet_name="notes")
        times = pd.date_range("2026-01-01", periods=len(VALUES), freq="h")
        pd.DataFrame(VALUES, times, [1, 2, 3])[[3, 1, 2]].to_excel(book, sheet_name="data")


def long_table(path):
    frame = pd.DataFrame(VALUES, columns=[1, 2, 3]).rename_axis("time").reset_index()
    frame.melt("time", var_name="node").to_csv(path, index=False)


WRITERS = {
    "f.npy": (lambda path: np.save(path, np.asfortranarray(VALUES, np.float32)), {}),
    "t.npy": (lambda path: np.save(path, VALUES.T), {"transpose": True}),
    "f.npz": (lambda path: np.savez_compressed(path, other=[1], x=VALUES), {"variable": "x"}),
    "f.mat": (lambda path: scipy.io.savemat(path, {"c": cells(np.eye(2), {"x": VALUES})}), {"variable": "c{2}.x"}),
    "c.mat": (lambda path: scipy.io.savemat(path, {"c": cells(*VALUES.T)}, do_compression=True), {}),
    "i.wav": (lambda path: scipy.io.wavfile.write(path, 8000, (VALUES * 32768).astype(np.int16)), {}),
    "f.wav": (lambda path: scipy.io.wavfile.write(path, 8000, VALUES.astype(np.float32)), {}),
    "f.mtx": (lambda path: scipy.io.mmwrite(path, VALUES), {}),
    "f.xlsx": (workbook, {"sheet": "data"}),
    "f.csv": (long_table, {}),
}


pytestmark = pytest.mark.filterwarnings("ignore:.*not settled")


def predicted(series):
    algorithms = {"a": {"adapt": {"lms": {"mu": 0.1}}}}
    experiment = {"network": {"line": {"nodes": 3}}, "signals": {"taps": 2, "recorded": {"series": series}}}
    return difflab.run({**experiment, "algorithms": algorithms})


@pytest.mark.parametrize("name", WRITERS)
def test_a_recording_is_the_same_in_every_format(name, tmp_path):
    write, keys = WRITERS[name]
    write(tmp_path / name)
    result = predicted({"file": tmp_path / name, **keys})
    assert np.array_equal(result.curves["nmse_db"], predicted(VALUES).curves["nmse_db"])
    assert "40 instants of 3 nodes" in result.inputs[0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_gives_a_result_or_an_error(name, tmp_path):
    write, keys = WRITERS[name]
    write(tmp_path / name)
    whole, dice, refused = (tmp_path / name).read_bytes(), random.Random(1), 0
    for _ in range(150):
        damaged = bytearray(whole[: dice.choice([len(whole), dice.randrange(1, len(whole))])])
        for _ in range(dice.randrange(3)):
            damaged[dice.randrange(min(len(damaged), dice.choice([60, 300, 9999])))] = dice.choice([0, 1, 127, 255])
        (tmp_path / name).write_bytes(damaged)
        try:
            predicted({"file": tmp_path / name, **keys})
        except ValueError:
            refused += 1
    assert 30 < refused < 150


def test_a_graph_is_the_same_in_every_format(tmp_path):
    graph = nx.relabel_nodes(nx.gnm_random_graph(9, 14, seed=1), lambda node: node + 1)
    matrix = nx.to_scipy_sparse_array(graph)
    nx.write_graphml(graph, tmp_path / "g.graphml")
    nx.write_gml(graph, tmp_path / "g.gml")
    nx.write_edgelist(graph, tmp_path / "g.txt")
    scipy.io.mmwrite(tmp_path / "g.mtx", matrix)
    scipy.sparse.save_npz(tmp_path / "g.npz", matrix)
    scipy.io.savemat(tmp_path / "g.mat", {"A": matrix.astype(float)})
    nx.to_pandas_edgelist(graph).to_excel(tmp_path / "g.xlsx")
    for path in list(tmp_path.iterdir()):
        difflab.run({"network": {"edges": path}, "output": {"formats": []}}).save(tmp_path / "out")
        drawn = json.loads((tmp_path / "out/manifest.json").read_text())["drawn"]
        links = {frozenset(int(drawn["labels"][end]) for end in link) for link in drawn["edges"]}
        assert links == set(map(frozenset, graph.edges)), path


def test_a_choice_or_a_foreign_format_is_named(tmp_path):
    workbook(tmp_path / "f.xlsx")
    np.savez(tmp_path / "f.npz", u=VALUES, d=VALUES)
    (tmp_path / "f.dat").write_bytes(pickle.dumps(VALUES))
    for name, said in [("f.xlsx", "`sheet`; it holds notes, data"), ("f.npz", "it holds u, d"), ("f.dat", "pickle")]:
        with pytest.raises(ValueError, match=said):
            predicted(tmp_path / name)
