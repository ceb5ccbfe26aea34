import json
import resource
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import jax
import numpy as np
import optax
import pytest

from jgdn import InputError
from jgdn.training import interrupts, resuming
from jgdn.training.checkpoint import read_checkpoint
from tests.support import assert_close, assert_same
from tests.training.processes import free_address, start
from tests.training.resumable import train

ENDLESS = {"epochs": 10**6, "patience": 10**6}


def saved(folder):
    return sorted(int(path.name.rpartition("-")[2]) for path in folder.glob("jgdn-checkpoint-*"))


def latest(folder):
    return folder / f"jgdn-checkpoint-{saved(folder)[-1]}"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def signal_at(number, *signals):
    return lambda epoch: [signal.raise_signal(one) for one in signals if epoch.epoch == number]


@pytest.fixture(autouse=True)
def as_in_a_terminal():
    """A job that a shell starts in the background ignores Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="module")
def three_epochs(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("checkpoints"), epochs=3)
    return folder


@pytest.fixture
def folder(three_epochs, tmp_path):
    return shutil.copytree(three_epochs, tmp_path / "checkpoints")


def test_more_epochs_go_on_to_the_unbroken_model_and_a_finished_training_trains_no_more(folder):
    for expected in [4, 5, 6], []:
        epochs = []
        assert_same(train(folder, epochs.append), train())
        assert [epoch.epoch for epoch in epochs] == expected


def test_a_member_that_has_stopped_stays_as_it_was(tmp_path):
    settings = {"epochs": 20, "patience": 1}
    unbroken = train(**settings)
    train(tmp_path, **settings | {"epochs": len(unbroken[1]) - 1})
    first, second = (len(member["history"]) for member in read_checkpoint(latest(tmp_path))[0]["members"])
    assert first != second
    with pytest.raises(InputError, match="patience was 1 and is now 2, but some members have stopped"):
        train(tmp_path, **settings | {"patience": 2})
    assert_same(train(tmp_path, **settings), unbroken)


def test_more_patience_reopens_a_training_that_stopped_early(tmp_path):
    impatient, patient = ({"epochs": 50, "ensemble": 1, "patience": patience} for patience in (1, 4))
    assert len(train(tmp_path, **impatient)[1]) < len(train(**patient)[1])
    assert_same(train(tmp_path, **patient), train(**patient))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"epochs": 2}, "epochs is now 2, but 3 have run"),
        ({"patience": 9}, "patience was 10 and is now 9"),
        ({"optimizer": optax.sgd(0.1)}, r"another network or optimizer \(at optimizer_state"),
    ],
)
def test_what_would_give_another_model_is_refused(folder, change, message):
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        train(folder, **change)
    assert contents(folder) == before


@pytest.mark.parametrize(("seconds", "expected"), [(0, [[3], [4], [5]]), (3600, [[3], [3], [3]])])
def test_saves_when_due_keeps_one_checkpoint_and_leaves_other_files(folder, seconds, expected):
    others = [folder / name for name in ("4/arrays", "jgdn-checkpoint.txt", "arrays.orbax-checkpoint-tmp/x")]
    for path in others:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    seen = []
    train(folder, lambda epoch: seen.append(saved(folder)), checkpoint_seconds=seconds)
    assert (seen, saved(folder)) == (expected, [6])
    assert [path.read_text() for path in others] == ["mine"] * 3


def test_a_second_training_on_one_folder_is_refused(folder):
    def intrude(epoch):
        with ThreadPoolExecutor() as pool, pytest.raises(InputError, match="Another training is using"):
            pool.submit(train, folder).result()

    assert_same(train(folder, intrude, epochs=4), train(epochs=4))


# Orbax abandons its other writes.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_full_disk_leaves_the_earlier_checkpoint_whole(folder, monkeypatch):
    def write_to_full_disk(*arguments, write=resuming.write_checkpoint):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
        try:
            write(*arguments)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    before = contents(folder)
    monkeypatch.setattr(resuming, "write_checkpoint", write_to_full_disk)
    with pytest.raises(OSError, match="File too large, so epoch 6 is not saved"):
        train(folder)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("files", "change", "message"),
    [
        ("checkpoint.json", lambda text: text.replace(b'"version": 1', b'"version": 2'), "format 2, from a newer"),
        ("checkpoint.json", lambda text: text.replace(b'"patience": 10', b'"patience": 1'), "damaged"),
        ("d/*", lambda data: data[:20], "damaged"),
    ],
)
def test_newer_and_damaged_checkpoints_are_refused(folder, files, change, message):
    for path in folder.rglob(files):
        path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        train(folder)


def test_ctrl_c_saves_first_and_the_handlers_come_back(folder):
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    with pytest.raises(KeyboardInterrupt):
        train(folder, signal_at(4, signal.SIGINT))
    assert saved(folder) == [4]
    assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == handlers


def test_a_second_signal_stops_at_once(folder, monkeypatch):
    monkeypatch.setattr(interrupts, "_ECHO_SECONDS", -1)
    with pytest.raises(SystemExit, match="143"):
        train(folder, signal_at(4, signal.SIGINT, signal.SIGTERM))
    assert saved(folder) == [3]


def test_the_callers_own_handler_runs_after_the_save(folder):
    seen = []
    before = signal.signal(signal.SIGTERM, lambda *_: seen.append(saved(folder)))
    try:
        train(folder, signal_at(4, signal.SIGTERM))
    finally:
        signal.signal(signal.SIGTERM, before)
    assert (seen, saved(folder)) == ([[4]], [6])


def test_trains_outside_the_main_thread(folder):
    with ThreadPoolExecutor() as pool:
        pool.submit(train, folder).result()
    assert saved(folder) == [6]


@contextmanager
def process(folder, *hosts, device_count=1, **settings):
    arguments = map(json.dumps, [{"folder": str(folder)} | settings, *hosts])
    with start("-m", "tests.training.resumable", *arguments, devices=device_count, stderr=None) as child:
        try:
            yield child
        finally:
            child.kill()


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="the other process trains on a CPU")
def test_sigkill_at_a_random_moment_loses_nothing(folder):
    # Epochs take no time here, so the kill falls into a save.
    with process(folder, checkpoint_seconds=0, **ENDLESS) as child:
        assert any("epoch 6;" in line for line in child.stdout)
        time.sleep(np.random.default_rng(0).uniform(0, 0.2))
    assert child.returncode == -signal.SIGKILL
    settings = ENDLESS | {"epochs": saved(folder)[-1] + 2}
    assert_same(train(folder, **settings), train(**settings))
    assert [path for path in folder.iterdir() if path.is_dir()] == [latest(folder)]


def test_two_hosts_resume_from_one_device_and_save_when_either_is_signalled(folder, tmp_path):
    reference = shutil.copytree(folder, tmp_path / "reference")
    coordinator = free_address()
    # Each host takes a member, and splits its batches over two devices.
    first, second = (process(folder, coordinator, 2, host, device_count=2, **ENDLESS) for host in (0, 1))
    with first as first, second as second:
        # Gloo's threads write to the same stream.
        assert "epoch 4;" in next(line for line in second.stdout if "epoch " in line)
        second.terminate()
        assert [host.wait(timeout=120) for host in (first, second)] == [143, 143]
    train(reference, **ENDLESS | {"epochs": saved(folder)[-1]})
    # The optimizer's state holds the gradients.
    assert_close(read_checkpoint(latest(folder))[1], read_checkpoint(latest(reference))[1])
