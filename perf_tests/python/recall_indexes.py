"""The indexes that recall.py times. Each yields one curve for each way to build it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

import plesio

K = 10
PROBES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536]


@dataclass
class Curve:
    """`search(queries, effort)` returns the ids of the K nearest."""

    build: str
    efforts: Sequence[int]
    search: Callable[[torch.Tensor, int], Any]


def over_lists(
    vectors: torch.Tensor, make: Callable[[int], Any], search: Any, most_probes: int = PROBES[-1]
) -> Iterator[Curve]:
    for lists in (1024, 4096):
        if len(vectors) >= 16 * lists:
            efforts = [probes for probes in PROBES if probes < lists and probes <= most_probes]
            yield Curve(f"{lists} lists", efforts, partial(search, make(lists)))


def filled(index: Any, vectors: torch.Tensor) -> Any:
    index.train(vectors)
    index.add(vectors)
    return index


def plesio_exact(vectors: torch.Tensor) -> Iterator[Curve]:
    index = plesio.FlatIndex(vectors.shape[1])
    index.add(vectors)
    yield Curve("", [0], lambda queries, _: index.search(queries, K).ids)


def plesio_ivf_flat(vectors: torch.Tensor) -> Iterator[Curve]:
    return over_lists(
        vectors,
        lambda lists: filled(plesio.IvfFlatIndex(vectors.shape[1], lists), vectors),
        lambda index, queries, probes: index.search(queries, K, probes).ids,
    )


def plesio_ivf_pq(vectors: torch.Tensor) -> Iterator[Curve]:
    dimensions = vectors.shape[1]
    return over_lists(
        vectors,
        lambda lists: filled(plesio.IvfPqIndex(dimensions, lists, dimensions // 4), vectors),
        lambda index, queries, probes: index.search(queries, K, probes, rerank=vectors).ids,
    )


def faiss_ivf_flat(vectors: torch.Tensor) -> Iterator[Curve]:
    import faiss
    import faiss.contrib.torch_utils

    resources = faiss.StandardGpuResources()

    def make(lists: int) -> Any:
        index = faiss.GpuIndexIVFFlat(resources, vectors.shape[1], lists, faiss.METRIC_L2)
        return filled(index, vectors)

    def search(index: Any, queries: torch.Tensor, probes: int) -> Any:
        index.nprobe = probes
        return index.search(queries, K)[1]

    return over_lists(vectors, make, search)


def flashlib_ivf_flat(vectors: torch.Tensor) -> Iterator[Curve]:
    import flashlib

    return over_lists(
        vectors,
        lambda lists: flashlib.IVFFlat(lists).fit(vectors),
        lambda index, queries, probes: index.kneighbors(queries, K, nprobe=probes)[1],
        most_probes=384,  # It compiles a kernel for each number, which from here on takes minutes.
    )


def flashlib_graph(vectors: torch.Tensor) -> Iterator[Curve]:
    import flashlib

    def search(index: Any, queries: torch.Tensor, width: int) -> Any:
        return index.kneighbors(queries, K, itopk_size=width)[1]

    for degree in (32, 64):
        index = flashlib.CAGRA(degree).fit(vectors)
        yield Curve(f"degree {degree}", [16, 32, 64, 128, 256], partial(search, index))


INDEXES: dict[str, Callable[[torch.Tensor], Iterator[Curve]]] = {
    "Plesio IVF-Flat": plesio_ivf_flat,
    "Plesio IVF-PQ, re-ranked": plesio_ivf_pq,
    "Plesio flat": plesio_exact,
    "FlashLib graph": flashlib_graph,
    "FlashLib IVF-Flat": flashlib_ivf_flat,
    "Faiss IVF-Flat": faiss_ivf_flat,
}
