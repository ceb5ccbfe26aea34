"""One training on several hosts. Each runs the same program on the same files, and the first alone writes."""

import json
import zlib
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.experimental import multihost_utils
from jaxtyping import UInt

from jgdn.errors import InputError


def join_hosts(
    coordinator: str | None = None, hosts: int | None = None, host: int | None = None, timeout: int = 60
) -> None:
    """Call this before any other use of JAX. Under Slurm, Open MPI and on a TPU pod, it needs no arguments.

    `coordinator` is the first host's ADDRESS:PORT, and `host` this one's number from 0. A host that is silent
    for `timeout` seconds is given up, and the others end with an error.
    """
    given = [part is not None for part in (coordinator, hosts, host)]
    if any(given[1:]) and not all(given):
        raise InputError("Give the coordinator, the number of hosts and this host's number together, or none of them.")
    try:
        jax.distributed.initialize(
            coordinator,
            hosts,
            host,
            cluster_detection_method="deactivate" if all(given) else None,
            heartbeat_timeout_seconds=timeout,
            # JAX would listen on every network.
            coordinator_bind_address=coordinator,
        )
    except ValueError as error:
        raise InputError(
            f"The hosts cannot be joined: {error} Outside a cluster that JAX knows, give the coordinator, the number "
            "of hosts and this host's number."
        ) from error


def is_first_host() -> bool:
    return jax.process_index() == 0


def from_each_host(numbers: Sequence[int]) -> UInt[np.ndarray, "host number"]:
    """Every host's numbers, on every host. It returns once all have called it."""
    own = np.array(numbers, np.uint32)
    return multihost_utils.process_allgather(own) if jax.process_count() > 1 else own[None]


def checksum(arrays: Any) -> int:
    total = 0
    for part in jax.tree.leaves(arrays):
        total = zlib.crc32(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data, total)
    return total


def require_same_on_all_hosts(arrays: Any, settings: dict[str, Any]) -> None:
    """Hosts that disagree would train on a mixture, or wait for each other for ever."""
    if jax.process_count() == 1:
        return
    sums = from_each_host([zlib.crc32(json.dumps(settings).encode()), checksum(arrays)])
    for name, column in zip(("settings", "data"), sums.T, strict=True):
        if len(others := np.flatnonzero(column != column[0])):
            raise InputError(f"Host {others[0]} has other {name} than host 0. Give every host the same.")
