import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
os.environ["DIFFLAB_CACHE"] = "off"


@pytest.fixture
def fig2():
    return ROOT / "experiments" / "fig2.yaml"


@pytest.fixture
def small():
    return {
        "runs": 8,
        "iterations": 200,
        "network": {"edges": [[1, 2], [1, 3], [1, 4], [2, 3], [4, 5]]},
        "signals": {"taps": 3, "noise": {"variance": 0.01}},
        "algorithms": {"a": {"adapt": {"lms": {"mu": 0.1}}, "combine": "uniform"}},
        "output": {"formats": ["svg"]},
    }


@pytest.fixture
def command(tmp_path):
    """Runs the stand-alone program if DIFFLAB_BINARY names it, and otherwise the one that the package installed."""
    program = os.environ.get("DIFFLAB_BINARY", Path(sys.executable).with_name("difflab"))
    return lambda *arguments: subprocess.run(
        [program, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True
    )


@pytest.fixture
def read_csv():
    return pd.read_csv
