"""A run's plots in SVG. Only these need Matplotlib."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from headline import draw_headline
from runs import ReportError, Run, Sweep
from wording import count, printable, with_prefix

HEADLINE = "headline"

# A forced choice keeps its color in every plot.
COLORS = {
    "tree-thread": "#0072b2",
    "tree-warp": "#56b4e9",
    "brute-thread": "#d55e00",
    "brute-warp": "#e69f00",
    "brute_force": "#e69f00",
    "brute-split": "#cc79a7",
    "gemm": "#009e73",
}


def plot_names(run: Run) -> list[str]:
    """Such as "knn by points", which has a panel for each back end."""
    return [*dict.fromkeys(sweep.title for sweep in run.sweeps() if sweep.curve("automatic"))]


def fixed_sizes(sweep: Sweep) -> str:
    cases = [case for _, case, _ in sweep.curve("automatic")]
    sizes = []
    for name in ("clouds", "points", "queries", "dimensions", "k"):
        values = {case.counters.get(name, 0) for case in cases}
        if len(values) == 1 and name != sweep.axis and (value := values.pop()) > 1:
            sizes.append(f"k={count(value)}" if name == "k" else f"{count(value)} {name}")
    return ", ".join(sizes)


def draw_sweeps(figure: Any, sweeps: Sequence[Sweep]) -> None:
    panels = figure.subplots(1, len(sweeps), sharey=True, squeeze=False)[0]
    lines = {}
    for axes, sweep in zip(panels, sweeps, strict=True):
        for column in dict.fromkeys(name for row in sweep.rows.values() for name in row):
            curve = sweep.curve(column)
            values = [value for value, _, _ in curve]
            speeds = [case.counters.get("items_per_second", 0) for _, case, _ in curve]
            style: dict[str, Any] = {
                "color": COLORS.get(column),
                "linewidth": 1.2,
                "marker": ".",
            }
            if column == "automatic":
                style = {"color": "black", "linewidth": 5, "alpha": 0.3, "marker": "o"}
            (lines[printable(column)],) = axes.loglog(values, speeds, **style)
        axes.set_title(printable(sweep.backend), size=10)
        axes.set_xlabel(printable(sweep.axis))
        if sweep.axis not in ("points", "queries"):
            axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(lambda value, _: count(value))
        axes.yaxis.set_major_formatter(lambda value, _: with_prefix(value))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set_ylabel(
        "Atoms per second" if sweeps[0].search == "liquid" else "Queries per second"
    )
    figure.suptitle(
        printable(": ".join(filter(None, [sweeps[0].title, fixed_sizes(sweeps[0])]))), size=11
    )
    figure.legend(lines.values(), lines.keys(), loc="outside right center", frameon=False)


def write_plot(run: Run, name: str, path: Path) -> None:
    if name not in [*plot_names(run), HEADLINE]:
        raise ReportError(f"the run has no plot {name!r}")
    try:
        from matplotlib import figure, rc_context
    except ImportError as error:
        raise ReportError("plots need Matplotlib 3.7 or later: pip install matplotlib") from error

    # Names from a run are never formulas, and the same run always gives the same file.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "plesio"}):
        drawn = figure.Figure(figsize=(9, 4 if name == HEADLINE else 3.4), layout="constrained")
        if name == HEADLINE:
            draw_headline(drawn, run)
        else:
            draw_sweeps(drawn, [s for s in run.sweeps() if s.title == name])
        path.parent.mkdir(exist_ok=True)
        drawn.savefig(path, metadata={"Date": None, "Creator": None})
