"""Reads the JSON of plesio_benchmarks."""

import json
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomllib

SKIP_MARK = "skipped: "


class ReportError(Exception):
    """Bad input, in words for the user."""


@dataclass(frozen=True)
class Case:
    """One cell of a table. It has either a time or an error."""

    milliseconds: float | None
    error: str = ""
    label: str = ""
    counters: dict[str, float] = field(default_factory=dict)

    @property
    def is_skipped(self) -> bool:
        return self.error.startswith(SKIP_MARK)


Row = dict[str, Case]
Table = dict[str, Row]


@dataclass(frozen=True)
class Sweep:
    """A table named like "knn by points, native", whose rows are values on an axis."""

    search: str
    axis: str
    backend: str
    rows: Table

    @property
    def title(self) -> str:
        return f"{self.search} by {self.axis}"

    @property
    def name(self) -> str:
        return f"{self.title}, {self.backend}"

    def curve(self, column: str) -> list[tuple[float, Case, float]]:
        """The value, case and milliseconds of each row that is a number and has `column` timed."""
        cells = ((name, row.get(column)) for name, row in self.rows.items())
        points = [
            (float(name), case, case.milliseconds)
            for name, case in cells
            if case and case.milliseconds and re.fullmatch(r"[1-9]\d{0,11}(e\d)?", name)
        ]
        return sorted(points, key=lambda point: point[0])


@dataclass(frozen=True)
class Run:
    facts: dict[str, str]
    tables: dict[str, Table]

    def table(self, name: str) -> Table:
        if name not in self.tables:
            raise ReportError(f"the run has no table {name!r}")
        return self.tables[name]

    def references(self, table: str) -> dict[str, Any]:
        """They are for a GPU, whose cases may be larger than a CPU's of the same name."""
        is_on_host = self.facts.get("device", "") == self.facts.get("processor")
        return {} if is_on_host else references_of(table)

    def cases(self) -> dict[str, Case]:
        return {
            f"{name}/{row}/{column}": case
            for name, table in self.tables.items()
            for row, cells in table.items()
            for column, case in cells.items()
        }

    def sweeps(self) -> list[Sweep]:
        return [
            Sweep(match[1], match[2], match[3], table)
            for name, table in self.tables.items()
            if (match := re.fullmatch(r"(.+) by (\w+), (\w+)", name))
        ]


TARGETS = ("Must", "Aim")


def references_of(table: str) -> dict[str, Any]:
    """Targets, and peers that no run times: the names of `columns`, and a list for each row."""
    text = Path(__file__).with_name("references.toml").read_text("utf-8")
    return dict(tomllib.loads(text).get(table, {}))


def parse_case(entry: dict[str, Any]) -> Case:
    if entry.get("error_occurred"):
        return Case(None, error=str(entry["error_message"]))
    counters = {
        name: float(value)
        for name, value in entry.items()
        if isinstance(value, int | float) and math.isfinite(value)
    }
    if counters["real_time"] <= 0 or entry["time_unit"] != "ms":
        raise ValueError("a time is not a positive number of milliseconds")
    return Case(counters["real_time"], label=str(entry.get("label", "")), counters=counters)


def parse_run(document: Any) -> Run:
    """Of a case's repetitions, a failed one counts, or else the one with the median time."""
    repetitions = defaultdict(list)
    for entry in document["benchmarks"]:
        if entry["run_type"] == "iteration":
            table, row, column = entry["run_name"].split("/")[:3]
            repetitions[table, row, column].append(parse_case(entry))
    tables: dict[str, Table] = {}
    for (table, row, column), cases in repetitions.items():
        cases.sort(key=lambda case: case.milliseconds or 0)
        chosen = cases[0 if cases[0].error else len(cases) // 2]
        tables.setdefault(table, {}).setdefault(row, {})[column] = chosen
    facts = {name: str(value) for name, value in document["context"].items()}
    if "plesio" not in facts:
        raise ValueError("it names no version of Plesio")
    return Run(facts, tables)


def read_run(path: Path) -> Run:
    try:
        return parse_run(json.loads(path.read_bytes()))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ReportError(
            f"{path} is not a finished run of plesio_benchmarks: {error!r}"
        ) from error
