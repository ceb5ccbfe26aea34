import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jgdn import InputError
from jgdn.data import ReadingConfig, read_by_schema
from tests.support import learn

TIMES = pd.date_range("2024-03-04 23:54", periods=12, freq="min")
WIDE = pd.DataFrame({"time": TIMES, "flow": np.arange(12) + 0.5, "level": np.arange(12) * 3.0, "pump": [0, 1] * 6})
VALUES = WIDE.iloc[:, 1:].to_numpy()
BY_TAG = WIDE.melt("time", var_name="tag")
BY_TIME = BY_TAG.sort_values("time", kind="stable")
FORMS = {
    "by tag": BY_TAG,
    "by time": BY_TIME,
    "newest first": BY_TAG.sort_values("time", ascending=False, kind="stable"),
    "other names": BY_TIME.set_axis(["Zeit", "Messstelle", "Mittel"], axis=1),
    "quality and units": BY_TIME.assign(Quality=192, Unit=BY_TIME.tag.map({"flow": "l/s", "level": "m", "pump": "m"})),
    "states": BY_TIME.assign(value=BY_TIME.value.mask(BY_TIME.tag == "pump", BY_TIME.value.map({0: "Off", 1: "On"}))),
    "day first": BY_TAG.assign(time=BY_TAG.time.dt.strftime("%d/%m/%Y %H:%M")),
    "date and clock": BY_TIME.assign(date=BY_TIME.time.dt.date, time=BY_TIME.time.dt.time),
    "tags stamped apart": BY_TIME.assign(time=BY_TIME.time - pd.to_timedelta([40, 20, 0] * 12, unit="ms")),
    "sent twice": pd.concat([BY_TIME, BY_TIME[:5]]),
    "padded tags": BY_TIME.assign(tag=BY_TIME.tag + [" ", ""] * 18),
}


@pytest.mark.parametrize("form", FORMS)
def test_long_form_reads_as_the_wide_table(file, form):
    path = file(FORMS[form].to_csv(index=False))
    schema, series = learn(path)
    assert (schema.sensors, schema.step) == (("flow", "level", "pump"), 60)
    assert np.array_equal(series.values, VALUES)
    reading = read_by_schema(path, learn(WIDE)[0], ReadingConfig())
    assert list(reading.time) == list(TIMES)
    assert np.array_equal(read_by_schema(WIDE, schema, ReadingConfig()).series.values, reading.series.values)


@given(st.permutations(range(36)), st.integers(24, 36))
def test_any_subset_in_any_order_pivots_as_pandas_does(order, kept):
    long = BY_TAG.iloc[order[:kept]]
    schema, series = learn(long)
    expected = long.pivot(index="time", columns="tag", values="value")
    np.testing.assert_array_equal(series.values, expected[list(schema.sensors)])


def test_a_reading_of_bad_quality_is_a_hole():
    _, series = learn(BY_TIME.assign(quality=["Good"] * 4 + ["Bad_CommFailure"] + ["Good"] * 31))
    assert np.argwhere(~series.observed).tolist() == [[1, 1]]


@pytest.mark.parametrize("labels", [(0, 1), (None, "leak")])
def test_one_labelled_reading_takes_its_row_out_of_training(labels):
    _, series = learn(BY_TIME.assign(label=[labels[reading == 16] for reading in range(36)]))
    assert np.array_equal(series.values, np.delete(VALUES, 5, axis=0))


def test_times_and_tags_may_be_the_index():
    assert np.array_equal(learn(BY_TAG.set_index(["time", "tag"]))[1].values, VALUES)


def test_a_wide_table_with_such_names_stays_wide():
    assert learn(WIDE.rename(columns={"flow": "value"}).assign(name="north"))[0].sensors == ("value", "level", "pump")
    assert learn(WIDE.iloc[:, :3].set_axis(["time", "signal", "value"], axis=1))[0].sensors == ("signal", "value")
    assert learn(WIDE[["time", "flow"]].assign(note=["a", "b"] * 6))[0].sensors == ("flow",)


def test_an_unclear_long_form_needs_the_settings():
    long = BY_TIME.assign(tag=BY_TIME.tag.map({"flow": 7, "level": 8, "pump": 9}), low=0.0)
    long.columns = ["time", "nummer", "mean", "low"]
    with pytest.raises(InputError, match="set tag_column and value_column"):
        learn(long)
    schema, series = learn(long, tag_column="nummer", value_column="mean")
    assert (schema.sensors, np.array_equal(series.values, VALUES)) == (("7", "8", "9"), True)


def test_two_machines_with_the_same_tags_are_not_mixed():
    with pytest.raises(InputError, match="several readings at one time"):
        learn(pd.concat([BY_TIME.assign(machine="north"), BY_TIME.assign(machine="south", value=-1.0)]))


@pytest.mark.parametrize("times", [pd.date_range("2024-03-01", periods=30, freq="min"), 1_700_000_000 + np.arange(30)])
def test_a_tag_named_like_a_row_of_totals_is_kept(file, times):
    wide = pd.DataFrame({"time": times, "Flow": np.arange(30.0), "Total": np.arange(30.0) + 0.5})
    schema, series = learn(file(wide.melt("time", var_name="tag").to_csv(index=False)))
    assert (schema.sensors, series.values.tolist()) == (("Flow", "Total"), wide.iloc[:, 1:].to_numpy().tolist())
