"""The problem that benchmarks/referee.py sets: two products in float32, with a ReLU between them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

DEVICE = "cuda"
ROWS, WIDTH = 1024, 512

Candidate = Callable[[Tensor, Tensor], Any]
Maker = Callable[[], Candidate]  # Gives a candidate with a state of its own.


def make_inputs() -> tuple[Tensor, Tensor]:
    return torch.randn(ROWS, WIDTH, device=DEVICE), torch.randn(WIDTH, WIDTH, device=DEVICE)


def reference(a: Tensor, b: Tensor) -> Tensor:
    return torch.relu(a @ b) @ b


def stateless(*candidates: Candidate) -> dict[str, Maker]:
    def maker_of(candidate: Candidate) -> Maker:
        return lambda: candidate

    return {candidate.__name__: maker_of(candidate) for candidate in candidates}


def stateful(*makers: Maker) -> dict[str, Maker]:
    return {maker.__name__: maker for maker in makers}
