"""Times GPU work and reads gpuwork's reports. Importing it starts nothing."""

from gpuwork._bench import WrongResultError, bench
from gpuwork._do_bench import do_bench
from gpuwork._errors import Error, InputError, NoGpuError
from gpuwork._record import record
from gpuwork._referee import Ruling, referee
from gpuwork._result import Result, Results, Work
from gpuwork._run import Run, load
from gpuwork._sweep import sweep

__all__ = [
    "Error",
    "InputError",
    "NoGpuError",
    "Result",
    "Results",
    "Ruling",
    "Run",
    "Work",
    "WrongResultError",
    "bench",
    "do_bench",
    "load",
    "record",
    "referee",
    "sweep",
]
