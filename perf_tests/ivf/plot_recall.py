"""Draws recall against queries per second from plesio_ivf_benchmarks' curves.

usage: plot_recall.py RESULTS.json PLOT.svg
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from matplotlib import pyplot  # type: ignore[import-not-found, unused-ignore]

QUERIES = 10_000


class Point(NamedTuple):
    recall: float
    millions_per_second: float
    probes: str


def read_curves(results: Path) -> dict[str, list[Point]]:
    curves = defaultdict(list)
    for run in json.loads(results.read_text())["benchmarks"]:
        name, probes = run["name"].split("/")[:2]
        if name.startswith("curve "):
            recall = float(run["label"].removeprefix("recall "))
            speed = QUERIES / run["real_time"] / 1e3
            curves[name.removeprefix("curve ")].append(Point(recall, speed, probes))
    return curves


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "plesio"})
    figure, axes = pyplot.subplots(figsize=(7.5, 4.5), layout="constrained")
    for name, points in read_curves(Path(sys.argv[1])).items():
        recalls, speeds, _ = zip(*points, strict=True)
        axes.plot(recalls, speeds, marker="o", markersize=4, label=name)
        for recall, speed, probes in points:
            axes.annotate(
                probes, (recall, speed), (5, 1), textcoords="offset points", size=7
            )
    axes.set_title("IVF-PQ, with the number of probes beside each point")
    axes.set_xlabel("Recall, 10 at 10")
    axes.set_ylabel("Millions of queries per second")
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(sys.argv[2], metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
