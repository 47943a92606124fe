"""Whole pages: a report of one run, and the manual's pages with their figures filled in."""

import re
from pathlib import Path

from figures import figures, plot
from findings import findings
from plots import plot_names
from runs import ReportError, Run
from tables import by_case, details, machine, references, times
from wording import markdown, typeset

BLOCK = re.compile(
    r"^(?P<head><!-- (?P<source>\w+) figures: (?P<request>.*) -->\n)(?s:.*?)^<!-- end -->$",
    re.MULTILINE,
)


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {markdown(line)}" for line in lines) or "None."


def report(run: Run, folder: Path) -> str:
    skipped = [f"{name} {case.error}" for name, case in run.cases().items() if case.is_skipped]
    parts = ["# Plesio benchmarks", machine(run)]
    parts += ["## Findings", bullets(findings(run)), "## Skipped", bullets(skipped), "## Plots"]
    parts += [plot(run, name, folder) for name in plot_names(run)] or ["None."]
    for name, table in run.tables.items():
        parts.append(f"## {markdown(typeset(name))}")
        # GEMV's references are in microseconds.
        known = {} if name == "gemv" else references(table, run.references(name))
        parts.append(by_case(table, times(table) | known | details(table), "ms"))
    return "\n\n".join(parts) + "\n"


def fill(run: Run, source: str, page: Path) -> str:
    """The page, with new text between each `<!-- SOURCE figures: REQUEST -->` and its
    `<!-- end -->`. Blocks from other sources stay."""
    text = page.read_text("utf-8")
    if len(BLOCK.findall(text)) != len(re.findall(r"<!-- \w+ figures: ", text)):
        raise ReportError(f"{page}: each <!-- ... figures: ... --> needs its own <!-- end -->")

    def refill(block: re.Match[str]) -> str:
        if block["source"] != source:
            return block[0]
        return f"{block['head']}{figures(run, block['request'], page.parent)}\n\n<!-- end -->"

    return BLOCK.sub(refill, text)
