"""Times calls from PyTorch, and prints tables in Markdown."""

import statistics
import time

import torch
from peers import Call


def milliseconds(call: Call, device: torch.device, budget: float = 0.5) -> float:
    """After a warm-up that lets the clocks rise, up to 51 calls or `budget` seconds."""

    def seconds() -> float:
        start = time.perf_counter()
        call()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter() - start

    warm = time.perf_counter() + budget / 5
    while time.perf_counter() < warm:
        seconds()
    times: list[float] = []
    while len(times) < 51 and sum(times) < budget:
        times.append(seconds())
    return 1000 * statistics.median(times)


def microseconds_in_a_graph(call: Call, device: torch.device) -> float:
    """Launches take longer than a small product, so on a GPU a graph replays 50 of them."""
    if device.type != "cuda":
        return 1000 * milliseconds(call, device)
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(50):
            call()

    def replay_five_times() -> None:
        for _ in range(5):
            graph.replay()

    return 1000 * milliseconds(replay_five_times, device) / 250


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title: str, *columns: object) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
