"""Measures speed against recall on a GPU, for Plesio and the peers that are installed.

It prints a line of JSON for each point, which recall_report.py reads. The queries are held out from
the vectors. Each index also searches small batches at the first effort that reaches 0.99.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import torch
from recall_data import clustered, embedded, unclustered
from recall_indexes import INDEXES, Curve, plesio_exact
from timing import milliseconds

SMALL_BATCHES = (1, 100)


def points_of(curve: Curve, queries: torch.Tensor, truth: torch.Tensor) -> Iterator[dict[str, Any]]:
    best = 0.0
    for effort in curve.efforts:
        found = curve.search(queries, effort)
        recall = (truth[:, :, None] == found[:, None]).any(2).double().mean().item()
        batches = [len(queries), *(SMALL_BATCHES if best < 0.99 <= recall else ())]
        for batch in batches if recall >= 0.7 else ():
            time = milliseconds(partial(curve.search, queries[:batch], effort), queries.device, 0.1)
            yield {"effort": effort, "recall": recall, "batch": batch, "ms": time}
        if recall >= 0.999 or recall == best:
            return
        best = max(best, recall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=int, default=10**6, help="at most")
    parser.add_argument("--queries", type=int, default=10**4)
    parser.add_argument("--dictionary", type=Path, help="such as gcide.dict.dz of dict-gcide")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--only", default="", help='a pattern for "data/index"')
    options = parser.parse_args()

    sources: dict[str, Callable[[int, torch.device], torch.Tensor]] = {
        "Clusters": clustered,
        "No clusters": unclustered,
    }
    if options.dictionary:
        sources["Text"] = partial(embedded, dictionary=options.dictionary, model=options.model)
    for data, source in sources.items():
        names = [name for name in INDEXES if re.search(options.only, f"{data}/{name}")]
        if not names:
            continue
        torch.manual_seed(0)
        rows = source(options.vectors + options.queries, torch.device("cuda"))
        queries, vectors = rows[: options.queries], rows[options.queries :]
        truth = next(plesio_exact(vectors)).search(queries, 0)
        facts = {"device": torch.cuda.get_device_name(), "data": data, "shape": vectors.shape}
        for name in names:
            try:
                for curve in INDEXES[name](vectors):
                    for point in points_of(curve, queries, truth):
                        line = facts | {"index": name, "build": curve.build} | point
                        print(json.dumps(line), flush=True)
            except ImportError as error:
                print(f"Skipped {name}: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
