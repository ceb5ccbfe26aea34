import tarfile

import numpy as np
import pandas as pd
import pytest

import jgdn
from jgdn.data.datasets import load_dataset
from jgdn.detector import PRESETS
from jgdn.evaluation import average_precision, measure
from tests.support import shared_file


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("batadal", "tep"):
        with tarfile.open(shared_file(f"data/{name}.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
    return folder


def test_gdn_finds_the_batadal_attacks(unpacked, optimised):
    folder = unpacked / "batadal"
    _, test = load_dataset("batadal", folder)[0].test
    detector = jgdn.fit(folder / "BATADAL_dataset03.csv", "gdn", epochs=20)
    assert (len(detector.sensors), detector.schema.date_format, detector.schema.step) == (43, "%d/%m/%y %H", 3600)
    score = detector.score(folder / "BATADAL_test_dataset.csv").score
    assert average_precision(test.labels, score) >= 0.35
    np.testing.assert_array_equal(detector.score(test.readings).score, score)
    np.testing.assert_array_equal(detector.score(test.readings[:700]).score, score[:700])
    assert detector.score(folder / "BATADAL_dataset04.csv").time.iloc[0] == pd.Timestamp("2016-07-04")


def test_default_meets_its_targets_on_batadal(unpacked, optimised):
    (dataset,) = load_dataset("batadal", unpacked / "batadal")
    test, detector = dataset.test[1], jgdn.fit(dataset.train)
    result = detector.score(test.readings)
    figures = measure(test.labels, result.score, result.alarm)
    assert figures.average_precision >= 0.85
    assert figures.f1 >= 0.8
    assert (figures.events_found, figures.batadal_score >= 0.95) == (7, True)


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_flags_tep_fault_6_and_is_quiet_before_it(unpacked, preset, copies, request):
    # One copy is too little work for optimising to pay.
    if copies > 1:
        request.getfixturevalue("optimised")
    normal, faulty = (np.loadtxt(unpacked / "tep" / name) for name in ("d00_te.dat", "d06_te.dat"))
    # At the paper's width this one takes minutes on two cores.
    narrower = {"gru_width": 16, "epochs": 10} if preset == "pgat-bigru-nra" else {}
    result = jgdn.fit(np.tile(normal, (copies, 1)), preset, **narrower).score(faulty)
    before = result.alarm[:160][np.isfinite(result.score[:160])]
    assert len(before) >= 60
    assert before.mean() <= 0.05
    assert result.alarm[160:].mean() >= 0.95
