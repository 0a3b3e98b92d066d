"""A workbench for adaptive diffusion networks, with the engine and the bits of the `difflab` command.

>>> import difflab
>>> result = difflab.run({
...     "iterations": 500,
...     "network": {"ring": {"nodes": 8}},
...     "signals": {"taps": 4, "noise": {"variance": 0.01}},
...     "algorithms": {"plain": {"adapt": {"lms": {"mu": 0.05}}}},
... })
>>> result.curves["nmsd_db"].shape
(500,)
"""

from ._native import __version__
from ._result import Result
from ._run import predict, run

__all__ = ["Result", "__version__", "predict", "run"]
