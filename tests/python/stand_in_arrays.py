"""Arrays for the stand-in GPUs, and a small problem for the referee. Their elements lie in the host's memory."""

import array
import random
import struct

import gpuwork

LENGTH = 256
NS = 100_000


class Array:
    """Says that it lies on a GPU. `layout` replaces keys of the interface."""

    def __init__(self, values, code="f", **layout):
        self.values, self.layout = array.array(code, values), layout

    def __iter__(self):
        return iter(self.values)

    def write(self, values):
        self.values[:] = array.array(self.values.typecode, values)

    @property
    def address(self):
        return self.values.buffer_info()[0]

    @property
    def __cuda_array_interface__(self):
        kind = "f" if self.values.typecode in "fd" else "i"
        typestr = f"<{kind}{self.values.itemsize}"
        return {"data": (self.address, False), "shape": (len(self.values),), "typestr": typestr} | self.layout


def rounded(values, code):
    return [struct.unpack(code, struct.pack(code, value))[0] for value in values]


def random_array():
    return Array(random.gauss(0, 1) for _ in range(LENGTH))


def make_inputs():
    return random_array(), random_array()


def answer(x, y):
    return [a * b + a for a, b in zip(x, y, strict=True)]


def solve(gpu, x, y, ns=NS, **where):
    gpu.launch(ns, **where)
    return Array(answer(x, y))


def judge(gpu, candidate, reference=None, inputs=make_inputs, **options):
    """The stand-ins compute on a host that other tests keep busy, so its time is no objection by default."""
    options = {"iterations": 8, "host_time": 10} | options
    return gpuwork.referee(candidate, reference or (lambda x, y: solve(gpu, x, y)), inputs, **options)


def assert_rejected(ruling, rule, text=""):
    assert not ruling.accepted and rule in ruling.rules, ruling
    assert text in ruling.reasons[ruling.rules.index(rule)], ruling
