import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import jax
import numpy as np
import pytest

import jgdn
from jgdn import InputError, training
from jgdn.detector import PRESETS
from tests.support import assert_close, plant, small_settings
from tests.training.processes import ROOT, free_address, start

STYLES = ("pmap", "mesh")


def start_jobs(*arguments, devices):
    return start("-m", "tests.training.on_devices", *map(json.dumps, arguments), devices=devices)


def output(process):
    try:
        out, err = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == 0, err
    return out


def results(process):
    return json.loads(output(process).splitlines()[-1])


@pytest.fixture
def coordinator():
    return free_address()


@pytest.fixture(scope="module")
def gradients():
    cases = [(preset, "none", 1) for preset in PRESETS]
    cases += [(preset, style, count) for preset in PRESETS for style in STYLES for count in (2, 3, 4)]
    jobs = [("gradients", dict(zip(("preset", "parallel", "devices"), case, strict=True))) for case in cases]
    return dict(zip(cases, results(start_jobs(jobs, devices=4)), strict=True))


def assert_as_on_one_device(result, devices, alone):
    assert (result[0], alone[0]) == (devices, 1)
    assert np.count_nonzero(alone[1]) > len(alone[1]) / 4
    np.testing.assert_allclose(result[1], alone[1], rtol=1e-3, atol=2e-6)


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("preset", PRESETS)
def test_gradients_and_statistics_equal_those_on_one_device(gradients, preset, style, count):
    assert_as_on_one_device(gradients[preset, style, count], count, gradients[preset, "none", 1])


def test_so_do_those_of_two_processes(gradients, coordinator):
    cases = [{"preset": preset, "parallel": "mesh"} for preset in PRESETS]
    cases.append({"preset": "gdn-official", "parallel": "pmap"})
    hosts = [start_jobs([("gradients", case) for case in cases], coordinator, 2, host, devices=1) for host in (0, 1)]
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(results, hosts))
    for computed in both:
        for case, result in zip(cases, computed, strict=True):
            assert_as_on_one_device(result, 2, gradients[case["preset"], "none", 1])


def test_an_ensemble_trains_and_scores_alike_however_it_is_spread():
    cases = {"parallel": "auto", "devices": 1}, {"parallel": "pmap", "devices": 3}, {"parallel": "mesh"}
    (alone, scores), *others = results(start_jobs([("whole_run", case | {"ensemble": 2}) for case in cases], devices=4))
    assert [alone, *(where for where, _ in others)] == [
        f"cpu backend, {count} of 4 devices (cpu){way}" for count, way in [(1, ""), (3, " by pmap"), (4, " as a mesh")]
    ]
    for _, other in others:
        assert_close(np.array(other), np.array(scores))


def launch(folder, coordinator, host, data, **settings):
    options = [f"--set={name}={value}" for name, value in (small_settings() | {"preset": "gdn"} | settings).items()]
    place = "--coordinator", coordinator, "--hosts", 2, "--host", host, "--timeout", 20
    return start(ROOT / "scripts/train_on_hosts.py", *place, data, "-o", folder / f"{host}.jgdn", *options, devices=1)


@pytest.fixture
def data(tmp_path):
    plant().to_parquet(tmp_path / "train.parquet")
    return tmp_path / "train.parquet"


def test_two_processes_finish_a_training_and_only_the_first_writes(tmp_path, coordinator, data):
    hosts = [launch(tmp_path, coordinator, host, data) for host in (0, 1)]
    assert ["Wrote" in output(host) for host in hosts] == [True, False]
    assert [path.name for path in tmp_path.glob("*.jgdn")] == ["0.jgdn"]
    detector = jgdn.load(tmp_path / "0.jgdn")
    assert "2 of 2 devices (cpu) as a mesh on 2 hosts" in detector.trained_on
    assert detector.history[-1].validation_loss < detector.history[0].validation_loss / 2


@pytest.mark.parametrize("victim", [0, 1])
def test_if_one_is_killed_the_other_ends_with_an_error(tmp_path, coordinator, data, victim):
    hosts = [launch(tmp_path, coordinator, host, data, epochs=10**6, patience=10**6) for host in (0, 1)]
    try:
        assert any(line.startswith("epoch 2/") for line in hosts[0].stderr)
        hosts[victim].kill()
        hosts[1 - victim].communicate(timeout=120)
    finally:
        for host in hosts:
            host.kill()
            host.communicate()
    assert hosts[1 - victim].returncode not in (0, -9)
    assert not list(tmp_path.glob("*.jgdn"))


def test_hosts_with_other_data_are_refused(tmp_path, coordinator, data):
    plant(seed=1).to_parquet(tmp_path / "other.parquet")
    hosts = [launch(tmp_path, coordinator, *given) for given in enumerate([data, tmp_path / "other.parquet"])]
    messages = [host.communicate(timeout=120)[1] for host in hosts]
    assert "Host 1 has other data than host 0" in messages[0]
    assert (hosts[0].returncode, hosts[1].returncode != 0) == (2, True)


@pytest.mark.parametrize(
    ("platform", "work", "members", "expected"),
    [("gpu", 1e8, 1, (1, 1)), ("gpu", 1e8, 6, (6, 6)), ("gpu", 7e10, 1, (3, 1)), ("gpu", 1e12, 2, (8, 2))],
)
def test_auto_takes_only_the_devices_that_pay(monkeypatch, platform, work, members, expected):
    monkeypatch.setattr(jax, "devices", lambda: [SimpleNamespace(platform=platform, process_index=0)] * 8)
    placement = training.place(training.ParallelConfig(), lambda: work, members)
    assert (len(placement.devices), placement.groups) == expected


def test_more_devices_than_there_are_is_refused_in_training_alone():
    config = training.ParallelConfig(parallel="mesh", devices=999)
    with pytest.raises(InputError, match="devices is 999"):
        training.place(config, float)
    assert training.place(config, float, local=True).devices == tuple(jax.local_devices())
