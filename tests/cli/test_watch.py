import dataclasses
import io
import json
import os
import random
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from tests.support import plant, small_detector


@pytest.fixture
def watch(run, monkeypatch):
    def watch(text, options="", encoding="utf-8"):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding))))
        status, out, err = run(f"watch m.jgdn {options}")
        return status, [json.loads(line) for line in out.splitlines()], err

    return watch


LIVE = plant(80, seed=1).drop(columns="label")
LIVE.loc[40:59, "T1_LEVEL"] += 300


def scores_of(answers):
    return np.array([answer["score"] for answer in answers if "error" not in answer], float)


@pytest.mark.parametrize(
    "text",
    [
        LIVE.to_csv(index=False),
        LIVE.to_csv(index=False, lineterminator="\r"),
        "\ufeffPlant export\r\n\r\n" + LIVE.rename(columns=str.lower).iloc[:, ::-1].to_csv(lineterminator="\r\n\r\n"),
        LIVE.assign(time=LIVE.time + pd.Timedelta(days=20)).to_csv(
            sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S"
        ),
        LIVE.assign(time=(LIVE.time - pd.Timedelta(minutes=5)).dt.time).to_csv(sep="\t", index=False).rstrip(),
        LIVE.assign(time=45_000 + np.arange(80) / 8640).to_csv(index=False),
        LIVE.assign(T1_PRESSURE=LIVE.T1_PRESSURE.astype(str) + " bar").to_csv(quoting=1),
        LIVE.drop(columns="time").to_csv(index=False, header=False, sep=" "),
        "Exported,today\n,Tank,Tank,Tank,Pump,Pump,Pump\n" + LIVE.to_csv(index=False),
    ],
    ids=["plain", "returns", "title", "commas", "midnight", "serial", "units", "bare", "groups"],
)
def test_watch_scores_as_detect_does_however_the_rows_are_written(watch, text):
    status, answers, _ = watch(text)
    expected = small_detector().score(LIVE)
    assert (status, [answer["alarm"] for answer in answers]) == (0, expected.alarm.tolist())
    np.testing.assert_allclose(scores_of(answers), expected.score, rtol=1e-3, atol=1e-3)
    assert all(("suspects" in answer) == answer["alarm"] for answer in answers)
    assert "T1_LEVEL" in [answer["suspects"][0]["sensor"] for answer in answers if answer["alarm"]]


def test_watch_answers_bad_and_repeated_rows_and_goes_on_from_its_state(watch):
    header, *rows = LIVE.to_csv(index=False).splitlines(keepends=True)
    bad = ["1,2\n", header, rows[3], "soon" + rows[30][19:], rows[30][19:], 'x,"\n']
    _, first, _ = watch("".join([header, *rows[:30], *bad, *rows[30:50]]), "--state s")
    assert [answer["line"] for answer in first if "error" in answer] == list(range(32, 38))
    _, second, _ = watch("".join([header, *rows[40:]]), "--state s")
    assert ["error" in answer for answer in second] == [True] * 10 + [False] * 30
    np.testing.assert_array_equal(scores_of(first + second), scores_of(watch("".join([header, *rows]))[1]))

    small_detector().with_alarms(false_alarm_share=0.1).save("m.jgdn")
    status, answers, err = watch(header + rows[0], "--state s")
    assert (status, answers, "belongs to another model" in err) == (2, [], True)


def test_watch_names_silent_and_unreadable_sensors_and_mutes_shelved_ones(watch):
    frame = LIVE.assign(T1_VALVE=LIVE.T1_VALVE.astype(object).mask(LIVE.index >= 20, "Bad"))
    frame.loc[15, "T1_VALVE"] = "jammed"
    _, answers, _ = watch(frame.to_csv(index=False), "--shelve t1_level")
    assert answers[15]["unreadable"] == ["T1_VALVE"]
    assert [answer.get("silent") for answer in answers] == [None] * 30 + [["T1_VALVE"]] * 50
    assert all(suspect["sensor"] != "T1_LEVEL" for answer in answers for suspect in answer.get("suspects", []))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_watch_finds_names_in_either_encoding(watch, encoding):
    detector, names = small_detector(), ("Füllstand °", *small_detector().sensors[1:])
    schema = dataclasses.replace(detector.schema, columns=names, sensors=names)
    dataclasses.replace(detector, schema=schema).save("m.jgdn")
    _, answers, _ = watch(LIVE.set_axis(["time", *names], axis=1).to_csv(index=False), encoding=encoding)
    assert answers[42]["suspects"][0]["sensor"] == names[0]


def test_one_time_far_in_the_future_does_not_make_every_later_row_late(watch):
    _, answers, _ = watch(LIVE.to_csv(index=False).replace("2024-01-01 00:01:40", "2124-01-01 00:01:40"))
    assert not any("error" in answer for answer in answers)
    assert answers[-1]["score"] is not None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", "", "No header"),
        (LIVE.drop(columns="T1_SPEED").to_csv().replace("\n", "\n,,m,m\n", 1), "", "lacks the sensor T1_SPEED."),
        (LIVE.to_csv(date_format="%d/%m/%Y %H:%M:%S").replace("01/01", "02/01"), "", "Set date_format"),
        (LIVE[::6].to_csv(), "", "a row every 60 s"),
        (LIVE.to_csv(), "--shelve T9", "lacks the shelved sensor T9"),
        (LIVE.to_csv(), "--state test.csv", "damaged or no jgdn stream"),
    ],
    ids=["empty", "column", "dates", "rate", "shelve", "state"],
)
def test_watch_stops_at_what_no_later_row_can_mend(watch, text, options, message):
    status, _, err = watch(text, options)
    assert (status, message in err) == (2, True), err


def test_watch_goes_on_when_the_disk_is_full_and_the_earlier_state_stays_whole(watch, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    watch(LIVE[:40].to_csv(), "--state s")
    earlier = (tmp_path / "s").read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    status, answers, err = watch(LIVE[40:].to_csv(), "--state s")
    assert (status, len(answers), "No space left" in err, (tmp_path / "s").read_bytes()) == (0, 40, True, earlier)


def test_watch_answers_each_row_at_once_and_survives_kills_at_random_moments(watch):
    header, *rows = LIVE.to_csv(index=False).splitlines(keepends=True)
    command, chance, scores = [sys.executable, "-m", "jgdn", "watch", "m.jgdn", "--state", "s"], random.Random(0), {}

    def note(answers):
        # Only the row that a kill cut short can be answered twice, and then alike.
        for answer in (answer for answer in answers if "error" not in answer):
            assert scores.setdefault(answer["line"], answer["score"]) == answer["score"]

    for answered in (20, 45):
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
            process.stdin.write(header)
            for row in rows[:answered]:
                process.stdin.write(row)
                note([json.loads(process.stdout.readline())])
            process.stdin.write(rows[answered])
            time.sleep(chance.uniform(0, 0.004))
            process.kill()
            note(map(json.loads, process.stdout))
    last = watch("".join([header, *rows]), "--state s")[1]
    note(last)
    assert sum("error" in answer for answer in last) in (44, 45, 46)
    in_order = np.array([scores[line] for line in range(2, len(rows) + 2)], float)
    np.testing.assert_allclose(in_order, small_detector().score(LIVE).score, 1e-3, 1e-3)
