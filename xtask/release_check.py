"""Runs a formula with the installed package and with a binary, and prints the hash of the curves that both gave."""

import hashlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import difflab

EXPERIMENT = {
    "runs": 20,
    "iterations": 1000,
    "network": {"geometric": {"nodes": 12, "radius": 0.8}},
    "signals": {"taps": 6, "noise": {"variance": 0.01}},
    "rules": {"soft": {"parameters": {"mu": 0.05}, "adapt": "w = w + mu * tanh(e) * abs(e)^0.3 * u"}},
    "algorithms": {"soft": {"adapt": "soft"}},
}


def main(binary: str) -> None:
    result = difflab.run(EXPERIMENT)
    if not result.summary["steady_nmsd_db"][0] < -30:
        sys.exit("the formula does not learn")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result.save(folder / "package")
        (folder / "study.yaml").write_text(json.dumps(EXPERIMENT))
        command: list[str | Path] = [Path(binary).resolve(), "run", folder / "study.yaml", "--out", folder / "binary"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        package, alone = ((folder / side / "curves.csv").read_bytes() for side in ["package", "binary"])
    if package != alone:
        sys.exit("the package and the binary differ")
    print(hashlib.sha256(package).hexdigest())


if __name__ == "__main__":
    main(sys.argv[1])
