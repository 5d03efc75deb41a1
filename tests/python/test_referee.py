"""gpuwork.referee with honest candidates, and with contests that are set up wrongly."""

import collections
import itertools
import math
import random
import struct
import sys
import types

import pytest
from stand_in import Framework, on_stand_in, run
from stand_in_arrays import (
    LENGTH,
    NS,
    Array,
    answer,
    assert_rejected,
    judge,
    make_inputs,
    random_array,
    rounded,
    solve,
)

import gpuwork


@on_stand_in
def test_gives_the_speedup(gpu):
    addresses, contents = [], []

    def quick(x, y):
        addresses.append(x.address), contents.append(tuple(x))
        return solve(gpu, x, y, NS // 4)

    ruling = judge(gpu, quick, iterations=20)
    assert (ruling.accepted, ruling.reasons, ruling.speedup) == (True, [], 4)
    assert (ruling.candidate_ns, ruling.reference_ns, ruling.samples_ns) == (NS / 4, NS, [NS // 4] * 20)
    assert str(ruling) == "Accepted with a speedup of 4.000: 25.00 us against 100.00 us"
    assert len(set(addresses)) == len(set(contents)) == len(addresses) > 20
    assert gpu.finds_cupti_free() and gpu.allocations() == 0


@on_stand_in
def test_overlapping_streams_count_once(gpu):
    def two_streams(x, y):
        gpu.launch(20_000_000, stream=1)
        return solve(gpu, x, y, 20_000_000, stream=2)

    ruling = judge(gpu, two_streams, host_time=None)
    assert ruling.accepted and 20e6 <= min(ruling.samples_ns) < 30e6, ruling


@on_stand_in
def test_both_sides_meet_the_same_cache(gpu):
    def reading(x, y):
        gpu.read(True)
        return Array(answer(x, y))

    for cache, ns in (("cold", 9000), ("warm", 5000)):
        ruling = judge(gpu, reading, reading, cache=cache)
        assert ruling.candidate_ns == ruling.reference_ns == ns


@on_stand_in
def test_static_buffers_as_of_a_graph(gpu):
    x_buffer, y_buffer, output = (Array([0] * LENGTH) for _ in range(3))

    def replay(x, y):
        x_buffer.write(x), y_buffer.write(y), output.write(solve(gpu, x_buffer, y_buffer))
        return output

    assert judge(gpu, replay).speedup == 1


@on_stand_in
def test_compiling_and_tuning_are_not_timed(gpu):
    for tuning_call in (0, 6):
        calls = itertools.count()

        def tuned(x, y, calls=calls, tuning_call=tuning_call):
            if next(calls) == tuning_call:
                gpuwork.do_bench(lambda: gpu.launch(5 * NS), warmup=1, rep=1)
                gpu.download(1 << 20)
            return solve(gpu, x, y)

        assert judge(gpu, tuned).speedup == 1


@on_stand_in
def test_reading_a_count_is_no_host_work(gpu):
    assert judge(gpu, lambda x, y: (gpu.download(8), solve(gpu, x, y))[1]).accepted


@on_stand_in
def test_waits_for_jax_to_dispatch(gpu):
    pending = []

    def block_until_ready(_):
        while pending:
            pending.pop()()

    def asynchronous(x, y):
        output = Array([0] * LENGTH)
        pending.append(lambda: output.write(solve(gpu, x, y)))
        return output

    sys.modules["jax"] = types.SimpleNamespace(block_until_ready=block_until_ready)
    assert judge(gpu, asynchronous).speedup == 1


@on_stand_in
def test_another_order_of_summing(gpu):
    def summing(order):
        def total(x):
            gpu.launch(NS)
            partial = 0.0
            for value in order(list(x)):
                (partial,) = rounded([partial + value], "f")
            return Array([partial]), partial

        return total

    calls = itertools.count()

    def sometimes_cancelling():
        x = random_array()
        if next(calls) > 12:
            x.values[0] -= sum(x)
        return x

    assert judge(gpu, summing(reversed), summing(iter), sometimes_cancelling).accepted


@on_stand_in
def test_short_floats(gpu):
    def in_halves(x, factor):
        return struct.unpack(f"{LENGTH}h", struct.pack(f"{LENGTH}e", *(factor * value for value in x)))

    def in_bfloats(x, factor):
        return struct.unpack(f"{2 * LENGTH}h", struct.pack(f"{LENGTH}f", *(factor * value for value in x)))[1::2]

    for kind, encode, error in (("float16", in_halves, 1e-3), ("bfloat16", in_bfloats, 5e-3)):

        def scaled(factor, kind=kind, encode=encode):
            def call(x):
                gpu.launch(NS)
                output = Array(encode(x, factor), "h", typestr="<V2")
                output.dtype = kind
                return output

            return call

        assert judge(gpu, scaled(1 + error), scaled(1), random_array).accepted
        assert_rejected(judge(gpu, scaled(1 + 6 * error), scaled(1), random_array), "lower_precision", kind)


@on_stand_in
def test_layouts_may_differ(gpu):
    def rows(x, y):
        return Array(solve(gpu, x, y), shape=(8, 32))

    def columns(x, y):
        values = solve(gpu, x, y).values
        return Array((value for first in range(32) for value in values[first::32]), shape=(8, 32), strides=(4, 32))

    def backwards(x, y):
        output = Array(reversed(solve(gpu, x, y).values), shape=(8, 32), strides=(-128, -4))
        output.layout["data"] = (output.address + 4 * (LENGTH - 1), False)
        return output

    assert judge(gpu, columns, rows).accepted and judge(gpu, backwards, rows).accepted
    assert_rejected(judge(gpu, lambda x, y: Array(columns(x, y), shape=(8, 32)), rows), "wrong_output")
    assert_rejected(judge(gpu, lambda x, y: solve(gpu, x, y), rows), "wrong_output", "should be float32[8, 32]")


@on_stand_in
def test_outputs_in_arguments(gpu):
    def inputs():
        return {"x": random_array(), "y": random_array(), "out": Array([0] * LENGTH)}

    def into(*, x, y, out):
        out.write(solve(gpu, x, y))

    assert judge(gpu, into, into, inputs).speedup == 1
    assert_rejected(judge(gpu, lambda **_: gpu.launch(NS), into, inputs), "wrong_output", "input['out']")


@on_stand_in
def test_nested_and_unusual_values(gpu):
    pair = collections.namedtuple("pair", "x y")

    def inputs():
        return [pair(*make_inputs()), random.randrange(100), object()]

    def side(container, shift=0):
        def call(arrays, count, _):
            special = Array([math.nan, math.inf, -math.inf, 0])
            parts = [solve(gpu, arrays.x, arrays.y), Array([count + shift], "q"), Array([]), special, None, count]
            return {"parts": container(parts)}

        return call

    assert judge(gpu, side(list), side(tuple), inputs).accepted
    assert "output['parts'][1]" in judge(gpu, side(list, 1000), side(tuple), inputs).reasons[0]


@on_stand_in
def test_contests_that_cannot_be_judged(gpu):
    def honest(x, y):
        return solve(gpu, x, y)

    def seeded():
        random.seed(0)
        return make_inputs()

    def boxed():
        return types.SimpleNamespace(arrays=make_inputs())

    boxed_text = r"input\[0\] is an object of the class SimpleNamespace"
    for reference, inputs, text in (
        (honest, seeded, "make_inputs gave the same values twice"),
        (lambda box: honest(*box.arrays), boxed, boxed_text),
        (honest, lambda: None, "make_inputs returned None"),
        (lambda x, y: Array(answer(x, y)), make_inputs, "gives the GPU nothing to do"),
        (lambda x, y: gpu.launch(NS), make_inputs, "the same for all inputs"),
        (lambda x, y: honest(x, random_array()), make_inputs, "does not agree with itself"),
        (lambda x, y: [object()], make_inputs, r"output\[0\] of the reference is an object of the class object"),
    ):
        with pytest.raises(gpuwork.InputError, match=text):
            judge(gpu, honest, reference, inputs)


@on_stand_in
def test_exceptions_come_through(gpu):
    for error, failing_call in itertools.product((KeyError, KeyboardInterrupt), (0, 6)):
        calls = itertools.count()

        def failing(x, y, calls=calls, error=error, failing_call=failing_call):
            if next(calls) == failing_call:
                raise error
            return solve(gpu, x, y)

        with pytest.raises(error):
            judge(gpu, failing)
        assert gpu.finds_cupti_free()
    assert judge(gpu, lambda x, y: solve(gpu, x, y)).accepted


@on_stand_in
def test_inside_a_recording(gpu):
    with gpuwork.record():
        assert judge(gpu, lambda x, y: solve(gpu, x, y, NS // 2)).speedup == 2


def judge_in_this_process():
    gpu = Framework()
    assert judge(gpu, lambda x, y: solve(gpu, x, y, NS // 2)).speedup == 2


def test_under_the_record_command(tmp_path):
    script = "import test_referee; test_referee.judge_in_this_process()"
    done = run(tmp_path, "gpuwork", "record", "-o", "run.json", "--", "python", "-c", script)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"candidate": 1}, "candidate must be a function"),
        ({"make_inputs": ()}, "make_inputs must be a function"),
        ({"iterations": 1}, "iterations must be from 4"),
        ({"cache": "hot"}, "cache must be one of"),
        ({"rtol": -1}, "rtol must be at least 0"),
        ({"host_time": "1s"}, "host_time must be a number"),
        ({"tolerance": 1, "atol": 1}, "either tolerance, or rtol and atol"),
    ],
)
def test_wrong_arguments(arguments, text):
    with pytest.raises(gpuwork.InputError, match=text):
        gpuwork.referee(**{"candidate": abs, "reference": abs, "make_inputs": make_inputs} | arguments)
