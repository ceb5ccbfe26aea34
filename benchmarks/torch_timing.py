"""Timing the PyTorch baselines: bare training steps and bare forecasts, each in its fastest variant."""

import functools
import itertools
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from jgdn.bench.timing import peak_megabytes, repeated

Rows = Float[np.ndarray, "time sensor"]
Work = Callable[[Tensor], Any]

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ON_GPU = DEVICE.type == "cuda"
_compile = functools.partial(torch.compile, dynamic=False)


def variants(side: str, preset: str, sensors: int, config: Any) -> dict[str, Callable[[], Any]]:
    """The ways in which a side can run. On a GPU, the tuned side's are also replayed as CUDA graphs."""
    from benchmarks.baselines import pgat, tuned_gdn, tuned_pgat

    def compiled_gdn(dense: bool, fused: bool) -> Any:
        model = tuned_gdn.TunedGDN(sensors, config, dense, fused)
        model.loss, model.forecast = _compile(model.loss), _compile(model.forecast)  # type: ignore[method-assign]
        return model

    if preset == "pgat-bigru-nra":
        if side == "edge-list":
            return {"eager": lambda: pgat.PGAT(sensors, config)}
        library = {"compiled, library GRU": lambda: tuned_pgat.TunedPGAT(sensors, config, _compile)}
        own = {"compiled, own GRU": lambda: tuned_pgat.TunedPGAT(sensors, config, _compile, own_gru=True)}
        return library if ON_GPU else library | own
    if side == "edge-list":
        from benchmarks.baselines.edge_list_gdn import EdgeListGDN

        return {"eager": lambda: EdgeListGDN(sensors, config)}
    return {
        "eager, dense": lambda: tuned_gdn.TunedGDN(sensors, config),
        "compiled, dense": lambda: compiled_gdn(dense=True, fused=False),
        "compiled, dense, fused": lambda: compiled_gdn(dense=True, fused=True),
        "compiled, gather, fused": lambda: compiled_gdn(dense=False, fused=True),
    }


def time_side(
    side: str, preset: str, config: Any, batch_size: int, train: Rows, test: Rows, seconds: float, best: dict[str, Any]
) -> dict[str, Any]:
    """`best` is the entry of that name from an earlier round. Without it, every variant is tried briefly first."""
    torch._dynamo.config.recompile_limit = 64
    builders, graphs = variants(side, preset, train.shape[1], config), ON_GPU and side == "tuned"
    series, rows = (torch.from_numpy((part - train.min(0)) / np.ptp(train, axis=0)) for part in (train, test))

    @functools.cache
    def training(variant: str) -> Callable[[float], float]:
        return _training(builders[variant]().to(DEVICE), series.to(DEVICE), batch_size, graphs, side == "tuned")

    @functools.cache
    def scoring(variant: str, batch: int) -> Callable[..., float]:
        return _scoring(builders[variant]().to(DEVICE).eval(), rows, batch, graphs)

    def fastest(choices: list[Any], rate: Callable[[Any], float]) -> Any:
        if len(choices) == 1:
            return choices[0]
        rates = {choice: rate(choice) for choice in choices}
        print(side, {choice: round(rate) for choice, rate in rates.items()}, file=sys.stderr, flush=True)
        return max(rates, key=rates.__getitem__)

    began = time.perf_counter()
    variant = best.get("train") or fastest(list(builders), lambda variant: training(variant)(seconds / 8))
    training(variant)
    figures = {"compile": time.perf_counter() - began, "train": training(variant)(seconds)}
    figures["memory"] = torch.cuda.max_memory_allocated() / 1e6 if ON_GPU else peak_megabytes()

    # The edge-list side compiles nothing, so it can seek its best batch in every round.
    choice = best.get("score") if side == "tuned" else None
    if not choice:
        batches = _batches(side, preset)
        middle = batches[len(batches) // 2]
        own = fastest(list(builders), lambda variant: scoring(variant, middle)(seconds / 16, ON_GPU))
        choice = own, fastest(batches, lambda batch: scoring(own, batch)(seconds / 16, ON_GPU))
    figures |= {"score": scoring(*choice)(seconds / 2), "device": scoring(*choice)(seconds / 8, True)}
    return figures | {"best": {"train": variant, "score": choice}}


def _batches(side: str, preset: str) -> list[int]:
    if preset == "pgat-bigru-nra":
        return (
            [2048]
            if ON_GPU and side == "tuned"
            else [256, 1024]
            if ON_GPU
            else [64, 128, 160, 256]
            if side == "tuned"
            else [4, 16, 32, 64, 128]
        )
    if side == "tuned":
        return [16_384] if ON_GPU else [32, 128, 160, 256, 320, 512, 640, 2048]
    return [256, 1024, 4096] if ON_GPU else [2, 4, 8, 16, 32, 64, 128, 256]


def _training(model: Any, series: Tensor, batch: int, graphs: bool, fused: bool) -> Callable[[float], float]:
    # As jgdn does, train with the device's quicker products, and score with full ones.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
    optimizer = torch.optim.Adam(model.parameters(), fused=fused or None, capturable=graphs)
    ends = model.window + torch.randperm(len(series) - model.window, device=DEVICE)
    batches = itertools.cycle(ends[: len(ends) // batch * batch].split(batch))

    def learn(ends: Tensor) -> None:
        optimizer.zero_grad()
        model.loss(series, ends).backward()
        optimizer.step()

    step = _warmed(learn, next(batches), graphs)
    return lambda seconds: batch / _seconds_each(lambda: step(next(batches)), seconds)


def _scoring(model: Any, rows: Tensor, batch: int, graphs: bool) -> Callable[..., float]:
    """From rows on the host to forecasts on the host, or with both `on_device`."""
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    spans = rows.unfold(0, batch + model.window, batch).mT
    chunks, placed = itertools.cycle(spans), spans[0].to(DEVICE)
    forecast = _warmed(torch.no_grad()(model.forecast), placed, graphs)

    def rate(seconds: float, on_device: bool = False) -> float:
        work = (lambda: forecast(placed)) if on_device else lambda: forecast(next(chunks).to(DEVICE)).cpu()
        return batch / _seconds_each(work, seconds)

    return rate


def _warmed(work: Work, example: Tensor, graphs: bool) -> Work:
    """`work` once it has run and compiled, and with `graphs` as the replay of one CUDA graph."""
    if not graphs:
        work(example)
        return work
    given, stream, graph = example.clone(), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            work(given)
    with torch.cuda.graph(graph, stream=stream):
        result = work(given)

    # A graph does not keep alive the weights that it reads, so this does.
    def replay(inputs: Tensor, _: Work = work) -> Any:
        given.copy_(inputs)
        graph.replay()
        return result

    return replay


def _seconds_each(work: Callable[[], object], seconds: float) -> float:
    calls = 8 if ON_GPU else 1

    def burst() -> None:
        for _ in range(calls):
            work()
        torch.get_device_module(DEVICE).synchronize()

    return median(repeated(burst, 3, seconds)) / calls
