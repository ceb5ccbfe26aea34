import re
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
from typer import Typer

import jgdn
from jgdn.cli.export import export
from tests.support import assert_close, assert_same, plant, small_detector, small_settings

(SERVER,) = re.findall(r"```py\n(.*?)```", (Path(__file__).parents[2] / "docs/export.md").read_text(), re.DOTALL)
ONLY_JAX = "import sys; sys.modules.update(dict.fromkeys(['jgdn', 'flax', 'optax', 'jraph', 'jaxtyping', 'pandas']))\n"
SERVING = """
scorer, runs = Scorer("served"), np.load("runs.npz")
chunks = [(run[first : first + 37], not first) for run in runs.values() for first in range(0, len(run), 37)]
outputs = [scorer.score(*chunk) for chunk in chunks]
np.savez("outputs.npz", **jax.tree.map(lambda *parts: np.concatenate(parts), *outputs))
"""


def command(*arguments):
    app = Typer()
    app.command()(export)
    app([*map(str, arguments)], standalone_mode=False)


def test_the_documented_server_scores_as_jgdn_does_with_only_jax(tmp_path):
    normal, later = plant(), plant(400, seed=1, faults=["offset"])
    for frame in normal, later:
        # Without its origin, float32 would lose this sensor's movement.
        frame["T1_LEVEL"] = frame["T1_LEVEL"].astype(float) + 1e10
    later.loc[50:60, "T1_VALVE"] = np.nan
    detector = jgdn.fit(normal, "gdn", **small_settings())
    detector.export(tmp_path / "served", rows=50)
    runs = later[:100], later[130:]
    np.savez(tmp_path / "runs.npz", *(run[list(detector.sensors)].to_numpy(float) for run in runs))
    subprocess.run([sys.executable, "-c", ONLY_JAX + SERVER + SERVING], cwd=tmp_path, check=True)

    served, result = dict(np.load(tmp_path / "outputs.npz")), detector.score(later.drop(range(100, 130)))
    assert detector.origin.any()
    assert 0 < result.alarm.mean() < 1
    assert_same(served["alarm"], result.alarm)
    assert_close((served["score"], served["sensor_scores"]), (result.score, result.sensor_scores))
    assert_close(served["expected"] - detector.origin, result.expected - detector.origin)


def test_the_command_lowers_for_every_platform_and_refuses_bad_input(tmp_path):
    small_detector().save(model := tmp_path / "m.jgdn")
    command(model, "-o", tmp_path / "out.npz", "--rows", 1)
    function = jax.export.deserialize(bytearray(np.load(tmp_path / "out.npz")["function"]))
    assert (function.platforms, function.in_avals[-4].shape) == (("cpu", "cuda", "tpu"), (1, 6))
    with pytest.raises(jgdn.InputError, match="also an input"):
        command(model, "-o", model)
    with pytest.raises(jgdn.InputError, match="rows must be"):
        command(model, "-o", tmp_path / "out.npz", "--rows", 0)
