"""Scripts and pytest files under gpuwork's commands, on the stand-ins."""

import json
import sys

import pytest
from stand_in import run

PRELUDE = "import os, time, gpuwork, pytest, stand_in\ngpu = stand_in.Framework()\ngpu.launch(name='input')\n"
TESTS = """
@pytest.mark.parametrize("n", [1, 2])
def test_scale(gpu_benchmark, n):
    result = gpu_benchmark(lambda: gpu.launch(n * int(os.environ.get("NS", 100_000))), bytes=1000 * n)
    assert result.kernel_ns > 0

def test_both(gpu_benchmark):
    up, down = (gpu_benchmark(gpu.launch, name=name) for name in ("up", "down"))
    assert up.kernel_ns == down.kernel_ns

def test_without_a_benchmark():
    pass
"""
ROWS = ["test_scale/n:1", "test_scale/n:2", "test_both/up", "test_both/down"]
PYTEST = ("python", "-m", "pytest", "test_it.py")
SCRIPT = ("python", "test_it.py")


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, TESTS)
    return tmp_path


def write(folder, text):
    (folder / "test_it.py").write_text(PRELUDE + text)


def expect(status, folder, *command, **variables):
    done = run(folder, *command, **variables)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def bench(status, folder, command, *flags, output="run.json", processes=2, **variables):
    flags += ("--processes", str(processes), "--no-telemetry", "-o", output)
    return expect(status, folder, "gpuwork", "bench", *flags, "--", *command, **variables)


def report(folder, name="run.json"):
    return json.loads((folder / name).read_text())


def outcomes(folder):
    return {row["name"]: row["error"] or len(row["samples"]) for row in report(folder)["benchmarks"]}


def kernel_verdicts(folder, *arguments):
    """The other metrics follow the load on this machine."""
    rows = json.loads(run(folder, "gpuwork", *arguments, "--format", "json").stdout)["rows"]
    return [row["verdict"] for row in rows if row["metric"] == "kernel_ns"]


def test_pytest_writes_an_ordinary_report(folder):
    assert "gpuwork wrote" in expect(0, folder, *PYTEST, "--gpuwork-out=run.json")
    assert outcomes(folder) == dict.fromkeys(ROWS, 1)
    assert report(folder)["hosts"][0]["name"] and report(folder)["benchmarks"][0]["samples"][0]["controls"]
    assert "test_both/up" in expect(0, folder, "gpuwork", "show", "run.json")


def test_a_failed_test_fails_its_row(folder):
    write(
        folder,
        "def test_after(gpu_benchmark):\n  gpu_benchmark(gpu.launch)\n  raise ValueError('after')\n"
        "def test_before(gpu_benchmark):\n  raise ValueError('before')\n"
        "def test_twice(gpu_benchmark):\n  gpu_benchmark(gpu.launch)\n  gpu_benchmark(gpu.launch)\n",
    )
    for start in (lambda: expect(1, folder, *PYTEST, "--gpuwork-out=run.json"), lambda: bench(1, folder, PYTEST)):
        start()
        after, before, twice = outcomes(folder).values()
        assert (after, before) == ("ValueError: after", "ValueError: before") and "a name or params" in twice


def test_pytest_refuses_a_report_that_it_cannot_write(folder):
    assert "folder is missing" in expect(4, folder, *PYTEST, "--gpuwork-out=no/run.json")
    assert "nothing was measured" in expect(4, folder, *PYTEST, "-k", "without", "--gpuwork-out=run.json")


def test_compare_gates_a_planted_slowdown(folder):
    for name, ns in (("base", 100_000), ("same", 100_000), ("slow", 103_000)):
        bench(0, folder, PYTEST, output=f"{name}.json", processes=5, NS=ns)
    assert [len(row["samples"]) for row in report(folder, "base.json")["benchmarks"]] == [5] * 4
    assert kernel_verdicts(folder, "compare", "base.json", "same.json") == ["same"] * 4
    assert kernel_verdicts(folder, "compare", "base.json", "slow.json") == ["slower"] * 2 + ["same"] * 2


def test_ab_takes_turns(folder):
    command = f"{sys.executable} -m pytest test_it.py -k scale"
    sides = ("--base", command, "--new", f"NS=103000 {command}", "--save-new", "run.json")
    assert kernel_verdicts(folder, "ab", "--rounds", "4", *sides) == ["slower"] * 2
    assert report(folder)["warnings"] == [] and set(outcomes(folder).values()) == {4}


def test_flags_reach_the_rows(folder):
    bench(0, folder, PYTEST, "--filter", "n:2|down", "--cache", "cold", "--tracing", "serial")
    rows = [(row["name"], row["cache"], row["tracing"]) for row in report(folder)["benchmarks"]]
    assert rows == [("test_scale/n:2", "cold", "serial"), ("test_both/down", "cold", "serial")]
    listed = expect(0, folder, "gpuwork", "bench", "--list", "--", *PYTEST)
    assert all(row in listed for row in ROWS)
    assert "--set does not reach Python" in bench(2, folder, PYTEST, "--set", "n=1")


def test_a_script_goes_on_after_rows_that_end_it(folder):
    write(
        folder,
        "gpuwork.do_bench(gpu.launch)\n"
        "gpuwork.bench(lambda: gpu.launch())\n"
        "gpuwork.bench(os.abort)\n"
        "gpuwork.bench(lambda: 1 / 0, name='raises')\n"
        "gpuwork.bench(lambda: time.sleep(60), name='hangs')\n"
        "try: gpuwork.bench(lambda: gpu.fault(), name='faults')\n"
        "except gpuwork.Error: pass\n"
        "gpuwork.bench(lambda: gpu.launch())\n",
    )
    bench(1, folder, SCRIPT, "--timeout", "2s")
    rows = outcomes(folder)
    assert (rows["lambda"], rows["lambda#2"], len(rows)) == (2, 2, 6)
    assert rows["raises"] == "ZeroDivisionError: division by zero" and "--timeout" in rows["hangs"]
    assert "its process" in rows["abort"] and "illegal memory access" in rows["faults"]


def test_a_script_that_fails_between_rows_leaves_an_incomplete_run(folder):
    write(folder, "gpuwork.bench(gpu.launch)\n1 / 0\n")
    assert "outside any row" in bench(3, folder, SCRIPT)


def test_no_gpu_and_a_conflict_exit_with_4(folder, built):
    write(folder, "gpu.subscribe(True)\ngpuwork.bench(gpu.launch)\n")
    assert "gpuwork: Capture could not start: another CUPTI client" in bench(4, folder, SCRIPT)
    (folder / "test_it.py").write_text("import gpuwork\ngpuwork.bench(int)\n")
    real = {"GPUWORK_HOME": built("lib/libgpuwork_python.so").parents[1], "LD_LIBRARY_PATH": ""}
    bench(4, folder, SCRIPT, CUDA_VISIBLE_DEVICES="", **real)


def test_counters_and_source_come_from_the_commands_passes(folder):
    write(
        folder,
        "assert gpuwork.do_bench(gpu.launch) >= 0.009\n"
        "gpuwork.bench(lambda: gpu.launch_for_counters(b'scale', 7), name='row', counters=True)\n",
    )
    bench(0, folder, SCRIPT, "--counters", "--source")
    assert [(each["benchmark"], each["kernel"]) for each in report(folder)["counters"]] == [("row", "scale")]
    assert report(folder)["sampled_code"]


def test_under_record_everything_is_kept(folder):
    write(
        folder,
        "assert gpuwork.bench(gpu.launch).kernel_ns == 10_000\n"
        "assert gpuwork.do_bench(gpu.launch) == pytest.approx(0.01)\n"
        "with pytest.raises(gpuwork.InputError, match='--range'), gpuwork.record(): pass\n"
        "gpu.launch(name='last')\n",
    )
    expect(0, folder, "gpuwork", "record", "-o", "run.json", "--", *SCRIPT)
    assert outcomes(folder) == {"launch": 1}
    assert {"input", "last"} <= {kernel["name"] for kernel in report(folder)["summary"]["kernels"]}
