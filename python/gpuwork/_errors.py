"""What the package raises."""


class Error(Exception):
    """The base of gpuwork's own errors."""


class InputError(Error, ValueError):
    """A file or an argument cannot be used. The command exits with 2 for these."""


class NoGpuError(Error, RuntimeError):
    """There is no usable GPU, driver or CUPTI. The command exits with 4 for these."""
