import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jgdn
from jgdn.detector import from_official_gdn
from tests.support import assert_close, reference

SCRIPT = Path(__file__).parents[2] / "scripts/import_official_gdn.py"


def state_dict(recorded):
    """The recorded weights under the names and shapes that the official code saves."""
    layer, deep = "gnn_layers.0.gnn", recorded["out_layer_num"] > 1
    state = {
        "embedding.weight": recorded["param_embedding"],
        f"{layer}.lin.weight": recorded["param_input_weight"],
        f"{layer}.bias": recorded["param_aggregate_bias"],
        f"out_layer.mlp.{3 * deep}.weight": recorded["param_output_weight"][None],
        f"out_layer.mlp.{3 * deep}.bias": recorded["param_output_bias"][None],
    }
    for letter, end in ("i", "target"), ("j", "source"):
        state[f"{layer}.att_{letter}"] = recorded[f"param_att_{end}_feature"][None, None]
        state[f"{layer}.att_em_{letter}"] = recorded[f"param_att_{end}_embedding"][None, None]
    norms = {"gnn_layers.0.bn": "bn1", "bn_outlayer_in": "bn2"}
    if deep:
        state |= {f"out_layer.mlp.0.{name}": recorded[f"param_hidden1_{name}"] for name in ("weight", "bias")}
        norms["out_layer.mlp.1"] = "hidden1_bn"
    for name, norm in norms.items():
        state |= {f"{name}.weight": recorded[f"param_{norm}_scale"], f"{name}.bias": recorded[f"param_{norm}_shift"]}
        state |= {f"{name}.running_{part}": recorded[f"state_{norm}_{part}"] for part in ("mean", "var")}
        state[f"{name}.num_batches_tracked"] = np.array(7)
    return state


def normal_data(recorded):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(200, recorded["y"].shape[1]))).add_prefix("s")


def assert_forecasts_as_recorded(detector, recorded):
    rows = np.concatenate([recorded["x"].transpose(0, 2, 1), recorded["y"][:, None]], axis=1)
    expected = detector.score(np.concatenate(rows)).expected.reshape(rows.shape)
    assert_close(expected[:, -1], recorded["eval_forecast"])


@pytest.mark.reference
@pytest.mark.parametrize("case", ["small", "deep"])
def test_imported_weights_forecast_as_the_official_code_did(case):
    recorded = reference(f"gdn_official_{case}")
    detector = from_official_gdn(state_dict(recorded), normal_data(recorded), int(recorded["topk"]))
    assert_forecasts_as_recorded(detector, recorded)
    assert np.isfinite(detector.threshold)


def test_with_scale_it_takes_readings_in_their_own_units():
    recorded = reference("gdn_official_small")
    raw = 50 * normal_data(recorded) + 7
    scaled, state, topk = (raw - raw.min()) / (raw.max() - raw.min()), state_dict(recorded), int(recorded["topk"])
    expected = from_official_gdn(state, scaled, topk).score(scaled).score
    assert_close(from_official_gdn(state, raw, topk, scale=True).score(raw).score, expected, 1e-3)
    with pytest.raises(jgdn.InputError, match="The weights are for"):
        from_official_gdn(state, raw.iloc[:, 1:], topk)


def test_the_script_follows_list_txt_and_loads_tensors_only(tmp_path):
    torch = pytest.importorskip("torch", reason="the script needs PyTorch")
    recorded = reference("gdn_official_small")
    frame = normal_data(recorded)
    frame.iloc[:, ::-1].assign(attack=0).to_csv(tmp_path / "train.csv")
    (tmp_path / "list.txt").write_text("\n".join(frame.columns))
    torch.save({name: torch.tensor(part) for name, part in state_dict(recorded).items()}, tmp_path / "best.pt")
    torch.save(torch.nn.Linear(1, 1), tmp_path / "object.pt")

    def run(weights):
        command = [sys.executable, SCRIPT, weights, "train.csv", "-o", "m.jgdn", f"--topk={recorded['topk']}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = run("object.pt")
    assert (refused.returncode, "tensors alone" in refused.stderr) == (2, True)
    assert run("best.pt").returncode == 0
    assert_forecasts_as_recorded(jgdn.load(tmp_path / "m.jgdn"), recorded)
