import runpy
import sys
from pathlib import Path

import pytest

import jgdn
from jgdn.data.datasets import load_dataset, write_simulated
from jgdn.evaluation import measure

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(name, arguments):
        monkeypatch.setattr(sys, "argv", [f"train_{name}.py", *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(SCRIPTS / f"train_{name}.py"), run_name="__main__")
        return stop.value.code, *capsys.readouterr()

    return run


def sizes(detector):
    return [detector.settings[name] for name in ("embed_dim", "top_k", "hidden_dim", "window")]


def test_swat_runs_on_simulated_files_and_says_so(run, tmp_path):
    status, out, err = run("swat", "--simulate --size 0.004 --set epochs=1 --set batch_size=16")
    assert status == 0, err
    assert "Test figures on simulated 2015" in out
    assert " of 35\n" in out
    assert "swat" not in (out + err).lower()
    assert [path.name for path in tmp_path.iterdir()] == ["simulated.jgdn"]
    detector = jgdn.load("simulated.jgdn")
    assert (detector.recipe.preset, sizes(detector), detector.schema.step) == ("gdn", [64, 15, 64, 5], 10)


def test_wadi_runs_on_a_folder_as_on_simulated_files_with_the_options_of_train(run):
    write_simulated("a2", "files", 0.001)
    Path("plant.toml").write_text("epochs = 1\nbatch_size = 16\nstride = 8\nwindow = 4")
    options = "-o m.jgdn --seed 3 --config plant.toml --set window=2 --no-medians"
    status, out, err = run("wadi", f"files {options}")
    assert status == 0, err
    assert run("wadi", f"--simulate --variant a2 --size 0.001 {options}")[:2] == (0, out)
    detector = jgdn.load("m.jgdn")
    assert (sizes(detector), detector.settings["seed"], detector.schema.step) == ([128, 30, 128, 2], 3, 1)
    (test,) = load_dataset("wadi", "files")[0].test
    result = detector.score(test.readings)
    assert f"Average precision: {measure(test.labels, result.score, result.alarm).average_precision:.3f}" in out


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("swat", "", "itrust.sutd.edu.sg"),
        ("wadi", "", "try --simulate"),
        ("swat", "absent", "itrust.sutd.edu.sg"),
        ("wadi", ".", "WADI_14days.csv"),
        ("swat", ". --simulate", "not both"),
        ("swat", "--simulate --variant a1", "no variant 'a1'"),
        ("swat", "--simulate --set epoch=1", "Did you mean 'epochs'"),
        ("swat", "--simulate --config blocks.toml", "medians of medians"),
        ("swat", ". -o mine.csv", "also an input"),
    ],
)
def test_bad_input_gives_status_2_and_the_remedy(run, name, arguments, message):
    Path("mine.csv").write_text("kept")
    Path("blocks.toml").write_text("block_rows = 10")
    status, out, err = run(name, arguments)
    assert (status, out) == (2, "")
    assert message in err
