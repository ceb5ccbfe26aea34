"""One timing of one side, in a process of its own. Prints its figures as JSON."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from benchmarks.measuring import peak_megabytes, timed, windows_trained
from benchmarks.workloads import WORKLOADS, Rows, Workload

_JGDN_EPOCHS = 5
_BASELINE_SECONDS = 6
_SCORING_BATCHES = (2, 4, 8, 16, 32, 64, 128, 256)


def time_jgdn(workload: Workload, train: Rows, test: Rows) -> dict[str, Any]:
    """Whole calls of `fit` and `score`: scaling, validation, calibration and alarms are all inside."""
    from jgdn import detector as jgdn

    def fit(epochs: int) -> jgdn.Detector:
        return jgdn.fit(train, "gdn-official", epochs=epochs, progress=False, **workload.settings)

    cold, _ = timed(lambda: fit(1))
    warm, _ = timed(lambda: fit(1))
    seconds, detector = timed(lambda: fit(_JGDN_EPOCHS))
    figures = {"train": windows_trained(detector) / seconds, "memory": peak_megabytes(), "compile": cold - warm}
    scoring = np.median([timed(lambda: detector.score(test))[0] for _ in range(15)])
    return figures | {"score": len(test) / scoring, "on": detector.trained_on}


def time_edge_list(workload: Workload, train: Rows, test: Rows) -> dict[str, Any]:
    """Bare training steps and bare forecasts on data already in place, which favours this side."""
    import torch

    from benchmarks.edge_list_gdn import EdgeListGDN

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model = EdgeListGDN(workload.sensors, workload.window, workload.embed_dim, workload.top_k).to(device)
    optimizer = torch.optim.Adam(model.parameters())
    train_spans, test_spans = (
        torch.from_numpy((rows - train.min(0)) / np.ptp(train, axis=0)).to(device).unfold(0, workload.window + 1, 1)
        for rows in (train, test)
    )

    def learn(spans: torch.Tensor) -> None:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(spans[..., :-1]), spans[..., -1]).backward()
        optimizer.step()

    def rate(work: Callable[[torch.Tensor], object], batches: Iterable[torch.Tensor], seconds: float) -> float:
        began, windows = 0.0, 0
        for number, spans in enumerate(batches):
            work(spans)
            if number < 2:
                torch.get_device_module(device).synchronize()
                began = time.perf_counter()
                continue
            windows += len(spans)
            if time.perf_counter() - began > seconds:
                break
        torch.get_device_module(device).synchronize()
        return windows / (time.perf_counter() - began)

    def score(batch: int, seconds: float) -> float:
        return rate(lambda spans: model(spans[..., :-1]), test_spans.split(batch), seconds)

    shuffled = (train_spans[rows] for rows in torch.randperm(len(train_spans)).split(workload.batch_size))
    figures = {"train": rate(learn, shuffled, _BASELINE_SECONDS), "memory": peak_megabytes(), "compile": 0}
    model.eval()
    with torch.inference_mode():
        best = max(_SCORING_BATCHES, key=lambda batch: score(batch, 0.5))
        return figures | {"score": score(best, _BASELINE_SECONDS / 2), "on": f"{device}, batch {best}"}


SIDES = {"jgdn": time_jgdn, "edge-list": time_edge_list}

if __name__ == "__main__":
    side, workload_name, data_file = sys.argv[1:]
    print(json.dumps(SIDES[side](WORKLOADS[workload_name], **np.load(data_file))))
