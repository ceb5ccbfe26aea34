import io

import numpy as np
import pytest

from jgdn import InputError
from jgdn.data.datasets import load_dataset
from jgdn.detector import PRESETS, Recipe
from jgdn.evaluation import PAPERS, draw, run_experiment
from jgdn.evaluation.designs import DESIGNS
from jgdn.evaluation.methods import Method, preset_methods
from jgdn.evaluation.problem import with_noise


@pytest.fixture
def fitted(monkeypatch):
    """The settings of each network. A baseline stands in for it, as every variant would take seconds to compile."""
    networks, fit = [], Method.fit

    def stand_in(method, problem, seed):
        if method.kind not in PRESETS:
            return fit(method, problem, seed)
        networks.append(method.all_settings(problem))
        return fit(Method("pca", "pca"), problem, seed)

    monkeypatch.setattr(Method, "fit", stand_in)
    return networks


@pytest.mark.parametrize("paper", DESIGNS)
def test_every_quoted_row_is_run_unless_we_lack_the_method(paper):
    (model,) = preset_methods([DESIGNS[paper].preset], {})
    rows = {row.name for part in DESIGNS[paper].parts.values() for row in part(model, [20])}
    lacking = {"DAGMM", "LSTM-VAE", "MAD-GAN", "BeatGAN", "CAE-AD", "OmniAnomaly"}
    assert set(PAPERS[paper].figures) - rows <= lacking


def test_sweeps_scale_with_the_budget_and_train_their_centre_once(smd, fitted):
    budget = {"window": 24, "gru_width": 48}
    done = run_experiment(
        "pgat", "smd", smd, parts=["sensitivity"], series=["machine-1-1"], seeds=1, fresh=True, **budget
    )
    centre = Recipe.from_preset("pgat-bigru-nra", budget).settings
    changes = [[(name, own[name]) for name in own if own[name] != centre[name]] for own in fitted]
    assert sorted(map(len, changes)) == [0] + [1] * 16
    assert {own["window"] for own in fitted} == {6, 12, 24, 36, 48}
    assert {own["gru_width"] for own in fitted} == {16, 32, 48, 64, 80}
    assert "Left out: comparison, ablations, robustness." in done.report.cuts
    assert [axes.get_xlabel() for axes in draw(done)["sensitivity"].axes] == ["window", "gru_width", "slope", "noise"]


def test_the_noise_grid_and_its_picture_of_mining(tmp_path, smd, fitted):
    (folder := tmp_path / "own/plant").mkdir(parents=True)
    (machine,) = load_dataset("smd", smd, only=["machine-1-1"])
    names = {"0": "flow", "2": r"cost $\wrong{$", "7": "idle"}
    (folder / "list.txt").write_text("\n".join(names.values()))
    machine.train[0].rename(columns=names).to_csv(folder / "train.csv")
    machine.test[0].readings.rename(columns=names).assign(attack=machine.test[0].labels * 1).to_csv(folder / "test.csv")

    done = run_experiment("conv-gdn", "gdn", folder, skip=["hbos"], seeds=1)
    arms = [(own["convolution"], own["drop_constant"], own["block_rows"]) for own in fitted]
    assert arms == [(False, False, 1), (True, False, 1), (False, True, 10), (True, True, 10)]
    thresholds = {one.method: next(iter(one.traces.values()))["threshold"][0] for one in done.report.outcomes}
    assert len({thresholds[f"pca{mining}, {data}"] for mining in ("", " + mining") for data in ("clean", "noisy")}) == 4
    picture = draw(done)["mining"]
    picture.savefig(io.BytesIO(), format="raw", dpi=20)
    assert [label.get_text() for label in picture.axes[0].get_xticklabels()] == list(names.values())
    assert 2 in picture.axes[0].lines[0].get_xdata()


def test_noise_has_the_power_asked_for_and_differs_from_run_to_run(smd):
    (clean,) = load_dataset("smd", smd, only=["machine-1-1"])
    noisy = with_noise(clean, 10)
    pairs = (clean.train[0], noisy.train[0]), (clean.test[0].readings, noisy.test[0].readings)
    train, test = ((after - before) / np.sqrt((before**2).mean()) for before, after in pairs)
    assert [np.nanmean(train**2), np.nanmean(test**2)] == pytest.approx([0.1, 0.1], rel=0.1)
    assert abs(train["0"].corr(test["0"])) < 0.3


@pytest.mark.parametrize(
    ("paper", "options", "message"),
    [
        ("gat", {}, "no experiment 'gat'"),
        ("gdn", {"parts": ["grid"]}, "Choose from comparison, ablations"),
        ("gdn", {"parts": ["ablations"], "snr_db": [10]}, "--snr has no effect"),
        ("pgat", {"snr_db": [np.nan]}, "--snr must be a number"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_reading(paper, options, message):
    with pytest.raises(InputError, match=message):
        run_experiment(paper, "smd", "nowhere", **options)
