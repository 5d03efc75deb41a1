"""Launches through the stand-in, and writes down what `traceback` says of each launch: launches.py RUNTIME CASE...

A line of standard output is a kernel's name and then its frames, outermost first, with tabs between them.
"""

import asyncio
import atexit
import ctypes
import gc
import itertools
import os
import subprocess
import sys
import threading
import time
import traceback

runtime = ctypes.CDLL(sys.argv[1])
numbers = itertools.count()
writing = threading.Lock()


def named(*frames, os=os, numbers=numbers, writing=writing):
    """A new kernel's name. The defaults outlast the module when the interpreter shuts down."""
    name = f"k{os.getpid()}_{next(numbers)}"
    line = "\t".join([name, *(f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in frames)])
    with writing:
        os.write(1, f"{line}\n".encode())
    return name.encode()


def here(walk=traceback.walk_stack, sys=sys):
    return list(walk(sys._getframe(1)))[::-1]


def launch(runtime=runtime, named=named, here=here):
    runtime.launch(named(*here()))


def plain():
    class Model:
        def __init__(self):
            launch()

        @property
        def weights(self):
            launch()

    for _ in range(200):  # Enough for the interpreter to specialise these calls.
        _ = Model().weights
    _ = [launch() for _ in range(2)]
    sorted(
        [2, 1],
        key=lambda _: launch() or 0,
    )
    try:
        raise ValueError
    except ValueError:
        launch()
    finally:
        launch()


def threads():
    def work(depth):
        for _ in range(50):
            nested(depth, launch)

    for _ in range(3):
        running = [threading.Thread(target=work, args=(depth,)) for depth in range(6)]
        for thread in running:
            thread.start()
        for thread in running:
            thread.join()


def generators():
    def inner():
        try:
            yield launch()
            yield launch()
        finally:
            launch()

    def outer():
        yield from inner()

    list(outer())
    unfinished = outer()
    next(unfinished)
    unfinished.close()
    sum(launch() or 0 for _ in range(3))


def tasks():
    async def step(pause):
        launch()
        await asyncio.sleep(pause)
        launch()

    async def both():
        await asyncio.gather(step(0.002), step(0))
        await step(0)
        await asyncio.to_thread(launch)

    asyncio.run(both())


def nested(depth, then):
    return nested(depth - 1, then) if depth else then()


def deep():
    for depth in (500, 499, 3, 500):
        nested(depth, launch)


def freed_code():
    """Each piece takes the memory of the one before, from which only its file, its name or one line differs."""
    for i in range(300):
        source = f"def f{i // 3 % 2}():\n    pass\n" + "\n" * (i % 3) + f"    launch()\nf{i // 3 % 2}()"
        scope = {"launch": launch}
        exec(compile(source, f"/made/piece{i // 6 % 10}.py", "exec"), scope)
        scope.clear()
    for name in ("caf\xe9", "\u6a21\u578b", "\U0001d41a\U00020000"):
        far = "\n" * 70_000 + f"def {name}():\n" + "    _ = 1\n" * 300 + f"    launch()\n{name}()"
        exec(compile(far, f"/made/{name}.py", "exec"), {"launch": launch})


def fork():
    launch()
    child = os.fork()
    if child == 0:
        runtime.start()
        nested(3, launch)
        sys.exit()
    os.waitpid(child, 0)
    launch()


class Late:
    def __del__(self, launch=launch):
        launch()


def shutdown():
    def forever():
        while True:
            nested(20, lambda: runtime.launch(b"unchecked"))

    for _ in range(3):
        threading.Thread(target=forever, daemon=True).start()
    atexit.register(launch)
    sys.modules["late"] = Late()


def backward():
    engine = {"runtime": runtime, "named": named, "here": here, "ctypes": ctypes}
    source = """def backward(hook=None):
        frames = []; frames += here(); runtime.run_backward(named(*frames), hook and ctypes.CFUNCTYPE(None)(lambda: hook(frames)))"""  # noqa: E501
    exec(compile(source, "/site-packages/torch/autograd/graph.py", "exec"), engine)

    def train():
        for _ in range(3):
            engine["backward"]()
            engine["backward"](lambda frames: runtime.launch(named(*frames, *here())))

    launch()
    train()
    other = threading.Thread(target=lambda: (launch(), train()))
    other.start()
    other.join()
    train()


def worker():
    """A thread of XLA is known by the name of the library that it runs in."""
    with open("xla_plugin.c", "w") as source:
        source.write("void launch(const char*); void* work(void* name) { launch(name); return name; }")
    subprocess.run(["cc", "-shared", "-fPIC", "xla_plugin.c", "-o", "xla_plugin.so", sys.argv[1]], check=True)
    libc, thread, name = ctypes.CDLL(None), ctypes.c_ulong(), ctypes.create_string_buffer(b"unchecked")
    work = ctypes.CDLL("./xla_plugin.so").work

    def transfer():
        libc.pthread_create(ctypes.byref(thread), None, work, name), libc.pthread_join(thread, None)

    transfer()
    runtime.launch_from_worker(name)


def graph():
    def step(node):
        return runtime.capture(1, node) * 0 or here()

    begun = (runtime.begin_capture(1), here())[1]
    captured = step(2)
    runtime.instantiate(2, 3)
    runtime.replay(named(*here(), *captured[len(begun) - 1 :]), 3)

    def compiled():
        return runtime.begin_capture(4), runtime.capture(4, 5)

    compiled()
    runtime.replay(named(*here()), 5)


def sleeper():
    time.sleep(0.05)


def collector():
    for _ in range(5):
        gc.collect()


def encoder():
    def numbers(depth):
        yield from (number + 1 for number in numbers(depth - 1)) if depth else range(100)

    for _ in range(100):
        launch()
        sum(sum(numbers(4)) for _ in range(50))


def gaps():
    _garbage = [[] for _ in range(500_000)]
    for pause in (sleeper, collector, sleeper):
        launch()
        pause()
    launch()


def stress():
    """For a sanitizer: threads come and go, and free their code and frames, while they are sampled."""

    def churn():
        for i in range(20):
            source = "\n" * i + "runtime.launch(b'unchecked')\nfor _ in range(100): nested(400, gc.get_count)"
            exec(compile(source, f"/made/{i}.py", "exec"), dict(globals()))

    for _ in range(5):
        running = [threading.Thread(target=churn) for _ in range(3)]
        for thread in running:
            thread.start()
        churn()
        backward()
        for thread in running:
            thread.join()


runtime.start()
for case in sys.argv[2:]:
    globals()[case]()
