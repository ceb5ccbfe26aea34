import io
import json
import os
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jgdn
from tests.support import assert_same, plant, small_detector


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "m.jgdn"
    small_detector().save(path)
    return path


def rewritten(saved, name, content):
    path = saved.with_name("changed.jgdn")
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return path


def test_numpy_alone_reads_the_documented_contents(saved):
    contents = np.load(saved)
    schema = json.loads(contents["model.json"])["schema"]
    assert (schema["time_columns"], schema["step"], schema["sensors"][0]) == (["time"], 10, "T1_LEVEL")
    assert contents["variables/graph/sources"].shape == (6, 4)
    assert contents["alarm/threshold"] == small_detector().threshold


@given(share=st.floats(0, 0.999))
def test_a_cut_off_file_is_refused(saved, share):
    whole, path = saved.read_bytes(), saved.with_name("cut.jgdn")
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(jgdn.InputError, match="cut off"):
        jgdn.load(path)


@given(place=st.randoms(use_true_random=False))
def test_a_flipped_byte_is_refused_or_harmless(saved, place):
    content, path = bytearray(saved.read_bytes()), saved.with_name("flipped.jgdn")
    content[place.randrange(len(content))] ^= 0xFF
    path.write_bytes(content)
    try:
        loaded = jgdn.load(path)
    except jgdn.InputError:
        return
    assert_same(loaded.score(plant(50)).score, small_detector().score(plant(50)).score)


def test_a_newer_format_is_refused(saved):
    with pytest.raises(jgdn.InputError, match="format 99, from a newer jgdn"):
        jgdn.load(rewritten(saved, "model.json", '{"version": 99}'))


@pytest.mark.parametrize("array", [np.zeros((2, 2)), np.array([{}], object)], ids=["shape", "pickle"])
def test_wrong_arrays_are_refused(saved, array):
    np.save(buffer := io.BytesIO(), array)
    with pytest.raises(jgdn.InputError, match="damaged"):
        jgdn.load(rewritten(saved, "variables/params/embedding.npy", buffer.getvalue()))


def test_a_failed_save_leaves_the_earlier_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "m.jgdn").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        small_detector().save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
