import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from jgdn.detector import PRESETS, Recipe

ROOT = Path(__file__).parents[1]
EXAMPLES = {
    page.name: "\n".join(blocks)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("page", sorted(EXAMPLES.keys() - {"blocks.md"}))
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile(EXAMPLES[page], page, "exec"), {"__name__": "example"})
    assert capsys.readouterr().out


def test_a_readers_own_model_trains_and_maps_over_two_devices(tmp_path):
    checks = """
assert jax.local_device_count() == 2 and forecasts.shape == (4, 16, 6)
assert trained.history[-1].validation_loss < trained.history[0].validation_loss / 2
jax.tree.map(lambda *pair: np.testing.assert_allclose(*pair, rtol=1e-3, atol=1e-7), shared_gradients, gradients)
"""
    environment = os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "2"}
    subprocess.run([sys.executable, "-c", EXAMPLES["blocks.md"] + checks], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_setting_is_documented(preset):
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in [preset, *Recipe.from_preset(preset, {}).settings] if f"`{name}`" not in page] == []
