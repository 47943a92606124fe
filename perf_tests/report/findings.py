"""What is wrong or slow in a run: the choices, cliffs and growth of its sweeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from runs import Case, Run, Sweep
from wording import count, number, typeset

MOST_OVER_BEST_FORCED = 1.25
MOST_GROWTH = 1.3


@dataclass(frozen=True)
class Ratio:
    value: float
    sentence: str


def choices(sweep: Sweep) -> Iterator[Ratio]:
    """The automatic choice's time over the best forced one's, in each row that has both."""
    for name, row in sweep.rows.items():
        times = {column: case.milliseconds for column, case in row.items() if case.milliseconds}
        automatic = times.pop("automatic", None)
        if automatic and times:
            time, best = min((time, column) for column, time in times.items())
            yield Ratio(
                automatic / time,
                f"at {typeset(name)}, automatic ({row['automatic'].label}) takes "
                f"{automatic / time:.2f}× as long as {best}: "
                f"{number(automatic)} against {number(time)} ms",
            )


def work(sweep: Sweep, value: float, case: Case) -> float:
    """What time may be proportional to. In many dimensions, every pair has to be looked at."""
    if sweep.axis == "points" and case.counters.get("dimensions", 3) > 3:
        return value * max(case.counters.get("queries", 1), 1)
    return value


def cliffs(sweep: Sweep) -> Iterator[Ratio]:
    """Between neighboring values, time falls, or rises faster than the work."""
    for (a, small, before), (b, large, after) in pairwise(sweep.curve("automatic")):
        rise = after / before * work(sweep, a, small) / work(sweep, b, large)
        if (ratio := max(rise, before / after)) > MOST_GROWTH:
            ends = f"{count(a)} ({small.label}) to {count(b)} ({large.label})".replace(" ()", "")
            yield Ratio(
                ratio,
                f"cliff from {ends}: {number(before)} to {number(after)} ms",
            )


def growth(sweep: Sweep) -> Iterator[Ratio]:
    """Of time and of memory per item, between sizes that are about ten times apart."""
    if sweep.axis not in ("points", "queries"):
        return
    for (a, small, before), (b, large, after) in combinations(sweep.curve("automatic"), 2):
        if not 7 < b / a < 13:
            continue
        ratios = {"time": after / before * work(sweep, a, small) / work(sweep, b, large)}
        if peak := small.counters.get("peak_bytes"):
            ratios["memory"] = large.counters.get("peak_bytes", 0) / peak * a / b
        for what, ratio in ratios.items():
            yield Ratio(
                ratio,
                f"{what} per item grows {ratio:.2f}× from {count(a)} to {count(b)}",
            )


def findings(run: Run) -> list[str]:
    """Failed cases, poor automatic choices, cliffs, and growth per item at ten times the size."""
    cases = run.cases().items()
    found = [f"{name} FAILED: {c.error}" for name, c in cases if c.error and not c.is_skipped]
    for sweep in run.sweeps():
        if sweep.axis == "ranks":
            continue
        ratios = [
            *(ratio for ratio in choices(sweep) if ratio.value > MOST_OVER_BEST_FORCED),
            *cliffs(sweep),
            *(ratio for ratio in growth(sweep) if ratio.value > MOST_GROWTH),
        ]
        found += [f"{sweep.name}: {ratio.sentence}" for ratio in ratios]
    return found
