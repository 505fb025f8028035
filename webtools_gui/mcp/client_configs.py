"""The configuration that has each common MCP client start `webtools mcp`."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from webtools_gui.installation import as_typed, command_line
from webtools_gui.redaction.credentials import mask_url
from webtools_gui.stores.registry import absolute_url

_PASSED_ON = (
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "WEBTOOLS_STORE",
    "WEBTOOLS_BROWSER",
    "PLAYWRIGHT_BROWSERS_PATH",
)
"""A client starts its servers with few variables. These locate the window, the store and the browser."""
_WAIT_SECONDS = 3600


class Client(NamedTuple):
    title: str
    place: str
    """Where its configuration goes."""
    write: Callable[[], str]


def _environment() -> dict[str, str]:
    """A server starts in a folder of the client's choosing, so paths are made absolute."""
    found = {name: value for name in _PASSED_ON if (value := os.environ.get(name))}
    if store := found.get("WEBTOOLS_STORE"):
        found["WEBTOOLS_STORE"] = absolute_url(store)
    if (
        browsers := found.get("PLAYWRIGHT_BROWSERS_PATH", "0")
    ) != "0":  # 0 means inside Playwright's package.
        found["PLAYWRIGHT_BROWSERS_PATH"] = str(Path(browsers).absolute())
    return found


def holds_password() -> bool:
    """Return whether the configurations have the store's password in them."""
    store = os.environ.get("WEBTOOLS_STORE", "")
    return mask_url(store) != store


def _json(section: str, **more: str) -> str:
    server: dict[str, object] = {**more, "command": command_line(), "args": ["mcp"]}
    server |= {"env": _environment()} if _environment() else {}
    return json.dumps({section: {"webtools": server}}, indent=2, ensure_ascii=False)


def _claude_code() -> str:
    variables = [word for name, value in _environment().items() for word in ("--env", f"{name}={value}")]
    return as_typed(
        "claude", "mcp", "add", "--scope", "user", "webtools", *variables, "--", command_line(), "mcp"
    )


def _codex() -> str:
    values = {"command": command_line(), "args": ["mcp"], "tool_timeout_sec": _WAIT_SECONDS}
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
