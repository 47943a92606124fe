"""Plots g(r) of a periodic structure: the density around an atom, over the mean density.

Needs Matplotlib, and ASE to read the file.
"""

import argparse
from pathlib import Path

import numpy as np
from ase.io import iread
from matplotlib.figure import Figure

import plesio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("structure", type=Path, help="such as extended XYZ")
    parser.add_argument("--cutoff", type=float, default=5)
    parser.add_argument("--output", type=Path, default=Path("rdf.png"))
    arguments = parser.parse_args()
    if not arguments.structure.is_file():
        parser.error(f"{arguments.structure} is not a file")
    atoms = next(iread(arguments.structure))
    if not atoms.pbc.all():
        parser.error("the structure must be periodic along all three axes")

    edges = np.linspace(0, arguments.cutoff, 101)
    pairs = plesio.pair_histogram(atoms.positions, None, edges, cell=atoms.cell.array)
    shells = 4 * np.pi / 3 * np.diff(edges**3)
    g = 2 * pairs / len(atoms) / (shells * len(atoms) / atoms.cell.volume)
    r = (edges[:-1] + edges[1:]) / 2

    figure = Figure(figsize=(6, 3.5), layout="tight")
    axes = figure.subplots()
    axes.axhline(1, color="0.8")
    axes.plot(r, g)
    axes.set(xlabel="r", ylabel="g(r)", xlim=(0, arguments.cutoff), ylim=0)
    figure.savefig(arguments.output)
    print(f"Drew {arguments.output}; the peak is g({r[g.argmax()]:.3f}) = {g.max():.2f}")


if __name__ == "__main__":
    main()
