"""Python objects as an experiment: arrays and graphs become input files in memory, which the usual readers check."""

import csv
import importlib
import io
import json
import math
import os
import sys
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

Experiment = str | os.PathLike[str] | Mapping[str, Any]

_FILE_KEYS = {"file", "edges", "arcs", "adjacency", "matrix", "input", "desired", "series", "per_node", "constant"}


def _is_instance(value: object, module: str, name: str) -> bool:
    """Checks for a type of an optional package. If nobody has imported the package, no value can have that type."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


class _Converter:
    """Turns a tree of Python objects into plain JSON values, and collects the files that they refer to."""

    def __init__(self) -> None:
        self.files: dict[str, bytes | NDArray[np.float64]] = {}

    def plain(self, value: Any, path: str) -> Any:
        key = path.rpartition(".")[2]
        if _is_instance(value, "networkx", "Graph"):
            name = self._file(f"{path}.file", "graphml", _graphml(value).encode())
            return {"graphml": {"file": name, **({"directed": True} if value.is_directed() else {})}}
        if isinstance(value, Set):
            value = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
        if isinstance(value, Mapping):
            return {str(name): self.plain(item, f"{path}.{name}".lstrip(".")) for name, item in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.plain(item, f"{path}[{index}]") for index, item in enumerate(value)]
        if isinstance(value, os.PathLike):
            return os.path.abspath(value)
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, float | np.floating):
            if not math.isfinite(value):
                raise ValueError(f"experiment: {path}: found {value}, expected a finite number")
            return float(value)
        if isinstance(value, np.integer | np.bool_):
            return value.item()
        if _is_instance(value, "scipy.sparse", "sparray") or _is_instance(value, "scipy.sparse", "spmatrix"):
            return self._file(path, "mat", _mat_file(value))
        if not hasattr(value, "__array__"):
            raise ValueError(f"experiment: {path}: found a {type(value).__name__}, which is not a setting or an array")
        return self._array(value, path, is_file=key in _FILE_KEYS and not path.startswith("sweep"))

    def _array(self, value: Any, path: str, *, is_file: bool) -> Any:
        if _is_instance(value, "pandas", "DataFrame") or _is_instance(value, "pandas", "Series"):
            named_rows = list(value.index) != list(range(len(value)))
            named_columns = value.ndim == 2 and list(value.columns) != list(range(value.shape[1]))
            if (named_rows or named_columns) and not path.startswith("sweep"):
                return self._file(
                    path, "csv", _table(value, with_index=named_rows and not path.endswith(("edges", "arcs")))
                )
        array = np.ma.filled(value.astype(float), np.nan) if np.ma.isMaskedArray(value) else np.asarray(value)
        if array.dtype.kind == "c":
            raise ValueError(f"experiment: {path}: found complex numbers, but difflab works with real ones")
        if is_file and array.dtype.kind in "biuf" and not path.endswith(("edges", "arcs")):
            if array.ndim not in (1, 2) or array.size == 0:
                raise ValueError(f"experiment: {path}: found an array of shape {array.shape}, expected a matrix")
            matrix = np.ascontiguousarray(array.reshape(len(array), -1), dtype=np.float64)
            return self._file(path, "npy", matrix)
        # MAT-files give vectors as one row or one column.
        is_vector = array.ndim == 2 and 1 in array.shape and not is_file and not path.startswith("sweep")
        return self.plain((array.ravel() if is_vector else array).tolist(), path)

    def _file(self, path: str, extension: str, content: bytes | NDArray[np.float64]) -> str | dict[str, str]:
        """Keeps a file, and gives what names it at this place in the tree."""
        stem = "input_" + "".join(c if c.isalnum() else "_" for c in path.removesuffix(".file"))
        while f"{stem}.{extension}" in self.files:
            stem += "_"
        name = f"{stem}.{extension}"
        self.files[name] = content
        return name if path.endswith(".file") else {"file": name}


def _mat_file(sparse: Any) -> bytes:
    """A sparse matrix as a MAT-file, without the time of day that SciPy puts in its header."""
    out = io.BytesIO()
    importlib.import_module("scipy.io").savemat(out, {"matrix": sparse * 1.0})
    return b"MATLAB 5.0 MAT-file".ljust(116) + out.getvalue()[116:]


def _name(node: object) -> str:
    return str(int(node) if isinstance(node, float) and node.is_integer() else node)


def _table(table: Any, *, with_index: bool) -> bytes:
    """A pandas table as CSV. Text is quoted, and an index is always written, so that the header is unmistakable."""
    frame = table.to_frame("value") if table.ndim == 1 else table
    frame = frame.set_axis([_name(column) for column in frame.columns], axis=1)
    frame = frame.set_axis([_name(row) for row in frame.index] if with_index else range(len(frame)))
    text: str = frame.to_csv(na_rep="NaN", quoting=csv.QUOTE_NONNUMERIC)
    return text.encode()


def _graphml(graph: Any) -> str:
    """A networkx graph with its node names, its links and any `pos`, and none of its other attributes."""
    networkx = sys.modules["networkx"]
    if len({_name(node) for node in graph}) < len(graph):
        raise ValueError("experiment: network: two nodes have the same name when written as text; rename one")
    bare = networkx.DiGraph() if graph.is_directed() else networkx.Graph()
    for node, place in graph.nodes(data="pos"):
        bare.add_node(
            _name(node), **({} if place is None or len(place) != 2 else {"x": float(place[0]), "y": float(place[1])})
        )
    bare.add_edges_from((_name(a), _name(b)) for a, b in graph.edges())
    return "\n".join(networkx.generate_graphml(bare))


def document(experiment: Experiment, overrides: Mapping[str, Any]) -> _native.Document:
    """Reads an experiment, and applies overrides by their dotted keys."""
    converter = _Converter()
    if isinstance(experiment, str | os.PathLike):
        result = _native.Document.open(experiment)
    else:
        result = _native.Document(json.dumps(converter.plain(experiment, "")))
    for key, value in overrides.items():
        result.set(key, json.dumps(converter.plain(value, key)))
    for name, content in converter.files.items():
        if isinstance(content, bytes):
            result.attach(name, content)
        else:
            result.attach_matrix(name, content)
    return result
