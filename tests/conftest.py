import jax
import pytest


@pytest.fixture
def file(tmp_path):
    def write(content, name="data.csv"):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def as_on_an_accelerator(monkeypatch):
    """Takes the code paths that a GPU or TPU takes."""
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    # The default device is a part of the key under which JAX keeps traces.
    with jax.default_device(jax.devices()[0]):
        yield


@pytest.fixture(params=["cpu", "accelerator"])
def either_path(request, monkeypatch):
    if request.param == "cpu":
        monkeypatch.setattr(jax, "default_backend", lambda: "cpu")
    else:
        request.getfixturevalue("as_on_an_accelerator")
