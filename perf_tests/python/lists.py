"""Times neighbor lists from PyTorch beside nvalchemi and vesin, where those are installed.

A time is the median of single calls, from the call until the device has finished. Plesio's edges
also have vectors and a mask.
"""

import argparse
import itertools
import math
from collections.abc import Callable
from functools import partial

import torch
from list_peers import LIBRARIES, Cubes, Methods, Search, cubes
from timing import milliseconds, print_heading, print_row

import plesio

# Structures, atoms in each, the cutoff, and whether a CUDA graph replays the call.
CASES = [
    (1, 96, 5.0, False),
    (1, 1000, 5.0, True),
    (1, 131_072, 6.0, False),
    (256, 50, 5.0, False),
    (4096, 50, 5.0, False),
]
SKIN_CASES = [1000, 64_000]


def replayed(search: Search) -> Search:
    stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            search.call()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    # The outer context restores the current stream even if the capture fails.
    with torch.cuda.stream(stream), torch.cuda.graph(graph, stream=stream):
        found = search.call()

    def replay(_owner: Search) -> object:
        graph.replay()
        return found

    # The graph uses memory that the search holds.
    return Search(partial(replay, search), search.count)


def timed(make: Callable[[], Search], case: Cubes, is_captured: bool, pairs: int) -> float:
    search = replayed(make()) if is_captured else make()
    count = search.count(search.call())
    # Others round differently, which moves a few pairs across the cutoff.
    if abs(count - pairs) > 4 + pairs / 10**5:
        raise ValueError(f"it found {count:,} pairs, and not {pairs:,}")
    return milliseconds(search.call, case.positions.device)


def fastest(name: str, case: Cubes, is_captured: bool, pairs: int, notes: list[str]) -> str:
    """A cell of the table. A peer's failures go to `notes`, and Plesio's own stop the program."""

    def note(method: str, error: Exception) -> None:
        if name.startswith("Plesio"):
            raise error
        cause = str(error).strip().partition("\n")[0][:200]
        notes.append(f"{name} {method}".strip() + f": {type(error).__name__}: {cause}")

    methods: Methods = {}
    try:
        methods = LIBRARIES[name](case, is_captured)
    except Exception as error:
        note("", error)
    times = []
    for method, make in methods.items():
        try:
            times.append((timed(make, case, is_captured, pairs), method))
        except Exception as error:
            note(method, error)
    if not times:
        return "none"
    time, method = min(times)
    return f"{time:.3f} ({method})" if method else f"{time:.3f}"


def compare_lists(names: list[str], device: torch.device, most_atoms: float) -> None:
    print_heading("Lists of periodic cubes, in ms", "Structures x atoms", "Pairs", *names)
    notes: list[str] = []
    # Graphs come last, since a peer that cannot be captured may leave PyTorch unusable.
    for structures, atoms, cutoff, is_graph in sorted(CASES, key=lambda case: case[3]):
        if structures * atoms > most_atoms:
            continue
        is_captured = is_graph and device.type == "cuda"
        label = f"{structures:,} x {atoms:,} at {cutoff:g} Å" + ", from a graph" * is_captured
        case = cubes(structures, atoms, cutoff, device)
        pairs = len(plesio.torch.neighbor_list(case.positions, cutoff, *case[1:4])[0])
        failures: list[str] = []
        cells = [fastest(name, case, is_captured, pairs, failures) for name in names]
        print_row(label, f"{pairs:,}", *cells)
        notes += [f"- {label}: {failure}" for failure in failures]
    print("", *notes, sep="\n", flush=True)


def time_pairs(case: Cubes, skin: float) -> tuple[float, int]:
    """Atoms move back and forth by less than the skin. On a CPU, they are NumPy's."""
    device = case.positions.device
    frames = case.positions, case.positions + 0.05 * torch.rand_like(case.positions)
    motion = itertools.cycle([frame.numpy() if device.type == "cpu" else frame for frame in frames])
    neighbors, cell = plesio.NeighborList(case.cutoff, skin=skin), case.cells[0].cpu().numpy()
    pairs = len(neighbors.pairs(next(motion), cell=cell).i)
    return milliseconds(lambda: neighbors.pairs(next(motion), cell=cell), device), pairs


def compare_skins(devices: list[torch.device], most_atoms: float) -> None:
    columns = "Atoms", "Device", "Rebuilding", "With a skin of 0.5 Å"
    print_heading("NeighborList.pairs at 5 Å, in ms", *columns)
    for device, atoms in itertools.product(devices, SKIN_CASES):
        if atoms <= most_atoms:
            case = cubes(1, atoms, 5.0, device)
            (rebuilding, pairs), (keeping, kept) = time_pairs(case, 0), time_pairs(case, 0.5)
            if kept != pairs:
                raise ValueError(f"a skin gave {kept:,} pairs, and not {pairs:,}")
            print_row(f"{atoms:,}", device, f"{rebuilding:.3f}", f"{keeping:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    has_gpu = plesio.has_cuda and torch.cuda.is_available()
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda" if has_gpu else "cpu")
    parser.add_argument("--quick", action="store_true", help="leave out the large cases")
    parser.add_argument("--skip", nargs="+", default=[], choices=["nvalchemi", "vesin"])
    arguments = parser.parse_args()
    device, most_atoms = torch.device(arguments.device), 20_000 if arguments.quick else math.inf

    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "the CPU"
    print(f"Plesio {plesio.__version__} and PyTorch {torch.__version__} on {name}")
    torch.manual_seed(0)
    compare_skins(list(dict.fromkeys([torch.device("cpu"), device])), most_atoms)
    compare_lists([name for name in LIBRARIES if name not in arguments.skip], device, most_atoms)


if __name__ == "__main__":
    main()
