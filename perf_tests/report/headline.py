"""The README's plot: how many times faster Plesio is than the fastest peer."""

from typing import Any

from runs import TARGETS, ReportError, Run, references_of
from wording import number, printable


def fastest_peer(table: str, row: str) -> tuple[float, str]:
    known = references_of(table)
    figures = zip(known[row], known["columns"], strict=True)
    return min((t, name) for t, name in figures if name not in TARGETS and not isinstance(t, str))


def draw_headline(figure: Any, run: Run) -> None:
    axes = figure.subplots()
    for title, (table, row) in references_of("headline").items():
        case = run.table(table).get(row, {}).get("native")
        if not case or not case.milliseconds:
            raise ReportError(f"the run has no time for {table}/{row}/native")
        time, peer = fastest_peer(table, row)
        ratio = time / case.milliseconds
        bar = axes.barh(title, ratio, color="#0072b2" if ratio >= 1 else "#999999", height=0.62)
        text = f"{ratio:.1f}×  {number(case.milliseconds)} ms; {peer}: {time:g}"
        axes.annotate(
            text, (max(ratio, 1), 0.5), (5, 0), ("data", bar[0]), "offset points", va="center"
        )
    axes.axvline(1, color="black", linewidth=0.8, linestyle=":")
    axes.set_xlim(0, 1.55 * axes.get_xlim()[1])
    axes.set_xticks([1], ["1×"])
    axes.tick_params(length=0)
    axes.invert_yaxis()
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    device = printable(run.facts.get("device", "").partition(",")[0])
    figure.suptitle(f"Speed-up over the fastest peer, on {device}", weight="bold")
    figure.supxlabel(
        "Point searches include building the tree.",
        size=9,
        color="#555555",
    )
