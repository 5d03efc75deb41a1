"""Holds gpuwork's timers for Python against known lengths and against the usual timers. Exits with 1 if one misses.

It needs a GPU, and a Python with PyTorch, Triton, CuPy and pytest. The parts, all by default:
  known     Six calls of known length, beside Triton's, Inductor's and PyTorch's timers.
  triton    Products and softmaxes, beside Triton's do_bench.
  autotune  Triton's autotuner with gpuwork.do_bench, inside gpuwork.bench.
  gate      A pytest file under `gpuwork bench` and `compare`: unchanged, and 3% slower.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness

os.environ.setdefault("GPUWORK_HOME", str(harness.built("bin").parent))
sys.path[:0] = [str(harness.ROOT / "python"), str(harness.ROOT / "benchmarks/programs")]

import gpuwork  # noqa: E402

Call = Callable[[], object]


def judged(text: str, passed: bool) -> bool:
    print(f"{'ok  ' if passed else 'MISS'} {text}", flush=True)
    return passed


def ours_us(call: Call) -> float:
    return float(gpuwork.do_bench(call, return_mode="median")) * 1e3


def tritons_us(call: Call) -> float:
    import triton.testing

    return float(triton.testing.do_bench(call, return_mode="median")) * 1e3


def known() -> list[bool]:
    import cupy
    import torch
    import torch.utils.benchmark
    from spin import spin
    from torch._inductor.runtime.benchmarking import benchmarker

    side = cupy.cuda.Stream(non_blocking=True)

    def on_side_stream() -> None:
        with side:
            spin(200_000)

    def on_thread() -> None:
        worker = threading.Thread(target=on_side_stream)
        worker.start()
        worker.join()

    def after_host_code() -> None:
        sum(range(20_000))
        spin(20_000)

    def torch_timer_us(call: Call) -> float:
        return float(torch.utils.benchmark.Timer("call()", globals={"call": call}).blocked_autorange().median) * 1e6

    cases: dict[str, tuple[int, Call]] = {
        "2,000 cycles": (2000, lambda: spin(2000)),
        "20,000 cycles": (20_000, lambda: spin(20_000)),
        "200,000 cycles": (200_000, lambda: spin(200_000)),
        "20,000 after slow host code": (20_000, after_host_code),
        "200,000 on a side stream": (200_000, on_side_stream),
        "200,000 from another thread": (200_000, on_thread),
    }
    timers: dict[str, Callable[[Call], float]] = {
        "gpuwork.bench": lambda call: gpuwork.bench(call).kernel_ns / 1e3,
        "gpuwork.do_bench": ours_us,
        "Triton": tritons_us,
        "Inductor": lambda call: benchmarker.benchmark_gpu(call) * 1e3,
        "torch Timer": torch_timer_us,
    }
    for name, timer in timers.items():
        start = time.perf_counter()
        timer(lambda: spin(2000))
        print(f"The first use of {name} took {time.perf_counter() - start:.2f} s")
    mhz = gpuwork.bench(lambda: spin(20_000_000)).summary["benchmarks"][0]["sm_clock_mhz"]
    if mhz is None:
        sys.exit("NVML gives no clock, so the true lengths are not known")

    outcomes = []
    for case, (cycles, call) in cases.items():
        truth, read, seconds = cycles / mhz, {}, {}
        for name, timer in timers.items():
            start = time.perf_counter()
            read[name] = timer(call)
            torch.cuda.synchronize()
            seconds[name] = time.perf_counter() - start
        passed = all(
            abs(read[name] - truth) <= max(1, 0.015 * truth) and seconds[name] <= 2 * seconds["Triton"]
            for name in ("gpuwork.bench", "gpuwork.do_bench")
        )
        figures = "; ".join(f"{name} {read[name]:.2f} in {seconds[name]:.3f} s" for name in timers)
        outcomes.append(judged(f"{case}: {truth:.2f} us at {mhz} MHz; {figures}", passed))
    return outcomes


def beside_triton() -> list[bool]:
    """Triton's flush writes 256 MiB, and the kernel then has to write those lines back.

    With its default of 125 ms, Triton's burst of large products meets the power cap. So the bursts here are short, and
    the GPU rests before each.
    """
    import torch
    import triton.testing
    from triton_kernels import cases

    flushed = torch.empty(256 << 20, dtype=torch.int8, device="cuda")

    def rested_us(timer: Callable[..., Any], call: Call) -> float:
        time.sleep(0.2)
        return float(timer(call, warmup=5, rep=20, return_mode="median")) * 1e3

    outcomes = []
    for n in (2048, 4096, 8192):
        for name, call in cases(n).items():
            ours, theirs = rested_us(gpuwork.do_bench, call), rested_us(triton.testing.do_bench, call)
            after_flush = gpuwork.bench(call, setup=flushed.zero_).busy_ns / 1e3
            agree, agree_after_flush = (abs(us - theirs) <= 0.03 * theirs + 4 for us in (ours, after_flush))
            why = "short" if ours < 100 else "agree" if agree else "the flush" if agree_after_flush else "differ"
            text = f"{name}/{n}: gpuwork {ours:.1f} us, after Triton's flush {after_flush:.1f}; Triton {theirs:.1f}"
            outcomes.append(judged(f"{text}: {why}", why != "differ"))
    return outcomes


def autotune() -> list[bool]:
    import torch
    import triton
    from triton_kernels import softmax

    n = 8192
    configs = [triton.Config({}, num_warps=warps) for warps in (1, 8)]
    tuned = triton.autotune(configs, key=["n"], do_bench=gpuwork.do_bench)(softmax)
    x, y = (torch.randn(n, n, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    result = gpuwork.bench(lambda: tuned[(n,)](x, y, n), cache="cold")
    medians = {config.num_warps: round(times[0] * 1e3, 1) for config, times in tuned.configs_timings.items()}
    chosen = tuned.best_config.num_warps
    passed = [each.count for each in result.kernels] == [1] and abs(result.kernel_ns / 1e3 / medians[chosen] - 1) < 0.05
    return [judged(f"us by warps {medians}; with {chosen} chosen, bench reads {result.kernel_ns / 1e3:.1f}", passed)]


def gate() -> list[bool]:
    pytest = [sys.executable, "-m", "pytest", "-q", "-p", "gpuwork.pytest_plugin", "-p", "no:cacheprovider"]
    test = harness.ROOT / "benchmarks/programs/spin.py"
    variables = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for name, cycles, status in (("base", 200_000, None), ("unchanged", 200_000, 0), ("slower", 206_000, 1)):
            report = Path(folder, f"{name}.json")
            command = harness.gpuwork("bench", "-q", "--processes", "5", "-o", report, "--", *pytest, test)
            environment = os.environ | variables | {"SPIN_CYCLES": str(cycles)}
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                return [judged(f"gpuwork bench exited with {done.returncode}:\n{done.stderr}", False)]
            if status is not None:
                comparison = harness.result_of("compare", Path(folder, "base.json"), report)
                rows = [f"{row['metric']} {row['ratio'] - 1:+.2%} {row['verdict']}" for row in comparison["rows"]]
                text = f"{name}: compare exits with {comparison['exit_code']}; {', '.join(rows)}"
                outcomes.append(judged(text, comparison["exit_code"] == status))
    return outcomes


def main() -> int:
    # The gate comes first, while this process has no context on the GPU.
    parts = {"gate": gate, "known": known, "triton": beside_triton, "autotune": autotune}
    parser = harness.argument_parser(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    outcomes = []
    for name in (name for name in parts if name in chosen):
        start = time.perf_counter()
        outcomes += parts[name]()
        print(f"{name} took {time.perf_counter() - start:.0f} s\n", flush=True)
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
