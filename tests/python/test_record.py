"""gpuwork.record, from Python down to the stand-ins."""

import gc
import json
import os
from pathlib import Path

import pytest
from stand_in import on_stand_in

import gpuwork


def kernels(run):
    return {kernel["name"]: kernel["count"] for kernel in run.summary["kernels"]}


@on_stand_in
def test_each_recording_has_its_own_work_and_no_other(gpu):
    runs = []
    for count in (1, 2, 3):
        gpu.launch(name="outside")
        with gpuwork.record() as run:
            for _ in range(count):
                gpu.launch(name=f"inside {count}")
        assert gpu.finds_cupti_free() and gpuwork.bench(gpu.launch).kernel_ns == 10_000
        runs.append(run)
    assert [kernels(run) for run in runs] == [{f"inside {count}": count} for count in (1, 2, 3)]
    assert all(type(run) is gpuwork.Run and run.summary["complete"] and run.summary["calls"] for run in runs)
    assert len(os.listdir("/proc/self/task")) == 2
    path = runs[0].paths[0]
    del runs
    gc.collect()
    assert not path.parent.exists()


@on_stand_in
def test_may_begin_before_the_first_context_and_keeps_lines(gpu):
    for _ in range(2):
        with gpuwork.record("run.json", labels={"step": 3}) as run:
            gpu.launch_with_callbacks()
        assert kernels(run) == {"called_back": 1} and run.summary["complete"]
        assert [Path(line["file"]).name for line in run.summary["lines"]] == ["test_record.py"]
        assert json.loads(Path("run.json").read_text())["labels"] == {"step": "3"}


@on_stand_in
def test_traces_graphs_whole_only_if_none_can_be_older_than_the_recording(gpu):
    with gpuwork.record("first.json", graphs="graph"):
        gpu.launch()
    with pytest.warns(UserWarning, match="by node"), gpuwork.record("second.json", graphs="graph"):
        gpu.launch()
    settings = [json.loads(Path(name).read_text())["settings"] for name in ("first.json", "second.json")]
    assert [each["graphs"] for each in settings] == ["graph", "node"]


@on_stand_in
def test_an_exception_leaves_a_report(gpu):
    with pytest.raises(KeyboardInterrupt), gpuwork.record() as run:
        gpu.launch()
        raise KeyboardInterrupt
    assert kernels(run) == {"kernel": 1} and gpu.finds_cupti_free()


@on_stand_in
def test_timing_works_inside_but_recording_does_not(gpu):
    with gpuwork.record() as run:
        assert gpuwork.do_bench(gpu.launch, warmup=0) == pytest.approx(0.01)
        assert gpuwork.bench(gpu.launch).kernel_ns == 10_000
        with pytest.raises(gpuwork.InputError, match="still under way"), gpuwork.record():
            pass
        with pytest.raises(gpuwork.InputError, match="after its `with` block"):
            run.summary  # noqa: B018
        gpu.launch(name="last")
    assert kernels(run)["last"] == 1
    with pytest.raises(gpuwork.InputError, match="being timed"):
        gpuwork.bench(lambda: gpuwork.record().__enter__())


@on_stand_in
def test_a_fault_on_the_gpu_is_a_warning_of_the_run(gpu):
    with gpuwork.record() as run:
        gpu.launch()
        gpu.fault()
    assert any("illegal memory access" in warning for warning in run.summary["warnings"])
