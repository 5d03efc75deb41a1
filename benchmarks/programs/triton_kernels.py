"""A matrix product in two configurations and a softmax in two, beside PyTorch's own."""

# Triton reads a kernel's annotations as types of its own.
# mypy: disable-error-code="no-untyped-def, misc"
# ruff: noqa: ANN001

from collections.abc import Callable

import torch
import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, n, rows: tl.constexpr, columns: tl.constexpr, depth: tl.constexpr) -> None:
    block, per_group = tl.program_id(0), 8 * (n // columns)  # Eight rows of tiles share their reads in L2.
    row = (block // per_group * 8 + block % 8) * rows + tl.arange(0, rows)
    column = block % per_group // 8 * columns + tl.arange(0, columns)
    inner = tl.arange(0, depth)
    left = a + row[:, None] * n + inner[None, :]
    right = b + inner[:, None] * n + column[None, :]
    total = tl.zeros((rows, columns), tl.float32)
    for _ in range(0, n, depth):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += depth
        right += depth * n
    tl.store(c + row[:, None] * n + column[None, :], total.to(tl.bfloat16))


@triton.jit
def softmax(x, y, n: tl.constexpr) -> None:
    offsets = tl.program_id(0) * n + tl.arange(0, n)
    values = tl.load(x + offsets).to(tl.float32)
    powers = tl.exp(values - tl.max(values, 0))
    tl.store(y + offsets, (powers / tl.sum(powers, 0)).to(tl.bfloat16))


def cases(n: int) -> dict[str, Callable[[], object]]:
    a, b, c = (torch.randn(n, n, device="cuda", dtype=torch.bfloat16) for _ in range(3))

    def product(rows: int, columns: int, depth: int, warps: int, stages: int) -> Callable[[], object]:
        grid = (n // rows * (n // columns),)
        return lambda: matmul[grid](a, b, c, n, rows, columns, depth, num_warps=warps, num_stages=stages)

    return {
        "mm_small": product(64, 64, 32, 4, 1),
        "mm_big": product(128, 256, 64, 8, 3),
        "mm_torch": lambda: torch.mm(a, b, out=c),
        "sm_w1": lambda: softmax[(n,)](a, c, n, num_warps=1),
        "sm_w8": lambda: softmax[(n,)](a, c, n, num_warps=8),
        "sm_torch": lambda: torch.softmax(a, 1),
    }
