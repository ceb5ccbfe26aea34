import jax
import numpy as np
import optax
import pytest
from flax import linen as nn

from jgdn import InputError, training
from jgdn.models import Forecaster, ModelConfig
from tests.support import assert_close


class Linear(Forecaster):
    @nn.compact
    def __call__(self, windows, step=None):
        return nn.Dense(windows.shape[2], use_bias=False, kernel_init=nn.initializers.zeros)(windows[:, -1])


MODEL = Linear(ModelConfig(window=1))
TRAIN, VALIDATION = np.arange(1, 51), np.arange(61, 80)


def run(values, optimizer, **settings):
    values = values.astype(np.float32)
    series = training.TrainingSeries(values, np.ones(values.shape, bool))
    return training.train(MODEL, series, TRAIN, VALIDATION, training.TrainingConfig(**settings), optimizer)


def test_follows_gradient_descent_written_by_hand():
    values = np.random.default_rng(0).normal(size=(80, 3))
    trained = run(values, optax.sgd(0.1), epochs=1, batch_size=16, seed=3)

    kernel, errors = np.zeros((3, 3)), []
    for ends in np.split(np.random.default_rng([3, 1]).permutation(TRAIN), [16, 32, 48]):
        errors.append(values[ends - 1] @ kernel - values[ends])
        kernel -= 0.1 * 2 * values[ends - 1].T @ errors[-1] / errors[-1].size
    (epoch,) = trained.history
    assert_close(trained.variables["params"]["Dense_0"]["kernel"], kernel, 1e-5)
    assert epoch.train_loss == pytest.approx(np.mean(np.concatenate(errors) ** 2), rel=1e-5)
    assert epoch.validation_loss == pytest.approx(np.mean((values[60:79] @ kernel - values[61:]) ** 2), rel=1e-5)
    assert epoch.windows_per_second == pytest.approx(len(TRAIN) / epoch.seconds)


def test_stops_early_and_keeps_the_best_epoch():
    # Training pulls the weight from 0 to 1. Validation is best at 0.5, which the third epoch comes nearest.
    values = np.concatenate([np.ones(60), 0.5 ** np.arange(20)])[:, None]
    trained = run(values, optax.sgd(0.1), epochs=50, patience=4)
    assert (trained.best_epoch, len(trained.history)) == (3, 7)
    assert jax.tree.leaves(trained.variables)[0].item() == pytest.approx(1 - 0.8**3)


def test_a_loss_that_stops_being_finite_is_an_error():
    with pytest.raises(InputError, match="stopped being finite in epoch"):
        run(np.ones((80, 1)), optax.sgd(1e20))


def test_ends_outside_the_series_are_refused():
    with pytest.raises(InputError, match="window ends"):
        run(np.ones((70, 1)), None)
