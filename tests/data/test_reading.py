import numpy as np
import pandas as pd
import pytest

from jgdn import InputError
from jgdn.data import ReadingConfig, read_by_schema, write_table
from tests.support import learn

HEADER = "Time,Flow_1,Level,Pump,ATT_FLAG"
ROWS = [f"2024-03-01 10:{minute:02}:00,{minute}.25,{1000 + minute}.5,{minute % 2},0" for minute in range(12)]
VALUES = np.array([[minute + 0.25, 1000.5 + minute, minute % 2] for minute in range(12)])


def lines(*parts):
    return "\n".join(parts) + "\n"


CLEAN = lines(HEADER, *ROWS)
SEMICOLONS = CLEAN.replace(",", ";")
QUOTED = lines(*(",".join(f'"{cell}"' for cell in line.split(",")) for line in [HEADER, *ROWS]))
SPELLINGS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": lines(HEADER, ",m³/h,°C,,", *ROWS).encode("cp1252"),
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": QUOTED.replace(".", ","),
    "grouped by commas": QUOTED.replace('"10', '"1,0').replace('"1,0.25', '"10.25'),
    "grouped by points": SEMICOLONS.replace(".", ",").replace(";10", ";1.0").replace(";1.0,25", ";10,25"),
    "padded": CLEAN.replace(",", " , "),
    "title": lines("Export of line 4, March", "Rows,12", "", HEADER, *ROWS),
    "padded title": lines("Export,,,,", "Rows,12,,,", ",,,,", HEADER, *ROWS),
    "column numbers": lines("0,1,2,3,4", HEADER, *ROWS),
    "spaces": CLEAN.replace("01 10", "01T10").replace(",", "   ").replace("\n", " \n "),
    "spaces and decimal commas": CLEAN.replace("01 10", "01T10").replace(",", " ").replace(".", ","),
    "unit in every cell": CLEAN.replace(".25,", ".25 m³/h,").replace(".5,", ".5°C,"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "group names": lines(",Tank,Tank,Tank,", HEADER, *ROWS),
    "units": lines(HEADER, "UTC,m3/h,mm,-,-", *ROWS),
    "no units": lines(HEADER, ",-,-,-,-", *ROWS),
    "empty rows": lines(HEADER, "", *ROWS[:4], ",,,,", "  ", "", *ROWS[4:], ",,,,"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "totals": lines(HEADER, *ROWS, "Total,69,12072,6,0"),
    "saved index": lines("," + HEADER, *(f"{index},{row}" for index, row in enumerate(ROWS))),
    "comment": lines(HEADER + ",Note", *(row + ',"ok; see\nlog"' for row in ROWS)),
    "percent": CLEAN.replace(".25,", ".25 %,"),
    "states": CLEAN.replace(",1,0\n", ",On,0\n").replace(",0,0\n", ",OFF,0\n"),
    "date and clock": CLEAN.replace("Time", "Date,Time").replace("01 10", "01,10"),
}
REARRANGED = {
    "letter case": lines(HEADER.upper(), *ROWS),
    "historian's path": CLEAN.replace("Flow_1", r"\\server\line 4\Flow_1"),
    "words": CLEAN.replace("Flow_1", "flow 1"),
    "order": lines(*(",".join(line.split(",")[::-1]) for line in [HEADER, *ROWS])),
    "extra column": lines(HEADER + ",New", *(row + ",7" for row in ROWS)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_training_reads_a_file_as_people_save_it(file, spelling):
    schema, series = learn(file(SPELLINGS[spelling]))
    assert (schema.sensors, schema.step) == (("Flow_1", "Level", "Pump"), 60)
    assert np.array_equal(series.values, VALUES)


@pytest.mark.parametrize("spelling", SPELLINGS | REARRANGED)
def test_scoring_reads_it_too(file, spelling):
    schema, _ = learn(file(CLEAN))
    reading = read_by_schema(file((SPELLINGS | REARRANGED)[spelling]), schema, ReadingConfig())
    assert np.array_equal(reading.series.values, VALUES)
    assert list(reading.time) == list(pd.date_range("2024-03-01 10:00", periods=12, freq="min"))


@pytest.mark.parametrize("header", ["", "0,1,2\n"])
def test_a_file_of_bare_numbers_keeps_every_row(file, header):
    _, series = learn(file(header + lines(*(",".join(map(str, row)) for row in VALUES))))
    assert np.array_equal(series.values, VALUES)


@pytest.mark.parametrize("row", [0, 5])
@pytest.mark.parametrize("cell", ["", "Bad", "#N/A", "I/O Timeout", "inf", "about 3"])
def test_a_cell_that_is_no_number_is_a_hole(file, cell, row, caplog):
    _, series = learn(file(CLEAN.replace(f",{row}.25,", f",{cell},")))
    assert np.argwhere(~series.observed).tolist() == [[row, 0]]
    assert np.array_equal(series.values[series.observed], VALUES[series.observed])
    assert ("about 3" in caplog.text) == (cell == "about 3")


@pytest.mark.parametrize("name", ["label", "Attack", "anomaly", "is_anomaly", "Normal/Attack", "att flag"])
def test_a_label_is_never_a_sensor(file, name):
    assert learn(file(CLEAN.replace("ATT_FLAG", name)))[0].sensors == ("Flow_1", "Level", "Pump")


def test_the_user_can_name_the_time_the_label_and_what_to_ignore():
    frame = pd.DataFrame({"tick": np.arange(12) * 5, "a": 1.0, "b": 2.0, "truth": 0})
    schema, _ = learn(frame, time_column="TICK", label_column="truth", ignore="b")
    assert (schema.sensors, schema.time_columns, schema.step) == (("a",), ("tick",), 5)


def test_an_index_may_be_the_time_but_is_never_a_sensor():
    frame, times = pd.DataFrame({"a": np.ones(12)}), pd.date_range("2024-01-01", periods=12, freq="min")
    for index, step in (times, 60), (times.astype(str), 60), (pd.Index(range(12), name="sample"), None):
        schema, _ = learn(frame.set_axis(index))
        assert (schema.sensors, schema.step) == (("a",), step)


def test_a_time_and_one_sensor_with_decimal_commas(file):
    _, series = learn(file(lines("Zeit;Druck", "13.02.2024 10:00;1,5", "13.02.2024 11:00;2,5")))
    assert series.values.tolist() == [[1.5], [2.5]]


def test_an_accent_far_down_a_windows_file_changes_nothing(file):
    schema, series = learn(file(("a,note\n" + "1.5,fine\n" * 150_000 + "2.5,été\n").encode("cp1252")))
    assert (schema.sensors, series.values[-1, 0]) == (("a",), 2.5)


@pytest.mark.parametrize("decimal", ".,")
def test_what_only_shows_far_down_a_file_is_read_as_well(file, decimal):
    rows = [f"{row}{decimal}125;7;" for row in range(3000)]
    rows[2500], rows[2600] = "Scan Off;7;", f'2600{decimal}125;7{decimal}5;"two\nlines"'
    schema, series = learn(file(lines("a;b;note", *rows)))
    expected = np.column_stack([np.arange(3000) + 0.125, np.full(3000, 7.0)])
    expected[2500, 0], expected[2600, 1] = np.nan, 7.5
    assert schema.sensors == ("a", "b")
    np.testing.assert_array_equal(series.values, expected)


def test_line_breaks_in_cells_may_fall_anywhere_in_a_large_file(file):
    note = '"' + "see\nlog " * 20 + '"'
    _, series = learn(file(lines("a,note", *(f"{row}.5,{note}" for row in range(30_000)))))
    assert np.array_equal(series.values[:, 0], np.arange(30_000) + 0.5)


@pytest.mark.parametrize("last", ["3", "Scan Off"])
def test_a_row_of_holes_keeps_its_place(file, last):
    _, series = learn(file(lines("a,b", "1,2", "nan,nan", ",", *["1,2"] * 200, f"3,{last}")))
    assert (len(series), series.observed[1].any()) == (203, False)


def test_masked_entries_are_holes():
    assert learn(np.ma.masked_equal([[1.0, -9.0], [2.0, 3.0]], -9))[1].observed.tolist() == [
        [True, False],
        [True, True],
    ]


def test_a_comma_that_could_be_either_needs_a_setting(file):
    path = file(lines("a,b", '"1,234",1', '"2,500",2'))
    with pytest.raises(InputError, match="decimals or thousands"):
        learn(path)
    assert learn(path, decimal="comma")[1].values[0, 0] == 1.234
    assert learn(path, decimal="point")[1].values[0, 0] == 1234
    assert learn(file(lines("a,b", "1.234,0.5")), decimal="comma")[1].values[0, 0] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows"),
        (lines("a,b", "x,y", "z,w", "u,v"), "no numeric column"),
        (b"\x00\x01\x02\xff" * 50, "not text"),
        (CLEAN + "2024-03-01 10:12:00,1", "has 2 fields"),
        (CLEAN.replace(".", ","), "decimal commas"),
        (CLEAN.replace("1005.5,1,0", '1005.5,1,"0'), "data row 6: a quotation mark is not closed"),
        (CLEAN.replace("Level", "Pump"), "several columns named Pump"),
        (CLEAN.replace("2024-03-01 10:05:00", "soon"), "data row 6: 'soon'"),
        (lines(HEADER, *ROWS[:1] * 12), "11 of 12 rows are late, repeated"),
    ],
)
def test_bad_files_are_refused_with_the_cause(file, content, message):
    with pytest.raises(InputError, match=message):
        learn(file(content))


def test_another_rate_or_width_is_refused(file):
    schema, _ = learn(file(CLEAN))
    with pytest.raises(InputError, match="a row every 1 s, but the training data has one every 60 s"):
        read_by_schema(file(CLEAN.replace(":00,", ",").replace(" 10:", " 10:00:")), schema, ReadingConfig())
    with pytest.raises(InputError, match="2 columns, but the training data had 3"):
        read_by_schema(VALUES[:, :2], schema, ReadingConfig())


def test_written_text_is_never_a_formula(tmp_path):
    write_table(pd.DataFrame({"=a": ["@b,c", "d"], "n": [-1.5, np.nan]}), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == lines("'=a,n", '"\'@b,c",-1.5', '"d",')
