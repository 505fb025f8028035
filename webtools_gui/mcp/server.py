"""The protocol's side: the list of tools, progress, cancellation and the end of the input."""

import asyncio
import itertools
import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, Tool
from pydantic import BaseModel

from webtools_gui.mcp import run_tools
from webtools_gui.mcp.calls import ToolCalls
from webtools_gui.mcp.run_tools import RunCalls
from webtools_gui.mcp.tools import INSTRUCTIONS, schema_of, tools

_PROGRESS_SECONDS = 1


def make_server(calls: ToolCalls | RunCalls) -> Server[Any]:
    is_for_runs = isinstance(calls, RunCalls)
    offered: Mapping[str, type[BaseModel]] = run_tools.TOOLS if is_for_runs else tools()

    async def list_tools(context: ServerRequestContext[Any], params: object) -> ListToolsResult:
        listed = [Tool(name=n, description=a.__doc__, input_schema=schema_of(a)) for n, a in offered.items()]
        return ListToolsResult(tools=listed)

    async def call_tool(context: ServerRequestContext[Any], params: CallToolRequestParams) -> CallToolResult:
        client = context.session.client_params
        # A task of its own: the SDK's cancellation repeats at every await, and would cut clean-up short.
        call = calls.start(
            client.client_info.name if client else "MCP client", params.name, params.arguments or {}
        )
        try:
            for tick in itertools.count(1):
                if (await asyncio.wait([call], timeout=_PROGRESS_SECONDS))[0]:
                    break
                await context.session.report_progress(tick, message=calls.waiting or "Working")
            return call.result()
        finally:
            call.cancel()

    return Server(
        "webtools",
        version=version("webtools-gui"),
        instructions=run_tools.INSTRUCTIONS if is_for_runs else INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve(calls: ToolCalls | RunCalls) -> None:
    """Serve until standard input closes or a signal comes. Then save the run and close the browser."""

    async def over_stdio() -> None:
        server = make_server(calls)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    ended, serving = asyncio.Event(), asyncio.ensure_future(over_stdio())
    serving.add_done_callback(lambda _: ended.set())
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # On Windows.
            asyncio.get_running_loop().add_signal_handler(number, ended.set)
    await ended.wait()
    await calls.close()
    if not serving.done():
        os._exit(0)  # The SDK reads the input in a thread that nothing can interrupt.
    try:
        serving.result()
    except* (BrokenPipeError, ConnectionResetError):
        pass  # The client went first.
