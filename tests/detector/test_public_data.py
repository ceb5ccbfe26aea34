import tarfile

import pandas as pd
import pytest

import jgdn
from benchmarks.batadal import TEST_ATTACKS, average_precision
from tests.support import shared_file


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("batadal",):
        with tarfile.open(shared_file(f"data/{name}.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
    return folder


def test_gdn_finds_the_batadal_attacks(unpacked):
    folder = unpacked / "batadal"
    attacks = pd.read_csv(folder / "attacks.csv").query("file == 'BATADAL_test_dataset.csv'")
    assert tuple(zip(attacks.first_row, attacks.last_row, strict=True)) == TEST_ATTACKS

    detector = jgdn.fit(folder / "BATADAL_dataset03.csv", "gdn")
    assert (len(detector.sensors), detector.schema.date_format, detector.schema.step) == (43, "%d/%m/%y %H", 3600)
    assert average_precision(detector.score(folder / "BATADAL_test_dataset.csv").score) >= 0.35
    assert detector.score(folder / "BATADAL_dataset04.csv").time.iloc[0] == pd.Timestamp("2016-07-04")
