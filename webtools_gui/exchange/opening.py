"""Opening a file by what it holds, whatever its name. Nothing in it is run or fetched."""

import asyncio
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from webtools_gui.browser.dom.reading import DomReader, DomReading
from webtools_gui.exchange.archive import Archive
from webtools_gui.exchange.importers.browser_use import read_browser_use_history
from webtools_gui.exchange.importers.chrome_recorder import read_numbered_recording
from webtools_gui.exchange.importers.common import ImportedRun
from webtools_gui.exchange.playwright.trace import read_trace
from webtools_gui.exchange.playwright.trace_finding import find_trace
from webtools_gui.exchange.playwright.trace_reading import ReadDom
from webtools_gui.exchange.reading import MAX_JSON_BYTES, check_size, naming_file, parse_json, require_run
from webtools_gui.exchange.recording_file import Recording
from webtools_gui.exchange.sequences import load_sequence, numbered_entries, read_sequence
from webtools_gui.model.base import fold
from webtools_gui.model.sequence import Origin, Sequence
from webtools_gui.stores.protocol import RunReader


class FileKind(StrEnum):
    SEQUENCE = "sequence"
    RECORDING = "recording"
    CHROME_RECORDER = "Chrome DevTools recording"
    BROWSER_USE = "browser-use history"
    TRACE = "Playwright trace"


@dataclass(frozen=True)
class OpenedFile:
    """What a file holds: a sequence, and for a recording, a trace or a history also a run to inspect."""

    kind: FileKind
    _sequence: Sequence | None = None
    reader: RunReader | None = None
    run_id: str | None = None
    warnings: tuple[str, ...] = ()
    """A line for each of the file's steps that its sequence does not repeat exactly."""
    _numbers: tuple[int, ...] = ()

    async def sequence(self) -> Sequence:
        if self._sequence is not None:
            return self._sequence
        assert self.reader is not None and self.run_id is not None
        return await load_sequence(self.reader, self.run_id)

    async def numbered_sequence(self) -> Sequence:
        """The sequence, whose steps go by the numbers that they have in the warnings and the report."""
        sequence, numbers = await self.sequence(), self._numbers
        if self.reader and self.run_id is not None:
            run, steps = (
                await require_run(self.reader, self.run_id),
                await self.reader.load_steps(self.run_id),
            )
            numbers = tuple(number for number, _ in numbered_entries(run, steps))
        if not numbers:
            return sequence
        in_file = self.reader.in_file if isinstance(self.reader, ImportedRun) else {}
        numbered = (
            step.model_copy(update={"origin": Origin(number, in_file.get(number))})
            for step, number in zip(sequence.steps, numbers, strict=True)
        )
        return sequence.model_copy(update={"steps": tuple(numbered)})

    def close(self) -> None:
        if isinstance(self.reader, Recording):
            self.reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


async def open_file(path: Path | str) -> OpenedFile:
    """Open a sequence, a recording, a Playwright trace, Chrome Recorder's JSON or a browser-use history."""
    async with DomReader() as reader:  # Only a trace's pages make it start a browser.
        return await open_with(reader, Path(path))


async def open_with(reader: DomReader, path: Path) -> OpenedFile:
    """The file is read on a thread, which hands each page of a trace to `reader` on this loop."""
    loop, is_wanted = asyncio.get_running_loop(), True
    reading: set[asyncio.Future[Any]] = set()

    async def read(*page: Any) -> DomReading:
        if not is_wanted:
            raise asyncio.CancelledError
        reading.add(task := asyncio.ensure_future(reader.read(*page)))
        task.add_done_callback(reading.discard)
        return await task

    try:
        return await asyncio.to_thread(
            _open, path, lambda *page: asyncio.run_coroutine_threadsafe(read(*page), loop).result()
        )
    finally:
        is_wanted = False
        for task in reading:
            task.cancel()
        await asyncio.gather(*reading, return_exceptions=True)


def _open(path: Path, read_dom: ReadDom) -> OpenedFile:
    with naming_file(path), path.open("rb") as file:
        start = file.read(2)
        if start != b"PK":
            check_size("It", path.stat().st_size, MAX_JSON_BYTES)
            # A pipe has no size until it is read.
            source = start + file.read(MAX_JSON_BYTES)
            check_size("It", len(source), MAX_JSON_BYTES)
            return _open_json(
                parse_json(source), path.stem, datetime.fromtimestamp(path.stat().st_mtime, UTC)
            )
    with naming_file(path), ExitStack() as closing:
        closing.callback((archive := Archive(path)).close)
        if trace := find_trace(archive):
            imported, sequence = read_trace(trace, read_dom)
            return OpenedFile(FileKind.TRACE, sequence, imported, imported.run.id)
        recording = Recording(archive)
        closing.pop_all()
    return OpenedFile(FileKind.RECORDING, reader=recording, run_id=recording.run_id)


def _open_json(data: Any, name: str, saved_at: datetime) -> OpenedFile:
    if isinstance(data, list) and data and _keys_of(data[0]) & {"modeloutput"}:
        data = {"history": data}
    keys = _keys_of(data)
    if "operations" in keys or ("version" in keys and not keys & {"title", "history"}):
        keys = set()
    if "history" in keys:
        imported, sequence, warnings = read_browser_use_history(data, name, saved_at)
        return OpenedFile(FileKind.BROWSER_USE, sequence, imported, imported.run.id, tuple(warnings))
    if "steps" in keys:
        sequence, warnings, numbers = read_numbered_recording(data)
        return OpenedFile(
            FileKind.CHROME_RECORDER, sequence, warnings=tuple(warnings), _numbers=tuple(numbers)
        )
    return OpenedFile(FileKind.SEQUENCE, read_sequence(data))


def _keys_of(data: Any) -> set[str]:
    return {fold(key) for key in data} if isinstance(data, dict) else set()
