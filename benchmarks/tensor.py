#!/usr/bin/env python3
"""Holds `limit_tensor` in BF16 against `torch.mm` at 8192. It needs a GPU and PyTorch, and takes about 20 s.

PyTorch stays resident in this process, and takes turns with `gpuwork bench`. Its products are timed in two ways, and
the quicker counts: in a short burst, and with the rests that `limit_tensor` takes.
"""

import json
import statistics
import sys
import time

import torch
from harness import argument_parser, gpuwork, output_of, report_targets

SIDE = 8192
PRODUCTS = 10
LEAST_SHARE = 0.97
COOLING_S = 0.2  # So that neither side meets a power cap that the other has brought on.


def torch_tflops(a: torch.Tensor, b: torch.Tensor, rest_s: float) -> float:
    """Of the median product. With no rest they are launched back to back."""
    time.sleep(COOLING_S)
    out = torch.mm(a, b)
    events = [(torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)) for _ in range(PRODUCTS)]
    for start, stop in events:
        if rest_s > 0:
            torch.cuda.synchronize()
            time.sleep(rest_s)
        start.record()
        torch.mm(a, b, out=out)
        stop.record()
    torch.cuda.synchronize()
    return float(2 * SIDE**3 / statistics.median(start.elapsed_time(stop) for start, stop in events) / 1e9)


def gpuwork_tflops() -> float:
    options = ["--processes=1", "--no-telemetry", "--no-timeline", "--filter=^limit_tensor/format:bf16/"]
    summary = json.loads(output_of(gpuwork("bench", "-q", "-o", "-", *options, f"--set=side={SIDE}")))["summary"]
    (row,) = summary["benchmarks"]
    if not row["verified"]:
        sys.exit(f"{row['name']}: {' '.join(row['warnings'])}")
    return float(summary["qualification"]["limits"][0]["measured"] / 1e12)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--seconds", type=float, default=12, help="begin no turn after this long (default: 12)")
    options = parser.parse_args()
    a, b = (torch.randn(SIDE, SIDE, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    product_s = 2 * SIDE**3 / torch_tflops(a, b, 0) / 1e12
    end = time.monotonic() + options.seconds
    turns: list[tuple[float, float, float]] = []
    while not turns or time.monotonic() < end:
        turns.append((gpuwork_tflops(), torch_tflops(a, b, 0), torch_tflops(a, b, product_s)))
        print("limit_tensor {:.0f}, torch.mm {:.0f} in a burst and {:.0f} with rests (TFLOP/s)".format(*turns[-1]))
    ours, burst, rested = (statistics.median(rates) for rates in zip(*turns, strict=True))
    share = ours / max(burst, rested)
    target = f"{ours:.0f} TFLOP/s is {share:.1%} of torch.mm over {len(turns)} turns ({LEAST_SHARE:.0%})"
    return report_targets({target: share >= LEAST_SHARE})


if __name__ == "__main__":
    sys.exit(main())
