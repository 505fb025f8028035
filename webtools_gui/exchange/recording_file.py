"""The `.webtools` file: a zip of a manifest, the steps as JSON Lines, and blobs named by their hash."""

import asyncio
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from webtools_gui.exchange.archive import Archive, check_sizes
from webtools_gui.exchange.page_files import files_used
from webtools_gui.exchange.reading import (
    check_version,
    naming_file,
    parse_json,
    require_run,
)
from webtools_gui.files import replacing
from webtools_gui.model.batch import parse_header
from webtools_gui.model.errors import FileFormatError
from webtools_gui.model.run import Run, Step
from webtools_gui.model.text import explain
from webtools_gui.stores.blobs import Blobs, digest_of, digests_of
from webtools_gui.stores.migrations import upgrade_step
from webtools_gui.stores.protocol import RunReader
from webtools_gui.stores.sites import PageFiles, add_page_files

VERSION = 3

_FORMAT = "webtools-recording"
_MANIFEST, _STEPS, _BLOBS = "manifest.json", "steps.jsonl", "blobs/"
_ANY: TypeAdapter[object] = TypeAdapter(object)
_RUNS = TypeAdapter(list[Run])


async def save_recording(
    reader: RunReader,
    run_id: str,
    path: Path,
    *,
    with_site: bool = False,
    members_in: Sequence[RunReader] = (),
) -> None:
    """Write a run, finished or not, with the runs of its agents and tests.

    It lacks the browser's state, which holds the cookies, and the site's responses unless it is saved
    `with_site`. The pictures, fonts and style sheets of its pages are always in it.
    Members are sought in `members_in` first.
    """
    run = await require_run(reader, run_id)
    if with_site and run.member_of:  # The site is with the parent.
        run = await reader.load_run(run.member_of) or run
    runs = [(reader, run), *[await _find(each, (*members_in, reader)) for each in run.members]]
    loaded = [(source, header.id, await source.load_steps(header.id)) for source, header in runs]
    files, index = await PageFiles.of(reader, run), Blobs()
    page_files = () if with_site else add_page_files(await files_used(files, loaded), index)
    headers: list[dict[str, object]] = []
    written: set[str] = set()
    with (
        naming_file(path, "write"),
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zip_,
    ):
        for place, (source, header) in enumerate(runs):
            steps = [
                step.model_copy(update={"state": None, "site": step.site if with_site else ()})
                for step in loaded[place][2]
            ]
            if page_files and steps and not place:
                steps[-1] = steps[-1].model_copy(update={"site": page_files})
                for digest in page_files:
                    data = index.get(digest) or await reader.load_blob(files.run_id, digest)
                    await _add(zip_, _BLOBS + digest, data, zipfile.ZIP_STORED)
                written.update(page_files)
            headers.append(
                header.model_copy(update={"steps": len(steps), "model_url": None}).model_dump(mode="json")
            )
            compressed = {page.screenshot for step in steps for page in (step.before, step.after) if page}
            compressed |= {digest for step in steps for digest in step.site}
            await _add(zip_, _steps_name(place), await asyncio.to_thread(_as_lines, steps))
            for digest in sorted({digest for step in steps for digest in digests_of(step)} - written):
                method = zipfile.ZIP_STORED if digest in compressed else zipfile.ZIP_DEFLATED
                await _add(zip_, _BLOBS + digest, await source.load_blob(header.id, digest), method)
                written.add(digest)
        manifest = {"format": _FORMAT, "version": VERSION, "run": headers[0]}
        manifest |= {"members": headers[1:]} if run.members else {}
        zip_.writestr(_MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False))
        check_sizes(zip_)


async def _find(run_id: str, readers: Sequence[RunReader]) -> tuple[RunReader, Run]:
    for reader in readers[:-1]:
        if run := await reader.load_run(run_id):
            return reader, run
    return readers[-1], await require_run(readers[-1], run_id)


def _steps_name(place: int) -> str:
    return f"members/{place}.jsonl" if place else _STEPS


class Recording:
    """An open recording, as a `RunReader`. A step or a blob is read only when it is asked for."""

    def __init__(self, archive: Archive) -> None:
        self._path, self._zip, self._read = archive.path, archive, archive.read
        self._runs = self._read_manifest()
        self._places = {run.id: place for place, run in enumerate(self._runs)}
        self._lines: dict[int, list[bytes]] = {}
        self.run_id = self._runs[0].id

    async def load_run(self, run_id: str) -> Run | None:
        return self._runs[self._places[run_id]] if run_id in self._places else None

    async def load_steps(self, run_id: str, start: int = 1, limit: int | None = None) -> list[Step]:
        return await asyncio.to_thread(self._read_steps, self._places.get(run_id, 0), max(start, 1), limit)

    async def load_blob(self, run_id: str, digest: str) -> bytes:
        return await asyncio.to_thread(self._read_blob, digest)

    def close(self) -> None:
        self._zip.close()

    def _read_manifest(self) -> list[Run]:
        if not {_MANIFEST, _STEPS} <= self._zip.names:
            raise FileFormatError(
                f"This zip is not a recording or a Playwright trace: it lacks {_MANIFEST} or {_STEPS}"
            )
        manifest = parse_json(self._read(_MANIFEST))
        if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
            raise FileFormatError(f"This zip is not a recording: its {_MANIFEST} is another program's")
        self._version = check_version(manifest.get("version"), VERSION, "recording")
        try:
            runs = [parse_header(manifest.get("run")), *_RUNS.validate_python(manifest.get("members", ()))]
        except ValidationError as error:
            raise FileFormatError(f"Its {_MANIFEST} is damaged: {explain(error)}") from None
        if runs[0].members != tuple(run.id for run in runs[1:]):
            raise FileFormatError(
                f"Its {_MANIFEST} is damaged: it does not hold the members that its run names"
            )
        return runs

    def _lines_of(self, place: int) -> list[bytes]:
        if place not in self._lines:
            is_there = (name := _steps_name(place)) in self._zip.names
            text = self._read(name).removeprefix(b"\xef\xbb\xbf") if is_there else b""
            lines = [line for line in text.splitlines() if line.strip()]
            if len(lines) != (count := self._runs[place].steps):
                raise FileFormatError(f"It is damaged: it holds {len(lines)} steps of {count}")
            self._lines[place] = lines
        return self._lines[place]

    def _read_steps(self, place: int, start: int, limit: int | None) -> list[Step]:
        with naming_file(self._path):
            lines = self._lines_of(place)[start - 1 :][:limit]
            return [_parse_step(line, number, self._version) for number, line in enumerate(lines, start)]

    def _read_blob(self, digest: str) -> bytes:
        with naming_file(self._path):
            data = self._read(_BLOBS + digest)
            if digest_of(data) != digest:
                raise FileFormatError(f"It is damaged: {_BLOBS}{digest} does not match its name")
            return data


async def _add(zip_: zipfile.ZipFile, name: str, data: bytes, method: int = zipfile.ZIP_DEFLATED) -> None:
    """Write one entry off the event loop. A cancel waits for it, as the zip cannot close under it."""
    writing = asyncio.ensure_future(asyncio.to_thread(zip_.writestr, name, data, method))
    try:
        await asyncio.shield(writing)
    finally:
        await writing


def _as_lines(steps: list[Step]) -> bytes:
    return "".join(step.model_dump_json() + "\n" for step in steps).encode()


def _parse_step(line: bytes, number: int, version: int) -> Step:
    try:
        step = Step.model_validate(upgrade_step(_ANY.validate_json(line), version))
    except ValidationError as error:
        raise FileFormatError(f"Step {number} is damaged: {explain(error)}") from None
    if step.number != number:
        raise FileFormatError(f"It is damaged: step {step.number} stands in the place of step {number}")
    return step
