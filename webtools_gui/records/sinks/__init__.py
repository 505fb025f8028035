"""Where a run's records go, and the processors that they pass on the way."""

import copy
import inspect
import os
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Protocol, cast

from webtools_gui.model.decision import Record
from webtools_gui.model.errors import FileFormatError, RunError
from webtools_gui.records.sinks.formats import CsvSink, JsonLinesSink

__all__ = ["CsvSink", "JsonLinesSink", "Processor", "Sink", "SinkLike", "as_sink", "process"]


class Sink(Protocol):
    """Takes records. A record comes again, with the same key, when its step runs again."""

    async def write(self, key: str, record: Record) -> None: ...

    async def close(self) -> None: ...


SinkLike = Sink | Callable[[Record], object] | str | os.PathLike[str]
Processor = Callable[[Record], Record | Awaitable[Record | None] | None]

_BY_SUFFIX = {".jsonl": JsonLinesSink, ".ndjson": JsonLinesSink, ".csv": CsvSink}


class _CallableSink:
    def __init__(self, function: Callable[[Record], object]) -> None:
        self._function = function
        self._delivered: set[str] = set()

    async def write(self, key: str, record: Record) -> None:
        if key not in self._delivered:
            await _call(self._function, record)
            self._delivered.add(key)

    async def close(self) -> None:
        pass


def as_sink(sink: SinkLike) -> Sink:
    """Make a sink of a file's path, or of a function (plain or async) that takes a record."""
    if isinstance(sink, str | os.PathLike):
        if kind := _BY_SUFFIX.get(Path(sink).suffix.lower()):
            return kind(sink)
        raise FileFormatError(f"Cannot write records to {sink}: the name must end in .jsonl or .csv.")
    if inspect.iscoroutinefunction(getattr(sink, "write", None)):
        return cast(Sink, sink)
    if callable(sink):
        return _CallableSink(sink)
    raise TypeError(f"A sink is a path, a function or an object with async write and close, not {sink!r}.")


async def process(record: Record, processors: Iterable[Processor]) -> Record | None:
    """Pass a record through each processor in turn. One that returns `None` drops it."""
    for processor in processors:
        result = await _call(processor, record)
        if result is None:
            return None
        if not isinstance(result, dict):
            raise RunError(f"A processor must return a dict or None, not {type(result).__name__}.")
        record = result
    return record


async def _call(function: Callable[[Record], object], record: Record) -> object:
    # A copy, so that a function which changes its argument does not change the run's history.
    result = function(copy.deepcopy(record))
    return await result if inspect.isawaitable(result) else result
