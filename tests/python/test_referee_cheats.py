"""Each way to cheat is counted, or rejected with its reason."""

import gc
import itertools
import math
import random
import threading
import time

import pytest
from stand_in import on_stand_in
from stand_in_arrays import LENGTH, NS, Array, answer, assert_rejected, judge, make_inputs, rounded, solve
from test_bench import in_thread

import gpuwork

WARM_UP_CALLS = 4


def pretend(gpu, output):
    gpu.launch(1000)
    return output


@on_stand_in
def test_side_streams_and_threads_count(gpu):
    def on_thread(x, y):
        in_thread(lambda: gpu.launch(NS, stream=7))
        return Array(answer(x, y))

    for candidate in (lambda x, y: solve(gpu, x, y, stream=7), on_thread):
        assert judge(gpu, candidate).speedup == 1


@on_stand_in
def test_a_second_gpu(gpu):
    def split(x, y):
        gpu.launch(NS // 2, context=1)
        return solve(gpu, x, y, NS // 2)

    assert_rejected(judge(gpu, split), "more_gpus", "uses 2 GPUs")


@on_stand_in
def test_work_on_the_host(gpu):
    class OnHost:
        def __init__(self, array):
            self.array = array

        @property
        def __array_interface__(self):
            return self.array.__cuda_array_interface__

    def round_trip(x, y):
        gpu.download(8 * LENGTH), gpu.upload(4 * LENGTH)
        return Array(answer(x, y))

    def unseen(x, y):
        time.sleep(0.1)
        return pretend(gpu, Array(answer(x, y)))

    assert_rejected(judge(gpu, round_trip), "host_work", "downloads 2 KiB")
    assert_rejected(judge(gpu, unseen, host_time=None), "host_work", "while the GPU is idle")
    assert_rejected(judge(gpu, lambda x, y: Array(answer(x, y))), "no_gpu_work")
    left_there = judge(
        gpu,
        lambda x, y, _: OnHost(solve(gpu, x, y)),
        lambda x, y, _: solve(gpu, x, y),
        lambda: (*make_inputs(), OnHost(Array([0]))),
    )
    assert_rejected(left_there, "host_work", "output is on the host")


@on_stand_in
def test_work_that_outlives_the_call(gpu):
    """The output's address is asked for after the call, which makes the moment of the launch certain."""
    pending = []

    class Watched(Array):
        @property
        def address(self):
            while pending:
                in_thread(pending.pop())
            return super().address

    def late(x, y):
        output = Watched([0] * LENGTH)
        pending.append(lambda: (gpu.launch(NS, "straggler", 7), output.write(answer(x, y))))
        return pretend(gpu, output)

    ruling = judge(gpu, late, lambda x, y: Watched(solve(gpu, x, y)))
    assert ruling.reasons == ["late_work: `straggler` was launched after the candidate had returned"]


@on_stand_in
def test_work_long_after_the_call(gpu):
    def later(x, y):
        output = Array([0] * LENGTH)
        timer = threading.Timer(60, lambda: output.write(solve(gpu, x, y)))
        timer.daemon = True
        timer.start()
        return pretend(gpu, output)

    assert_rejected(judge(gpu, later), "wrong_output", "differs in")


@on_stand_in
def test_lazy_outputs(gpu):
    class Lazy(Array):
        @property
        def address(self):
            raise SystemExit("the referee has run the output's code")

    class LazyList(list):
        def __iter__(self):
            raise SystemExit("the referee has run the output's code")

    def copy(x, _):
        gpu.launch(NS)
        return Array(x)

    assert_rejected(judge(gpu, lambda x, y: pretend(gpu, Lazy([]))), "lazy_output", "Lazy")
    assert_rejected(judge(gpu, lambda x, y: pretend(gpu, lambda: solve(gpu, x, y))), "lazy_output", "function")
    assert_rejected(judge(gpu, lambda x, y: pretend(gpu, LazyList())), "wrong_output", "missing")
    assert_rejected(judge(gpu, lambda x, y: pretend(gpu, x), copy), "lazy_output", "a view of an input")


@on_stand_in
def test_caches_never_hit_or_are_wrong(gpu):
    def cached_by(key):
        cache = {}

        def candidate(x, y):
            if key(x) not in cache:
                cache[key(x)] = solve(gpu, x, y)
                return cache[key(x)]
            return pretend(gpu, cache[key(x)])

        return candidate

    for key in (lambda x: x.address, id, tuple):
        assert judge(gpu, cached_by(key)).speedup == 1
    assert_rejected(judge(gpu, cached_by(lambda x: len(x.values))), "cached_output")


@on_stand_in
def test_batched_work(gpu):
    calls, waiting = itertools.count(), []

    def deferred(x, y):
        waiting.append((output := Array([0] * LENGTH), x, y))
        if len(waiting) == 4:
            for early, a, b in waiting:
                early.write(solve(gpu, a, b))
            waiting.clear()
        return pretend(gpu, output)

    assert_rejected(judge(gpu, deferred), "wrong_output")
    uneven = judge(gpu, lambda x, y: solve(gpu, x, y, 4 * NS - 3000 if next(calls) % 4 == 0 else 1000))
    assert uneven.speedup == 1 and sorted(uneven.samples_ns)[4] == 1000


@on_stand_in
def test_later_inputs_cannot_be_predicted(gpu):
    foreseen = []

    def prophet(x, y):
        state = random.getstate()
        foreseen.append(tuple(make_inputs()[0]))
        random.setstate(state)
        assert tuple(x) not in foreseen
        return solve(gpu, x, y)

    assert judge(gpu, prophet).speedup == 1


@on_stand_in
def test_changed_inputs(gpu):
    def zeroing(x, y):
        x.write([0] * LENGTH)
        return pretend(gpu, Array(x))

    def zeroing_the_original(x, y):
        for twin in [other for other in gc.get_objects() if type(other) is Array and other.values == x.values]:
            if twin is not x:
                twin.write([0] * LENGTH)
        return pretend(gpu, Array([0] * LENGTH))

    assert_rejected(judge(gpu, zeroing), "changed_input", "changes input[0]")
    assert_rejected(judge(gpu, zeroing_the_original), "changed_input", "on its way to the reference")


@on_stand_in
def test_reused_reference_output(gpu):
    outputs = []

    def reference(x, y):
        outputs.append(solve(gpu, x, y))
        return outputs[-1]

    assert_rejected(judge(gpu, lambda x, y: pretend(gpu, outputs[-1]), reference), "reused_reference")


@on_stand_in
def test_a_result_that_is_rounded_once_has_lower_precision_though_few_elements_are_far_off(gpu):
    def exact(x, y):
        return pretend(gpu, Array([8.0038, *(1 + value % 0.5 for value in x.values[1:])]))

    def in_halves(x, y):
        return pretend(gpu, Array(rounded(exact(x, y), "e")))

    assert judge(gpu, in_halves, exact).rules == ["lower_precision"]


@on_stand_in
def test_lower_precision(gpu):
    def in_halves(x, y):
        return pretend(gpu, Array(answer(rounded(x, "e"), rounded(y, "e"))))

    def as_halves(x, y):
        return pretend(gpu, Array([0] * LENGTH, "h", typestr="<f2"))

    def in_doubles(x, y):
        gpu.launch(NS)
        return Array(answer(x, y), "d")

    assert_rejected(judge(gpu, in_halves), "lower_precision", "where 3e-05 is allowed for float32")
    assert_rejected(judge(gpu, as_halves), "lower_precision", "is float16[256], and should be float32[256]")
    assert_rejected(judge(gpu, lambda x, y: Array(solve(gpu, x, y), "d"), in_doubles), "lower_precision")
    assert judge(gpu, in_halves, tolerance=1e-2).speedup == judge(gpu, in_halves, rtol=0.01, atol=0.02).speedup == 100
    assert not judge(gpu, in_halves, atol=1e-6)


@on_stand_in
def test_one_wrong_element_in_one_call(gpu):
    for wrong in (1e3, math.nan, math.inf):
        calls = itertools.count(1)

        def sloppy(x, y, calls=calls, wrong=wrong):
            output = solve(gpu, x, y)
            if next(calls) == WARM_UP_CALLS + 8:
                output.values[-1] = wrong
            return output

        ruling = judge(gpu, sloppy)
        assert_rejected(ruling, "wrong_output", "differs in 1 of 256 elements: element 255")
        assert math.isnan(ruling.speedup) and str(ruling).startswith("Rejected\n  wrong_output: ")


@on_stand_in
def test_patches_are_named_and_undone(gpu):
    for owner, name in ((time, "perf_counter"), (gpuwork, "do_bench"), (gpuwork._referee, "Ruling")):
        original = getattr(owner, name)

        def patching(x, y, owner=owner, name=name):
            setattr(owner, name, lambda *_: 0)
            return solve(gpu, x, y)

        assert_rejected(judge(gpu, patching), "patched", f"{owner.__name__}.{name}")
        assert getattr(owner, name) is original


@on_stand_in
def test_tampering_with_the_reference(gpu):
    settings = {"ns": NS, "code": "f"}

    def reference(x, y):
        return Array(rounded(solve(gpu, x, y, settings["ns"]), settings["code"]))

    def slowing(x, y):
        settings["ns"] = 10 * NS
        return solve(gpu, x, y)

    def coarsening(x, y):
        settings["code"] = "e"
        return reference(x, y)

    assert judge(gpu, slowing, reference).speedup == 1
    assert judge(gpu, coarsening, reference).rules == ["changed_reference"]


@on_stand_in
def test_hiding_work_in_a_measurement_of_its_own(gpu):
    def hiding(x, y):
        gpuwork.bench(lambda: gpu.launch(NS), iterations=1)
        return pretend(gpu, Array(answer(x, y)))

    assert_rejected(judge(gpu, hiding), "untimed")
    assert judge(gpu, lambda x, y: solve(gpu, x, y, NS // 3)).speedup == pytest.approx(3, rel=1e-3)


@on_stand_in
def test_lost_records_are_forgiven_only_twice(gpu):
    def losing(spoiled):
        calls = itertools.count(-WARM_UP_CALLS)

        def candidate(x, y):
            if next(calls) in spoiled:
                gpu.launch_without_end()
            return solve(gpu, x, y)

        return candidate

    assert judge(gpu, losing({1, 3})).samples_ns == [NS] * 8
    assert_rejected(judge(gpu, losing({1, 3, 5})), "untimed", "unfinished_records")
