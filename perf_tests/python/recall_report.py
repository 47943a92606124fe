"""Plots what recall.py measured, and prints each index's least time for some recalls."""

import argparse
import json
from pathlib import Path
from typing import Any, TypeAlias

from matplotlib import figure, rc_context

Points: TypeAlias = list[dict[str, Any]]

TICKS = (0.8, 0.9, 0.95, 0.99, 0.999)
COLORS = ("#0072b2", "#56b4e9", "#000000", "#d55e00", "#e69f00", "#009e73")


def grouped(points: Points, field: str) -> dict[Any, Points]:
    groups: dict[Any, Points] = {}
    for point in points:
        groups.setdefault(point[field], []).append(point)
    return groups


def frontier(points: Points) -> Points:
    """Those that no other beats in both recall and time."""
    kept: Points = []
    for point in sorted(points, key=lambda point: point["ms"]):
        if not kept or point["recall"] > kept[-1]["recall"]:
            kept.append(point)
    return kept


def draw(axes: Any, data: str, points: Points, colors: dict[str, str]) -> None:
    batch = max(point["batch"] for point in points)
    for index, own in grouped(grouped(points, "batch")[batch], "index").items():
        best = frontier(own)
        speeds = [1000 * batch / point["ms"] for point in best]
        if all(point["effort"] == 0 for point in own):
            axes.axhline(speeds[0], color=colors[index], linestyle=":", label=f"{index}, exact")
        else:
            recalls = [min(point["recall"], 0.99999) for point in best]
            axes.plot(recalls, speeds, marker=".", color=colors[index], label=index)
    count, dimensions = points[0]["shape"]
    axes.set_title(f"{data}: {count:,} \N{MULTIPLICATION SIGN} {dimensions}", size=10)
    axes.set(xscale="logit", yscale="log", xlim=(TICKS[0], TICKS[-1]), xlabel="Recall, 10 at 10")
    axes.set_xticks(TICKS, map(str, TICKS))
    axes.set_xticks([], minor=True)
    axes.grid(alpha=0.3)


def write_plot(points: Points, path: Path) -> None:
    colors = dict(zip(grouped(points, "index"), COLORS, strict=False))
    by_data = grouped(points, "data")
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "plesio"}):
        drawn = figure.Figure(figsize=(9, 4), layout="constrained")
        panels = drawn.subplots(1, len(by_data), sharey=True, squeeze=False)[0]
        for axes, (data, own) in zip(panels, by_data.items(), strict=True):
            draw(axes, data, own, colors)
        panels[0].set_ylabel("Millions of queries per second")
        panels[0].yaxis.set_major_formatter(lambda value, _: f"{value / 1e6:g}")
        panels[0].yaxis.set_minor_formatter("")
        lines = panels[0].get_legend_handles_labels()
        drawn.legend(*lines, loc="outside lower center", ncols=3, frameon=False)
        drawn.suptitle(f"Vector search on {points[0]['device']}", weight="bold")
        drawn.savefig(path, metadata={"Date": None, "Creator": None})


def rounded(time: float) -> str:
    return f"{time:,.0f}" if time >= 100 else f"{time:#.3g}"


def print_table(points: Points) -> None:
    indexes = list(grouped(points, "index"))
    print("| Data | Queries | Recall |", " | ".join(indexes), "|")
    print("|---" * (3 + len(indexes)) + "|")
    for data, own in grouped(points, "data").items():
        for place, batch in enumerate(sorted(grouped(own, "batch"), reverse=True)):
            for recall in (0.9, 0.99, 0.999) if place == 0 else (0.99,):
                able = [p for p in own if p["batch"] == batch and p["recall"] >= recall]
                best = {name: frontier(some)[0] for name, some in grouped(able, "index").items()}
                cells = (rounded(best[name]["ms"]) if name in best else "" for name in indexes)
                print(f"| {data} | {batch:,} | {recall} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("points", type=Path)
    parser.add_argument("plot", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    points = [json.loads(line) for line in options.points.read_text().splitlines()]
    write_plot(points, options.plot)
    print_table(points)


if __name__ == "__main__":
    main()
