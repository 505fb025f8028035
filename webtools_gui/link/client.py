"""Where an agent's requests go: to an open window, or to a workbench of its own."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol, Self, TypeVar

from webtools_gui.link import wire
from webtools_gui.link.addresses import HOST, WindowAddress, is_token, open_windows
from webtools_gui.link.agent_session import AgentSession
from webtools_gui.link.requests import AgentInfo, Request
from webtools_gui.link.wire import LinkError, Message
from webtools_gui.workbench import Workbench

R = TypeVar("R")

_KEPT = "The steps so far are in the window's store"


class Link(Protocol):
    """Requests begin in the order in which they are sent."""

    async def send(self, request: Request[R]) -> R: ...

    async def another(self) -> "Link":
        """Open a link for one more run of the same agent, to the same stores."""

    async def close(self) -> None: ...


class LocalLink:
    def __init__(self, bench: Workbench) -> None:
        self._agent_session = AgentSession(bench)

    async def another(self) -> Link:
        return LocalLink(await self._agent_session.bench.sibling())

    async def send(self, request: Request[R]) -> R:
        return await request.on(self._agent_session)

    async def close(self) -> None:
        if self._agent_session.program_recorder:
            await self._agent_session.program_recorder.close()
        await self._agent_session.bench.close()


class WindowLink:
    """A link to an open window.

    Raises `LinkError` as soon as the window has gone, or when it has been silent for too long.
    """

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        agent_info: AgentInfo,
        on_heartbeat: Callable[[str | None], None],
        address: WindowAddress,
    ) -> None:
        wire.write(writer, Message(kind="connect", body=agent_info))
        self._writer = writer
        self._agent_info = agent_info
        self._address = address
        self._on_heartbeat = on_heartbeat
        self._ids = itertools.count(1)
        self._inboxes: dict[int, asyncio.Queue[Message]] = {}
        self._close_reason: Message | None = None
        self._reading = asyncio.ensure_future(self._read(reader))

    @classmethod
    async def find(cls, agent_info: AgentInfo, on_heartbeat: Callable[[str | None], None]) -> Self | None:
        """Link to the first window that answers. `on_heartbeat` is told why a request is held, if it is."""
        for address in open_windows():
            with suppress(OSError, EOFError, ValueError):
                return cls(*await _greet(address), agent_info, on_heartbeat, address)
        return None

    async def another(self) -> Link:
        try:
            return WindowLink(
                *await _greet(self._address), self._agent_info, self._on_heartbeat, self._address
            )
        except (OSError, EOFError, ValueError):
            raise LinkError(f"The WebTools window has closed. {_KEPT}") from None

    async def send(self, request: Request[R]) -> R:
        if self._close_reason:
            raise self._close_reason.as_error()
        number, name = next(self._ids), type(request).__name__
        wire.write(
            self._writer, Message(kind="request", id=number, name=name, body=request), request.max_bytes
        )
        self._inboxes[number] = asyncio.Queue()
        try:
            answer = await self._answer_to(number)
        except asyncio.CancelledError:
            wire.write(self._writer, Message(kind="cancel", id=number))
            raise
        finally:
            del self._inboxes[number]
            self._on_heartbeat(None)
        if answer.kind == "error":
            raise answer.as_error()
        result: R = request.result_type.validate_python(answer.body)
        return result

    async def close(self) -> None:
        self._writer.transport.abort()
        self._reading.cancel()
        await asyncio.wait([self._reading])

    async def _answer_to(self, number: int) -> Message:
        silences = 0
        while True:
            try:
                # In two halves, so that an agent that was itself held up does not blame the window.
                async with asyncio.timeout(wire.SILENCE_SECONDS / 2):
                    message, silences = await self._inboxes[number].get(), 0
            except TimeoutError:
                if (silences := silences + 1) == 2:
                    self._break(f"The WebTools window has not answered for {wire.SILENCE_SECONDS:g} s")
                continue
            if message.kind == "beat":
                self._on_heartbeat(message.body)
            else:
                return message

    async def _read(self, reader: asyncio.StreamReader) -> None:
        cause: Any = "The WebTools window has closed"
        with suppress(OSError, EOFError, ValueError):
            while (message := await wire.read(reader)).id:
                if inbox := self._inboxes.get(message.id):
                    inbox.put_nowait(message)
            cause = message.body
        self._break(cause)

    def _break(self, cause: str) -> None:
        if self._close_reason is None:
            self._close_reason = Message(kind="error", name=LinkError.__name__, body=f"{cause}. {_KEPT}")
            for inbox in self._inboxes.values():
                inbox.put_nowait(self._close_reason)
            self._writer.transport.abort()


async def _greet(address: WindowAddress) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    async with asyncio.timeout(wire.GREETING_SECONDS):
        reader, writer = await asyncio.open_connection(HOST, address.port)
        try:
            wire.write(writer, Message(kind="hello", id=wire.VERSION, body=address.agent_token))
            hello = await wire.read(reader, wire.MAX_GREETING_BYTES)
            if not is_token(hello.body, address.window_token):
                raise ValueError("It is not the window")
            if hello.id != wire.VERSION:
                raise LinkError("The open WebTools window is of another version. Close it, or update both")
        except BaseException:
            writer.transport.abort()
            raise
    return reader, writer
