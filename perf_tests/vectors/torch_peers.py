"""Times PyTorch on the feature-space kNN and GEMV cases of plesio_vector_benchmarks."""

import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]

SIZES = (512, 1024, 2048, 4096, 8192)


def milliseconds(call: Callable[[], Any], calls: int) -> float:
    """The median time of one call, in a CUDA graph of several."""
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(calls):
            call()
    times = []
    for _ in range(11):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        times.append(float(start.elapsed_time(end)) / calls)
    return statistics.median(times)


def nearest(clouds: Any) -> Any:
    norms = clouds.square().sum(-1).unsqueeze(1)
    return torch.baddbmm(norms, clouds, clouds.mT, alpha=-2).topk(20, largest=False)


def main() -> None:
    for dimensions in (64, 128):
        clouds = torch.randn(32, 1024, dimensions, device="cuda")
        time = milliseconds(partial(nearest, clouds), 5)
        print(f"features d={dimensions}: {time:.3f} ms")
    print("torch.mv in microseconds, by rows and columns", *SIZES)
    for rows in SIZES:
        times = []
        for columns in SIZES:
            a = torch.randn(rows, columns, device="cuda")
            x = torch.randn(columns, device="cuda")
            times.append(1000 * milliseconds(partial(torch.mv, a, x), 50))
        print(f"{rows:5}", *(f"{time:7.2f}" for time in times))


if __name__ == "__main__":
    main()
