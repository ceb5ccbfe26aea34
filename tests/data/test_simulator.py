import numpy as np
import pytest

from jgdn.data import FAULT_KINDS, simulate


@pytest.mark.parametrize("sensors", [1, 5, 51])
def test_any_size_repeats_by_seed_and_no_sensor_is_constant(sensors):
    run = simulate(300, sensors)
    assert run.values.shape == (300, len(set(run.sensors))) == (300, sensors)
    assert (np.ptp(run.values, axis=0) > 0).all()
    assert np.array_equal(run.values, simulate(300, sensors).values)
    assert not np.array_equal(run.values, simulate(300, sensors, seed=1).values)


def test_a_tank_level_follows_its_flows_and_is_held():
    frame = simulate(3000, 8).to_frame()
    balance = (frame.T1_INFLOW - frame.T1_OUTFLOW).rolling(10).sum()
    assert balance.corr(frame.T1_LEVEL.diff(10)) > 0.95
    assert frame.T1_LEVEL.between(300, 750).all()


@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_a_fault_changes_its_sensor_where_it_is_labelled(kind):
    clean, faulty = simulate(800, 16), simulate(800, 16, [kind])
    (fault,) = faulty.faults
    changed, cause = clean.values != faulty.values, faulty.sensors.index(fault.sensor)
    assert changed[faulty.labels, cause].all()
    assert not changed[: fault.start_row].any()
    # Only a fault of the plant itself reaches other sensors and outlasts its label.
    assert (changed.sum() > faulty.labels.sum()) == (kind == "broken_relation")
