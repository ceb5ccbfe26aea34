import numpy as np
import pytest

from jgdn.data import simulate


@pytest.fixture
def smd(tmp_path):
    """Two small machines in the layout of the Server Machine Dataset, with a step in sensor 2 as their one event."""
    for seed, (machine, step) in enumerate({"machine-1-1": (60, 80), "machine-1-2": (30, 120)}.items()):
        values, labels = simulate(650, 38, seed=seed).values, np.zeros(150)
        values[:, 7], labels[slice(*step)] = 0, 1
        values[500:, 2] += 20 * np.ptp(values[:, 2]) * labels
        for part, content in {"train": values[:500], "test": values[500:], "test_label": labels}.items():
            (tmp_path / "smd" / part).mkdir(parents=True, exist_ok=True)
            np.savetxt(tmp_path / "smd" / part / f"{machine}.txt", content, "%.6g", ",")
        (causes := tmp_path / "smd/interpretation_label").mkdir(exist_ok=True)
        (causes / f"{machine}.txt").write_text("{}-{}:3".format(*step))
    return tmp_path / "smd"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """An empty store for each test."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
