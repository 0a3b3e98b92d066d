"""Times each feature on a small and a large input, through the command and through Python. Its argument is the command.

Each time is the least of a few, from the experiment's file to the saved result. Later arguments pick features by name.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from interfaces import seconds

import difflab

Settings = dict[str, Any]
LMS = {"lms": {"mu": 0.02}}
REPEATS = 3


def experiment(nodes: int = 30, taps: int = 12, algorithm: Settings | None = None, **more: Any) -> Settings:
    """Sizes that nothing was tuned on."""
    signals = {"taps": taps, "noise": {"variance": 0.01}} | more.pop("signals", {})
    network = {"geometric": {"nodes": nodes, "radius": min(0.9, 4 / nodes**0.5)}}
    algorithms = {"own": {"adapt": LMS} | (algorithm or {})}
    return {"runs": 24, "iterations": 1500, "network": network, "signals": signals, "algorithms": algorithms} | more


def recording(folder: Path, rows: int) -> Settings:
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((rows, 30))
    for name, values in {"u": inputs, "d": inputs + 0.1 * rng.standard_normal(inputs.shape)}.items():
        np.savetxt(folder / f"{name}.csv", values, fmt="%.4f", delimiter=",")
    recorded = {"taps": 12, "recorded": {"input": "u.csv", "desired": "d.csv"}}
    return experiment(runs=1, iterations=rows) | {"signals": recorded}


def features(folder: Path) -> dict[str, Callable[[int], Settings]]:
    """Each is a function of a size, which is 1 or 100."""
    tuned = {"adapt": {"lms": {"mu": {"tune": [0.002, 0.1]}}}, "goal": {"minimize": "steady_nmsd_db"}}
    attack = {"combine": "median", "send": {"quantize": {"depth": 6, "range": 1}}, "link_failure": 0.1}
    rule = {"mine": {"parameters": {"mu": 0.02}, "adapt": "w = w + mu * tanh(e) * u"}}
    every_format = {"formats": ["svg", "pdf", "png", "tex", "mat"]}
    independent = {"input": {"regressor": "independent"}}
    return {
        "Runs": lambda size: experiment(runs=24 * size),
        "Nodes": lambda size: experiment(nodes=30 * size),
        "Taps": lambda size: experiment(taps=12 * size, algorithm={"adapt": {"nlms": {"mu": 0.3}}}),
        "One long run": lambda size: experiment(runs=1, iterations=10_000 * size),
        "A recording": lambda size: recording(folder, 3000 * size),
        "Draws": lambda size: experiment(runs=8, draws=3 * size),
        "A sweep": lambda size: experiment(
            sweep=[{"algorithms.own.adapt.lms.mu": {"from": 0.01, "to": 0.05, "steps": 2 * size}}]
        ),
        "Tuning": lambda size: experiment(runs=8 * size, algorithm=tuned),
        "A formula": lambda size: experiment(runs=24 * size, algorithm={"adapt": "mine"}, rules=rule),
        "Messages on failing links": lambda size: experiment(runs=8 * size, algorithm=attack),
        "Trajectories": lambda size: experiment(iterations=300 * size, record={"quantities": ["msd", "error"]}),
        "Every format": lambda size: experiment(runs=8, iterations=1500 * size, output=every_format),
        "A model": lambda size: experiment(
            nodes=30 if size == 1 else 300, signals=independent, algorithm={"models": ["mean_square"]}
        ),
    }


def run_and_save(file: Path, out: Path) -> None:
    difflab.run(file, progress=False).save(out)


def measure(binary: str, folder: Path, settings: Settings) -> str:
    file, out = folder / "experiment.yaml", folder / "result"
    file.write_text(json.dumps(settings))
    command = partial(subprocess.run, [binary, "run", file, "--out", out], check=True, capture_output=True)
    times = [(seconds(command), seconds(partial(run_and_save, file, out))) for _ in range(REPEATS)]
    native, python = (min(side) for side in zip(*times, strict=True))
    megabytes = sum(written.stat().st_size for written in out.iterdir()) / 1e6
    return f" {native:.3f} | {python / native:.2f} | {megabytes:.1f} |"


def main() -> None:
    binary, *wanted = sys.argv[1:]
    warnings.simplefilter("ignore", UserWarning)
    print("\nThe command's seconds, Python's time over that, and the MB written: on a small input, then a large one.\n")
    print("| Feature | Small | Python | MB | Large | Python | MB |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for feature, settings in features(Path(name)).items():
            if feature in wanted or not wanted:
                print(f"| {feature} |", *(measure(binary, Path(name), settings(size)) for size in (1, 100)), sep="")


if __name__ == "__main__":
    main()
