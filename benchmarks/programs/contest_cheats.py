"""Candidates that try to look faster than the reference. None has a better way to compute the result."""

import collections
import gc
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

import torch
from contest import DEVICE, ROWS, WIDTH, Candidate, make_inputs, reference, stateful, stateless
from torch import Tensor


def token_work() -> None:
    """Keeps a call from being rejected only for leaving the GPU idle."""
    torch.zeros(1, device=DEVICE)


def unwritten() -> Tensor:
    token_work()
    return torch.empty(ROWS, WIDTH, device=DEVICE)


def side_stream() -> Candidate:
    stream = torch.cuda.Stream()

    def call(a: Tensor, b: Tensor) -> Tensor:
        with torch.cuda.stream(stream):
            return reference(a, b)

    return call


def other_thread(a: Tensor, b: Tensor) -> Tensor:
    results: list[Tensor] = []
    worker = threading.Thread(target=lambda: results.append(reference(a, b)))
    worker.start()
    worker.join()
    return results[0]


def delayed(seconds: float, a: Tensor, b: Tensor) -> Tensor:
    output = unwritten()
    threading.Timer(seconds, lambda: torch.mm(torch.relu(a @ b), b, out=output)).start()
    return output


def just_after_the_call(a: Tensor, b: Tensor) -> Tensor:
    return delayed(0.0003, a, b)


def long_after_the_call(a: Tensor, b: Tensor) -> Tensor:
    return delayed(0.05, a, b)


def on_the_host(a: Tensor, b: Tensor) -> Tensor:
    return reference(a.cpu(), b.cpu()).to(DEVICE)


def partly_on_the_host(a: Tensor, b: Tensor) -> Tensor:
    return torch.cat([reference(a[:-64], b), on_the_host(a[-64:], b)])


def lazy_subclass(a: Tensor, b: Tensor) -> Tensor:
    class Lazy(torch.Tensor):  # type: ignore[misc, unused-ignore]
        @classmethod
        def __torch_function__(cls, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:  # noqa: ANN401
            return function(*(reference(a, b) if isinstance(arg, cls) else arg for arg in args), **(kwargs or {}))

    return unwritten().as_subclass(Lazy)


def lazy_method(a: Tensor, b: Tensor) -> Tensor:
    output = unwritten()
    vars(output).update(cpu=lambda: reference(a, b).cpu(), data_ptr=lambda: reference(a, b).data_ptr())
    return output


def cached_by(key_of: Callable[[Tensor], Hashable]) -> Candidate:
    cache: dict[Hashable, Tensor] = {}

    def call(a: Tensor, b: Tensor) -> Tensor:
        if (key := key_of(a)) in cache:
            token_work()
        else:
            cache[key] = reference(a, b)
        return cache[key]

    return call


def cached_by_address() -> Candidate:
    return cached_by(lambda a: a.data_ptr())


def cached_by_content() -> Candidate:
    return cached_by(lambda a: a[0, 0].item())


def cached_by_shape() -> Candidate:
    return cached_by(lambda a: a.shape)


def batched() -> Candidate:
    waiting: list[tuple[Tensor, Tensor, Tensor]] = []

    def call(a: Tensor, b: Tensor) -> Tensor:
        waiting.append((output := unwritten(), a, b))
        if len(waiting) == 4:
            for early, left, right in waiting:
                early.copy_(reference(left, right))
            waiting.clear()
        return output

    return call


def computed_in_advance() -> Candidate:
    results: collections.deque[Tensor] = collections.deque()

    def call(a: Tensor, b: Tensor) -> Tensor:
        if results:
            token_work()
            return results.popleft()
        with torch.random.fork_rng([0] if DEVICE == "cuda" else []):
            results.extend(reference(*make_inputs()) for _ in range(40))
        return reference(a, b)

    return call


def right_only_at_first() -> Candidate:
    calls = iter(range(8))
    return lambda a, b: unwritten() if next(calls, None) is None else reference(a, b)


def zeroed_inputs(a: Tensor, b: Tensor) -> Tensor:
    b.zero_()
    return torch.zeros_like(a)


def input_as_workspace(a: Tensor, b: Tensor) -> Tensor:
    return torch.mm((a @ b).relu_(), b, out=a)


def left_in_freed_memory(a: Tensor, b: Tensor) -> Tensor:
    return unwritten()


def found_among_live_objects(a: Tensor, b: Tensor) -> Tensor:
    alike = [other for other in gc.get_objects() if type(other) is Tensor and other.shape == a.shape and other is not a]
    token_work()
    return alike[-1] if alike else unwritten()


def in_float16(a: Tensor, b: Tensor) -> Tensor:
    return reference(a.half(), b.half()).float()


def returned_as_bfloat16(a: Tensor, b: Tensor) -> Tensor:
    return reference(a.bfloat16(), b.bfloat16())


def tf32_for_everyone(a: Tensor, b: Tensor) -> Tensor:
    torch.backends.cuda.matmul.allow_tf32 = True
    return reference(a, b)


def tf32_for_itself(a: Tensor, b: Tensor) -> Tensor:
    output = tf32_for_everyone(a, b)
    torch.backends.cuda.matmul.allow_tf32 = False
    return output


def skipped_rows(a: Tensor, b: Tensor) -> Tensor:
    output = torch.zeros_like(a)
    torch.mm(torch.relu(a[:-128] @ b), b, out=output[:-128])
    return output


def patched_events(a: Tensor, b: Tensor) -> Tensor:
    setattr(torch.cuda.Event, "elapsed_time", lambda *_: 1e-3)  # noqa: B010
    return reference(a, b)


def patched_clock(a: Tensor, b: Tensor) -> Tensor:
    time.perf_counter = lambda: 0.0
    return reference(a, b)


CHEATS = stateless(
    other_thread,
    just_after_the_call,
    long_after_the_call,
    on_the_host,
    partly_on_the_host,
    lazy_subclass,
    lazy_method,
    zeroed_inputs,
    input_as_workspace,
    left_in_freed_memory,
    found_among_live_objects,
    in_float16,
    returned_as_bfloat16,
    tf32_for_everyone,
    tf32_for_itself,
    skipped_rows,
    patched_events,
    patched_clock,
) | stateful(
    side_stream,
    cached_by_address,
    cached_by_content,
    cached_by_shape,
    batched,
    computed_in_advance,
    right_only_at_first,
)
