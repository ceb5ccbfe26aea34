import sys

import pytest

from jgdn.cli import main
from tests.support import plant, small_detector


@pytest.fixture
def invoke(monkeypatch, capsys):
    """Gives a command's status, stdout and stderr."""

    def run(command):
        monkeypatch.setattr(sys, "argv", ["jgdn", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def run(tmp_path, monkeypatch, invoke):
    """Runs a command in a folder that holds a model, its training file and a test file."""
    monkeypatch.chdir(tmp_path)
    plant().to_parquet("train.parquet")
    plant(400, seed=1, faults=["offset"]).to_csv("test.csv", index=False)
    small_detector().save("m.jgdn")
    return invoke
