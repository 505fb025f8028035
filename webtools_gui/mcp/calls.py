"""Carrying out tool calls in an attached session, and wording the replies."""

import asyncio
import re
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mcp.types import CallToolResult, ImageContent, TextContent
from pydantic import ValidationError

from webtools_gui.link.attach import AttachedSession
from webtools_gui.link.wire import LinkError
from webtools_gui.mcp.tools import (
    Arguments,
    ExportArguments,
    ScreenshotArguments,
    SnapshotArguments,
    in_arguments_words,
    operation_for_tool,
    tools,
)
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.prompting.view import Size, view_of
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import explain, quote, shorten
from webtools_gui.workbench.external_agent import STOPPED

_MORE = " Call snapshot with page, or with search, for the rest."
_PART = "This error shows only a part of the page. Call snapshot to read all of it."
_LONGEST_ERROR = 1000
_PREFACE_ROOM = 300
_USUAL_CHARACTERS = 40_000
_ERROR_CHARACTERS = 9_500
"""Of an error that has over 10,000, Claude Code keeps only the two ends."""
_VS_CODE = re.compile(r"visual studio code|vs ?cod(e|ium)|code - oss", re.I)
_VS_CODE_BYTES = 8_000
"""VS Code gives its model a file's name in place of a result of over 8 KB."""


@dataclass(frozen=True)
class _Call:
    name: str
    given: dict[str, object]
    work: asyncio.Task[CallToolResult]

    def is_resumed_by(self, name: str, given: dict[str, object]) -> bool:
        return (name, _identifying_arguments(given)) in (
            (self.name, _identifying_arguments(self.given)),
            ("snapshot", {}),
        )


class ToolCalls:
    """The session begins with the first call, so a client that never browses starts no browser."""

    def __init__(
        self, attach: Callable[[str], AttachedSession], limit: int | None, patience: float | None = None
    ) -> None:
        """`attach` is given the client's name. `limit` is the most characters of a page in a reply.

        A call that takes over `patience` seconds is answered as unfinished, and the next one picks it up.
        """
        self._attach = attach
        self._limit = limit
        self._patience = patience
        self._client = ""
        self._session: AttachedSession | None = None
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[CallToolResult]] = set()
        self._unfinished: _Call | None = None

    @property
    def waiting(self) -> str | None:
        return self._session.waiting if self._session else None

    def start(self, client: str, name: str, given: dict[str, object]) -> asyncio.Task[CallToolResult]:
        """Calls run in the order in which they came."""
        self._client = client
        return self._spawn(self._answer_in_time(name, given))

    async def close(self) -> None:
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._end_session()

    def _spawn(self, work: Coroutine[Any, Any, CallToolResult]) -> asyncio.Task[CallToolResult]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _answer_in_time(self, name: str, given: dict[str, object]) -> CallToolResult:
        """Some clients give up after 60 s, whatever the progress, and a pause may last for hours."""
        if name not in tools():
            return _failure(f"There is no tool {quote(shorten(name, 60))}. Use {', '.join(tools())}")
        began, told_of = time.monotonic(), self._unfinished
        async with self._turn:
            earlier, self._unfinished = self._unfinished, None
            call = earlier or _Call(name, given, self._spawn(self._answer(name, given)))
            try:
                left = self._patience and max(self._patience - (time.monotonic() - began), 0)
                await asyncio.wait([call.work], timeout=left)
            except asyncio.CancelledError:
                if not call.work.cancelling():
                    call.work.cancel()
                await asyncio.wait([call.work])
                raise
            if not call.work.done():
                self._unfinished = call
            result = call.work.result() if call.work.done() else self._not_yet(call)
        if earlier is None:
            return result
        if earlier is told_of and earlier.is_resumed_by(name, given):
            return (
                result if self._unfinished else _with_prefix(f"Your earlier {call.name} has ended.", result)
            )
        why = (
            f"Error: This {name} did not run, as you had not yet seen the result of your earlier {call.name}."
        )
        return _with_prefix(why, result).model_copy(update={"is_error": True})

    def _not_yet(self, call: _Call) -> CallToolResult:
        text = (
            f"Your {call.name} has not finished yet. {self.waiting or 'It is still running'}. "
            "It has not failed and is not cancelled. "
            "Call snapshot with no arguments to wait for its result, as often as it takes."
        )
        return CallToolResult(content=[TextContent(text=text)])

    async def _answer(self, name: str, given: dict[str, object]) -> CallToolResult:
        try:
            arguments = tools()[name].model_validate(given)
            self._session = self._session or self._attach(self._client)
            return await self._execute_pending(self._session, name, arguments)
        except ValidationError as error:
            problem = explain(error)
            problem = in_arguments_words(problem, name) if error.title == "BrowserOperation" else problem
            return self._refusal(f"The arguments of {name} are not valid. {problem}")
        except WebToolsError as error:
            if not isinstance(error, LinkError) and str(error) != STOPPED:
                return _failure(str(error))
            with suppress(WebToolsError):
                await self._end_session()
            return _failure(f"{error}. Another call would begin a new run, on a blank page.")

    async def _execute_pending(
        self, session: AttachedSession, name: str, arguments: Arguments
    ) -> CallToolResult:
        page, search = (
            (arguments.page, arguments.search) if isinstance(arguments, SnapshotArguments) else (None, None)
        )
        turns_page = page is not None and page > 1
        if arguments.reason and (turns_page or isinstance(arguments, ScreenshotArguments | ExportArguments)):
            await session.remark(arguments.reason)
        if isinstance(arguments, ScreenshotArguments):
            if (picture := await session.screenshot(numbered=arguments.numbered)) is None:
                return _failure("The page cannot be pictured now")
            return CallToolResult(content=[ImageContent(data=picture, mime_type="image/jpeg")])
        if isinstance(arguments, ExportArguments):
            script = await session.export(arguments.format)
            texts = [script.text, *(f"Note: {problem.message}" for problem in script.problems)]
            return CallToolResult(content=[TextContent(text=text) for text in texts])
        if turns_page:  # Of the page as it was read, so that the pages fit together.
            return self._page(
                session.snapshot.model_copy(update={"error": None, "notices": ()}), page, search
            )
        if name == "upload" and session.options.upload_folder is None:
            return self._refusal("Uploads are off. To allow them, start the server with --upload-folder")
        operation = operation_for_tool(name, arguments)
        session.annotate(reason=arguments.reason)
        return self._page(await session.execute(operation), page, search)

    def _refusal(self, cause: str) -> CallToolResult:
        if self._session is None or not self._session.run_id:
            return _failure(cause)
        told = {"error": shorten(cause, _LONGEST_ERROR), "notices": ()}
        return self._page(self._session.snapshot.model_copy(update=told))

    def _page(self, snapshot: Snapshot, page: int | None = None, search: str | None = None) -> CallToolResult:
        is_vs_code = self._limit is None and _VS_CODE.search(self._client)
        size: Size = _bytes_in if is_vs_code else len
        limit = self._limit or (_VS_CODE_BYTES if is_vs_code else _USUAL_CHARACTERS)
        if snapshot.error is None:
            view = view_of(snapshot, limit - _PREFACE_ROOM, page=page, search=search, size=size)
            text = view.describe() + (_MORE if view.note else "")
        else:  # Its pages would not be those of `snapshot`, so it shows what is in view or is named.
            limit = min(limit, _ERROR_CHARACTERS) - _PREFACE_ROOM
            view = view_of(snapshot, limit, goal=snapshot.error, size=size)
            text = replace(view, note=view.note and _PART).describe()
        return CallToolResult(content=[TextContent(text=text)], is_error=snapshot.error is not None)

    async def _end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()


def _failure(cause: str) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(text=f"Error: {shorten(cause, _LONGEST_ERROR)}")], is_error=True
    )


def _with_prefix(words: str, result: CallToolResult) -> CallToolResult:
    first, *others = result.content
    if isinstance(first, TextContent):
        return result.model_copy(update={"content": [TextContent(text=f"{words}\n\n{first.text}"), *others]})
    return result.model_copy(update={"content": [TextContent(text=words), first, *others]})


def _identifying_arguments(given: dict[str, object]) -> dict[str, object]:
    """The arguments that tell one call from another."""
    return {key: value for key, value in given.items() if key != "reason" and value is not None}


def _bytes_in(text: str) -> int:
    return len(text.encode(errors="replace"))
