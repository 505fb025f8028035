"""Tells `webtools debug` when each of pytest's tests begins, and how it ended."""

from __future__ import annotations

import functools
from typing import Any

from webtools_hooks.callers import process
from webtools_hooks.gateway import tell


def patch_runner(module: Any) -> None:
    run = module.runtestprotocol

    @functools.wraps(run)
    def run_test(item: Any, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        tell(test={"name": item.nodeid}, caller=process())
        reports = run(item, *arguments, **options)
        failed = next((each for each in reports if each.failed), None)
        crash = getattr(getattr(failed, "longrepr", None), "reprcrash", None)
        ending = {
            "passed": False if failed else None if any(each.skipped for each in reports) else True,
            "reason": crash.message if crash else failed.longreprtext if failed else _why_skipped(reports),
            "seconds": sum(each.duration for each in reports),
        }
        tell(test=ending, caller=process())
        return reports

    module.runtestprotocol = run_test


def _why_skipped(reports: list[Any]) -> str:
    for report in reports:
        if report.skipped and hasattr(report, "wasxfail"):
            return ": ".join(filter(None, ("It failed as expected", report.wasxfail)))
        if report.skipped and isinstance(report.longrepr, tuple):
            return str(report.longrepr[2]).removeprefix("Skipped").removeprefix(": ")
    return ""
