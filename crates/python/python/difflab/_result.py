"""What a run gives back."""

import base64
import html
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import Any

from numpy.typing import NDArray

from . import _native

Columns = dict[str, NDArray[Any]]


class Result:
    """The results of an experiment.

    Each table maps the column names of its CSV file to NumPy arrays, with NaN where a number is undefined.
    `pandas.DataFrame` takes a table as it is. Printing a result gives the command line's summary.

    Attributes:
        inputs: A line on what was read from each input file or array. It is empty for a result that was loaded.
    """

    def __init__(self, native: _native.Results, inputs: Sequence[str] = ()) -> None:
        self._native = native
        self.inputs = list(inputs)

    @cached_property
    def curves(self) -> Columns:
        """A row for each algorithm, source and instant."""
        return self._native.table("curves.csv")

    @cached_property
    def summary(self) -> Columns:
        """A row for each algorithm and source."""
        return self._native.table("summary.csv")

    @cached_property
    def node_summary(self) -> Columns:
        """Each node's steady MSD, EMSE, MSE and sampling rate."""
        return self._native.table("node_summary.csv")

    @cached_property
    def node_models(self) -> Columns:
        """The same from each model."""
        return self._native.table("node_models.csv")

    @cached_property
    def link_summary(self) -> Columns:
        """The mean weight on each link, if a panel shows them or `record` has `combination`."""
        return self._native.table("link_summary.csv")

    @cached_property
    def estimates(self) -> Columns:
        """Each node's final estimate, averaged over the runs."""
        return self._native.table("estimates.csv")

    @cached_property
    def nodes(self) -> Columns:
        """The per-node trajectories that `record` asked for."""
        return self._native.table("nodes.csv")

    @cached_property
    def svg(self) -> str:
        """The figure."""
        return self._native.svg()

    def save(self, directory: str | PathLike[str]) -> None:
        """Writes the folder that `difflab run --out` would, with a copy of any input that came from memory.

        Raises:
            OSError: If it cannot be written, or a file that difflab did not write is in the way.
        """
        self._native.save(directory)

    def __repr__(self) -> str:
        return self._native.report()

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        # As an image, the figure's ids cannot clash with those of another figure on the page.
        image = base64.b64encode(self.svg.encode()).decode()
        return f'<img src="data:image/svg+xml;base64,{image}" alt="figure"><pre>{html.escape(repr(self))}</pre>'
