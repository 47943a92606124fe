"""Checks of the parameters that the estimators share."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

_NORMS = {
    "euclidean": 2.0,
    "l2": 2.0,
    "manhattan": 1.0,
    "cityblock": 1.0,
    "l1": 1.0,
    "chebyshev": math.inf,
    "infinity": math.inf,
}


def whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral):
        raise TypeError(f"{name} is {value!r}; it must be an integer")
    if int(value) < least:
        raise ValueError(f"{name} is {value}; it must be {least} or more")
    return int(value)


def length(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"{name} is {value!r}; it must be a number")
    if not float(value) >= 0:
        raise ValueError(f"{name} is {value}; it must be 0 or more")
    return float(value)


def require_one_of(name: str, value: Any, *known: Any) -> None:
    if value not in known:
        raise ValueError(f"{name} is {value!r}; it must be one of {known}")


def lacking(estimator: Any, what: str, remedy: str) -> NotImplementedError:
    return NotImplementedError(
        f"Plesio's {type(estimator).__name__} lacks {what}; {remedy}, or use scikit-learn's own"
    )


def checked_norm(estimator: Any, p: Any) -> float:
    """1, 2 or infinity. It also checks the parameters that only tune scikit-learn's search."""
    require_one_of("algorithm", estimator.algorithm, "auto", "ball_tree", "kd_tree", "brute")
    whole("leaf_size", estimator.leaf_size, 1)
    metric, options = estimator.metric, dict(estimator.metric_params or {})
    p = options.pop("p", p)
    if any(value is not None for value in options.values()):
        raise lacking(estimator, f"the metric_params {list(options)}", "scale the features instead")
    if metric in ("minkowski", "p"):
        norm = 2.0 if p is None else length("p", p)
        if norm not in _NORMS.values():
            raise lacking(estimator, f"p={p}", "choose 1, 2 or infinity")
        return norm
    if not isinstance(metric, str) or metric not in _NORMS:
        raise lacking(estimator, f"metric={metric!r}", "choose 'euclidean'")
    return _NORMS[metric]
