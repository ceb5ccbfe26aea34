"""The time and memory of `stream.update` on 51 simulated sensors: `python -m benchmarks.streaming [ROWS]`.

With ROWS, it instead reports the process's peak memory as that many rows go through `default`.
"""

import functools
import itertools
import sys
from collections.abc import Callable
from statistics import median

import jax
import numpy as np

import jgdn
from jgdn import scoring
from jgdn.bench.timing import peak_megabytes, repeated
from jgdn.data import simulate

SENSORS, ROUNDS, CALLS = 51, 9, 200
NORMAL, LIVE = simulate(4000, SENSORS), simulate(2000, SENSORS, seed=1)


def bare_call(detector: jgdn.Detector, row: np.ndarray) -> Callable[[], object]:
    """The compiled scoring function, with all its arguments on the device and its outputs left there."""
    chunk = scoring.Chunk(row.astype(np.float32), np.ones(row.shape, bool), np.zeros(1, bool), np.int32(1))
    arguments = jax.device_put((detector.scorer, scoring.start_scoring(detector.scorer), chunk))
    compiled = jax.jit(scoring.score_chunk)
    return lambda: compiled(*arguments)[1].score.block_until_ready()


def edge_list(detector: jgdn.Detector) -> Callable[[], object]:
    import torch

    from benchmarks.baselines.edge_list_gdn import EdgeListGDN

    model = EdgeListGDN(SENSORS, detector.recipe.model).eval()
    return torch.no_grad()(functools.partial(model, torch.rand(1, SENSORS, detector.recipe.model.window)))


def updates(detector: jgdn.Detector, named: bool = False) -> Callable[[], object]:
    by_name = [dict(zip(LIVE.sensors, row, strict=True)) for row in LIVE.values.tolist()]
    stream, rows = detector.stream(), itertools.cycle(by_name if named else list(LIVE.values))
    return lambda: stream.update(next(rows))


def main() -> None:
    for preset in ("default", "gdn", "gdn-official"):
        detector = jgdn.fit(NORMAL.to_frame(), preset, epochs=1)
        sides = {"array": updates(detector), "mapping": updates(detector, named=True)}
        sides |= {"bare": bare_call(detector, LIVE.values[:1])}
        sides |= {"edge-list": edge_list(detector)} if preset == "gdn-official" else {}
        rounds = [[median(repeated(side, CALLS, 0)) for side in sides.values()] for _ in range(ROUNDS)]
        print(preset, {name: f"{1e6 * took:.0f} us" for name, took in zip(sides, np.median(rounds, 0), strict=True)})


def memory(rows: int) -> None:
    update = updates(jgdn.fit(NORMAL.to_frame(), epochs=1))
    for row in range(1, rows + 1):
        update()
        if row % (rows // 10) == 0:
            print(f"{row:,} rows: {peak_megabytes():,.1f} MB", flush=True)


if __name__ == "__main__":
    memory(int(sys.argv[1])) if sys.argv[1:] else main()
