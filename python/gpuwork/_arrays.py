"""Where each framework keeps an array's elements, and how to copy one. None is ever imported here."""

from __future__ import annotations

import copy
import math
import sys
from collections.abc import Sequence
from typing import Any

from gpuwork._native import Json

_PLAIN = (
    ("torch", "Tensor"),
    ("torch.nn", "Parameter"),
    ("numpy", "ndarray"),
    ("cupy", "ndarray"),
    ("jax._src.array", "ArrayImpl"),
)
_INTERFACES = ("__cuda_array_interface__", "__array_interface__")
_KINDS = {"f": "float", "c": "complex", "i": "int", "u": "uint", "b": "bool"}


def is_a(value: object, module: str, name: str) -> bool:
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and issubclass(type(value), kind)


def is_plain_array(value: object) -> bool:
    """A subclass may compute its values when they are asked for."""
    return any(type(value) is getattr(sys.modules.get(module), name, None) for module, name in _PLAIN)


def is_array(value: object) -> bool:
    return any(is_a(value, *kind) for kind in _PLAIN) or any(hasattr(type(value), name) for name in _INTERFACES)


def copy_array(array: Any, memo: dict[int, Any]) -> object:  # noqa: ANN401
    """PyTorch's tensors keep their strides, and share memory as their originals do."""
    if is_a(array, "cupy", "ndarray"):
        return array.copy(order="K")
    if not is_a(array, "torch", "Tensor"):
        return copy.deepcopy(array, memo)
    twin = copy.deepcopy(array if array.is_leaf else array.detach(), memo)
    return (twin.pin_memory() if array.is_pinned() else twin).requires_grad_(array.requires_grad)


def _layout(
    kind: str, item_bytes: int, address: int, shape: Sequence[int], strides: Sequence[int] | None, on_gpu: bool
) -> Json:
    if not address and 0 not in shape:
        raise ValueError("it has no memory")
    if strides is None:
        strides = [item_bytes * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return {
        "type": kind,
        "item_bytes": item_bytes,
        "address": int(address),
        "shape": [int(length) for length in shape],
        "strides": [int(stride) for stride in strides],
        "on_gpu": on_gpu,
    }


def _layout_of_tensor(tensor: Any) -> Json:  # noqa: ANN401
    methods = sys.modules["torch"].Tensor  # An instance may have attributes of the same names.
    if methods.is_conj(tensor) or methods.is_neg(tensor):
        raise ValueError("its conjugation or negation is still to be done")
    size = methods.element_size(tensor)
    kind, strides = str(tensor.dtype).removeprefix("torch."), [size * stride for stride in methods.stride(tensor)]
    return _layout(kind, size, methods.data_ptr(tensor), tensor.shape, strides, tensor.is_cuda)


def layout_of(array: Any) -> Json:  # noqa: ANN401
    """As profiler/python/held_values.cpp reads it. Raises if the elements do not lie in one piece of memory."""
    if is_a(array, "torch", "Tensor"):
        return _layout_of_tensor(array)
    if is_a(array, "jax._src.array", "ArrayImpl"):
        on_gpu = all(device.platform != "cpu" for device in array.devices())
        return _layout(str(array.dtype), array.dtype.itemsize, array.unsafe_buffer_pointer(), array.shape, None, on_gpu)
    on_gpu = hasattr(type(array), _INTERFACES[0])
    interface = getattr(array, _INTERFACES[0 if on_gpu else 1])
    order, letter, size = interface["typestr"][0], interface["typestr"][1], interface["typestr"][2:]
    if order == ">" or letter not in (*_KINDS, "V"):
        raise ValueError(f"its elements are of the type {interface['typestr']}")
    # Types that NumPy itself lacks, such as bfloat16, have their name only in `dtype`.
    kind = str(getattr(array, "dtype", "") or f"{_KINDS.get(letter, 'void')}{8 * int(size)}")
    return _layout(kind, int(size), interface["data"][0], interface["shape"], interface.get("strides"), on_gpu)
