"""Times GPU work and reads gpuwork's reports. Importing it starts nothing."""

from gpuwork._errors import Error, InputError, NoGpuError
from gpuwork._run import Run, load

__all__ = ["Error", "InputError", "NoGpuError", "Run", "load"]
