"""The window's end of the link, with no Qt: it listens, and gives each agent a workbench."""

import asyncio
import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from webtools_gui.link import wire
from webtools_gui.link.addresses import HOST, WindowAddress, is_token, publish
from webtools_gui.link.agent_session import AgentSession
from webtools_gui.link.requests import REQUESTS, AgentInfo, End
from webtools_gui.link.wire import Message
from webtools_gui.model.errors import WebToolsError
from webtools_gui.model.run import Step
from webtools_gui.model.text import explain
from webtools_gui.runs.view import RunView
from webtools_gui.workbench import Workbench

DISCONNECTED = "The agent disconnected without closing its session"
WINDOW_CLOSED = "The WebTools window was closed"


@dataclass(eq=False)
class AgentConnection:
    """An agent that has connected."""

    name: str
    agent_session: AgentSession
    bench: Workbench | None
    """None once the agent has left, unless the person has the page."""
    view: RunView | None = None
    """Its latest run."""
    latest: Step | None = None
    is_connected: bool = True


class LinkServer:
    """Accepts the connections of external agents.

    Each agent runs beside `host`, in its browser and with its store and its breakpoints.
    """

    def __init__(
        self, host: Workbench, on_change: Callable[[AgentConnection], None] = lambda connection: None
    ) -> None:
        self.connections: list[AgentConnection] = []
        self._host = host
        self._on_change = on_change
        self._server: asyncio.Server | None = None
        self._file: Path | None = None
        self._connections: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            task = asyncio.ensure_future(self._receive(reader, writer, address))
            self._connections.add(task)
            task.add_done_callback(self._connections.discard)

        self._server = await asyncio.start_server(accept, HOST, 0, start_serving=False)
        address = WindowAddress(port=self._server.sockets[0].getsockname()[1])
        await self._server.start_serving()
        self._file = publish(address)

    def make_preferred(self) -> None:
        """Be the window that the next agent chooses."""
        if self._file:
            with suppress(OSError):
                os.utime(self._file)

    async def forget(self, connection: AgentConnection) -> None:
        """Take an agent that has left off the list. Its run stays in the store."""
        if connection in self.connections:
            self.connections.remove(connection)
        await self._close_bench(connection)

    async def close(self) -> None:
        if self._file:
            self._file.unlink(missing_ok=True)
        if self._server:
            self._server.close()
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        self._on_change = lambda connection: None
        await asyncio.gather(*map(self._close_bench, self.connections), return_exceptions=True)

    async def _receive(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, at: WindowAddress
    ) -> None:
        try:
            async with asyncio.timeout(wire.GREETING_SECONDS):
                hello = await wire.read(reader, wire.MAX_GREETING_BYTES)
            if is_token(hello.body, at.agent_token):
                wire.write(writer, Message(kind="hello", id=wire.VERSION, body=at.window_token))
                await self._serve_agent(
                    AgentInfo.model_validate((await wire.read(reader)).body), reader, writer
                )
        except WebToolsError as error:
            if not isinstance(error, wire.TooLargeError):
                wire.write(writer, _error(0, error))
        except (OSError, EOFError, ValueError):
            pass  # It has gone, or is no agent.
        finally:
            writer.close()

    async def _serve_agent(
        self, who: AgentInfo, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        bench = await self._host.sibling(who.bench_options)
        agent_session = AgentSession(bench, lambda: self._on_change(connection))
        connection: AgentConnection = AgentConnection(who.name, agent_session, bench)
        turn = asyncio.Lock()
        answering: dict[int, asyncio.Task[None]] = {}
        self.connections.append(connection)
        bench.subscribe(lambda event: self._follow(connection))
        cause = DISCONNECTED
        try:
            with suppress(OSError, EOFError, ValueError):
                while message := await wire.read(reader, wire.MAX_CALL_BYTES):
                    if message.kind == "request":
                        answering = {number: task for number, task in answering.items() if not task.done()}
                        work = self._answer(message, connection, turn, writer)
                        answering[message.id] = asyncio.ensure_future(work)
                    elif task := answering.get(message.id):
                        task.cancel()
            writer.close()
            await agent_session.end(cause)
        except asyncio.CancelledError:
            cause = WINDOW_CLOSED
            wire.write(writer, Message(kind="error", body=cause))
            raise
        finally:
            for task in answering.values():
                task.cancel()
            await asyncio.gather(*answering.values(), return_exceptions=True)
            await agent_session.end(cause)
            if cause != WINDOW_CLOSED:
                await self._release(connection)

    async def _answer(
        self, asked: Message, connection: AgentConnection, turn: asyncio.Lock, writer: asyncio.StreamWriter
    ) -> None:
        async def beat() -> None:
            while True:
                await asyncio.sleep(wire.HEARTBEAT_SECONDS)
                external_agent = connection.agent_session.external_agent
                wire.write(
                    writer, Message(kind="beat", id=asked.id, body=external_agent and external_agent.waiting)
                )

        beating = asyncio.ensure_future(beat())
        try:
            request = REQUESTS[asked.name].model_validate(asked.body)
            async with turn if request.is_serialised else nullcontext():
                result = await request.on(connection.agent_session)
                if isinstance(request, End):  # The agent may go on to read its storage state.
                    await self._release(connection)
            body = request.result_type.dump_python(result, mode="json")
            wire.write(writer, Message(kind="result", id=asked.id, body=body))
        except Exception as error:
            wire.write(writer, _error(asked.id, error))
        finally:
            beating.cancel()

    def _follow(self, connection: AgentConnection) -> None:
        if connection.bench and connection.bench.view:
            connection.view = view = connection.bench.view
            connection.latest = view.cached(len(view)) or connection.latest
        self._on_change(connection)

    async def _release(self, connection: AgentConnection) -> None:
        """Close the context of an agent that has left, unless the person is using it."""
        if not connection.is_connected or (bench := connection.bench) is None:
            return
        connection.is_connected = False
        if connection.view is None:
            await self.forget(connection)
            return
        if connection.agent_session.program_recorder or not (
            connection.agent_session.external_agent
            and connection.agent_session.external_agent.user_has_control
        ):
            await self._close_bench(connection)
        elif bench.options.storage_state_path:
            await bench.set_options(bench.options.model_copy(update={"storage_state_path": None}))
        self._on_change(connection)

    async def _close_bench(self, connection: AgentConnection) -> None:
        bench, connection.bench = connection.bench, None
        self._on_change(connection)
        if bench:
            closing = asyncio.ensure_future(bench.close())
            try:
                await asyncio.shield(closing)
            finally:
                await closing


def _error(number: int, error: Exception) -> Message:
    if isinstance(error, WebToolsError):
        return Message(kind="error", id=number, name=type(error).__name__, body=str(error))
    cause = explain(error) if isinstance(error, ValidationError) else f"{type(error).__name__}: {error}"
    return Message(kind="error", id=number, body=f"The WebTools window could not do it. {cause}")
