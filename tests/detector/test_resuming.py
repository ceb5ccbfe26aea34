import shutil
import signal
import sys
from pathlib import Path

import jax
import pytest

import jgdn
from jgdn.cli import main
from jgdn.detector import progress
from tests.support import assert_same, plant, small_detector, small_settings

FIXTURE = Path(__file__).parents[1] / "fixtures/checkpoint-1"


def fit(folder, data, **settings):
    return jgdn.fit(data, "gdn", checkpoints=folder, **small_settings() | settings)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    fit(folder := tmp_path_factory.mktemp("checkpoints"), plant())
    return folder


def test_the_same_command_resumes_after_sigterm_to_the_unbroken_model(tmp_path, monkeypatch, capsys):
    unbroken = small_detector()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    plant().to_parquet("train.parquet")
    options = [f"--set={name}={value}" for name, value in small_settings().items()]
    command = ["jgdn", "train", "train.parquet", "-o", "m.jgdn", "--preset=gdn", "--checkpoints=a/b", *options]
    monkeypatch.setattr(sys, "argv", command)
    monkeypatch.setattr(progress, "_figures", lambda epoch: epoch.epoch == 2 and signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        main()
    assert capsys.readouterr().err.endswith("Saved epoch 2 in a/b. Run the same again to resume.\n")
    assert not Path("m.jgdn").exists()

    with pytest.raises(SystemExit, match="0"):
        main()
    assert "Resuming after epoch 2" in capsys.readouterr().err
    resumed = jgdn.load("m.jgdn")
    assert_same(jax.tree.leaves(resumed.scorer), jax.tree.leaves(unbroken.scorer))
    assert [epoch[:3] for epoch in resumed.history] == [epoch[:3] for epoch in unbroken.history]


def test_settings_that_leave_the_weights_alone_are_free(finished):
    free = {"parallel": "none", "checkpoint_seconds": 5, "threshold_quantile": 0.5, "time_column": "time"}
    before, after = fit(finished, plant()), fit(finished, plant(), **free)
    # The seconds in the history show that nothing was trained again.
    assert after.history == before.history
    assert after.threshold < before.threshold


@pytest.mark.parametrize(
    ("seed", "settings", "message"),
    [
        (0, {"seed": 1, "batch_size": 16}, "settings .seed was 0 and is now 1, batch_size was 32 and is now 16"),
        (0, {"learning_rate": 0.1}, "learning_rate was 0.01 and is now 0.1"),
        (0, {"unscored": "T1_VALVE"}, "other data .unscored now adds T1_VALVE"),
        (1, {}, "other data .the readings differ"),
    ],
)
def test_other_data_or_settings_are_refused_by_name(finished, seed, settings, message):
    with pytest.raises(jgdn.InputError, match=message):
        jgdn.fit(plant(seed=seed), "gdn", checkpoints=finished, **small_settings() | settings)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    """Two epochs of `fit`, on jax 0.10.2. Never write it again: a new format gets a fixture of its own."""
    folder = shutil.copytree(FIXTURE, tmp_path / "checkpoints")
    history = fit(folder, folder / "train.csv", epochs=3).history
    assert history[1].validation_loss == 0.03009476698935032
    assert history[2].validation_loss == pytest.approx(0.01444, rel=0.01)
