"""The flame graph, and the stacks of slices."""

from pathlib import Path
from typing import Any

import made_up
import pytest
from playwright.sync_api import Locator, Page, expect
from support import OpenPage, Timeline, fact, result_of
from test_hostile_names import NAME

TORCH = "/env/site-packages/torch/"


def with_frames(
    report: dict[str, Any], frames: list[tuple[str, int, str]], parents: list[int | None]
) -> dict[str, Any]:
    """Each stack ends in the frame of its own position."""
    report["timeline"]["frames"] = [
        {"file": file, "line": line, "function": function, "library": file.startswith(TORCH)}
        for file, line, function in frames
    ]
    report["timeline"]["stacks"] = {"frame": list(range(len(parents))), "parent": parents}
    return report


def recording(text: str | None = None) -> dict[str, Any]:
    """The upload is from train.py:20, `solve` from a model under train.py:29, and `tiny` only from a library."""
    frames = [
        (text or "/src/train.py", 29, text or "main"),
        (TORCH + "module.py", 5, text or "__call__"),
        (TORCH + "module.py", 9, "_call_impl"),
        ("/src/model.py", 12, "forward"),
        (TORCH + "linear.py", 7, "linear"),
        (text or "/src/train.py", 20, text or "main"),
        (TORCH + "worker.py", 1, "worker"),
    ]
    report = with_frames(made_up.recording(), frames, [None, 0, 1, 2, 3, None, None])
    timeline = report["timeline"]
    timeline["calls"]["stack"] = [5, 4]
    timeline["operations"]["stack"] = [None] * 3 + [6] * 1001
    timeline["host_samples"] = made_up.columns("start_ns duration_ns thread stack", [(5_000_300_000, 600_000, 0, 2)])
    return report


@pytest.fixture
def page(open_page: OpenPage, tmp_path: Path) -> Page:
    return open_page("export", made_up.save(tmp_path / "run.json", recording()))


def boxes(page: Page) -> Locator:
    return page.get_by_role("group", name="Flame graph").get_by_role("button")


def labels(page: Page) -> list[str]:
    return list(boxes(page).evaluate_all("boxes => boxes.map((box) => box.ariaLabel)"))


def box(page: Page, text: str) -> Locator:
    return page.get_by_role("group", name="Flame graph").get_by_label(text)


def share(page: Page, text: str) -> float:
    part, whole = box(page, text).bounding_box(), boxes(page).first.bounding_box()
    assert part and whole
    return part["width"] / whole["width"]


def test_a_run_without_stacks_has_none_of_it(open_page: OpenPage, tmp_path: Path) -> None:
    page = open_page("export", made_up.save(tmp_path / "run.json", made_up.recording()))
    timeline = Timeline(page)
    timeline.press("ArrowRight")
    expect(timeline.selected).to_be_visible()
    expect(page.locator("#flame-graph, .stack")).to_have_count(0)
    expect(page.get_by_text("between calls")).to_have_count(0)


def test_folds_libraries_away_unless_they_are_all_there_is(page: Page) -> None:
    assert labels(page) == [
        "All GPU work: 850 µs",
        *["main (train.py:29): 400 µs", "No stack: 200 µs", "main (train.py:20): 200 µs"],
        "worker (worker.py:1): 50 µs",
        *["forward (model.py:12): 400 µs", "overlap: 200 µs", "copy HtoD: 200 µs", "tiny: 50 µs", "last: 0 ns"],
        "ns::solve<float>: 400 µs",
    ]
    assert share(page, "forward") == pytest.approx(400 / 850, abs=0.002)
    page.get_by_role("button", name="Library frames").click()
    expect(page.get_by_role("button", name="Library frames")).to_have_attribute("aria-pressed", "true")
    assert [label.split()[0] for label in labels(page) if label.endswith("400 µs")] == [
        *["main", "__call__", "_call_impl", "forward", "linear", "ns::solve<float>:"]
    ]


def test_the_users_frames_stand_out_in_both_themes(page: Page) -> None:
    def colours(text: str) -> list[str]:
        return list(box(page, text).evaluate("box => (s => [s.backgroundColor, s.color])(getComputedStyle(box))"))

    light = colours("worker")
    assert colours("forward")[0] != light[0]
    page.get_by_label("Switch between light and dark").click()
    dark = colours("worker")
    assert dark[0] not in (light[0], colours("forward")[0]) and dark[1] != light[1]
    box(page, "worker").scroll_into_view_if_needed()


def test_hovers_zooms_and_follows_keys(page: Page) -> None:
    box(page, "forward").click()
    assert share(page, "solve") == 1 and len(labels(page)) == 4
    box(page, "train.py:29").hover()
    tooltip = page.get_by_role("tooltip")
    expect(fact(tooltip, "Your code")).to_have_text("/src/train.py:29")
    expect(fact(tooltip, "Share of all")).to_have_text("47%")

    page.keyboard.press("Escape")
    expect(boxes(page).first).to_be_focused()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowDown"):
        page.keyboard.press(key)
    expect(box(page, "copy HtoD")).to_be_focused()
    page.keyboard.press("Enter")
    assert labels(page) == ["All GPU work: 850 µs", "main (train.py:20): 200 µs", "copy HtoD: 200 µs"]
    page.get_by_role("button", name="Find on the timeline").click()
    expect(Timeline(page).selected).to_have_text("copy HtoD")


def test_a_slice_shows_its_stack_with_the_users_frame_marked(page: Page) -> None:
    timeline = Timeline(page)
    lines = timeline.inspector.locator(".stack > ol > li")
    page.mouse.click(*timeline.point("Stream 7", 0.4))
    for selected in ("void ns::solve<float>(float*)", "cudaLaunchKernel"):
        expect(timeline.selected).to_have_text(selected)
        expect(lines).to_contain_text(["train.py:29", "and 1 more library frame", "model.py:12", "linear.py:7"])
        expect(timeline.inspector.locator("[aria-current]")).to_contain_text("/src/model.py:12")
        timeline.press("l")
    expect(lines.get_by_text("_call_impl")).to_be_hidden()
    lines.locator("summary").click()
    expect(lines.get_by_text("_call_impl")).to_be_visible()


def test_a_host_sample_is_a_slice_of_its_thread(page: Page) -> None:
    timeline = Timeline(page)
    page.mouse.click(*timeline.point("main: between calls", 0.5))
    expect(timeline.selected).to_have_text("main (train.py:29)")
    expect(fact(timeline.inspector, "Duration")).to_have_text("600 µs")
    expect(timeline.inspector.locator(".stack")).to_contain_text("_call_impl")
    timeline.field.fill("train.py")
    expect(timeline.matches).to_have_text("1 match")


def test_opens_on_the_steady_state(open_page: OpenPage, tmp_path: Path) -> None:
    """A fill of 30 us, and a second later 100 steps of one kernel of 500 us."""
    starts = [1000, *(1_000_000_000 + 1_000_000 * step for step in range(100))]
    report = with_frames(made_up.recording(), [("a.py", 1, "prepare"), ("a.py", 2, "train")], [None, None])
    report["timeline"] |= {
        "calls": made_up.columns(
            "start_ns duration_ns name thread result stack", [(at, 5000, 1, 0, 0, int(at > 1000)) for at in starts]
        ),
        "operations": made_up.columns(
            "start_ns duration_ns work stream bytes call range",
            [(at + 9000, 500_000 if i else 30_000, 0 if i else 1, 0, None, i, None) for i, at in enumerate(starts)],
        ),
        "ranges": {},
    }
    run = made_up.save(tmp_path / "run.json", report)
    page = open_page("export", run)
    steady_ns = sum(kernel["total_ns"] for kernel in result_of("show", run)["steady"]["kernels"])
    assert labels(page)[:2] == [f"{name}: {steady_ns / 1e6:g} ms" for name in ("All GPU work", "train (a.py:2)")]
    expect(box(page, "prepare")).to_have_count(0)
    page.get_by_role("button", name="Whole run").last.click()
    expect(box(page, "prepare")).to_have_count(1)


def test_narrow_boxes_are_gathered_and_stay_within_reach(open_page: OpenPage, tmp_path: Path) -> None:
    report = with_frames(made_up.recording(), [("a.py", i + 1, "f") for i in range(1000)], [None] * 1000)
    report["timeline"]["operations"]["stack"] = [None] * 3 + list(range(1000)) + [None]
    page = open_page("export", made_up.save(tmp_path / "run.json", report))
    box(page, "1,000 narrow boxes: 50 µs").click()
    box(page, "750 narrow boxes").click()
    box(page, "500 narrow boxes").click()
    box(page, "250 narrow boxes").click()
    expect(box(page, "a.py:1000")).to_be_visible()


def test_a_very_deep_stack_is_cut(open_page: OpenPage, tmp_path: Path) -> None:
    depth = 100_000
    report = with_frames(made_up.recording(), [("a.py", i + 1, "f") for i in range(depth)], [None, *range(depth - 1)])
    report["timeline"]["calls"]["stack"] = [depth - 1] * 2
    page = open_page("export", made_up.save(tmp_path / "run.json", report))
    expect(box(page, f"a.py:{depth}")).to_have_count(1)
    timeline = Timeline(page)
    timeline.press("ArrowRight")
    lines = timeline.inspector.locator(".stack li")
    expect(lines).to_have_count(1002)
    expect(lines.nth(1000)).to_have_text("… frames left out")


def test_names_stay_text(open_page: OpenPage, tmp_path: Path) -> None:
    page = open_page("export", made_up.save(tmp_path / "run.json", recording(NAME)))
    boxes(page).nth(1).focus()
    assert NAME in (boxes(page).nth(1).text_content() or "")
    timeline = Timeline(page)
    page.mouse.click(*timeline.point("Stream 7", 0.4))
    assert timeline.inspector.locator(".stack li span").all_text_contents()[:3] == [NAME, f"{NAME}:29", NAME]
    expect(page.locator("img")).to_have_count(0)
