"""Times Plesio from PyTorch beside the peers that are installed, and GEMV beside torch.mv.

Searches include building any index. A time is the median of single calls, from the call until the
device has finished. Peers that lack a GPU path get their data on the host beforehand.
"""

import argparse
import importlib
import math
import statistics
from collections.abc import Iterable
from functools import partial
from typing import Any

import torch
from peers import PEERS, Peer
from timing import microseconds_in_a_graph, milliseconds, print_heading, print_row

import plesio

# Clouds, points and queries.
BATCHES = [
    (32, 1024, 1024),
    (32, 4096, 1024),
    (16, 16384, 4096),
    (1, 10**5, 10**4),
    (1, 10**6, 16),
    (1, 10**6, 10**6),
]
GEMV_SIZES = [512, 1024, 2048, 4096, 8192]

Installed = list[tuple[Peer, Any]]


def compare(title: str, peers: Installed, search: str, cases: Iterable[tuple[Any, ...]]) -> None:
    """A case is its label, its number of pairs, and the search's arguments."""
    able = [(peer, module) for peer, module in peers if getattr(peer, search) is not None]
    print_heading(f"{title}, in ms", "Case", *(peer.name for peer, _ in able))
    for label, pairs, points, *arguments in cases:
        cells = []
        for peer, module in able:
            if pairs > peer.most_pairs:
                cells.append("too large")
                continue
            call = getattr(peer, search)(module, points, *arguments)
            cells.append(f"{milliseconds(call, points.device):.3f}")
        print_row(label, *cells)


def compare_searches(peers: Installed, device: torch.device, most_pairs: float) -> None:
    uniform = partial(torch.rand, device=device)
    knn, balls = [], []
    for clouds, n, m in BATCHES:
        if clouds * n * m <= most_pairs:
            inputs = uniform(clouds, n, 3), uniform(clouds, m, 3)
            case = (f"{clouds} x {n:,} x {m:,}", clouds * n * m, *inputs)
            knn.append((*case, 16))
            balls.append((*case, (32 / (n * 4 / 3 * math.pi)) ** (1 / 3), 32))
    compare("kNN of clouds x points x queries, k=16", peers, "knn", knn)
    compare("Ball query, 32 neighbors of 32 on average", peers, "ball_query", balls)

    features = [torch.randn(32, 1024, width, device=device) for width in (64, 128)]
    cases = [(f"d={x.shape[2]}", 32 * 1024**2, x, x, 20) for x in features]
    compare("kNN among 32 x 1,024 features, k=20", peers, "knn", cases)
    sampled = ("32 x 16,384, 1,024 samples", 0, uniform(32, 16384, 3), 1024)
    compare("Farthest point sampling", peers, "sample", [sampled])


def compare_gemv(device: torch.device, sizes: list[int]) -> None:
    print_heading("GEMV in float32: Plesio / torch.mv, in µs", "Rows, columns", *sizes)
    ratios, difference = [], 0.0
    for rows in sizes:
        cells = []
        for columns in sizes:
            a, x = torch.randn(rows, columns, device=device), torch.randn(columns, device=device)
            ours, theirs = (
                microseconds_in_a_graph(partial(f, a, x), device) for f in (plesio.gemv, torch.mv)
            )
            difference = max(difference, (plesio.gemv(a, x) - torch.mv(a, x)).abs().max().item())
            ratios.append(theirs / ours)
            cells.append(f"{ours:.1f} / {theirs:.1f}")
        print_row(rows, *cells)
    print(
        f"\nSpeed-up: {statistics.geometric_mean(ratios):.2f} in the geometric mean, "
        f"{min(ratios):.2f} at worst. Largest difference: {difference:.1e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    has_gpu = plesio.has_cuda and torch.cuda.is_available()
    parser.add_argument("--device", type=torch.device, default="cuda" if has_gpu else "cpu")
    parser.add_argument("--quick", action="store_true", help="leave out the large cases")
    parser.add_argument("--skip", nargs="+", default=[], choices=[peer.name for peer in PEERS])
    arguments = parser.parse_args()
    device = arguments.device
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)

    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    print(f"Plesio {plesio.__version__} and PyTorch {torch.__version__} on {name}")
    peers: Installed = []
    for peer in PEERS:
        if peer.name in arguments.skip:
            print(f"Skipped {peer.name}: as asked")
            continue
        try:
            peers.append((peer, importlib.import_module(peer.module)))
        except (ImportError, OSError) as error:
            print(f"Skipped {peer.name}: {error}")

    torch.manual_seed(0)
    compare_searches(peers, device, 1e8 if arguments.quick else math.inf)
    compare_gemv(device, GEMV_SIZES[:2] if arguments.quick else GEMV_SIZES)


if __name__ == "__main__":
    main()
