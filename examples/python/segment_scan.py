"""Divides a LiDAR scan into its ground and the objects on it, and draws them from above.

Needs Matplotlib and trimesh. The sensor is at the origin, z is up, and lengths are in meters.
"""

import argparse
from pathlib import Path

import numpy as np
import trimesh
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray

import plesio

Points = NDArray[np.float64]

GROUND = 0.15
HEADROOM = 2.0  # Ceilings and treetops would join all that stands under them.


def heights_above_ground(points: Points) -> Points:
    """The ground is the fullest of some random planes that are roughly level."""
    corners = np.random.default_rng(0).choice(points, (300, 3))
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    are_level = np.abs(normals[:, 2]) > 0.95 * np.linalg.norm(normals, axis=1)
    trials = (
        (points - corners[i, 0]) @ normals[i] / normals[i, 2] for i in np.flatnonzero(are_level)
    )
    return max(trials, key=lambda heights: np.sum(np.abs(heights) < GROUND), default=points[:, 2])


def draw(ground: Points, rest: Points, labels: NDArray[np.int64], output: Path) -> None:
    figure = Figure(figsize=(8, 6), layout="tight")
    axes = figure.subplots()
    colors = colormaps["hsv"](labels * 0.618 % 1) * (0.85, 0.85, 0.85, 1)
    colors[labels < 0] = (0, 0, 0, 1)
    axes.scatter(ground[:, 0], ground[:, 1], c="0.85", s=1, linewidths=0)
    axes.scatter(rest[:, 0], rest[:, 1], c=colors, s=3, linewidths=0)
    low, high = np.percentile(rest, (2, 99.5), axis=0)
    axes.set(xlim=(low[0] - 1, high[0] + 1), ylim=(low[1] - 1, high[1] + 1), aspect="equal")
    axes.set(xlabel="x, m", ylabel="y, m")
    figure.savefig(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path, help="such as a PLY")
    parser.add_argument("--radius", type=float, default=0.3, help="the widest gap in an object")
    parser.add_argument("--output", type=Path, default=Path("segments.png"))
    arguments = parser.parse_args()
    if not arguments.scan.is_file():
        parser.error(f"{arguments.scan} is not a file")

    points = np.asarray(trimesh.load(arguments.scan, process=False).vertices)  # type: ignore[attr-defined, unused-ignore]
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]  # Lost beams give zeros.
    heights = heights_above_ground(points)
    standing = points[(heights > GROUND) & (heights < HEADROOM)]
    labels = np.asarray(plesio.dbscan(standing, arguments.radius, 10))
    draw(points[heights <= GROUND], standing, labels, arguments.output)
    print(f"Drew {labels.max() + 1} objects in {arguments.output}")


if __name__ == "__main__":
    main()
