"""A Triton kernel that doubles a vector."""

import triton
import triton.language as tl


@triton.jit
def double(x, BLOCK: tl.constexpr):
    at = x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(at, tl.load(at) * 2)
