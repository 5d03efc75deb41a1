"""Times GPU work and reads gpuwork's reports. Importing it starts nothing."""

from gpuwork._errors import Error, InputError, NoGpuError

__all__ = ["Error", "InputError", "NoGpuError"]
