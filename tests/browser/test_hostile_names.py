"""A name stays text in every output. Each is read back with a parser of its own kind."""

import csv
import html
import io
import json
import os
import pty
import re
import subprocess
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import made_up
import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from support import BUILD, OpenPage, Timeline, gpuwork

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"
NAME = f'=1+1{MARKUP}\x1b[31m\x1b]0;title\x07\x9b2J\u202e|`*a*`[b](http://c)"]]>&amp;\r\n# d,@e漢字'

Commands = dict[str, list[str | Path]]


@pytest.fixture(scope="module")
def commands(tmp_path_factory: pytest.TempPathFactory) -> Commands:
    folder = tmp_path_factory.mktemp("names")
    recorded = [made_up.save(folder / f"run{i}.json", made_up.recording(i, NAME)) for i in (1, 3)]
    benches = [
        made_up.save(folder / "history" / f"{i} =<img src=x>\x1b[31m.json", made_up.benchmarks(1 + i // 4, NAME))
        for i in range(8)
    ]
    budget = made_up.save(folder / "budget.json", {"budgets": [{"name": "*10000", "metric": "kernel_ns", "max": 1}]})
    return {
        "show run": ["show", recorded[0]],
        "show benchmarks": ["show", benches[0]],
        "compare runs": ["compare", *recorded],
        "compare benchmarks": ["compare", benches[0], benches[-1]],
        "history": ["history", folder / "history"],
        "check": ["check", benches[0], "--budget", budget],
    }


def on_terminal(arguments: list[str | Path], **settings: str) -> str:
    """Standard output and standard error as a terminal receives them."""
    reader, writer = pty.openpty()
    command = [BUILD / "bin" / "gpuwork", *arguments]
    environment = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "COLUMNS")}
    with subprocess.Popen(command, stdout=writer, stderr=writer, env=environment | {"TERM": "xterm"} | settings):
        os.close(writer)
        received = b""
        with open(reader, "rb", buffering=0) as terminal, pytest.raises(OSError):  # Its end is an error.
            while piece := terminal.read(1 << 16):
                received += piece
    return received.decode().replace("\r\n", "\n")


def controls_in(text: str) -> set[str]:
    return {letter for letter in text if unicodedata.category(letter) in ("Cc", "Cf")} - {"\n"}


def width_of(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line)


def test_terminal(commands: Commands) -> None:
    for arguments in commands.values():
        piped, plain = gpuwork(*arguments), on_terminal(arguments, NO_COLOR="1")
        assert "=1+1" in piped
        assert not controls_in(piped) and not controls_in(plain)
        assert max(piped.splitlines(), key=width_of) in [line for line in piped.splitlines() if width_of(line) <= 100]
        coloured = on_terminal(arguments)
        assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain
    assert "\x1b[" in on_terminal(commands["show run"])
    assert "█" in gpuwork(*commands["show run"])


def test_markdown(commands: Commands) -> None:
    own_tags = {"h1", "h2", "h3", "h4", "p", "ul", "li", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    for arguments in commands.values():
        source = gpuwork(*arguments, "--format", "markdown")
        rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source)
        assert not controls_in(source)
        assert set(re.findall(r"<([^/][^ >]*)", rendered)) <= own_tags
        assert not re.search(r"<h\d>d,", rendered)
        assert f"=1+1{MARKUP}" in html.unescape(rendered)


def test_csv(commands: Commands) -> None:
    tables = gpuwork("--complete", "show", "--table", "").split()
    each_table = [[*commands[run], "--table", table] for run in ("show run", "show benchmarks") for table in tables]
    for arguments in [*commands.values(), *each_table]:
        text = gpuwork(*arguments, "--format", "csv")
        rows = list(csv.reader(io.StringIO(text, newline=""), strict=True))
        assert len({len(row) for row in rows}) <= 1, arguments
        assert not controls_in(text) - {"\r"}, arguments
        for cell in (cell for row in rows for cell in row):
            assert not cell.startswith(("=", "+", "-", "@", "\t", "\r")) or re.fullmatch(r"[-\d.e]+", cell), arguments
        assert arguments in each_table or f"=1+1{MARKUP}" in text


def test_junit(commands: Commands) -> None:
    for name in ("compare runs", "compare benchmarks", "check"):
        text = gpuwork(*commands[name], "--format", "junit")
        elements = list(ElementTree.fromstring(text).iter())
        assert {node.tag for node in elements} <= {
            "testsuites",
            "testsuite",
            "testcase",
            "failure",
            "error",
            "skipped",
            "system-out",
        }
        assert any(f"=1+1{MARKUP}" in value for node in elements for value in node.attrib.values())
        assert not controls_in(text)


def test_perfetto(commands: Commands) -> None:
    events = json.loads(gpuwork("export", commands["show run"][1], "--format", "perfetto"))["traceEvents"]
    assert {event["cat"] for event in events if event["name"] == NAME} == {"kernel", "call", "range"}


def test_html(commands: Commands, open_page: OpenPage) -> None:
    for name in ("history", "compare benchmarks", "compare runs", "show benchmarks", "show run"):
        command, *rest = commands[name]
        page = open_page("export" if command == "show" else command, *rest)
        page.locator(".choices button").evaluate_all("buttons => buttons.forEach((button) => button.click())")
        expect(page.locator("main")).to_contain_text(f"=1+1{MARKUP}")
        assert page.locator("img, main script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 1400

    page.locator("#kernels td button").first.click()
    timeline = Timeline(page)
    assert timeline.selected.text_content() == NAME
    expect(timeline.matches).to_have_text("3 matches")
    page.mouse.move(*timeline.point("Stream 7", 0.5))
    expect(page.get_by_role("tooltip")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
