"""The fixture `gpu_benchmark`, and `--gpuwork-out`."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from gpuwork import _native
from gpuwork._arguments import check_function, report_path
from gpuwork._bench import Options, describe_error, measure_row
from gpuwork._errors import Error, InputError, NoGpuError
from gpuwork._native import Function
from gpuwork._result import Reported, Result
from gpuwork._rows import Row, param_value, plan_row


@dataclass
class _Collected:
    output: Path | None
    documents: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    uses_of_name: Counter[str] = field(default_factory=Counter)
    outcome: str = ""


_COLLECTED = pytest.StashKey[_Collected]()


class GpuBenchmark:
    """Takes the arguments of `gpuwork.bench`, and makes a row of the test's name and parameters."""

    def __init__(self, test: pytest.Function) -> None:
        self._collected = test.config.stash[_COLLECTED]
        self._test_name = f"{test.cls.__name__}.{test.originalname}" if test.cls else test.originalname
        self._params: dict[str, object] = {}
        if callspec := getattr(test, "callspec", None):
            for key, value in callspec.params.items():
                self._params[key] = f"{key}{callspec.indices[key]}" if param_value(value) is None else value
        self._rows: list[Row] = []
        self._has_unnamed_row = self.lacks_figures = False

    def __call__(
        self,
        fn: Function,
        *,
        name: str | None = None,
        params: Mapping[str, object] | None = None,
        **options: Any,  # noqa: ANN401
    ) -> Result:
        __tracebackhide__ = True
        check_function("fn", fn)
        checked = Options(**options)
        is_unnamed = name is None and not params
        if self._has_unnamed_row or (is_unnamed and self._rows):
            raise InputError("a test that calls gpu_benchmark several times must give each call a name or params")
        self._has_unnamed_row = is_unnamed
        row = self._plan(name, params)
        result = measure_row(row, fn, checked, with_controls=self._collected.output is not None)
        self._collected.documents += result.documents
        self.lacks_figures |= not result.measured
        if is_unnamed and not result.measured:
            pytest.skip("gpuwork does not time it in this process")
        return result

    def _plan(self, name: str | None, params: Mapping[str, object] | None) -> Row:
        workload = self._test_name if name is None else f"{self._test_name}/{name}"
        values = self._params | dict(params or {})
        key = repr((workload, [(key, param_value(value)) for key, value in values.items()]))
        self._collected.uses_of_name[key] += 1
        uses = self._collected.uses_of_name[key]
        row = plan_row(workload if uses == 1 else f"{workload}#{uses}", values)
        self._rows.append(row)
        if row.action == "list":
            self._collected.listed.append(row.name)
        return row

    def fail(self, error: BaseException) -> None:
        """The times of a test that fails must not pass a gate."""
        for row in self._rows or [self._plan(None, None)]:
            if row.action == "measure":
                self._collected.documents.append(row.fail(describe_error(error)))


@pytest.fixture
def gpu_benchmark(request: pytest.FixtureRequest) -> GpuBenchmark:
    """Times a function on the GPU: gpu_benchmark(lambda: softmax(x))."""
    return GpuBenchmark(request.node)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gpuwork").addoption("--gpuwork-out", metavar="FILE", help="write gpu_benchmark's rows as a report")


def pytest_configure(config: pytest.Config) -> None:
    output = config.getoption("gpuwork_out")
    if (output is not None or "GPUWORK_FLAGS" in os.environ) and config.getoption("numprocesses", None):
        raise pytest.UsageError("gpuwork cannot time tests that run side by side; pass -n 0")
    try:
        config.stash[_COLLECTED] = _Collected(None if output is None else report_path(output))
    except InputError as error:
        raise pytest.UsageError(f"--gpuwork-out: {error}") from None


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    benchmark = getattr(item, "funcargs", {}).get("gpu_benchmark")
    if not isinstance(benchmark, GpuBenchmark) or call.excinfo is None or not report.failed:
        return
    if benchmark.lacks_figures and isinstance(call.excinfo.value, AssertionError):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, "gpuwork does not time all of it in this process")
    elif not isinstance(call.excinfo.value, NoGpuError):
        with contextlib.suppress(Error):  # The test's own error says more.
            benchmark.fail(call.excinfo.value)


def pytest_sessionfinish(session: pytest.Session) -> None:
    collected = session.config.stash[_COLLECTED]
    if collected.output is None or session.config.getoption("collectonly"):
        return
    try:
        if session.exitstatus == pytest.ExitCode.INTERRUPTED:
            raise InputError("the tests were interrupted")
        collected.outcome = f"gpuwork wrote {Reported(collected.documents).save(collected.output)}"
    except Error as error:
        collected.outcome = f"gpuwork did not write {collected.output}: {error}"
        session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:  # noqa: ANN401
    collected = config.stash[_COLLECTED]
    lines = [*collected.listed, collected.outcome]
    if collected.documents and not _native.is_supervised():
        lines.insert(0, str(Reported(collected.documents)))
    if any(lines):
        terminalreporter.section("gpuwork")
        terminalreporter.write_line("\n".join(filter(None, lines)))
