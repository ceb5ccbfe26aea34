import contextlib
import dataclasses
import gzip
import io
import logging

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jgdn import InputError
from jgdn.data import ReadingConfig, Schema, limits, pieces, read_by_schema, read_pieces, table_writer, write_table
from jgdn.data.across import median, sort_by
from jgdn.data.pieces import Pieces

SENSORS = ("flow", "level")
SCHEMA = Schema(SENSORS, SENSORS, ("time",), "ISO8601", 3600.0, True)
ROWS = 30
# Only the last rows, of the 13th, tell day from month beyond doubt.
HOURS = pd.Series(pd.date_range("2024-03-12", periods=ROWS, freq="h"))
# Over the night when the clocks go back.
BERLIN = pd.Series(pd.date_range("2024-10-26 08:00", periods=ROWS, freq="h", tz="Europe/Berlin"))
SINCE_1970 = (HOURS - pd.Timestamp(0)) // pd.Timedelta("1s")
TIMES = {
    "times": {"time": HOURS},
    "none": {},
    "day first": {"time": HOURS.dt.strftime("%d/%m/%Y %H:%M").str.removesuffix(" 00:00")},
    "month first": {"time": HOURS.dt.strftime("%m/%d/%y %I:%M %p")},
    "offsets": {"time": BERLIN},
    "zone names": {"time": BERLIN.dt.strftime("%d.%m.%Y %H:%M %Z")},
    "clocks go back": {
        "time": pd.date_range("2024-10-27", periods=ROWS, freq="30min", tz="Europe/Berlin")
        .tz_localize(None)
        .to_series(HOURS.index)
    },
    "date and clock": {"date": HOURS.dt.date, "time": HOURS.dt.time},
    "clock": {"time": HOURS.dt.strftime("%H:%M")},
    "seconds": {"time": SINCE_1970},
    "a late fraction": {"time": SINCE_1970 + 0.5 * (HOURS.index == 27)},
    "spreadsheet days": {"time": SINCE_1970 / 86_400 + 25_569},
    "compact": {"time": HOURS.dt.strftime("%Y%m%d%H").astype(int)},
    "another rate": {"time": SINCE_1970[0] + (SINCE_1970 - SINCE_1970[0]) * np.where(HOURS.index < 12, 1, 2)},
}


def messy_frame(random, times):
    def some(share=0.1):
        return random.random(ROWS) < share * random.integers(2)

    frame = pd.DataFrame({**TIMES[times], **{name: random.integers(4, size=ROWS) + 0.5 for name in SENSORS}})
    frame["flow"] = frame.flow.mask(some())
    if random.random() < 0.5:
        frame["level"] = (frame.level.astype(str) + random.choice(["", " bar"])).mask(some(), "Scan Off")
    for name in TIMES[times]:
        frame[name] = frame[name].mask(some(0.05))
    order = np.arange(ROWS)
    order = np.where(some(random.choice([0.1, 0.1, 0.9])), order // 3, order)
    order = np.delete(order, slice(8, 8 + 7 * random.integers(2)))
    return frame.iloc[order[:: random.choice([1, 1, -1])]].reset_index(drop=True)


def in_long_form(random, frame):
    long = frame.melt(list(frame.columns[:-2]), var_name="tag", ignore_index=False)
    long = long.sort_index(kind="stable") if random.random() < 0.6 else long
    long = long.astype({"value": str}).reset_index(drop=True)
    return long if random.random() < 0.5 else long.rename(columns={"tag": "Messstelle", "value": "Mittel"})


def as_text(random, frame):
    separator, line_end = random.choice([",", ";", "\t"]), random.choice(["\n", "\r\n", "\r"])
    if random.random() < 0.3:
        frame = frame.assign(note=random.choice(["", "see\nlog", 'a "b"\n', "\nété", "pipe"], len(frame)))
    text = frame.to_csv(index=False, sep=separator, decimal="," if separator == ";" else ".", lineterminator="\n")
    blank, total = separator * (frame.shape[1] - 1), "Total" + (separator + "1") * (frame.shape[1] - 1)
    lines = text.replace("pipe", '3" pipe').splitlines()
    if "note" not in frame:
        lines.insert(random.integers(5, len(lines)), random.choice(["", blank]))
    lines = ["Line 4", ""] * random.integers(2) + lines + [blank, total, total] * random.integers(2)
    return line_end.join(lines).encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def outcome(read, caplog):
    """What the readings give when they are put together, or the refusal."""
    caplog.clear()
    try:
        readings = list(read())
    except InputError as error:
        return str(error), 0
    in_place = sorted(readings, key=lambda reading: reading.first_row)
    assert [it.first_row for it in in_place] == np.cumsum([0] + [it.length for it in in_place])[:-1].tolist()
    arrays = {name: [getattr(it.series, name) for it in readings] for name in ("values", "observed", "starts")}
    arrays["rows"] = [it.first_row + it.in_use(np.arange(it.length)) for it in readings]
    found = {name: np.concatenate(parts) for name, parts in arrays.items()}
    found["types"] = {(str(it.series.values.dtype), str(getattr(it.time, "dtype", None))) for it in readings}
    found["time"] = [str(time) for it in in_place if it.time is not None for time in it.time]
    return found | {"said": caplog.messages}, len(readings)


@pytest.fixture
def compare(monkeypatch, caplog):
    def compare(path, rows, schema=SCHEMA):
        caplog.set_level(logging.INFO, "jgdn")
        monkeypatch.setattr(pieces, "PIECE_CELLS", 16 * rows)
        whole, _ = outcome(lambda: [read_by_schema(path, schema, ReadingConfig())], caplog)
        together, count = outcome(lambda: read_pieces(path, schema, ReadingConfig()), caplog)
        np.testing.assert_equal(together, whole)
        assert count != 1
        return whole

    return compare


@pytest.mark.parametrize("seed", range(2 * len(TIMES)))
def test_the_pieces_put_together_are_the_whole(file, compare, seed):
    random, times = np.random.default_rng(seed), list(TIMES)[seed % len(TIMES)]
    frame = messy_frame(random, times)
    frame = in_long_form(random, frame) if times != "none" and random.random() < 0.3 else frame
    if (kind := random.random()) < 0.25:
        path = file(frame.to_parquet(row_group_size=7), "data.parquet")
    else:
        path = file(as_text(random, frame)) if kind < 0.9 else file(gzip.compress(as_text(random, frame)), "a.csv.gz")
    schema = dataclasses.replace(SCHEMA, step=1800.0) if times == "clocks go back" else SCHEMA
    compare(path, random.integers(5, 17) * (1 + (len(frame) > ROWS)), schema)


VALUES = np.arange(2 * ROWS, dtype=np.float32).reshape(ROWS, 2)
CLEAN = pd.DataFrame({"time": HOURS, "flow": VALUES[:, 0], "level": VALUES[:, 1]})


@pytest.mark.parametrize("array", [VALUES, np.asfortranarray(VALUES), CLEAN[::-1].to_records(index=False)])
def test_a_saved_array_in_pieces(file, compare, array):
    np.save(content := io.BytesIO(), array)
    assert np.array_equal(compare(file(content.getvalue(), "data.npy"), 12)["values"], VALUES)


@pytest.mark.parametrize("index", [pd.Index(HOURS, name=None), pd.RangeIndex(5, 5 + ROWS, name="time")])
def test_times_that_parquet_keeps_as_the_index(file, compare, index):
    path = file(CLEAN[list(SENSORS)].set_axis(index).to_parquet(), "data.parquet")
    assert compare(path, 12)["time"] == list(map(str, index))


def test_what_the_first_lines_do_not_show(file, compare):
    rows = [f"{1_700_000_000 + 3600 * row}  {row}.5 7" for row in range(400)]
    rows[300], rows[390] = rows[300].replace(" 7", " broken"), "soon 1 2"
    found = compare(file("\n".join(["time flow level", *rows])), 150)
    assert (np.argwhere(~found["observed"]).tolist(), len(found["rows"])) == ([[300, 1]], 399)
    assert "has 4 fields" in compare(file("\n".join(["time flow level", *rows, "1 2 3 4"])), 150)


def test_columns_matched_by_place_are_judged_by_all_their_rows(file, compare):
    frame = CLEAN.assign(flow=CLEAN.flow.astype(str).mask(CLEAN.index < 15, "Scan Off"), note="fine")
    found = compare(file(frame.to_parquet(), "data.parquet"), 12, Schema(("0", "1"), ("0", "1")))
    assert np.array_equal(found["values"][15:], VALUES[15:])


def test_scans_that_are_stamped_apart_stay_whole(file, compare):
    long = CLEAN.melt("time", var_name="tag")
    long["time"] -= pd.to_timedelta(20 * (long.tag == "flow"), unit="ms")
    assert np.array_equal(compare(file(long.to_csv(index=False)), 13)["values"], VALUES)


def test_pieces_have_no_limit_of_rows(file, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CELLS", 16 * 12)
    monkeypatch.setattr(limits, "MOST_ROWS", 20)
    for path in file(CLEAN.to_csv(index=False)), file(CLEAN.melt("time").to_parquet(), "long.parquet"):
        with pytest.raises(InputError, match="more than 20 rows"):
            read_by_schema(path, SCHEMA, ReadingConfig())
        lengths = [reading.length for reading in read_pieces(path, SCHEMA, ReadingConfig())]
        assert (sum(lengths), max(lengths) <= 13) == (ROWS, True)


@given(st.lists(st.lists(st.integers(-9, 9), min_size=1, max_size=20), min_size=1, max_size=4))
def test_median_and_sorting_across_pieces(parts):
    whole = pd.DataFrame({"key": np.concatenate(parts)})
    table = Pieces(part for _, part in whole.groupby(np.repeat(range(len(parts)), list(map(len, parts)))))
    for upper, method in (False, "lower"), (True, "higher"):
        assert median(table.map(lambda part: part.key), upper) == np.quantile(whole.key, 0.5, method=method)
    ordered = list(sort_by(table, "key"))
    assert list(pd.concat(ordered).index) == list(whole.sort_values("key", kind="stable").index)
    assert sum(part.key.nunique() for part in ordered) == whole.key.nunique()


@pytest.mark.parametrize(
    ("times", "spelled"),
    [
        (["2024-03-01", None, "2024-03-02"], ["2024-03-01", "", "2024-03-02"]),
        (["2024-03-01", "2024-03-01 10:00"], ["2024-03-01 00:00:00", "2024-03-01 10:00:00"]),
        (["2024-03-01", "2024-03-01 00:00:00.25"], ["2024-03-01 00:00:00.000", "2024-03-01 00:00:00.250"]),
        ([BERLIN[18], None, BERLIN[19]], ["2024-10-27 02:00:00+02:00", "", "2024-10-27 02:00:00+01:00"]),
    ],
)
def test_pieces_are_written_in_order_with_their_times_alike(tmp_path, times, spelled):
    frame = pd.DataFrame({"time": pd.to_datetime(times, format="ISO8601"), "row": range(len(times))})
    for name in ("out.csv", "out.parquet"):
        with table_writer(tmp_path / name) as write:
            for row in reversed(range(len(frame))):
                write(frame[row : row + 1], row)
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == [f"{time},{row}" for row, time in enumerate(spelled)]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame)


def test_a_failure_leaves_the_earlier_file_and_a_bad_ending_is_refused_at_once(tmp_path):
    write_table(CLEAN, tmp_path / "out.csv")
    with contextlib.suppress(KeyboardInterrupt), table_writer(tmp_path / "out.csv") as write:
        write(CLEAN[:3], 0)
        raise KeyboardInterrupt
    assert [len(pd.read_csv(path)) for path in tmp_path.iterdir()] == [ROWS]
    with pytest.raises(InputError, match="CSV or Parquet"):
        table_writer(tmp_path / "out.xlsx").__enter__()
