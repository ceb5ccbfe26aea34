import jax
import numpy as np
import pytest

from jgdn.models import Batch, OfficialGDN, OfficialGDNConfig, Step
from tests.support import assert_close

torch = pytest.importorskip("torch", reason="the baselines need the `benchmarks` extra")
pytest.importorskip("torch_geometric", reason="the baselines need the `benchmarks` extra")


def test_computes_what_jgdn_computes():
    from benchmarks.edge_list_gdn import EdgeListGDN, state_from_jgdn

    random = np.random.default_rng(0)
    model = OfficialGDN(OfficialGDNConfig(embed_dim=8, top_k=3, dropout=0))
    shapes = jax.eval_shape(lambda: model.initialise(jax.random.key(0), 7))
    variables = jax.tree.map(lambda leaf: random.normal(size=leaf.shape).astype(np.float32), shapes)
    variables["batch_stats"] = jax.tree.map(np.abs, variables["batch_stats"])
    windows, targets = random.random((6, 5, 7), np.float32), random.random((6, 7), np.float32)
    baseline = EdgeListGDN(sensors=7, window=5, embed_dim=8, top_k=3, dropout=0)
    baseline.load_state_dict(state_from_jgdn(**variables))
    inputs = torch.from_numpy(windows).mT

    assert_close(baseline.eval()(inputs).detach().numpy(), jax.jit(model.forecast)(variables, windows))

    torch.nn.functional.mse_loss(baseline.train()(inputs), torch.from_numpy(targets)).backward()
    batch, step = Batch.complete(windows, targets), Step.whole(jax.random.key(0), 6)
    gradient = jax.grad(lambda params: model.loss(variables | {"params": params}, batch, step), has_aux=True)
    gradients, changed = jax.jit(gradient)(variables["params"])
    ours = state_from_jgdn(gradients, changed["batch_stats"])
    theirs = dict(baseline.named_buffers()) | {name: weight.grad for name, weight in baseline.named_parameters()}
    assert_close({name: theirs[name].numpy() for name in ours}, {name: part.numpy() for name, part in ours.items()})
