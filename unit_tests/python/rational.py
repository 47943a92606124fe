"""Convex hulls in rational arithmetic, by other methods than the library's."""

from fractions import Fraction
from itertools import combinations


def exact(rows):
    return [[Fraction(float(x)) for x in row] for row in rows]


def _pivot(table, row, column):
    table[row] = [x / table[row][column] for x in table[row]]
    for i, other in enumerate(table):
        if i != row and other[column]:
            table[i] = [x - other[column] * y for x, y in zip(other, table[row], strict=True)]


def least_last(columns, target):
    """The least last x among all x >= 0 that combine the columns into the target, or None.

    The simplex method with Bland's rule, which first drives out the artificial variables.
    """
    rows = [[*row, b] for row, b in zip(zip(*columns, strict=True), target, strict=True)]
    table = [[Fraction(x if row[-1] >= 0 else -x) for x in row] for row in rows]
    count, basis = len(columns), list(range(-len(rows), 0))
    table.append([-sum(column) for column in zip(*table, strict=True)])
    table.append([Fraction(j == count - 1) for j in range(count + 1)])
    while better := [j for j in range(count) if (table[-2][j], table[-1][j]) < (0, 0)]:
        j = better[0]
        limits = [(r[-1] / r[j], basis[i], i) for i, r in enumerate(table[:-2]) if r[j] > 0]
        row = min(limits)[2]
        basis[row] = j
        _pivot(table, row, j)
    return None if table[-2][-1] else -table[-1][-1]


def _are_apart(a, b):
    sides = zip(zip(*a, strict=True), zip(*b, strict=True), strict=True)
    return any(max(u) < min(v) or max(v) < min(u) for u, v in sides)


def meet(a, b):
    columns = [[*p, 1, 0] for p in a] + [[*(-x for x in p), 0, 1] for p in b]
    return not _are_apart(a, b) and least_last(columns, [0] * len(a[0]) + [1, 1]) is not None


def first_t(hull, origin, direction):
    return least_last([[*p, 1] for p in hull] + [[*(-x for x in direction), 0]], [*origin, 1])


def _dot(u, v):
    return sum(x * y for x, y in zip(u, v, strict=True))


def squared_distance(simplex, point):
    """The least over all faces that hold the point's projection."""
    found = []
    for size in range(1, len(simplex) + 1):
        for first, *others in combinations(simplex, size):
            edges = [[x - y for x, y in zip(p, first, strict=True)] for p in (*others, point)]
            table = [[_dot(u, v) for v in edges] for u in edges]
            for i in range(size - 1):
                if not table[i][i]:
                    break
                _pivot(table, i, i)
            else:
                weights = [row[-1] for row in table[:-1]]
                if min(weights, default=0) >= 0 and sum(weights) <= 1:
                    found.append(table[-1][-1])
    return min(found)
