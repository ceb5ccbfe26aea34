import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jgdn
from tests.support import plant, small_detector, small_settings

SMALL = " ".join(f"--set {name}={value}" for name, value in small_settings().items())


def in_new_process(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=os.environ | environment)


def test_train_then_detect_agrees_with_python(run, tmp_path):
    status, out, err = run(f"train train.parquet -o new.jgdn --preset gdn {SMALL}")
    assert (status, out.startswith("Wrote new.jgdn")) == (0, True)
    assert all(word in err for word in ("backend", "epoch 6/6", "windows/s"))

    expected = small_detector().score("test.csv")
    assert run("detect new.jgdn test.csv -o s.csv --incidents i.json")[0] == 0
    assert run("detect new.jgdn test.csv -o s.parquet")[0] == 0
    for scores in (
        pd.read_csv("s.csv", parse_dates=["time"], dtype={"score": "float32"}),
        pd.read_parquet("s.parquet"),
    ):
        pd.testing.assert_frame_equal(scores, expected.to_frame(), check_dtype=False)
    assert (tmp_path / "s.csv").read_text().startswith("time,score,alarm\n2024-01-01 00:00:00,,0\n")
    strongest = max(json.loads((tmp_path / "i.json").read_text()), key=lambda incident: incident["peak_score"])
    assert 200 <= strongest["start_row"] <= 200 + small_detector().lag
    assert strongest["suspects"][0]["sensor"] == "T1_LEVEL"


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_detect_in_small_pieces_gives_what_python_gives_for_the_whole(run, tmp_path, monkeypatch, order):
    frame = plant(700, seed=1, faults=["offset", "drift"])
    frame.loc[40:130, "T1_VALVE"] = np.nan
    frame.iloc[[*range(300), *range(220, 300), *range(330, 700)][::order]].to_csv("rough.csv", index=False)
    whole = small_detector().score("rough.csv")
    monkeypatch.setattr("jgdn.data.pieces.PIECE_CELLS", 16 * 31)
    assert len(list(small_detector().score_in_pieces("rough.csv"))) > 10

    status, out, _ = run("detect m.jgdn rough.csv -o s.parquet --incidents i.json")
    assert (status, "T1_VALVE (2024-01-01 00:06:40 to 2024-01-01 00:21:40)" in out) == (0, True)
    pd.testing.assert_frame_equal(pd.read_parquet("s.parquet"), whole.to_frame())
    incidents = json.loads((tmp_path / "i.json").read_text())
    assert incidents == json.loads(json.dumps(list(map(dataclasses.asdict, whole.incidents)), default=str))
    assert {"T1_LEVEL", "T1_PRESSURE"} <= {incident["suspects"][0]["sensor"] for incident in incidents}
    for incident in incidents:
        assert whole.alarm[[incident["start_row"], incident["end_row"]]].all()
        assert whole.score[incident["peak_row"]] == incident["peak_score"]
        assert incident["start_time"] <= str(whole.time[incident["peak_row"]]) <= incident["end_time"]


@pytest.mark.parametrize("preset", ["conv-gdn", "pgat-bigru-nra"])
def test_the_other_papers_work_through_the_commands(run, tmp_path, preset):
    settings = " ".join(f"--set {name}={value}" for name, value in small_settings(preset).items())
    assert run(f"train train.parquet -o new.jgdn --preset {preset} {settings}")[0] == 0
    assert run("detect new.jgdn test.csv -o s.csv --incidents i.json --report r.html")[0] == 0
    assert ('id="embeddings"' in (tmp_path / "r.html").read_text()) == (preset == "conv-gdn")
    assert run("inspect new.jgdn --graph g.csv")[0] == 0
    assert set(pd.read_csv("g.csv").target) == set(jgdn.load("new.jgdn").sensors)
    assert np.allclose(pd.read_csv("s.csv").score, jgdn.load("new.jgdn").score("test.csv").score, equal_nan=True)
    assert any(incident["end_row"] >= 200 for incident in json.loads((tmp_path / "i.json").read_text()))


def test_update_sets_a_rate_recalibrates_and_trains_further(run):
    before = small_detector()
    assert run("update m.jgdn -o rate.jgdn --set false_alarm_share=0.1 --set shortest_alarm=2")[0] == 0
    assert jgdn.load("rate.jgdn").threshold == before.with_alarms(false_alarm_share=0.1, shortest_alarm=2).threshold
    assert jgdn.load("rate.jgdn").threshold < before.threshold
    assert run("update m.jgdn test.csv -o newer.jgdn")[0] == 0
    assert jgdn.load("newer.jgdn").threshold == before.recalibrated("test.csv").threshold != before.threshold
    assert run("update m.jgdn train.parquet --train --set epochs=1 -o further.jgdn")[0] == 0
    assert jgdn.load("further.jgdn").history[0].train_loss < before.history[0].train_loss / 2


def test_options_override_the_config_file(run, tmp_path):
    (tmp_path / "c.toml").write_text('preset = "gdn"\nseed = 4\nepochs = 9\npatience = 3\n')
    assert run(f"train train.parquet -o new.jgdn --config c.toml {SMALL} --set epochs=1 --seed 2")[0] == 0
    settings = jgdn.load("new.jgdn").settings
    assert (settings["epochs"], settings["patience"], settings["seed"]) == (1, 3, 2)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train nothing.csv -o m.jgdn", "nothing.csv: no such file"),
        ("train short.csv -o m.jgdn", "Too few rows"),
        ("update m.jgdn -o new.jgdn", "Name newer normal data"),
        ("update m.jgdn -o m.jgdn --set hysteresis=0.5", "also an input"),
        ("update m.jgdn -o new.jgdn --set window=9", "takes a new model"),
        ("train words.csv -o m.jgdn", "no numeric column"),
        ("train test.csv -o m.jgdn --set windw=3", "Did you mean 'window'"),
        ("train test.csv -o m.jgdn --set epochs", "KEY=VALUE"),
        ("train test.csv -o m.jgdn --preset gnd", "no preset 'gnd'"),
        ("train test.csv -o m.jgdn --config words.csv", "not valid TOML"),
        ("train test.csv -o m.jgdn --config nothing.toml", "nothing.toml: No such file"),
        (f"train test.csv -o m.jgdn {SMALL} --set learning_rate=1e30", "stopped being finite"),
        ("train test.csv -o test.csv", "also an input"),
        ("train test.csv -o nowhere/m.jgdn", "does not exist"),
        ("detect m.jgdn lacking.csv -o s.csv", "lacks the sensor T1_VALVE"),
        ("detect cut.jgdn test.csv -o s.csv", "cut off"),
        ("detect nothing.jgdn test.csv -o s.csv", "no such model"),
        ("detect m.jgdn cut.parquet -o s.csv", "cut.parquet cannot be read"),
        ("detect m.jgdn test.csv -o m.jgdn", "also an input"),
        ("detect m.jgdn test.csv -o s.xlsx", "End the name in .csv or .parquet"),
        ("detect m.jgdn test.csv -o s.csv --set window=3", "Scoring has no setting 'window'"),
        ("inspect cut.jgdn", "cut off"),
        ("inspect nothing.csv", "no such file"),
        ("inspect test.csv --set shet=a", "Did you mean 'sheet'"),
        ("train . -o new.jgdn", "is a folder, and holds none of swat"),
        ("detect m.jgdn test.csv -o s.csv --report s.csv", "named for two outputs"),
        ("detect m.jgdn test.csv -o s.csv --report test.csv", "also an input"),
        ("inspect test.csv --graph g.csv", "only a model has a graph"),
        ("demo -o .", "test.csv exists"),
    ],
)
def test_bad_input_gives_status_2_and_changes_no_file(run, tmp_path, command, message):
    plant(12).to_csv("short.csv", index=False)
    plant(50).drop(columns="T1_VALVE").to_csv("lacking.csv", index=False)
    (tmp_path / "words.csv").write_text("name,place\n" + "pump,north\nvalve,south\n" * 40)
    for name, whole in ("cut.jgdn", "m.jgdn"), ("cut.parquet", "train.parquet"):
        (tmp_path / name).write_bytes((tmp_path / whole).read_bytes()[:900])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    status, out, err = run(command)
    assert (status, out) == (2, "")
    assert message in err.splitlines()[-1]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_inspect_tells_what_a_table_holds(run):
    frame = plant(60).assign(FIXED=3.0, PUMP=["on", "off"] * 30, DEAD="Bad", NOTE="fine", label=[1] * 6 + [0] * 54)
    frame.iloc[[*range(20), 19, *range(40, 60)]].to_csv("odd.csv", sep=";", decimal=",")
    status, out, _ = run("inspect odd.csv")
    facts = {name: fact.strip() for name, _, fact in (line.partition(":") for line in out.splitlines())}
    assert status == 0
    assert "separated by ';'; decimal comma" in facts["Read as"]
    assert facts["Span"] == f"{frame.time[0]} to {frame.time[59]}"
    assert (facts["Rows"], facts["Late or repeated rows"], facts["Rate"]) == ("41", "1", "a row every 10 s")
    assert facts["Gaps"] == f"1; the longest is 0:03:30, after {frame.time[19]}"
    assert (facts["Constant"], facts["Empty"]) == ("FIXED", "DEAD")
    assert ("PUMP" in facts["Discrete"], "NOTE (text)" in facts["Ignored"]) == (True, True)
    assert "6 anomalous rows (15.00%)" in facts["Labels"]


def test_inspect_tells_what_a_model_holds(run):
    status, out, _ = run("inspect m.jgdn")
    rows, model = [line.split() for line in out.splitlines()], small_detector()
    assert (status, ["Threshold:", f"{model.threshold:.4g}"] in rows, ["embed_dim", "8"] in rows) == (0, True, True)
    level = next(row for row in rows if row[:2] == ["T1_LEVEL", "yes"])
    assert float(level[2]) == pytest.approx(plant().T1_LEVEL.min(), rel=1e-4)


def test_detect_takes_settings_for_its_file_and_counts_late_rows(run):
    late = plant(50).iloc[[*range(30), 10, *range(30, 50)]]
    with pd.ExcelWriter("book.xlsx", engine="xlsxwriter") as book:
        plant(50).to_excel(book, sheet_name="March", index=False)
        late.to_excel(book, sheet_name="April", index=False)
    assert "several sheets: March, April. Set sheet" in run("detect m.jgdn book.xlsx -o s.csv")[2]
    assert "late, repeated or without a time: 1." in run("detect m.jgdn book.xlsx -o s.csv --set sheet=april")[1]
    expected = np.insert(small_detector().score(plant(50)).score, 30, np.nan)
    np.testing.assert_allclose(pd.read_csv("s.csv").score, expected, atol=1e-4)


def test_a_data_sets_folder_stands_in_for_its_files(run, tmp_path):
    (folder := tmp_path / "official").mkdir()
    (folder / "list.txt").write_text("\n".join(small_detector().sensors))
    for name, frame in ("train", plant()), ("test", plant(400, seed=1, faults=["offset"])):
        frame.drop(columns="time").rename(columns={"label": "attack"}).to_csv(folder / f"{name}.csv")
    assert "400 rows, 1 events" in run("inspect official")[1]
    assert run(f"train official -o new.jgdn --preset gdn {SMALL}")[0] == 0
    assert run("detect new.jgdn official -o s.csv")[0] == 0
    np.testing.assert_allclose(pd.read_csv("s.csv").score, jgdn.load("new.jgdn").score("test.csv").score, atol=1e-4)
    assert "also an input" in run("detect new.jgdn official -o official/test.csv")[2]


def test_names_stay_text_in_the_terminal(run):
    plant(50).rename(columns={"T1_VALVE": "[red]T1_VALVE\x1b[2J"}).to_csv("odd.csv", index=False)
    assert r"[red]T1_VALVE\x1b[2J" in run("detect m.jgdn odd.csv -o s.csv")[2]


def test_the_demo_finds_what_it_planted(run, optimised):
    status, out, _ = run("demo -o out")
    assert (status, "missed" in out, "simulated" in out) == (0, False, True)
    assert run("detect out/model.jgdn out/test.csv -o again.csv")[0] == 0
    scores, labels = pd.read_csv("out/scores.csv"), pd.read_csv("out/test.csv").label
    assert scores.equals(pd.read_csv("again.csv"))
    assert all(text in Path("out/report.html").read_text() for text in ("A simulated plant", "misled by T2_INFLOW"))
    assert scores.alarm[labels == 1].mean() > 0.4 > 0.05 > scores.alarm[labels == 0].mean()
    assert np.isfinite(pd.read_csv("out/train.csv", index_col="time")).all(axis=None)


def test_help_loads_no_heavy_library():
    imported = in_new_process("-X", "importtime", "-m", "jgdn", "--help").stderr.split()
    assert "typer" in imported
    assert not {"jax", "pandas", "numpy"} & set(imported)


def test_a_second_run_reuses_the_compiled_code(run, tmp_path):
    def compiled_after(data):
        in_new_process("-m", "jgdn", "detect", "m.jgdn", data, "-o", "s.csv", XDG_CACHE_HOME=str(tmp_path / "cache"))
        return {file: file.stat().st_mtime_ns for file in (tmp_path / "cache").rglob("*-cache")}

    first = compiled_after("test.csv")
    assert any("score_chunk" in file.name for file in first)
    assert compiled_after("train.parquet") == first
