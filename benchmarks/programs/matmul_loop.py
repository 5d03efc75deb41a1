"""A loop of large bf16 matrix products, which keeps the GPU busy. Prints the time of one."""

import time

import torch

a, b = (torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16) for _ in range(2))


def products(count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        torch.mm(a, b)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / count


products(500)  # Until the power limit has settled the clock.
print(f"product_ms {products(700) * 1e3:.4f}")
