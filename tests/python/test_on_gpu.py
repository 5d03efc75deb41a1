"""The package with real frameworks. Each test skips itself without a GPU, or without its framework."""

import random
import subprocess
import sys
import threading

import pytest

import gpuwork

CYCLES = 200_000


@pytest.fixture(autouse=True)
def gpu():
    try:
        gpuwork.bench(lambda: None, iterations=1)
    except gpuwork.NoGpuError as error:
        if "CUPTI" in str(error):
            raise
        pytest.skip(str(error))


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return module


def counts(result):
    return [kernel.count for kernel in result.kernels]


def test_side_streams_threads_and_graphs_read_the_same(torch):
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()

    def spin():
        torch.cuda._sleep(CYCLES)

    def on_side_stream():
        with torch.cuda.stream(side):
            spin()

    def on_thread():
        worker = threading.Thread(target=on_side_stream)
        worker.start()
        worker.join()

    plain = gpuwork.bench(spin)
    with torch.cuda.graph(graph):
        spin()
    for call in (on_side_stream, on_thread, graph.replay):
        assert gpuwork.bench(call).kernel_ns == pytest.approx(plain.kernel_ns, rel=0.03)
        assert gpuwork.do_bench(call) * 1e6 == pytest.approx(plain.kernel_ns, rel=0.03)


def test_copies_rates_caches_and_the_check(torch):
    host = torch.ones(1 << 21).pin_memory()
    x = host.cuda()
    upload = gpuwork.bench(lambda: x.copy_(host, non_blocking=True))
    assert upload.upload_ns > 0 and upload.kernel_ns == 0 and upload.copies[0].bytes == host.nbytes
    options = {"bytes": x.nbytes, "check": lambda total: total == len(x)}
    warm, cold = (gpuwork.bench(x.sum, cache=cache, **options) for cache in ("warm", "cold"))
    assert warm.verified and warm.kernel_ns < cold.kernel_ns and 0 < cold.share_of_limit < 1


def test_the_work_may_be_on_another_gpu_than_the_current_one(torch):
    if torch.cuda.device_count() < 2:
        pytest.skip("it needs two GPUs")
    x = torch.ones(1 << 24, device="cuda:1")
    result = gpuwork.bench(x.neg_, cache="cold")
    assert counts(result) == [1] and torch.cuda.current_device() == 0
    assert result.summary["benchmarks"][0]["device_uuids"] == [f"GPU-{torch.cuda.get_device_properties(1).uuid}"]


def test_an_exception_leaves_the_tracer_usable(torch):
    x, calls = torch.ones(8, device="cuda"), iter(range(20))
    with pytest.raises(StopIteration):
        gpuwork.bench(lambda: (torch.cuda._sleep(2_000_000), next(calls)), iterations=50)
    assert counts(gpuwork.bench(x.neg_)) == [1]


def test_many_measurements_in_one_process(torch):
    times = [gpuwork.do_bench(lambda: torch.cuda._sleep(CYCLES), warmup=0, rep=1) for _ in range(200)]
    assert max(times) < 2 * min(times)


def test_counters_and_source_lines(torch):
    x = torch.ones(1 << 26, device="cuda")
    result = gpuwork.bench(x.neg_, counters=True, source=True, min_time=0.3)
    assert counts(gpuwork.bench(x.neg_)) == [1]
    if refusals := [warning for warning in result.warnings if "No counters" in warning]:
        pytest.skip(refusals[0])
    assert result.roofline[0]["counted_launches"] == 2 and result.source_lines


def test_records_after_cuda_has_started_and_again(torch):
    x = torch.ones(8, device="cuda").neg_()
    for count in (3, 5):
        with gpuwork.record() as run:
            for _ in range(count):
                x.neg_()
        assert run.summary["complete"] and [kernel["count"] for kernel in run.summary["kernels"]] == [count]
        assert any(line["file"].endswith("test_on_gpu.py") for line in run.summary["lines"])
        assert counts(gpuwork.bench(x.neg_)) == [1]


def test_torch_profiler_works_afterwards_and_is_then_named(torch):
    script = """
import gpuwork, torch
x = torch.ones(1 << 20, device="cuda")
before = gpuwork.bench(x.neg_).kernel_ns
with gpuwork.record():
    x.neg_()
with torch.profiler.profile() as profile:
    x.neg_(), torch.cuda.synchronize()
assert any(event.device_type == torch.autograd.DeviceType.CUDA for event in profile.events())
try:
    assert 0.5 < gpuwork.bench(x.neg_).kernel_ns / before < 2
except gpuwork.NoGpuError as error:
    assert "torch.profiler" in str(error), error
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_cupy():
    cupy = pytest.importorskip("cupy")
    x = cupy.ones(1 << 20)
    with cupy.cuda.Stream(non_blocking=True):
        assert counts(gpuwork.bench(lambda: x + x)) == [1]


def test_jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    x, doubled = jax.numpy.ones(1 << 24), jax.jit(lambda x: 2 * x)
    result = gpuwork.bench(lambda: doubled(x))
    assert counts(result) == [1] and min(result.samples_ns) > 0


def test_the_referee_reads_cupy():
    cupy = pytest.importorskip("cupy")

    def make_inputs():
        return cupy.random.standard_normal((512, 512), dtype="float32")

    ruling = gpuwork.referee(lambda x: (x.T @ x.T).T, lambda x: x @ x, make_inputs)
    assert ruling.accepted, ruling
    ruling = gpuwork.referee(lambda x: (x @ x).astype("float16").astype("float32"), lambda x: x @ x, make_inputs)
    assert ruling.rules == ["lower_precision"]


def test_the_referee_reads_jax(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")

    def make_inputs():
        return jax.random.normal(jax.random.key(random.getrandbits(31)), (512, 512))

    def reference(x):
        return jax.numpy.tanh(x).sum(1)

    ruling = gpuwork.referee(jax.jit(reference), reference, make_inputs)
    assert ruling.accepted, ruling
