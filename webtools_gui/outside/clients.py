"""The configuration that has each common MCP client start `webtools mcp`."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from webtools_gui.installation import as_typed, command_line

_PASSED_ON = ("XDG_DATA_HOME", "WEBTOOLS_BROWSER")
"""A client starts its servers with few variables, and these say where the window and the browser are."""
_PATIENCE_SECONDS = 3600


class Client(NamedTuple):
    title: str
    place: str
    """Where its configuration goes."""
    write: Callable[[], str]


def _environment() -> dict[str, str]:
    return {name: value for name in _PASSED_ON if (value := os.environ.get(name))}


def _json(section: str, **more: str) -> str:
    server: dict[str, object] = {**more, "command": command_line(), "args": ["mcp"]}
    server |= {"env": _environment()} if _environment() else {}
    return json.dumps({section: {"webtools": server}}, indent=2, ensure_ascii=False)


def _claude_code() -> str:
    variables = [word for name, value in _environment().items() for word in ("--env", f"{name}={value}")]
    return as_typed("claude", "mcp", "add", "webtools", *variables, "--", command_line(), "mcp")


def _codex() -> str:
    values = {"command": command_line(), "args": ["mcp"], "tool_timeout_sec": _PATIENCE_SECONDS}
    values |= {f"env.{name}": value for name, value in _environment().items()}
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return "\n".join(["[mcp_servers.webtools]", *lines])


CLIENTS = {
    "claude_code": Client("Claude Code", "a terminal", _claude_code),
    "claude_desktop": Client("Claude Desktop", "claude_desktop_config.json", lambda: _json("mcpServers")),
    "codex": Client("Codex", "~/.codex/config.toml", _codex),
    "cursor": Client("Cursor", "~/.cursor/mcp.json", lambda: _json("mcpServers")),
    "vscode": Client("VS Code", ".vscode/mcp.json", lambda: _json("servers", type="stdio")),
    "other": Client("Other Clients", "the client's MCP settings", lambda: _json("mcpServers")),
}
