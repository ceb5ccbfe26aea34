import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from jgdn import InputError, training
from jgdn.models import GDN, PGAT, Batch, GDNConfig, PGATConfig, Step
from tests.support import assert_close, plant

SMALL = {"window": 6, "gru_width": 8, "hidden_dim": 8, "convolution_width": 3, "dropout": 0, "learning_rate": 0.01}
SMALL |= {"perturb_probability": 0.5}
VALUES = plant(400).iloc[:, 1:-1].to_numpy()
VALUES = (VALUES - VALUES.min(0)) / np.ptp(VALUES, axis=0)
SERIES = training.TrainingSeries(jnp.asarray(VALUES), jnp.ones(VALUES.shape, bool))
BATCH, _ = SERIES.batch(jnp.arange(10, 330, 5), 6)
STEP = Step.whole(jax.random.key(0), 64)


def build(**settings):
    return PGAT(PGATConfig(**SMALL | settings))


@pytest.fixture(scope="module")
def trained():
    config = training.TrainingConfig(epochs=8, batch_size=32)
    # With no weight on the game the decoder does not fight back, so the discriminator should win.
    return training.train(build(game_weight=0), SERIES, np.arange(6, 320), np.arange(320, 400), config).variables


def gradients(model, variables):
    return jax.jit(jax.grad(lambda params: model.loss({"params": params}, BATCH, STEP)[0]))(variables["params"])


@pytest.mark.parametrize("at", ["gru", "input", "gdn"])
def test_the_perturbation_raises_the_loss_more_than_random_noise_of_its_size(trained, at):
    adversary = {"adversarial": True, "epsilon": 0.05, "noise": 0, "perturb_probability": 1}
    model = GDN(GDNConfig(window=6, embed_dim=8, **adversary)) if at == "gdn" else build(perturb_at=at, **adversary)

    @jax.jit
    def losses():
        bound = model.bind(model.initialise(STEP.key, 6) if at == "gdn" else trained)

        def loss(inputs):
            forecast = (
                bound.head(bound.recurrence(inputs)[1], 6) if at == "gru" else model.forecast(bound.variables, inputs)
            )
            return BATCH.mean_squared_error(forecast, STEP)

        inputs = bound.encode(BATCH.windows) if at == "gru" else BATCH.windows
        noises = 0.05 * jax.random.rademacher(STEP.key, (20, *inputs.shape), jnp.float32)
        return loss(inputs), jax.vmap(loss)(inputs[None] + noises).max(), loss(model.perturbed(loss, inputs, STEP))

    clean, worst_random, adversarial = losses()
    assert adversarial - clean > 3 * abs(worst_random - clean)


@pytest.mark.parametrize("at", ["gru", "input"])
def test_the_training_loss_feels_the_adversary(trained, at):
    models = (build(perturb_at=at, epsilon=epsilon, noise=0) for epsilon in (0, 0.1))
    calm, attacked = (jax.jit(model.loss)(trained, BATCH, STEP)[0] for model in models)
    assert attacked > 1.05 * calm


def test_one_step_moves_every_weight_of_both_players():
    model = build()

    @jax.jit
    def one_step():
        state = training.TrainState.start(model, model.optimizer(), jax.random.key(0), 6)
        return state.variables, training.train_step(model, model.optimizer(), SERIES, state, jnp.arange(10, 40))[
            0
        ].variables

    before, after = one_step()
    assert {"discriminator", "decoder", "head"} < set(before["params"])
    assert all(jax.tree.leaves(jax.tree.map(lambda old, new: bool((old != new).any()), before, after)))


def test_each_player_follows_its_own_side_of_the_game(trained):
    neutral, playing = (gradients(build(game_weight=weight), trained) for weight in (0, 1))
    assert_close(playing["discriminator"], neutral["discriminator"], 1e-6)
    assert_close(playing["head"], neutral["head"], 1e-6)
    assert optax.tree.norm(optax.tree.sub(playing["decoder"], neutral["decoder"])) > 1e-3


def test_the_discriminator_learns_to_prefer_real_windows(trained):
    model = build().bind(trained)
    rebuilt, _ = model.decoder(model.recurrence(model.encode(BATCH.windows))[1], (6, 6))
    assert model.discriminator(BATCH.windows).mean() > model.discriminator(rebuilt).mean()


def test_without_the_adversary_the_loss_is_the_papers_joint_loss(trained):
    model = build(adversarial=False, forecast_weight=0.7, kl_weight=2)
    bound = model.bind(trained)
    rebuilt, kl = bound.decoder(bound.recurrence(bound.encode(BATCH.windows))[1], (6, 6), STEP)
    forecasting = np.sqrt(np.mean((bound(BATCH.windows) - BATCH.targets) ** 2))
    rebuilding = np.sqrt(np.mean((rebuilt - BATCH.windows) ** 2)) + 2 * kl.mean() / 8
    assert_close(jax.jit(model.loss)(trained, BATCH, STEP)[0], 0.7 * forecasting + 0.3 * rebuilding, 1e-5)


@pytest.mark.parametrize(
    ("settings", "absent", "gru_inputs", "head_inputs"),
    [
        ({}, set(), 18, 16),
        ({"time_attention": False}, {"over_times"}, 12, 16),
        ({"sensor_attention": False}, {"over_sensors"}, 12, 16),
        ({"time_attention": False, "sensor_attention": False}, {"over_times", "over_sensors"}, 6, 16),
        ({"bidirectional": False}, set(), 18, 8),
        ({"adversarial": False}, {"discriminator"}, 18, 16),
        ({"attention_average": "raw", "bias_table": True}, set(), 18, 16),
    ],
)
def test_each_ablation_removes_its_part_and_still_has_a_training_step(settings, absent, gru_inputs, head_inputs):
    model = build(**settings)

    def one_step():
        state = training.TrainState.start(model, model.optimizer(), jax.random.key(0), 6)
        return training.train_step(model, model.optimizer(), SERIES, state, jnp.arange(10, 40))[0].variables["params"]

    params = jax.eval_shape(one_step)
    assert {"over_times", "over_sensors", "discriminator"} - set(params) == absent
    assert params["recurrence"]["forward_input"].shape[0] == gru_inputs
    assert params["head"]["hidden1"]["kernel"].shape[0] == head_inputs


def test_a_batch_with_no_observed_target_has_finite_gradients(trained):
    empty = Batch(BATCH.windows, BATCH.targets, ~BATCH.observed, ~BATCH.windows_observed)
    found = jax.jit(jax.grad(lambda params: build().loss({"params": params}, empty, STEP)[0]))(trained["params"])
    assert np.isfinite(optax.tree.norm(found))


def test_too_many_sensors_are_refused():
    with pytest.raises(InputError, match="at most 512 sensors"):
        build().review(513)
