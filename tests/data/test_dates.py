import numpy as np
import pandas as pd
import pytest

from jgdn import InputError
from jgdn.data import Clock, ReadingConfig, RowReader, read_by_schema, read_training_runs
from jgdn.data.pieces import Pieces
from jgdn.data.table import Table
from jgdn.data.times import plain_time, read_times

# Over a midnight, on days that could all be months.
TIMES = pd.date_range("2024-03-04 20:00", periods=16, freq="h")


def table(times):
    return pd.DataFrame({"when": times, "a": 1.0})


def learn(times, **settings):
    return read_training_runs([table(times)], ReadingConfig(**settings))[0]


def read(times, schema):
    return read_by_schema(table(times), schema, ReadingConfig())


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%dT%H:%M:%S",
        "%Y/%m/%d %H:%M",
        "%d/%m/%y %H",
        "%m/%d/%y %H",
        "%d.%m.%Y %H:%M:%S",
        " %d/%m/%Y %I:%M:%S %p",
        "%m/%d/%Y %I:%M:%S.%f %p",
        "%d-%b-%y %H:%M",
        "%a, %B %d, %Y %H:%M",
    ],
)
def test_any_usual_spelling_gives_the_same_times(form):
    schema = learn(TIMES.strftime(form))
    assert (schema.step, schema.sensors) == (3600, ("a",))
    assert list(read(TIMES.strftime(form), schema).time) == list(TIMES)


@pytest.mark.parametrize("form", ["%d/%m/%y %H", "%m/%d/%y %H"])
def test_a_single_row_is_read_in_the_training_format(form):
    assert list(read(TIMES[:1].strftime(form), learn(TIMES.strftime(form))).time) == [TIMES[0]]


def test_a_file_that_proves_another_format_is_read_in_that():
    assert list(read(TIMES.strftime("%m/%d/%Y %H"), learn(TIMES.strftime("%d/%m/%Y %H"))).time) == list(TIMES)


def test_a_date_written_as_one_number():
    frame = pd.DataFrame({"time": TIMES.strftime("%Y%m%d%H%M%S").astype(int), "a": 1.0})
    schema, (series,) = read_training_runs([frame], ReadingConfig())
    assert (schema.step, series.starts.sum()) == (3600, 1)


def test_a_spreadsheet_may_leave_out_midnight():
    text = TIMES.strftime("%d/%m/%Y %H:%M").str.removesuffix(" 00:00")
    assert list(read(text, learn(text)).time) == list(TIMES)


def test_an_open_order_is_never_guessed():
    one_day = TIMES[:4].strftime("%d/%m/%Y %H:%M")
    schema = learn(one_day)
    assert (schema.date_format, schema.step) == (None, 3600)
    assert list(read(one_day, schema).time) == list(one_day)

    days_or_months = [f"{day:02}/01/2024" for day in range(1, 13)]
    with pytest.raises(InputError, match="day and month cannot be told apart"):
        learn(days_or_months)
    assert learn(days_or_months, date_format="%d/%m/%Y").step == 86_400


def test_offsets_across_a_clock_change_leave_no_gap_or_repeat():
    times = pd.date_range("2024-10-27", periods=40, freq="10min", tz="Europe/Berlin")
    reading = read(times.astype(str), learn(times.astype(str)))
    assert list(reading.time) == list(times)
    assert reading.series.starts.sum() == 1


@pytest.mark.parametrize(
    ("day", "zone"), [("2024-10-27", "Europe/Berlin"), ("2024-11-03", "US/Central"), ("2025-04-06", "Australia/Sydney")]
)
def test_the_hour_that_local_time_repeats_is_scored(day, zone):
    times = pd.date_range(day, periods=40, freq="10min", tz=zone).tz_localize(None)
    schema = learn(times)
    for given, rows in (times, range(40)), (times[::-1], range(39, -1, -1)):
        reading = read(given, schema)
        assert (list(reading.in_use(np.arange(40))), reading.series.starts.sum()) == (list(rows), 1)
    clock, reader = Clock(schema.step, True), RowReader(schema, ReadingConfig())
    assert [clock.advance(reader.read(["a"], [1.0], time).moment) for time in times] == [False] * 40
    # On any other night, or in UTC, the hour was sent twice.
    for other in times + pd.Timedelta("14D"), times.tz_localize("UTC"):
        assert len(read(other, schema).series) == 34


def test_nanoseconds_keep_their_digits(file):
    cells = SINCE_1970 * 10**9 + 1
    path = file(pd.DataFrame({"time": cells, "a": 1.5}).to_csv(index=False))
    assert list(read_by_schema(path, learn(TIMES), ReadingConfig()).time) == list(cells)


def test_a_gap_is_more_than_five_steps():
    seconds = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.cumsum([1, 1, 1, 5, 1, 6, 1, 1]), unit="s")
    assert list(np.flatnonzero(read(seconds, learn(seconds)).series.starts)) == [0, 5]


@pytest.mark.parametrize("form", ["%H:%M", "%I:%M:%S %p"])
def test_a_clock_without_a_date_runs_over_midnight(form):
    clock = TIMES.strftime(form)
    assert learn(clock).step == 3600
    assert read(clock, learn(clock)).rows is None


def test_a_clock_without_a_date_may_run_newest_first():
    clock = TIMES.strftime("%H:%M")
    assert list(read(clock[::-1], learn(clock)).rows) == list(range(16))[::-1]


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S %Z", "%d.%m.%Y %H:%M %Z"])
def test_zone_names_across_a_clock_change_leave_no_gap_or_repeat(form):
    times = pd.date_range("2024-10-27", periods=40, freq="10min", tz="Europe/Berlin")
    assert list(read(times.strftime(form), learn(times.strftime(form))).time) == list(times)


GAPPED = TIMES.delete(slice(4, 11))
SINCE_1970 = (GAPPED - pd.Timestamp(0)) // pd.Timedelta("1s")


@pytest.mark.parametrize(
    "cells",
    [
        SINCE_1970,
        SINCE_1970 * 1000,
        SINCE_1970 * 10**9,
        (GAPPED - pd.Timestamp("1899-12-30")) / pd.Timedelta("1D"),
        GAPPED.strftime("%Y%m%dT%H%M%S"),
        GAPPED.strftime("%Y%m%d%H%M"),
    ],
    ids=["seconds", "milliseconds", "nanoseconds", "spreadsheet", "basic ISO", "digits"],
)
def test_times_as_numbers_show_the_same_rate_and_gaps(file, cells):
    path = file(pd.DataFrame({"time": cells, "a": 1.5}).to_csv(index=False))
    assert read_training_runs([path], ReadingConfig())[0].step == 3600
    reading = read_by_schema(path, learn(TIMES), ReadingConfig())
    assert list(np.flatnonzero(reading.series.starts)) == [0, 4]


def test_a_clock_that_lost_its_hours():
    times = pd.date_range("2017-10-13 22:00", periods=30, freq="10min").append(
        pd.date_range("2017-10-17 03:35", periods=9, freq="10min")
    )
    frame = pd.DataFrame({"Date": times.strftime("%m/%d/%y"), "Time": times.strftime("%M:%S.0"), "a": 1.0})
    schema, (series,) = read_training_runs([frame], ReadingConfig())
    assert (schema.step, len(series), list(np.flatnonzero(series.starts))) == (600, 39, [0, 30])
    assert len(read_training_runs([frame.drop([7, 8, 9])], ReadingConfig())[1][0]) == 36


@pytest.mark.parametrize("settings", [{}, {"date_format": "%m/%d/%y"}])
def test_such_a_clock_under_days_that_could_be_months(settings):
    times = pd.date_range("2017-10-09 18:00", "2017-10-11 18:00", freq="10min")
    frame = pd.DataFrame({"Date": times.strftime("%m/%d/%y"), "Time": times.strftime("%M:%S.0"), "a": 1.0})
    schema, (series,) = read_training_runs([frame], ReadingConfig(**settings))
    assert (schema.step, len(series), series.starts.sum()) == (600, len(times), 1)


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("cell", ["17", 2.5, "1700000000", 1_700_000_000_123, "1700000000.25", "45000.5", "7:05:09.5"])
def test_the_short_cut_for_one_plain_time_agrees_with_the_full_rules(cell, dated):
    table = Table(pd.DataFrame([[cell]]), ["time"], "The row")
    full = read_times(table, Pieces([table.frame]), None, None, dated).of_piece(0)
    assert plain_time(cell, dated) == (full.shown[0], full.seconds[0], full.dated)
    assert plain_time("2024030110", dated) is None
