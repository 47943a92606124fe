"""Runs report.py as a user does, on small made-up runs."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

from report import main
from runs import references_of
from wording import count, number, with_prefix

Entry = dict[str, Any]


def timed(name: str, milliseconds: float, **more: Any) -> Entry:
    return {
        "run_name": f"{name}/iterations:1/manual_time",
        "run_type": "iteration",
        "real_time": milliseconds,
        "time_unit": "ms",
        **more,
    }


def failed(name: str, message: str) -> Entry:
    return timed(name, 0, error_occurred=True, error_message=message)


def write_run(path: Path, *entries: Entry, **facts: str) -> str:
    path.write_text(json.dumps({"context": {"plesio": "0.1.0", **facts}, "benchmarks": entries}))
    return str(path)


def sweep(name: str, times: dict[str, float], **more: Any) -> list[Entry]:
    return [
        timed(
            f"{name}, native/{size}/automatic",
            time,
            items_per_second=1e3 / time,
            **more,
        )
        for size, time in times.items()
    ]


def test_numbers_keep_three_digits() -> None:
    assert [number(x) for x in (0, 0.012345, 9.996, 1234.5)] == [
        "0",
        "0.0123",
        "10.0",
        "1,234",
    ]
    assert [with_prefix(x, "B") for x in (12, 999_900, 3.2e9)] == [
        "12.0 B",
        "1.00 MB",
        "3.20 GB",
    ]
    assert [count(x) for x in (300, 1e4, 3e7, 10976)] == [
        "300",
        "10⁴",
        "3·10⁷",
        "10,976",
    ]


def test_update_fills_blocks_and_keeps_the_rest(tmp_path: Path) -> None:
    row = "uniform, 1e6 self, k=16"
    run = write_run(
        tmp_path / "run.json",
        timed(f"knn/{row}/native", 2, build_ms=0.5, memory_share=0.25, peak_bytes=2e8),
        timed(f"double/{row}/native", 3),
        failed(f"double/{row}/portable", "skipped: may need 9 GB of 1"),
    )
    page = tmp_path / "page.md"
    requests = ["times double over knn", "details knn", "times knn"]
    page.write_text(
        "".join(f"Before.\n<!-- gpu figures: {r} -->\nold\n<!-- end -->\n" for r in requests)
    )

    assert main(["update", run, str(page)]) == 0
    text = page.read_text("utf-8")
    assert "| uniform, 10⁶ self, k=16 | 3.00 (1.50×) | skipped |" in text
    assert "| uniform, 10⁶ self, k=16 | 0.500 | 25% | 200 MB |" in text
    assert "ArborX" in text
    assert text.count("Before.") == 3 and "old" not in text
    assert main(["update", run, str(page)]) == 0
    assert page.read_text("utf-8") == text


@pytest.mark.parametrize("device", ["A GPU", "A CPU"])
def test_only_a_gpu_is_set_beside_the_references(tmp_path: Path, device: str) -> None:
    case = timed("clusters/DBSCAN, uniform/portable", 3)
    run = write_run(tmp_path / "run.json", case, device=device, processor="A CPU")
    page = tmp_path / "page.md"
    page.write_text("<!-- gpu figures: times clusters -->\n<!-- end -->\n")

    assert main(["update", run, str(page)]) == 0
    assert ("ArborX" in page.read_text("utf-8")) == (device == "A GPU")


def test_a_bad_page_is_left_alone(tmp_path: Path) -> None:
    run = write_run(tmp_path / "run.json", timed("knn/a/native", 1))
    page = tmp_path / "page.md"
    for text in (
        "<!-- gpu figures: times absent -->\nold\n<!-- end -->\n",
        "<!-- gpu figures: times knn -->\nProse.\n<!-- gpu figures: times knn -->\n<!-- end -->\n",
    ):
        page.write_text(text)
        assert main(["update", run, str(page)]) == 2
        assert page.read_text() == text


def test_check_passes_a_smooth_sweep(tmp_path: Path) -> None:
    linear = sweep("knn by points", {"1e5": 1, "3e5": 2, "1e6": 8})
    forced = timed("knn by points, native/1e6/tree-warp", 6.5)
    all_pairs = [
        *sweep("features by points", {"1e4": 1}, dimensions=64, queries=1e4),
        *sweep("features by points", {"1e5": 100}, dimensions=64, queries=1e5),
    ]
    skipped = failed("knn by points, native/1e8/automatic", "skipped: may need 9 GB of 1")
    run = write_run(tmp_path / "run.json", *linear, forced, *all_pairs, skipped)
    assert main(["check", run]) == 0


def test_check_names_each_finding(tmp_path: Path, capsys: Any) -> None:
    run = write_run(
        tmp_path / "run.json",
        *sweep("knn by k", {"16": 1, "17": 2, "32": 1}, label="tree-thread"),
        timed("knn by k, native/17/tree-warp", 1.5),
        *sweep("ball by points", {"1e5": 1, "3e5": 3.6, "1e6": 14}, peak_bytes=1),
        *sweep("flat by queries", {"1": 1}, peak_bytes=1),
        *sweep("flat by queries", {"10": 1}, peak_bytes=20),
        failed("knn/a/native", "query 3 differs"),
    )
    assert main(["check", run]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "knn/a/native FAILED: query 3 differs",
        (
            "knn by k, native: at 17, automatic (tree-thread) takes 1.33× as long as tree-warp: "
            "2.00 against 1.50 ms"
        ),
        "knn by k, native: cliff from 16 (tree-thread) to 17 (tree-thread): 1.00 to 2.00 ms",
        "knn by k, native: cliff from 17 (tree-thread) to 32 (tree-thread): 2.00 to 1.00 ms",
        "ball by points, native: time per item grows 1.40× from 10⁵ to 10⁶",
        "flat by queries, native: memory per item grows 2.00× from 1 to 10",
    ]


def test_compare_lists_changes_and_fails_on_worse(tmp_path: Path, capsys: Any) -> None:
    old = write_run(tmp_path / "old.json", timed("t/a/x", 1), timed("t/b/x", 4))
    repeated = [timed("t/a/x", time) for time in (9, 2, 1)]
    new = write_run(tmp_path / "new.json", *repeated, timed("t/b/x", 4.2), timed("t/c/x", 1))
    broken = write_run(tmp_path / "broken.json", failed("t/a/x", "wrong"))
    other = write_run(tmp_path / "other.json", timed("u/a/x", 1))

    assert main(["compare", old, new]) == 1
    printed = capsys.readouterr().out
    assert "| t/a/x | 1.00 | 2.00 | 2.00 |" in printed and "t/b/x" not in printed
    assert "Geometric mean of new / old: 1.449" in printed
    assert main(["compare", new, old]) == 0
    assert main(["compare", old, new, "--tolerance=2.5"]) == 0
    assert main(["compare", old, broken]) == 1
    assert main(["compare", old, other]) == 2


def test_scaling_shows_efficiency(tmp_path: Path) -> None:
    run = write_run(
        tmp_path / "run.json",
        timed("scaling/1/x", 1, ranks=1, items_per_second=100),
        timed("scaling/4/x", 1, ranks=4, items_per_second=300, bytes_sent=2000),
    )
    assert main(["show", run, str(tmp_path)]) == 0
    assert "| 4 | 1.00 | 300 | 2.00 kB | 75% |" in (tmp_path / "report.md").read_text("utf-8")


def test_text_from_a_run_stays_text(tmp_path: Path, capsys: Any) -> None:
    pytest.importorskip("matplotlib")
    odd = "..|<b>[a](b) $\\x{$ {ranks}\n<!-- end -->\x1b[2J"
    run = write_run(
        tmp_path / "run.json",
        *sweep(f"{odd} by points".replace("\n", ""), {"10": 1, "100": 2}, label=odd),
        failed(f"t/{odd}/x", odd),
        device=odd,
    )
    folder = tmp_path / "out"
    assert main(["show", run, str(folder)]) == 0
    assert main(["check", run]) == 1

    text = (folder / "report.md").read_text("utf-8")
    assert (
        r"| Device | ..\|&lt;b&gt;\[a\](b) \$\\x{\$ {ranks}\\n&lt;!-- end --&gt;\\x1b\[2J |" in text
    )
    assert "<" not in text and "\x1b" not in text + capsys.readouterr().out
    (plot,) = (folder / "plots").iterdir()
    assert "<b>[a](b) $\\x{$" in "".join(ElementTree.parse(plot).getroot().itertext())


def test_other_files_are_refused(tmp_path: Path, capsys: Any) -> None:
    path = tmp_path / "run.json"
    whole = Path(write_run(path, timed("t/a/x", 1))).read_text()
    for text in (
        "",
        "[]",
        whole[:-9],
        whole.replace("plesio", "x"),
        whole.replace(": 1,", ': "1",'),
    ):
        path.write_text(text)
        assert main(["check", str(path)]) == 2
        assert "is not a finished run" in capsys.readouterr().err
    assert main(["check", str(tmp_path / "absent.json")]) == 2


def filled(tmp_path: Path, request: str, *entries: Entry) -> str:
    page = tmp_path / "page.md"
    page.write_text(f"<!-- gpu figures: {request} -->\n<!-- end -->\n")
    assert main(["update", write_run(tmp_path / "run.json", *entries), str(page)]) == 0
    return page.read_text("utf-8")


def test_update_fills_only_its_own_source(tmp_path: Path) -> None:
    run = write_run(tmp_path / "run.json", timed("t/a/portable", 2), timed("t/a/Faiss", 5))
    page = tmp_path / "page.md"
    kept = "<!-- gpu figures: times absent -->\nkept\n<!-- end -->\n"
    page.write_text(kept + "<!-- cpu figures: peers t -->\n<!-- end -->\n")
    assert main(["update", run, str(page), "--source=cpu"]) == 0
    assert page.read_text("utf-8").startswith(kept)
    assert "| t: a | 2.00 | Faiss | 5.00 (2.50×) |" in page.read_text("utf-8")


def test_named_rows_are_judged_by_their_choices_alone(tmp_path: Path, capsys: Any) -> None:
    table = "knn by distribution, native"
    entries = [
        *sweep("knn by distribution", {"uniform, 1e6": 1, "a line, 1e6": 30}, label="gemm"),
        timed(f"{table}/uniform, 1e6/tree-warp", 0.9),
        timed(f"{table}/a line, 1e6/tree-warp", 20),
    ]
    assert main(["check", write_run(tmp_path / "run.json", *entries)]) == 1
    (finding,) = capsys.readouterr().out.splitlines()
    assert "at a line, 10⁶, automatic (gemm) takes 1.50× as long as tree-warp" in finding


def test_ratios_have_the_right_base(tmp_path: Path) -> None:
    times = {"uniform, 1e6": 1, "a line, 1e6": 3, "uniform, 1e7": 10, "a line, 1e7": 20}
    rows = [timed(f"t/{row}/native", time, recall=0.5, build_ms=7) for row, time in times.items()]
    text = filled(tmp_path, "times t over uniform with recall", *rows)
    assert "| a line, 10⁶ | 3.00 (3.00×) | 0.500 |\n| a line, 10⁷ | 20.0 (2.00×) | 0.500 |" in text

    rows += [timed("t/uniform, 1e6/other", 2), timed("t/uniform, 1e7/other", 80)]
    assert "| other | 4.00× | 2.00× |" in filled(tmp_path, "speedups t", *rows)
    steps = [timed("s 1e4/a/64", 1), timed("s 1e4/a/128", 2), timed("s 1e5/a/64", 3)]
    assert "| a | 1.00 / 2.00 | 3.00 |" in filled(tmp_path, "tables s", *steps)


def test_the_headline_divides_the_fastest_peer(tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    cases = [timed(f"{table}/{row}/native", 2) for table, row in references_of("headline").values()]
    assert "(plots/headline.svg)" in filled(tmp_path, "plot headline", *cases)
    assert "1.9×  2.00 ms; jz-tree: 3.75" in (tmp_path / "plots/headline.svg").read_text("utf-8")
