import doctest
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import difflab


def test_fig2_has_the_numbers_and_the_files_of_the_command(fig2, command, tmp_path, read_csv):
    assert command("run", fig2, "--out", "cli").returncode == 0
    result = difflab.run(fig2)
    pd.testing.assert_frame_equal(pd.DataFrame(result.curves), read_csv(tmp_path / "cli/curves.csv"), check_exact=True)
    result.save(tmp_path / "python")
    for file in (tmp_path / "cli").iterdir():
        assert (tmp_path / "python" / file.name).read_bytes() == file.read_bytes(), file.name


def test_the_package_installs_the_command_and_its_stubs(tmp_path):
    program = Path(sys.executable).with_name("difflab")
    subprocess.run([program, "init", "fig1"], cwd=tmp_path, check=True)
    assert subprocess.run([program, "run", "fig1.yaml"], cwd=tmp_path).returncode == 0
    assert subprocess.run([program, "run", "missing.yaml"], cwd=tmp_path).returncode == 2
    assert all((Path(difflab.__file__).parent / name).exists() for name in ["py.typed", "_native.pyi"])
    assert subprocess.run([sys.executable, "-m", "mypy.stubtest", "difflab._native"], cwd=tmp_path).returncode == 0


def test_bad_input_raises_the_message_of_the_command(fig2, command):
    with pytest.raises(ValueError, match="above 1") as raised:
        difflab.run(fig2, overrides={"algorithms.dtras.sampling.dtras.gamma": 1})
    assert command("run", fig2, "--set", "algorithms.dtras.sampling.dtras.gamma=1").stderr == f"error: {raised.value}\n"


@pytest.mark.parametrize("value", [float("nan"), np.array([1j, 2, 3]), object(), np.zeros((3, 3, 3))])
def test_a_value_that_is_no_setting_is_named(small, value):
    with pytest.raises(ValueError, match="signals.system"):
        difflab.run(small, overrides={"signals.system": value})


def test_predict_gives_the_closed_form(small):
    summary = difflab.predict(small, overrides={"algorithms.a.combine": "none"}).summary
    assert list(summary["source"]) == ["mean_square"] and summary["converged"].dtype == bool
    assert summary["limit_nmsd_db"][0] == pytest.approx(10 * np.log10(0.1 * 3 * 0.01 / 1.5), abs=1e-9)


def test_divergence_is_a_result_with_a_warning(small):
    with pytest.warns(UserWarning, match="diverged in 8 of 8"):
        assert difflab.run(small, overrides={"algorithms.a.adapt.lms.mu": 5}).summary["diverged_runs"][0] == 8


def test_a_result_shows_itself(small):
    result = difflab.run(small, overrides={"algorithms.a.label": "<b>"})
    assert "<svg" in result._repr_svg_() and "&lt;b&gt;" in result._repr_html_() and "NMSD (dB)" in repr(result)


def test_a_result_can_be_pickled(small):
    result = difflab.run(small)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.svg == result.svg and np.array_equal(copy.curves["nmsd_db"], result.curves["nmsd_db"])


def test_the_documented_example_runs():
    assert doctest.testmod(difflab) == (0, 3)


def test_other_threads_run_meanwhile(fig2):
    worker, turns = threading.Thread(target=difflab.run, args=[fig2], kwargs={"overrides": {"runs": 2000}}), 0
    worker.start()
    while worker.is_alive():
        worker.join(0.001)
        turns += 1
    assert turns > 20


def test_a_long_run_shows_progress_and_ctrl_c_stops_it(fig2):
    # Left alone, it would take more than an hour.
    script = f"import difflab; difflab.run({str(fig2)!r}, overrides={{'runs': 20_000_000}})"
    child = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE)
    try:
        while (byte := child.stderr.read(1)) != b"%":
            assert byte, "it ended without showing progress"
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
    finally:
        child.kill()


def test_tuning_over_draws_lands_on_the_closed_form(small):
    small |= {"draws": 4, "runs": 64, "iterations": 2000}
    small["signals"]["input"] = {"regressor": "independent"}
    tuned = {"adapt": {"lms": {"mu": {"tune": (0.001, 0.3)}}}, "combine": "none", "goal": {"steady_nmsd_db": -30}}
    for compute in (difflab.run, difflab.predict):
        (mu,) = compute(small, overrides={"algorithms.a": tuned}).summary["tuned.adapt.lms.mu"]
        assert abs(10 * np.log10(mu * 3 * 0.01 / (2 - 5 * mu)) + 30) < 0.1


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a variable move the cache")
def test_python_and_the_command_share_a_cache_that_can_be_turned_off(fig2, command, tmp_path, monkeypatch):
    monkeypatch.delenv("DIFFLAB_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    fresh = difflab.run(fig2, cache=False)
    assert not (tmp_path / "cache").exists()
    assert command("run", fig2).returncode == 0
    kept = set((tmp_path / "cache" / "difflab").iterdir())
    cached = difflab.run(fig2)
    assert len(kept) >= 3 and kept == set((tmp_path / "cache" / "difflab").iterdir())
    np.testing.assert_array_equal(cached.curves["nmsd_db"], fresh.curves["nmsd_db"])
