"""What difflab writes, read by other people's libraries."""

import json

import jsonschema
import numpy as np
import pytest
import scipy.io
import yaml

import difflab


@pytest.mark.filterwarnings("ignore:.*diverged")
def test_scipy_reads_the_curves(small, tmp_path):
    overrides = {"output": None, "algorithms.a.label": "=μ & <é>", "sweep": [{"algorithms.a.adapt.lms.mu": [0.1, 5]}]}
    result = difflab.run(small, overrides=overrides)
    result.save(tmp_path)
    mat = scipy.io.loadmat(tmp_path / "curves.mat", squeeze_me=True)
    columns = mat["nmsd_db"].T.ravel()
    assert mat["nmsd_db"].shape == (200, 2) and np.isnan(columns[-1])
    assert np.array_equal(columns[~np.isnan(columns)], result.curves["nmsd_db"])
    assert list(mat["label"]) == ["=μ & <é>"] * 2 and list(mat["sweep_values"]) == [0.1, 5]


def test_exported_signals_let_other_code_repeat_the_run(small, tmp_path, command, read_csv):
    small["algorithms"]["a"] |= {"sampling": {"dtras": {"gamma": 5, "delta_n": 20}}, "link_failure": 0.2}
    small["signals"]["change"] = {"at": 120, "system": "negated"}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(small))
    assert command("run", "study.yaml", "--out", "out", "--export-signals").returncode == 0
    signals, run, system, weights, links = (
        read_csv(tmp_path / f"out/export_{name}.csv") for name in ["signals", "run", "system", "weights", "links"]
    )
    w = np.zeros((5, 3))
    for n in range(1, 201):
        now, theirs = signals[signals.n == n], run[run.n == n]
        combine = weights.pivot(index="from", columns="to", values="weight").fillna(0).to_numpy().copy()
        for a, b in links[(links.n == n) & (links.up == 0)][["from", "to"]].to_numpy() - 1:
            combine[b, b] += combine[a, b]
            combine[a, a] += combine[b, a]
            combine[a, b] = combine[b, a] = 0
        u = now[["u1", "u2", "u3"]].to_numpy()
        error = now.d.to_numpy() - (u * w).sum(1)
        w = combine.T @ (w + 0.1 * (theirs.sampled.to_numpy() * error)[:, None] * u)
        assert error == pytest.approx(theirs.error.to_numpy(), abs=1e-12)
        assert ((system.to_numpy()[n - 1, 1:] - w) ** 2).sum(1) == pytest.approx(theirs.msd.to_numpy(), abs=1e-12)
    assert 0.1 < run.sampled.mean() < 0.9


def test_the_schema_accepts_what_ships_and_refuses_mistakes(fig2, command, tmp_path, small):
    assert command("init").returncode == 0
    validator = jsonschema.Draft7Validator(json.loads((tmp_path / "difflab.schema.json").read_text()))
    validator.check_schema(validator.schema)
    for path in [tmp_path / "experiment.yaml", *fig2.parent.glob("*.yaml")]:
        validator.validate(yaml.safe_load(path.read_text()))
    assert validator.is_valid(small)
    for algorithm in [{"adapt": {"lsm": {"mu": 1}}}, {"adapt": {"lms": {"nu": 1}}}, {"adapt": "rls", "combin": "none"}]:
        assert not validator.is_valid({**small, "algorithms": {"a": algorithm}})
