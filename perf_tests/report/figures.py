"""The blocks that a page can ask for. A request is one of:

machine                  hardware, versions and options
plot NAME                a sweep such as "knn by points", or "headline"
times TABLE              its times, beside the peers' figures from references.toml; then
                         optionally "over TABLE", "in microseconds" and "with COUNTER COUNTER..."
details TABLE            what its first column measured besides time; then optionally "with ..."
speedups TABLE           of its first column over each other one
peers TABLE; TABLE...    the rows in which a peer ran too
tables PREFIX            a column for each table whose name starts so
"""

import re
from pathlib import Path

from plots import write_plot
from runs import TARGETS, ReportError, Run, Table
from tables import by_case, details, machine, peers, references, speedups, times
from wording import markdown, typeset

CLAUSES = re.compile(
    r"(?P<name>.*?)(?: over (?P<base>.*?))?(?P<micro> in microseconds)?(?: with (?P<counters>.*))?"
)


def plot(run: Run, name: str, folder: Path) -> str:
    """Draws it under `folder`, and returns the link."""
    file = f"plots/{re.sub('[^a-z0-9]+', '-', name.lower())[:80]}.svg"
    write_plot(run, name, folder / file)
    return f"![{markdown(name)}]({file})"


def over_uniform(table: Table) -> tuple[Table, Table]:
    """Rows such as "a line, 1e6", and for each the row "uniform, 1e6"."""
    rows = {name: row for name, row in table.items() if not name.startswith("uniform,")}
    return rows, {name: table.get("uniform," + name.partition(",")[2], {}) for name in rows}


def table_figures(run: Run, kind: str, clauses: re.Match[str]) -> str:
    name, base_name = clauses["name"], clauses["base"]
    table, base = run.table(name), None
    counters = clauses["counters"].split() if clauses["counters"] else None
    if kind == "details":
        return by_case(table, details(table, counters))
    if base_name == "uniform":
        table, base = over_uniform(table)
    elif base_name:
        base = run.table(base_name)
    scale, unit = (1000, "µs") if clauses["micro"] else (1, "ms")
    known = run.references(name)
    if kind == "speedups":
        return speedups(table, known, scale)
    others = {key: cells for key, cells in references(table, known).items() if key not in TARGETS}
    columns = times(table, scale, base) | others | details(table, counters or [])
    return by_case(table, columns, unit)


def side_by_side(run: Run, prefix: str) -> str:
    tables = {name: table for name, table in run.tables.items() if name.startswith(prefix)}
    if not tables:
        raise ReportError(f"the run has no table whose name starts with {prefix!r}")
    columns = {
        typeset(name.removeprefix(prefix).strip()): [
            " / ".join(cells) for cells in zip(*times(table).values(), strict=True)
        ]
        for name, table in tables.items()
    }
    return by_case(next(iter(tables.values())), columns, "ms")


def figures(run: Run, request: str, folder: Path) -> str:
    kind, _, rest = request.partition(" ")
    match kind:
        case "machine":
            return machine(run)
        case "plot":
            return plot(run, rest, folder)
        case "peers":
            return peers({name: run.table(name) for name in rest.split("; ")})
        case "tables":
            return side_by_side(run, rest)
        case "times" | "details" | "speedups" if clauses := CLAUSES.fullmatch(rest):
            return table_figures(run, kind, clauses)
    raise ReportError(f"no such figures: {request!r}")
