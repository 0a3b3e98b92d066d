"""Rules written as formulas, from Python."""

import json

import jsonschema
import numpy as np
import pytest
import yaml

import difflab

MOMENTUM = {
    "parameters": {"mu": "required", "beta": 0.5},
    "state": {"v": "zeros(M)"},
    "adapt": """
        v = beta * v + tanh(e) * u
        w = w + mu * v
    """,
}


def test_a_formula_equals_numpy_on_the_exported_signals(small, tmp_path, command, read_csv):
    mu = np.linspace(0.02, 0.1, 5)
    small |= {"runs": 1, "rules": {"momentum": MOMENTUM}}
    small["algorithms"]["a"] = {"adapt": {"momentum": {"mu": mu}}, "combine": "none"}
    result = difflab.run(small)
    result.save(tmp_path / "first")
    assert command("run", "first/manifest.json", "--export-signals", "--out", "again").returncode == 0

    for node, samples in read_csv(tmp_path / "again" / "export_signals.csv").groupby("node"):
        w, v = np.zeros(3), np.zeros(3)
        for d, *u in samples[["d", "u1", "u2", "u3"]].to_numpy():
            v = 0.5 * v + np.tanh(d - w @ u) * np.array(u)
            w = w + mu[node - 1] * v
        assert np.allclose([result.estimates[f"w{tap}"][node - 1] for tap in (1, 2, 3)], w, rtol=0, atol=1e-12)


def test_a_mistake_raises_and_nan_warns_with_the_line(small):
    small["algorithms"]["a"]["adapt"] = "mine"
    with pytest.raises(ValueError, match=r"w = w \+ e\*\*3 \* u\n.*\^\^"):
        difflab.run(small | {"rules": {"mine": {"adapt": "w = w + e**3 * u"}}})
    with pytest.warns(UserWarning) as warned:
        result = difflab.run(small | {"rules": {"mine": {"adapt": "w = w + 0.1 * sqrt(e) * u"}}})
    assert "NaN at n = 1" in result.summary["fault"][0] and "^^^^^^^" in str(warned[-1].message)


def test_every_printed_rule_can_be_included_and_is_known_to_editors(small, tmp_path, command):
    listed = command("rules").stdout.splitlines()
    names = [line[2:].split(":")[0] for line in listed if line.startswith("* ")]
    assert {"nlms", "dtras", "huber", "consensus"} <= set(names)
    general = jsonschema.Draft7Validator(json.loads(command("schema").stdout))
    for name in names:
        (tmp_path / f"{name}.yaml").write_text(command("rules", name).stdout)
    small["include"] = [f"{name}.yaml" for name in names]
    small["rules"] = {"momentum": MOMENTUM}
    small["algorithms"]["a"] = {"adapt": {"my_huber": {"mu": 0.1, "threshold": 1}}, "strategy": "my_cta"}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(small))
    assert command("run", "study.yaml").returncode == 0

    own = jsonschema.Draft7Validator(json.loads(command("schema", "study.yaml").stdout))
    assert general.is_valid(small) and own.is_valid(small)
    assert not general.is_valid(small | {"rules": {"momentum": {"adpat": "w = w"}}})
    small["algorithms"]["a"]["adapt"]["my_huber"]["treshold"] = 1
    assert general.is_valid(small) and not own.is_valid(small)
