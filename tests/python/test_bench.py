"""gpuwork.bench, sweep and do_bench, from Python down to the stand-ins."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import types

import pytest
from stand_in import OTHER_CONTEXT, on_stand_in

import gpuwork


def in_thread(function):
    worker = threading.Thread(target=function)
    worker.start()
    worker.join()


@on_stand_in
def test_gives_each_kernel_and_copy(gpu):
    def step():
        gpu.upload(64_000)
        gpu.launch(2000, "first"), gpu.launch(2000, "first"), gpu.launch(6000, "second")

    result = gpuwork.bench(step, bytes=5e6, flops=1e6)
    assert (result.name, result.kernel_ns, result.upload_ns, result.download_ns) == ("step", 10_000, 1000, 0)
    assert result.kernels == [gpuwork.Work("first", 2, 4000, 0), gpuwork.Work("second", 1, 6000, 0)]
    assert [(copy.count, copy.bytes) for copy in result.copies] == [(1, 64_000)]
    assert set(result.samples_ns) == {result.busy_ns} == {11_000}
    assert result.wall_ns > 11_000 and result.untraced_wall_ns > 11_000
    assert (result.bytes_per_second, result.share_of_limit, result.flops_per_second) == pytest.approx((5e11, 0.5, 1e11))
    assert all(text in repr(result) and text in result._repr_html_() for text in ("step", "first", "second"))
    assert (
        gpuwork.load(result.save("run.json", {"branch": "main"})).summary["benchmarks"] == result.summary["benchmarks"]
    )


@on_stand_in
def test_sees_through_slow_hosts_side_streams_and_threads(gpu):
    for call in (
        lambda: (sum(range(20_000)), gpu.launch(100_000)),
        lambda: gpu.launch(100_000, stream=7),
        lambda: in_thread(lambda: gpu.launch(100_000, stream=7)),
    ):
        assert gpuwork.bench(call).kernel_ns == 100_000
        assert gpuwork.do_bench(call) == pytest.approx(0.1)


@on_stand_in
def test_do_bench_counts_overlap_once(gpu):
    def overlapping():
        gpu.launch(2_000_000, stream=1), gpu.launch(2_000_000, stream=2)

    assert gpuwork.bench(overlapping).kernel_ns == 4_000_000
    assert 2 <= gpuwork.do_bench(overlapping, return_mode="min") < 2.5


@on_stand_in
def test_cold_cache_includes_persisting_lines(gpu):
    for persisting in (False, True):
        assert gpuwork.bench(lambda p=persisting: gpu.read(p)).kernel_ns == 5000
        assert gpuwork.bench(lambda p=persisting: gpu.read(p), cache="cold").kernel_ns == 9000
        assert gpuwork.do_bench(lambda p=persisting: gpu.read(p)) == pytest.approx(0.009)
    assert gpu.allocations() == 0


@on_stand_in
def test_setup_and_compiling_are_not_timed(gpu):
    calls = []

    def compiled():
        calls.append(1)
        if len(calls) <= 3:
            time.sleep(0.02)
            gpu.launch(500_000, "tuning")
        gpu.launch(1000)

    result = gpuwork.bench(compiled, setup=lambda: gpu.launch(50_000, "setup"), iterations=7)
    assert result.samples_ns == [1000] * 7


@on_stand_in
def test_follows_the_work_and_keeps_the_current_context(gpu):
    def devices(result):
        return [uuid[4:6] for uuid in result.summary["benchmarks"][0]["device_uuids"]]

    second = gpuwork.sweep(lambda: lambda: gpu.launch(1_000_000, context=1), cache="cold")[0]
    assert devices(second) == ["a3"] and second.wall_ns > second.kernel_ns == 1_000_000
    assert gpu.current_context() == -1 and not gpu.context_is_active(0)

    gpu.use_context(OTHER_CONTEXT)
    assert devices(gpuwork.bench(gpu.launch, cache="cold")) == ["a2"]
    assert not gpu.context_is_active(0)
    assert devices(gpuwork.bench(lambda: gpu.launch(context=1))) == ["a3"]
    both = gpuwork.sweep(lambda: lambda: (gpu.launch(), gpu.launch(context=1)))[0]
    assert devices(both) == ["a2", "a3"] and both.kernel_ns == 20_000
    assert gpu.current_context() == OTHER_CONTEXT


@on_stand_in
def test_waits_for_what_jax_dispatches_later(gpu):
    sys.modules["jax"] = types.SimpleNamespace(block_until_ready=lambda pending: pending.join())

    def dispatch():
        pending = threading.Timer(0.001, gpu.launch)
        pending.start()
        return pending

    assert set(gpuwork.bench(dispatch).samples_ns) == {10_000}


@on_stand_in
def test_check_sees_a_call_after_the_poison(gpu):
    events = []
    options = {"poison": lambda: events.append("poison"), "iterations": 3}
    result = gpuwork.bench(lambda: events.append("call") or gpu.launch() or 42, check=events.append, **options)
    assert result.verified and events[-3:] == ["poison", "call", 42]
    with pytest.raises(gpuwork.WrongResultError, match="launch is wrong"):
        gpuwork.bench(gpu.launch, check=lambda _: 0)
    with pytest.raises(ZeroDivisionError):
        gpuwork.bench(gpu.launch, check=lambda _: 1 / 0)


@on_stand_in
def test_an_exception_in_any_call_comes_through(gpu):
    for error in (KeyError("planted"), KeyboardInterrupt(), SystemExit(3), StopIteration(), GeneratorExit()):
        for fails_at in (1, 4, 5, 8, 12):
            calls = []

            def call(error=error, fails_at=fails_at, calls=calls):
                calls.append(gpu.launch(3_000_000))
                if len(calls) == fails_at:
                    raise error

            with pytest.raises(type(error)) as caught:
                gpuwork.bench(call, iterations=10)
            assert caught.value is error and len(calls) == fails_at
            assert gpu.finds_cupti_free()
    assert gpuwork.bench(gpu.launch).kernel_ns == 10_000


@on_stand_in
def test_ctrl_c_comes_through_while_the_library_waits(gpu):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for delay in (0.02, 0.05, 0.11):
        threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            gpuwork.bench(lambda: gpu.launch(5_000_000), min_time=60)
        assert gpuwork.bench(gpu.launch).kernel_ns == 10_000


@on_stand_in
def test_a_tuner_may_time_inside_a_timed_function(gpu):
    for runs_on in (lambda function: function(), in_thread):
        for tunes_at in (1, 7, 9):
            calls, tuned = [], []

            def tune(tuned=tuned):
                tuned.append(gpuwork.do_bench(lambda: gpu.launch(20_000), warmup=1, quantiles=(0.5, 0.2, 0.8)))

            def call(calls=calls, tunes_at=tunes_at, runs_on=runs_on, tune=tune):
                calls.append(1)
                if len(calls) == tunes_at:
                    runs_on(tune)
                gpu.launch(3_000_000)

            assert gpuwork.bench(call, iterations=8).samples_ns == [3_000_000] * 8
            assert tuned == [pytest.approx([0.02] * 3)]
    with pytest.raises(gpuwork.InputError, match="in every call"):
        gpuwork.bench(lambda: gpuwork.do_bench(gpu.launch, warmup=0))
    assert gpu.finds_cupti_free()


@on_stand_in
def test_shares_cupti_or_names_the_conflict(gpu):
    gpu.subscribe(True)
    for _ in range(2):
        with pytest.raises(gpuwork.NoGpuError, match="another CUPTI client.*torch.profiler"):
            gpuwork.bench(gpu.launch)
        with pytest.raises(gpuwork.NoGpuError, match="another CUPTI client"), gpuwork.record():
            pass
        gpu.subscribe(False)
        assert gpuwork.bench(gpu.launch).kernel_ns == 10_000
        assert gpu.finds_cupti_free()
        gpu.subscribe(True)
    gpu.subscribe(False)
    gpu.shift_clock(-(10**18))
    with pytest.raises(gpuwork.NoGpuError, match="clock of its own"):
        gpuwork.bench(gpu.launch)
    assert gpu.finds_cupti_free()


@on_stand_in
def test_counters_and_source_lines_on_request(gpu):
    for _ in range(2):
        result = gpuwork.bench(
            lambda: gpu.launch_for_counters(b"scale", 7),
            setup=lambda: gpu.launch_for_counters(b"setup", 9),
            counters=["sm__more.sum"],
            source=True,
        )
        with open(result.save("run.json")) as file:
            report = json.load(file)
        assert [(each["kernel"], each["values"]["sm__more.sum"]) for each in report["counters"]] == [("scale", 7)]
        assert report["sampled_code"] and gpu.finds_cupti_free()


@on_stand_in
def test_sweep_gives_a_table_and_a_report(gpu):
    results = gpuwork.sweep(
        {"slow": lambda n, kind: lambda: gpu.launch(2 * n), "quick": lambda n, kind: lambda: gpu.launch(n)},
        {"n": [1000, 4000], "kind": [float]},
        name="scale",
        bytes=lambda n, kind: 100 * n,
    )
    assert [row["kernel_ns"] for row in results.records()] == [2000, 1000, 8000, 4000]
    assert results[1].name == "scale/n:1000/kind:float/implementation:quick"
    assert results[1].bytes_per_second == pytest.approx(1e11) and "quick" in str(results)
    assert len(gpuwork.load(results.save("run.json")).summary["benchmarks"]) == 4
    with pytest.raises(gpuwork.InputError, match="2 results are named"):
        gpuwork.Results([results[0], results[0]])


@on_stand_in
def test_do_bench_takes_tritons_arguments(gpu):
    lengths = iter(range(1000, 10**9, 10))
    times = gpuwork.do_bench(lambda: gpu.launch(next(lengths)), 1, 5, None, None, "all")
    assert times == sorted(times) and len(times) >= 3
    low, middle, high = gpuwork.do_bench(lambda: gpu.launch(next(lengths)), rep=5, quantiles=[0, 0.5, 1])
    assert middle == pytest.approx((low + high) / 2, rel=0.2) and low < middle < high
    assert gpuwork.do_bench(gpu.launch, quantiles=[0.5]) == pytest.approx(0.01)

    tensor, seen = types.SimpleNamespace(grad=1), set()

    def backward():
        seen.add(tensor.grad)
        tensor.grad = gpu.launch() or 1

    gpuwork.do_bench(backward, grad_to_none=[tensor])
    assert seen == {None}
    with pytest.warns(RuntimeWarning, match="no GPU work"):
        assert gpuwork.do_bench(lambda: None) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gpuwork.bench(3), "fn must be a function, not int"),
        (lambda: gpuwork.bench(int, cache="hot"), "cache must be one of 'warm', 'cold'"),
        (lambda: gpuwork.bench(int, bytes=-1), "bytes must be from 0"),
        (lambda: gpuwork.bench(int, flops=float("nan")), "flops must be a number"),
        (lambda: gpuwork.bench(int, min_time=2, max_time=1), "longer than max_time"),
        (lambda: gpuwork.bench(int, iterations=0), "iterations must be"),
        (lambda: gpuwork.bench(int, counters="sm__a.sum"), "a list of names"),
        (lambda: gpuwork.bench(int, poison=int), "pass check too"),
        (lambda: gpuwork.bench(int, name="a\nb"), "one line"),
        (lambda: gpuwork.bench(int, params={"x": object()}), "the parameter x"),
        (lambda: gpuwork.do_bench(int, quantiles=[50]), "quantile must be from 0 to 1"),
        (lambda: gpuwork.do_bench(int, return_mode="sum"), "return_mode must be"),
        (lambda: gpuwork.sweep(int, {"n": 4}), "needs a list"),
        (lambda: gpuwork.sweep(int, {"n": [4, "4"]}), "different"),
        (lambda: gpuwork.record("/no/such/folder/run.json").__enter__(), "folder is missing"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(gpuwork.InputError, match=message):
        call()


@pytest.mark.parametrize("call", ["bench(sys.exit)", "do_bench(sys.exit)", "record().__enter__()"])
def test_without_a_gpu_there_is_one_error_and_no_call(call):
    script = f"import sys, gpuwork; assert 'gpuwork_' not in open('/proc/self/maps').read(); gpuwork.{call}"
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stderr.count("Traceback") == 1 and "NoGpuError: " in done.stderr.splitlines()[-1]
