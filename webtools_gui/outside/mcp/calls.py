"""Carrying out tool calls in an attached session, and wording the replies."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from mcp.types import CallToolResult, ImageContent, TextContent
from pydantic import ValidationError

from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.prompting.view import view_of
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.model.text import explain, quote, shorten
from webtools_gui.outside.mcp.tools import Arguments, Exporting, Looking, Picturing, operation_of, tools
from webtools_gui.outside.session import AttachedSession
from webtools_gui.outside.wire import LinkError
from webtools_gui.workbench.guest import STOPPED

_MORE = " Call snapshot with page, or with search, for the rest."
_LONGEST_ERROR = 1000


class Calls:
    """The session begins with the first call, so a client that never browses starts no browser."""

    def __init__(self, attach: Callable[[str], AttachedSession], limit: int) -> None:
        """`attach` is given the client's name. `limit` is the most characters of a page in a reply."""
        self._attach = attach
        self._limit = limit
        self._session: AttachedSession | None = None
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[CallToolResult]] = set()

    @property
    def waiting(self) -> str | None:
        return self._session.waiting if self._session else None

    def start(self, client: str, name: str, given: dict[str, object]) -> asyncio.Task[CallToolResult]:
        """Calls run in the order in which they came."""
        task = asyncio.ensure_future(self._answer(client, name, given))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def close(self) -> None:
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._end_session()

    async def _answer(self, client: str, name: str, given: dict[str, object]) -> CallToolResult:
        if name not in tools():
            return _failure(f"There is no tool {quote(shorten(name, 60))}. Use {', '.join(tools())}")
        async with self._turn:
            try:
                arguments = tools()[name].model_validate(given)
                self._session = self._session or self._attach(client)
                return await self._carry_out(self._session, name, arguments)
            except ValidationError as error:
                return self._refusal(f"The arguments of {name} are not valid. {explain(error)}")
            except WebToolsError as error:
                if not isinstance(error, LinkError) and str(error) != STOPPED:
                    return _failure(str(error))
                with suppress(WebToolsError):
                    await self._end_session()
                return _failure(f"{error}. Another call would begin a new run, on a blank page.")

    async def _carry_out(self, session: AttachedSession, name: str, arguments: Arguments) -> CallToolResult:
        page, search = (arguments.page, arguments.search) if isinstance(arguments, Looking) else (None, None)
        turns_page = page is not None and page > 1
        if arguments.reason and (turns_page or isinstance(arguments, Picturing | Exporting)):
            await session.remark(arguments.reason)
        if isinstance(arguments, Picturing):
            if (picture := await session.screenshot(numbered=arguments.numbered)) is None:
                return _failure("The page cannot be pictured now")
            return CallToolResult(content=[ImageContent(data=picture, mime_type="image/jpeg")])
        if isinstance(arguments, Exporting):
            script = await session.export(arguments.format)
            texts = [script.text, *(f"Note: {problem.message}" for problem in script.problems)]
            return CallToolResult(content=[TextContent(text=text) for text in texts])
        if turns_page:  # Of the page as it was read, so that the pages fit together.
            return self._page(
                session.snapshot.model_copy(update={"error": None, "notices": ()}), page, search
            )
        if name == "upload" and session.options.upload_folder is None:
            return self._refusal("Uploads are off. To allow them, start the server with --upload-folder")
        operation = operation_of(name, arguments)
        session.annotate(reason=arguments.reason)
        return self._page(await session.execute(operation), page, search)

    def _refusal(self, cause: str) -> CallToolResult:
        if self._session is None or not self._session.run_id:
            return _failure(cause)
        told = {"error": shorten(cause, _LONGEST_ERROR), "notices": ()}
        return self._page(self._session.snapshot.model_copy(update=told))

    def _page(self, snapshot: Snapshot, page: int | None = None, search: str | None = None) -> CallToolResult:
        view = view_of(snapshot, self._limit - len(_MORE), page=page, search=search)
        text = view.describe() + _MORE * bool(view.note)
        return CallToolResult(content=[TextContent(text=text)], is_error=snapshot.error is not None)

    async def _end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()


def _failure(cause: str) -> CallToolResult:
    return CallToolResult(
        content=[TextContent(text=f"Error: {shorten(cause, _LONGEST_ERROR)}")], is_error=True
    )
