import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from jgdn.cli.printing import show_wide_table
from tests.support import plant, small_detector, small_settings

SMALL = " ".join(f"--set {name}={value}" for name, value in small_settings().items())
OWN = "evaluate --train train.parquet --test test.csv"


@pytest.fixture
def run(tmp_path, monkeypatch, invoke):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # JAX's own cache stays where it is for the tests that follow.
    monkeypatch.setenv("JAX_COMPILATION_CACHE_DIR", "")
    plant().to_parquet("train.parquet")
    plant(400, seed=1, faults=["offset"])[::-1].to_csv("test.csv", index=False)
    return invoke


def test_a_preset_gets_the_figures_of_the_model_that_train_gives(run):
    command = f"{OWN} --preset gdn --seeds 1 {SMALL} --json r.json --markdown r.md"
    status, out, err = run(command)
    assert status == 0, err
    assert "gdn, seed 0: done" in err
    assert max(map(len, out.splitlines())) <= 120
    assert all(name in out and name in Path("r.md").read_text() for name in ("random", "flag-all", "mahalanobis"))

    test = plant(400, seed=1, faults=["offset"])
    result = small_detector().score(test)
    figures = json.loads(Path("r.json").read_text(), parse_constant=pytest.fail)["overall"]["overall"]["gdn"]
    assert figures["deployable"]["f1"]["mean"] == pytest.approx(f1_score(test.label, result.alarm))
    expected = average_precision_score(test.label, np.nan_to_num(result.score, nan=-1e9))
    assert figures["deployable"]["average_precision"]["mean"] == pytest.approx(expected, abs=1e-3)

    status, again, err = run(command)
    assert (status, again, "done" in err) == (0, out, False)


def test_an_experiment_writes_tables_json_and_pictures(run):
    Path("set").mkdir()
    train, test = plant().drop(columns=["time", "label"]), plant(400, seed=1, faults=["offset"])
    Path("set/list.txt").write_text("\n".join(train.columns))
    train.to_csv("set/train.csv")
    test.drop(columns="time").rename(columns={"label": "attack"}).to_csv("set/test.csv")
    status, out, err = run(f"experiment gdn gdn --data set --part comparison --skip rivals --seeds 1 {SMALL} -o out")
    assert status == 0, err
    assert all(words in out for words in ("epochs=6", "Left out: ablations", "DAGMM", "not run", "from other data"))
    assert sorted(path.name for path in Path("out").iterdir()) == ["report.json", "scores.png", "tables.md"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate", "Give either a data set"),
        ("evaluate smd", "Give either a data set"),
        (f"{OWN} --medians", "Give either a data set"),
        ("evaluate smd --data .", "does not hold smd"),
        ("evaluate swat --data . --medians --set block_rows=5", "medians of medians"),
        (f"{OWN} --json test.csv", "also an input"),
        (f"{OWN} --json r --markdown r", "its own file"),
        (f"{OWN} --preset gnd", "Did you mean 'gdn'"),
        (f"{OWN} --baseline pcaa", "Did you mean 'pca'"),
        (f"{OWN} --preset none --baseline none", "nothing to evaluate"),
        (f"{OWN} --set epoch=1", "Did you mean 'epochs'"),
        (f"{OWN} --set epochs=0", "epochs must be at least 1"),
        (f"{OWN} --set seed=1", "--seeds"),
        (f"{OWN} --set seeds=1", "seeds is no setting"),
        (f"{OWN} --set ignore=label", "no column of labels"),
        (f"{OWN} --store test.csv", "cannot hold results"),
        ("experiment gdn smd --data . -o test.csv", "Name a folder"),
    ],
)
def test_bad_input_gives_status_2_and_a_remedy(run, command, message):
    status, out, err = run(command)
    assert (status, out) == (2, "")
    assert message in err


def test_a_wide_table_comes_in_parts_that_fit_the_terminal(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    cells = [f"0.{number}00 ±0.001" for number in range(8)]
    show_wide_table(["", *"abcdefgh"], [["[bold]nearest-neighbour", *cells]])
    lines = [line for line in capsys.readouterr().out.splitlines() if "[bold]nearest-neighbour" in line]
    assert [sum(cell in line for cell in cells) for line in lines] == [4, 4]
    assert max(map(len, lines)) <= 80
