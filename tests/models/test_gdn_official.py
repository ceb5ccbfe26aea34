import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jgdn import ops
from jgdn.models import Batch, OfficialGDN, OfficialGDNConfig, Step
from tests.support import FORMS, assert_close, reference

pytestmark = [
    pytest.mark.reference,
    pytest.mark.parametrize("form", FORMS),
    pytest.mark.parametrize("case", ["small", "deep", "swat_shape"]),
]


def hidden_layers(recorded):
    return [f"hidden{layer}" for layer in range(1, int(recorded["out_layer_num"]))]


def norms(recorded):
    return ["bn1", "bn2", *(f"{layer}_bn" for layer in hidden_layers(recorded))]


def weights(recorded, prefix):
    def get(name):
        return recorded[f"{prefix}_{name}"].astype(np.float32)

    tree = {
        "embedding": get("embedding"),
        "projection": get("input_weight").T,
        "aggregate_bias": get("aggregate_bias"),
        "output": {"kernel": get("output_weight")[:, None], "bias": get("output_bias")[None]},
    }
    for part in ("feature", "embedding"):
        tree[f"{part}_attention"] = np.stack([get(f"att_{end}_{part}") for end in ("target", "source")], axis=1)
    tree |= {norm: {"scale": get(f"{norm}_scale"), "shift": get(f"{norm}_shift")} for norm in norms(recorded)}
    for layer in hidden_layers(recorded):
        tree[layer] = {"kernel": get(f"{layer}_weight").T, "bias": get(f"{layer}_bias")}
    return tree


def statistics(recorded, prefix):
    return {norm: {name: recorded[f"{prefix}_{norm}_{name}"] for name in ("mean", "var")} for norm in norms(recorded)}


@pytest.fixture
def loaded(case, form):
    recorded = reference(f"gdn_official_{case}")
    config = OfficialGDNConfig(
        window=recorded["x"].shape[2],
        embed_dim=recorded["param_embedding"].shape[1],
        top_k=int(recorded["topk"]) - 1,
        hidden_layers=len(hidden_layers(recorded)),
        hidden_dim=len(recorded["param_output_weight"]),
        dropout=0,
        attention=form,
    )
    variables = {"params": weights(recorded, "param"), "batch_stats": statistics(recorded, "state")}
    windows = jnp.asarray(recorded["x"].transpose(0, 2, 1))
    return recorded, OfficialGDN(config), jax.tree.map(jnp.asarray, variables), windows


def test_neighbours_attention_and_forecast(loaded, form):
    recorded, model, variables, windows = loaded

    @jax.jit
    def evaluate(variables):
        frozen = model.freeze(variables)
        neighbours = ops.Neighbours(**frozen["graph"])
        params = variables["params"]
        ends = jnp.einsum("bwn,wd,de->enb", windows, params["projection"], params["feature_attention"])
        ends += (params["embedding"] @ params["embedding_attention"]).T[..., None]
        # Averaging one-hot values shows the weights that this form really applies.
        one_hot = jnp.eye(windows.shape[2])[..., None].repeat(len(windows), 2)
        applied = ops.graph_attention(*ends, one_hot, neighbours, form).transpose(2, 0, 1)
        return neighbours.sources, applied, model.attention(frozen, windows), model.forecast(frozen, windows)

    sources, applied, reported, forecast = evaluate(variables)
    assert np.array_equal(sources, recorded["neighbours"])
    assert_close(applied, recorded["attention"])
    assert_close(reported, np.take_along_axis(recorded["attention"], recorded["neighbours"][None], axis=2))
    assert_close(forecast, recorded["eval_forecast"])


def test_training_pass(loaded):
    recorded, model, variables, windows = loaded
    step = Step.whole(jax.random.key(0), len(windows))
    batch = Batch.complete(windows, jnp.asarray(recorded["y"]))

    @jax.jit
    def train(params):
        passed = jax.value_and_grad(lambda p: model.loss(variables | {"params": p}, batch, step), has_aux=True)(params)
        return passed, model.apply(variables, windows, step)

    ((loss, changed), gradients), forecast = train(variables["params"])
    assert_close(forecast, recorded["train_forecast"])
    assert_close(loss, recorded["train_loss"])
    assert_close(gradients, weights(recorded, "grad"))
    assert_close(changed["batch_stats"], statistics(recorded, "updated"))
