"""The source of kernels on a page, and their lines in a comparison."""

import subprocess
from pathlib import Path
from typing import Any

import made_up
import pytest
from support import BUILD, OpenPage, column, gpuwork

KERNEL = "void ns::solve<float>(float*)"
MARKUP = "</td></table></script><img src=x onerror=alert(1)> &amp; <!-- charts -->"


def sampled(samples: dict[int, int], slowdown: int = 1, file: str = "/ci/job/src/solve.cu") -> dict[str, Any]:
    """`samples` are by line. The first line has bank conflicts."""

    def code(values: list[dict[str, int]]) -> dict[str, Any]:
        return {
            "function": KERNEL,
            "module": 1,
            "places": [[{"file": file, "line": line}] for line in samples],
            "instructions": [{"offset": 16 * i, "place": i, "values": each} for i, each in enumerate(values)],
        }

    report = made_up.recording(slowdown)
    counters = {
        "kernel": KERNEL,
        "launches": 1,
        "shape": report["timeline"]["works"][0]["shape"],
        "values": {"l1tex__data_pipe_lsu_wavefronts_mem_shared.avg.pct_of_peak_sustained_elapsed": 90},
        "code": [code([{"warps": 1, "wavefronts": 32, "ideal_wavefronts": 1}])],
    }
    return report | {"sampled_code": [code([{"barrier": n} for n in samples.values()])], "counters": [counters]}


@pytest.fixture
def run(tmp_path: Path) -> Path:
    lines = [f"text of line {number}".encode() for number in range(1, 41)]
    lines[:4] = [b"\xef\xbb\xbffirst", b"\ta\tb", MARKUP.encode(), b"\xff \x1b[31m \xe2\x80\xae \xc3\xa9"]
    lines[29] = b"x" * 100_000
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "solve.cu").write_bytes(b"\r\n".join(lines))
    return made_up.save(tmp_path / "run.json", sampled({2: 250, 30: 750}))


@pytest.mark.parametrize("command", ["export", "show"])
def test_lines_have_bars_stalls_and_causes(open_page: OpenPage, run: Path, command: str) -> None:
    listing = open_page(command, run, "--embed-source", "--source-root", run.parent).locator(".listing")
    listing.scroll_into_view_if_needed()
    assert listing.locator("summary").inner_text() == "ns::solve<float> 1,000 samples"
    assert column(listing, "Line") == [str(line) for line in [*range(1, 6), *range(27, 34)]]
    assert listing.locator(".after-gap .line").all_inner_texts() == ["27"]
    assert [share for share in column(listing, "Share") if share] == ["25%", "75%"]
    small, large = listing.locator(".bar span").evaluate_all("bars => bars.map((bar) => bar.offsetWidth)")
    assert large == pytest.approx(3 * small, abs=3) and small > 10
    assert column(listing, "Waits mostly for")[1] == "other warps, at a barrier"
    assert listing.locator("tr:has(p) .line").all_inner_texts() == ["2"]
    assert listing.locator("td p").inner_text().startswith("Cause: bank conflicts. Evidence: a warp's access takes 32")


def test_source_stays_text(open_page: OpenPage, run: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(run.parent)
    page = open_page("export", run, "--embed-source")
    text = page.locator("td.code").evaluate_all("cells => cells.map((cell) => cell.firstChild.data)")
    assert text[:4] == ["first", "    a   b", MARKUP, "\ufffd \\x1b[31m \\u202e é"]
    assert text[8] == "x" * 300 + "…"
    assert page.locator(".listing").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_no_output_has_source_unless_asked(run: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(run.parent)
    for arguments in (["export", run], ["show", run], ["compare", run, run]):
        for form in ("html", "json"):
            assert "text of line" not in gpuwork(*arguments, "--format", form)
    asked = gpuwork("export", run, "--format", "html", "--embed-source")
    assert "text of line 5<" in asked and "text of line 6" not in asked


@pytest.mark.parametrize(
    "arguments",
    [
        "export --embed-source",
        "show --embed-source",
        "show --format html --table source --embed-source",
        "export --format html --source-root /",
        "export --format html --embed-source --source-root /no/such/folder",
    ],
)
def test_options_without_effect_are_refused(run: Path, arguments: str) -> None:
    done = subprocess.run([BUILD / "bin" / "gpuwork", *arguments.split(), run], capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (2, b"") and b"source" in done.stderr


@pytest.mark.parametrize(
    ("file", "line", "note"),
    [
        (f"/ci/{MARKUP}.cu", 2, f"/ci/{MARKUP}.cu was not found"),
        ("/ci/src", 2, "src is not a regular file"),
        ("/ci/src/solve.cu", 41, "src/solve.cu has 40 lines, but the kernel has a line 41"),
    ],
    ids=["missing", "folder", "short"],
)
def test_an_unfit_file_has_a_note(open_page: OpenPage, run: Path, file: str, line: int, note: str) -> None:
    made_up.save(run, sampled({line: 5}, file=file))
    listing = open_page("export", run, "--embed-source", "--source-root", run.parent).locator(".listing")
    assert listing.locator(".warning").inner_text().startswith(note)
    assert column(listing, "Share") == ["100%"] and "text of line" not in listing.inner_text()


def test_a_comparison_names_the_line(open_page: OpenPage, tmp_path: Path) -> None:
    base = made_up.save(tmp_path / "base.json", sampled({2: 5000, 30: 5000}))
    new = made_up.save(tmp_path / "new.json", sampled({4: 5000, 32: 25000}, slowdown=3))
    page = open_page("compare", base, new)
    assert "solve.cu:32 (was solve.cu:30), 200 us -> 1.00 ms" in page.locator("#verdict").inner_text()
    assert column(page.locator("[data-key=source-changes]"), "line") == ["solve.cu:32"]
