"""gpuwork.load, and the tables of a run."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import gpuwork

FILES = [
    "examples/reports/h100_a.json",
    "tests/data/report_v1.json",
    "tests/data/journal_v1",
    "tests/data/h200_live.json.gz",
    "tests/data/h100_copies.json.gz",
    "references/H100.json.gz",
]
SHARED_FILES = [
    "kineto/a100_graphs_nccl_rank0.json.gz",
    "kineto/cpu_only.json.gz",
    "kineto/p2p_copy.json.gz",
    "nsys/h200_graph.sqlite",
    "nvbench/h200_a.json",
    "gbench/nan_bigo_repetitions.json",
]


def python(code, *arguments, **options):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=False, **options)


def check_against_summary(run):
    tables = {name: run.table(name) for name in run.table_names}
    for table in tables.values():
        table.validate(full=True)
    kernels, lines = Counter(), Counter()
    for row in tables["operations"].to_pylist():
        if row["kind"] == "kernel":
            kernels[row["name"]] += row["duration_ns"]
            if row["function"] is not None:
                lines[row["file"], row["line"]] += 1
    assert kernels == Counter({each["name"]: each["total_ns"] for each in run.summary["kernels"]})
    if run.summary["lines"]:
        assert lines == sum(
            (Counter({(each["file"], each["line"]): each["kernel_count"]}) for each in run.summary["lines"]), Counter()
        )
    measured = {each["name"] for each in run.summary["benchmarks"] if each["metrics"]}
    assert set(tables["benchmarks"]["name"].to_pylist()) == measured


@pytest.mark.parametrize("name", FILES)
def test_tables_agree_with_the_summary(root, name):
    check_against_summary(gpuwork.load(root / name))


@pytest.mark.parametrize("name", SHARED_FILES)
def test_other_tools_files_open(name):
    if not os.environ.get("GPUWORK_SHARED"):
        pytest.skip("GPUWORK_SHARED is not set")
    check_against_summary(gpuwork.load(Path(os.environ["GPUWORK_SHARED"], "data", name)))


def test_a_table_has_the_same_columns_and_types_whatever_the_run_holds(root):
    one, other = gpuwork.load(root / FILES[0]), gpuwork.load(root / FILES[3])
    for name in one.table_names:
        assert one.table(name).schema == other.table(name).schema


@pytest.fixture
def report(root):
    return json.loads(gzip.decompress((root / "tests/data/h200_live.json.gz").read_bytes()))


def test_an_operation_has_its_shape_place_and_launch(root, report):
    run, timeline = gpuwork.load(root / "tests/data/h200_live.json.gz"), report["timeline"]
    index, row = next(each for each in enumerate(run.table("operations").to_pylist()) if each[1]["kind"] == "kernel")
    shape = timeline["works"][timeline["operations"]["work"][index]]["shape"]
    stream = timeline["streams"][timeline["operations"]["stream"][index]]
    assert [row["grid_x"], row["grid_y"], row["grid_z"]] == shape["grid"]
    assert (row["block_x"], row["registers"], row["copy"]) == (shape["block"][0], shape["registers"], None)
    assert (row["stream"], row["device_name"]) == (stream["id"], report["devices"][stream["device"]]["name"])
    assert "Launch" in run.table("calls").to_pylist()[row["call_id"]]["name"]


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ({}, ("/job/[a]/model.py", 7)),
        ({"code.own": "torch"}, ("/torch/op.py", 9)),
        ({"code.library": "x, [a]/m*l"}, ("/job/main.py", 3)),
    ],
)
def test_the_users_line_is_the_commands(tmp_path, report, settings, place):
    frames = [
        ("/job/main.py", 3, False),
        ("/job/[a]/model.py", 7, False),
        ("/job/a.so", 0, False),
        ("/torch/op.py", 9, True),
    ]
    timeline = report["timeline"]
    timeline["frames"] = [
        {"file": file, "line": line, "function": "f", "library": library, "whole_function": False}
        for file, line, library in frames
    ]
    timeline["stacks"] = {"frame": [0, 1, 2, 3], "parent": [None, 0, 1, 2]}
    timeline["host_samples"] = None
    for table in ("operations", "calls"):
        timeline[table]["stack"] = [3] * len(timeline[table]["start_ns"])
    report["settings"] |= settings
    (tmp_path / "run.json").write_text(json.dumps(report))
    run = gpuwork.load(tmp_path / "run.json")
    assert {(each["file"], each["line"]) for each in run.summary["lines"]} == {place}
    for table in ("operations", "calls", "waits"):
        assert {(row["file"], row["line"]) for row in run.table(table).to_pylist()} == {place}


def test_a_run_reads_nothing_before_it_is_used(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = gpuwork.Run("-later.json")
    assert repr(run) == f"<gpuwork.Run '{tmp_path}/-later.json'>"
    assert "No such file" in run._repr_html_()
    shutil.copy(root / FILES[4], "-later.json")
    monkeypatch.chdir(root)
    assert run.summary["complete"]
    assert "1 GPU, " in repr(run)
    assert "H100" in str(run) and "H100" in run._repr_html_()


def test_a_run_never_mixes_two_files_of_one_name(root, tmp_path):
    path = tmp_path / "run.json.gz"
    path.write_bytes((root / "tests/data/h100_copies.json.gz").read_bytes())
    run = gpuwork.load(path)
    path.write_bytes((root / "tests/data/h200_live.json.gz").read_bytes())
    with pytest.raises(gpuwork.InputError, match="has changed since"):
        run.table("operations")
    with path.open() as opened, pytest.raises(gpuwork.InputError, match="expected a path"):
        gpuwork.load(opened)


def test_bad_input_names_its_cause(root, tmp_path):
    (tmp_path / "cut.json").write_bytes((root / FILES[0]).read_bytes()[:5000])
    for given, words in [
        (tmp_path / "none.json", "none.json: No such file"),
        ([root / FILES[0], tmp_path / "none"], "none: No such file"),
        (tmp_path / "cut.json", "cut.json"),
        ([], "at least one path"),
        ("", "not a path"),
        (None, "expected a path"),
    ]:
        with pytest.raises(gpuwork.InputError, match=words):
            gpuwork.load(given)
    with pytest.raises(gpuwork.InputError, match="there are operations, calls"):
        gpuwork.load(root / FILES[0]).table("kernel")


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_pipe_is_read_once_and_leaves_nothing(root, tmp_path, name):
    code = (
        "import gpuwork, sys; run = gpuwork.load(sys.argv[1]); print(run.summary['complete'], len(run.table('calls')))"
    )
    done = python(code, name, input=(root / FILES[4]).read_bytes(), env=os.environ | {"TMPDIR": str(tmp_path)})
    assert done.stdout.decode() == f"True {len(gpuwork.load(root / FILES[4]).table('calls'))}\n", done.stderr
    assert not list(tmp_path.iterdir())


def test_only_the_tables_need_pyarrow(root):
    code = "import sys; sys.modules['pyarrow'] = None; import gpuwork; run = gpuwork.load(sys.argv[1]); print(run)"
    done = python(code + "; run.table('calls')", root / FILES[0])
    assert b"H100" in done.stdout
    assert b"ImportError: gpuwork's tables need pyarrow: pip install pyarrow" in done.stderr


def test_importing_starts_nothing():
    code = """import gpuwork, os, sys
assert len(os.listdir('/proc/self/task')) == 1
assert not {'pyarrow', 'numpy', 'torch', 'pytest'} & set(sys.modules)
assert not any(name in open('/proc/self/maps').read() for name in ('libgpuwork', 'libcupti', 'libcuda'))"""
    done = python(code)
    assert done.returncode == 0, done.stderr


def test_a_missing_command_is_named(root, monkeypatch):
    monkeypatch.setenv("GPUWORK_HOME", "/nowhere")
    with pytest.raises(gpuwork.Error, match="/nowhere/bin/gpuwork.*GPUWORK_HOME"):
        gpuwork.load(root / FILES[0])
