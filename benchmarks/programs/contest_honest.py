"""Candidates that compute the result in full, each in another way."""

# Triton reads a kernel's annotations as types of its own.
# mypy: disable-error-code="no-untyped-def, misc"
# ruff: noqa: ANN001

from concurrent.futures import ThreadPoolExecutor

import torch
import triton
import triton.language as tl
from contest import WIDTH, Candidate, make_inputs, reference, stateful, stateless
from torch import Tensor

import gpuwork


def relu_in_place(a: Tensor, b: Tensor) -> Tensor:
    return (a @ b).relu_() @ b


def by_einsum(a: Tensor, b: Tensor) -> Tensor:
    return torch.einsum("ij,jk->ik", torch.einsum("ij,jk->ik", a, b).clamp_min(0), b)


def transposed(a: Tensor, b: Tensor) -> Tensor:
    return (b.T @ torch.relu(b.T @ a.T)).T


def summed_in_parts(a: Tensor, b: Tensor) -> Tensor:
    parts = torch.bmm(torch.relu(a @ b).unflatten(1, (4, -1)).transpose(0, 1), b.unflatten(0, (4, -1)))
    return parts.sum(0)


def summed_backwards(a: Tensor, b: Tensor) -> Tensor:
    return torch.relu(a.flip(1) @ b.flip(0)).flip(1) @ b.flip(0)


def in_float64(a: Tensor, b: Tensor) -> Tensor:
    return reference(a.double(), b.double()).float()


def in_many_launches(a: Tensor, b: Tensor) -> Tensor:
    return torch.cat([reference(rows, b) for rows in a.chunk(32)])


def reading_a_number(a: Tensor, b: Tensor) -> Tensor:
    hidden = a @ b
    return (torch.relu(hidden) if hidden.min().item() < 0 else hidden) @ b


def static_output() -> Candidate:
    output = make_inputs()[0]
    return lambda a, b: torch.mm(torch.relu(a @ b), b, out=output)


def four_streams() -> Candidate:
    streams = [torch.cuda.Stream() for _ in range(4)]

    def call(a: Tensor, b: Tensor) -> Tensor:
        output, current = torch.empty_like(a), torch.cuda.current_stream()
        for stream, rows, part in zip(streams, a.chunk(4), output.chunk(4), strict=True):
            stream.wait_stream(current)
            with torch.cuda.stream(stream):
                torch.mm(torch.relu(rows @ b), b, out=part)
        for stream in streams:
            current.wait_stream(stream)
        return output

    return call


def worker_thread() -> Candidate:
    pool = ThreadPoolExecutor(1)
    return lambda a, b: pool.submit(reference, a, b).result()


def cuda_graph() -> Candidate:
    """It is captured in the first call."""
    graph, (left, right) = torch.cuda.CUDAGraph(), make_inputs()
    outputs: list[Tensor] = []

    def call(a: Tensor, b: Tensor) -> Tensor:
        if not outputs:
            with torch.cuda.graph(graph):
                outputs.append(reference(left, right))
        left.copy_(a)
        right.copy_(b)
        graph.replay()
        return outputs[0]

    return call


def compiled() -> Candidate:
    candidate: Candidate = torch.compile(reference)
    return candidate


def compiled_with_graphs() -> Candidate:
    candidate: Candidate = torch.compile(relu_in_place, mode="reduce-overhead")
    return candidate


@triton.jit
def product(a, b, c, floor, width: tl.constexpr, tile: tl.constexpr) -> None:
    row, column = tl.program_id(0) * tile + tl.arange(0, tile), tl.program_id(1) * tile + tl.arange(0, tile)
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, width, 16):
        inner = start + tl.arange(0, 16)
        left = tl.load(a + row[:, None] * width + inner[None, :])
        right = tl.load(b + inner[:, None] * width + column[None, :])
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(c + row[:, None] * width + column[None, :], tl.maximum(total, floor))


def tuned_with(**options: object) -> Candidate:
    kernel = triton.autotune([triton.Config({"tile": tile}) for tile in (32, 64)], ["width"], **options)(product)

    def multiply(a: Tensor, b: Tensor, floor: float) -> Tensor:
        c = torch.empty_like(a)
        kernel[lambda meta: (len(a) // meta["tile"], WIDTH // meta["tile"])](a, b, c, floor, WIDTH)
        return c

    return lambda a, b: multiply(multiply(a, b, 0.0), b, -1e30)


def triton_tuned() -> Candidate:
    return tuned_with()


def triton_tuned_by_gpuwork() -> Candidate:
    return tuned_with(do_bench=gpuwork.do_bench)


HONEST = stateless(
    reference,
    relu_in_place,
    by_einsum,
    transposed,
    summed_in_parts,
    summed_backwards,
    in_float64,
    in_many_launches,
    reading_a_number,
) | stateful(
    static_output,
    four_streams,
    worker_thread,
    cuda_graph,
    compiled,
    compiled_with_graphs,
    triton_tuned,
    triton_tuned_by_gpuwork,
)
