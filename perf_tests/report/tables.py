"""A run's tables in Markdown."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from runs import Case, ReportError, Row, Run, Table
from wording import markdown, number, typeset, with_prefix

Columns = dict[str, list[str]]


def percent(share: float) -> str:
    return f"{100 * share:.0f}%" if share >= 0.095 else f"{100 * share:.1f}%"


# By counter: its heading and its format.
DETAILS: dict[str, tuple[str, Callable[[float], str]]] = {
    "build_ms": ("Build, ms", number),
    "query_ms": ("Query, ms", number),
    "add_ms": ("Add alone, ms", number),
    "items_per_second": ("Per second", with_prefix),
    "memory_share": ("Of memory limit", percent),
    "tensor_share": ("Of tensor limit", percent),
    "peak_bytes": ("Peak memory", lambda value: with_prefix(value, "B")),
    "index_bytes_each": ("Index, bytes a point", number),
    "workspace_bytes_each": ("Workspace, bytes a point or query", number),
    "workspace_bytes": ("Workspace", lambda value: with_prefix(value, "B")),
    "bytes_per_vector": ("Bytes per vector", number),
    "neighbors": ("Neighbors each", lambda value: f"{value:.0f}"),
    "pair_ps": ("A pair, ps", number),
    "longest_list": ("Longest list", lambda value: f"{value:,.0f}"),
    "recall": ("Recall", lambda value: f"{value:.3f}"),
    "bytes_sent": ("Sent per rank", lambda value: with_prefix(value, "B")),
    "messages": ("Messages per rank", lambda value: f"{value:.0f}"),
    "forwarded_share": ("Queries sent away", percent),
    "serial_share": ("Serial", percent),
    "busiest_share": ("Busiest thread's share of the rest", percent),
    "speedup": ("Speed-up", number),
    "fastest_ms": ("Fastest rank, ms", number),
    "slowest_rank": ("Slowest rank", lambda value: f"{value:.0f}"),
}

FACTS = {
    "Device": "{device}",
    "Host": "{processor}, {vector_instructions}, threads: {host_threads}",
    "Ranks": "{ranks}, MPI: {mpi}",
    "Plesio": "{plesio}, {compiler}, {compiler_flags}",
    "Kokkos": "{kokkos}, {execution_space}, Kokkos Kernels: {kokkos_kernels}",
    "CUDA": "{cuda}, driver: {cuda_driver}",
    "Memory limit": "{copy_bytes_per_second}",
    "Tensor limit": "{tensor_flops}",
    "Point file": "{point_file}",
    "Suite": "{suite}, {date:.10}",
}


def grid(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Every cell is plain text."""
    lines = ["| " + " | ".join(map(markdown, cells)) + " |" for cells in [headings, *rows]]
    lines.insert(1, "|---" * len(headings) + "|")
    return "\n".join(lines)


def by_case(table: Table, columns: Columns, unit: str = "") -> str:
    rows = zip(map(typeset, table), *columns.values(), strict=True)
    return grid([f"Case, {unit}" if unit else "Case", *columns], rows)


def time_of(case: Case | None, scale: float = 1, base: Case | None = None) -> str:
    if case is None:
        return ""
    if case.milliseconds is None:
        return "skipped" if case.is_skipped else "FAILED"
    text = number(scale * case.milliseconds)
    if base and base.milliseconds:
        return f"{text} ({case.milliseconds / base.milliseconds:.2f}×)"
    return text


def times(table: Table, scale: float = 1, base: Table | None = None) -> Columns:
    """Each column's times, with their ratio to the same cell of `base`."""
    names = dict.fromkeys(column for row in table.values() for column in row)
    return {
        column: [
            time_of(cells.get(column), scale, (base or {}).get(row, {}).get(column))
            for row, cells in table.items()
        ]
        for column in names
    }


def first_case(row: Row) -> Case:
    return next(iter(row.values()))


def details(table: Table, wanted: Sequence[str] | None = None) -> Columns:
    """What the first column measured besides its time: all of it, or the `wanted` counters."""
    cases = [first_case(row) for row in table.values()]
    columns = {"choice": ("Choice", [case.label for case in cases])}
    for counter, (heading, write) in DETAILS.items():
        cells = [write(c.counters[counter]) if counter in c.counters else "" for c in cases]
        columns[counter] = (heading, cells)
    columns["efficiency"] = ("Efficiency", efficiencies(cases))
    if unknown := set(wanted or []) - columns.keys():
        raise ReportError(f"no such counter: {min(unknown)!r}")
    chosen = (columns[name] for name in (columns if wanted is None else wanted))
    return {heading: cells for heading, cells in chosen if any(cells)}


def efficiencies(cases: Sequence[Case]) -> list[str]:
    """Throughput per rank, against that of the first row."""
    speeds = [
        case.counters.get("items_per_second", 0) / case.counters["ranks"]
        if case.counters.get("ranks")
        else 0
        for case in cases
    ]
    return [percent(speed / speeds[0]) if speed and speeds[0] else "" for speed in speeds]


def references(table: Table, known: Mapping[str, Any]) -> Columns:
    headings = known.get("columns", [])
    rows = [known.get(row, [""] * len(headings)) for row in table]
    return {
        heading: [row[i] if isinstance(row[i], str) else f"{row[i]:,g}" for row in rows]
        for i, heading in enumerate(headings)
    }


def speedups(table: Table, known: Mapping[str, Any], scale: float) -> str:
    """Of the first column over each other one, and over the references, whose unit is 1/`scale`."""
    ratios: dict[str, list[float]] = {}
    for name, row in table.items():
        ours, *others = (case.milliseconds for case in row.values())
        rivals = dict(zip(list(row)[1:], others, strict=True))
        for rival, time in zip(known.get("columns", []), known.get(name, []), strict=False):
            rivals[rival] = None if isinstance(time, str) else time / scale
        for rival, time in rivals.items():
            if ours and time:
                ratios.setdefault(rival, []).append(time / ours)
    return grid(
        ["Speed-up over", "Geometric mean", "Worst case"],
        [[n, f"{statistics.geometric_mean(r):.2f}×", f"{min(r):.2f}×"] for n, r in ratios.items()],
    )


def peers(tables: Mapping[str, Table]) -> str:
    """Each cell of another library, beside the first of its row."""
    lines = []
    for title, table in tables.items():
        for name, row in table.items():
            ours = first_case(row)
            lines += [
                [typeset(f"{title}: {name}"), time_of(ours), peer, time_of(case, base=ours)]
                for peer, case in row.items()
                if peer not in ("native", "portable")
            ]
    return grid(["Case, ms", "Plesio", "Peer", "Its time"], lines)


def machine(*runs: Run) -> str:
    """Hardware, versions and options, with a column for each run."""

    def cell(run: Run, pattern: str) -> str:
        facts = dict(run.facts)
        try:
            for name, unit in [
                ("copy_bytes_per_second", "B/s"),
                ("tensor_flops", "FLOP/s"),
            ]:
                if name in pattern:
                    facts[name] = (
                        with_prefix(float(facts[name]), unit) if float(facts[name]) else ""
                    )
            return pattern.format_map(facts)
        except (KeyError, ValueError, OverflowError):
            return ""

    rows = [[name, *(cell(run, pattern) for run in runs)] for name, pattern in FACTS.items()]
    headings = ["This run"] if len(runs) == 1 else ["Old", "New"]
    return grid(["", *headings], [row for row in rows if any(row[1:])])
