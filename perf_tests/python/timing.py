"""Times calls from PyTorch, and prints tables in Markdown."""

import statistics
import time

import torch
from peers import Call


def milliseconds(call: Call, device: torch.device) -> float:
    """After a warm-up, up to 51 calls or half a second."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 52 and sum(times[1:]) < 0.5):
        start = time.perf_counter()
        call()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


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
