import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from jgdn import InputError
from jgdn.data.datasets import write_simulated
from jgdn.evaluation import blocks_of, evaluate, evaluate_files, store, to_markdown
from jgdn.evaluation.baselines import fit_baseline
from jgdn.evaluation.methods import Method, preset_methods
from jgdn.evaluation.problem import Problem
from jgdn.evaluation.report import figure
from tests.support import plant


@pytest.fixture
def fits(monkeypatch):
    """Notes each fit as it begins."""
    begun, fit = [], Method.fit

    def noted(method, problem, seed):
        begun.append((problem.name, method.name, seed))
        return fit(method, problem, seed)

    monkeypatch.setattr(Method, "fit", noted)
    return begun


def on_smd(folder, baselines=("random", "pca"), **options):
    return evaluate("smd", folder, [], baselines=baselines, seeds=2, **options)


def figures(report):
    return json.loads(report.to_json())["by_run"]


def overall(report, method, name):
    return figure(report.overall["overall"], method, name)


def test_a_mean_over_series_has_a_spread_over_seeds(smd):
    report = on_smd(smd, ["random", "flag-all", "pca"])
    assert overall(report, "flag-all", "f1").mean == pytest.approx((2 * 20 / 170 + 2 * 90 / 240) / 2)
    assert overall(report, "flag-all", "batadal_score").mean == 0.75
    assert [overall(report, "pca", name).mean for name in ("events", "events_found", "top_3")] == [2, 2, 1]
    assert np.isnan([overall(report, "pca", "f1").std, overall(report, "pca", "false_alarms_per_day").mean]).all()
    random = [one.records[one.series]["average_precision"] for one in report.outcomes if one.method == "random"]
    seeds = np.reshape(random, (2, 2)).mean(0)
    assert seeds[0] != seeds[1]
    assert overall(report, "random", "average_precision") == pytest.approx((seeds.mean(), seeds.std(ddof=1)))
    assert list(dataclasses.replace(report, convention="apart").overall) == ["machine-1-1", "machine-1-2"]


def test_the_tables_state_their_cuts_and_put_test_data_last(smd):
    report = on_smd(smd, series=["machine-1-2"], ignore="5")
    page = to_markdown(blocks_of(report))
    parts = "ignore=5", "Only 1 of the folder's 2", "2 of the 28", "## Deployable", "## Root", "TEST DATA", "Adjusted"
    assert sorted(parts, key=page.index) == list(parts)
    assert "| OmniAnomaly | 0.701 | 0.731 | 0.696 | not run |" in page
    content = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert content["overall"]["overall"]["pca"]["deployable"]["f1"]["std"] is None


def test_an_interrupted_run_goes_on_where_it_stopped(smd, fits, monkeypatch):
    whole, plan, fit = on_smd(smd, store=smd.parent / "other"), fits.copy(), Method.fit

    def interrupted(*arguments):
        if len(fits) == 4:
            raise KeyboardInterrupt
        return fit(*arguments)

    fits.clear()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Method, "fit", interrupted)
        on_smd(smd)
    assert figures(on_smd(smd)) == figures(whole)
    assert fits == plan
    assert len(plan) == 6


def test_a_stale_or_damaged_result_is_never_used(smd, fits, monkeypatch):
    def refits(**options):
        fits.clear()
        on_smd(smd, ["flag-all"], store=smd.parent / "store", **options)
        return len(fits)

    def edit(path, old, new):
        path.write_text(path.read_text().replace(old, new, 1))

    assert [refits(), refits()] == [2, 0]
    first, second = (smd.parent / "store").iterdir()
    edit(first, '"events": 1', '"events": 2')
    second.write_text("{")
    assert [refits(), refits(fresh=True), refits(unscored="1")] == [2, 2, 2]
    for part in "train", "test", "test_label", "interpretation_label":
        edit(smd / part / "machine-1-1.txt", *(("0\n", "1\n") if part == "test_label" else ("3", "4")))
        assert refits() == 1
    monkeypatch.setattr(store, "code_digest", lambda package: "edited")
    assert refits() == 2


def test_any_edit_of_the_code_changes_its_digest(tmp_path):
    (tmp_path / "part").mkdir()
    digests = set()
    for code in "limit = 1", "limit = 2", "limit = 1":
        (tmp_path / "part/module.py").write_text(code)
        digests.add(store.code_digest(tmp_path))
    assert len(digests) == 2


def test_own_files_are_pooled_and_may_be_messy():
    train, tests = plant(300), [plant(400, seed, [kind]) for seed, kind in ((1, "offset"), (2, "drift"))]
    options = {"presets": [], "baselines": ["mahalanobis"]}
    report = evaluate_files(train, tests, **options)
    problem = Problem.of_files("", [train], tests, {})
    alarms = np.concatenate([fit_baseline("mahalanobis", problem)(run.series).alarm for run in problem.test])
    labels = pd.concat(tests).label.to_numpy() > 0
    assert overall(report, "mahalanobis", "f1").mean == pytest.approx(f1_score(labels, alarms))
    days = (~labels).sum() * (train.time[1] - train.time[0]) / pd.Timedelta("1D")
    false_alarms = overall(report, "mahalanobis", "false_alarms").mean
    assert false_alarms
    assert overall(report, "mahalanobis", "false_alarms_per_day").mean == pytest.approx(false_alarms / days)

    def messy(run):
        backwards = pd.concat([run, run[-3:]]).sort_index().iloc[::-1, ::-1]
        return backwards.assign(verdict=np.where(backwards.pop("label"), "Attack", "Normal"))

    again = evaluate_files(train, [messy(run) for run in tests], label_column="verdict", **options)
    assert figures(again) == figures(report)


def test_a_method_that_cannot_run_on_a_series_is_marked(smd):
    short = smd / "train/machine-1-1.txt"
    short.write_text("".join(short.read_text().splitlines(keepends=True)[:12]))
    report = on_smd(smd)
    assert [failure[:2] for failure in report.failures] == [("pca", "machine-1-1")]
    assert r"\* pca did not run on machine-1-1" in to_markdown(blocks_of(report))
    with pytest.raises(InputError, match="No method could be evaluated. Too few rows"):
        on_smd(smd, ["pca"], series=["machine-1-1"])


def test_simulated_files_are_called_so_and_stand_beside_no_paper(tmp_path):
    folder = write_simulated("2015-csv", tmp_path / "files", 0.002)
    report = evaluate("swat", folder, [], baselines=["pca"], medians=True)
    page = to_markdown(blocks_of(report))
    assert page.startswith("## Evaluation on simulated")
    assert ("Quoted" in page, json.loads(report.to_json())["quoted_from_papers"]) == (False, {})


def test_a_setting_reaches_the_presets_that_have_it_over_the_papers_sizes():
    gdn, pgat = preset_methods(["gdn", "pgat-bigru-nra"], {"top_k": 4, "slope": 0.5}, "wadi")
    assert (gdn.settings, pgat.settings) == ({"embed_dim": 128, "hidden_dim": 128, "top_k": 4}, {"slope": 0.5})
