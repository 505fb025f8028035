"""How an agent finds a window: each open one has a file that only its user can read."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import psutil
from platformdirs import user_data_path
from pydantic import Field

from webtools_gui.files import write_atomically
from webtools_gui.model.base import Value

HOST = "127.0.0.1"


class WindowAddress(Value):
    """A window's port and tokens.

    Each side shows a token, so that an agent tells nothing to a stranger on a dead window's port.
    """

    port: int = Field(gt=0, lt=2**16)
    pid: int = Field(default_factory=os.getpid, gt=0, lt=2**31)
    agent_token: str = Field(default_factory=secrets.token_hex, repr=False)
    window_token: str = Field(default_factory=secrets.token_hex, repr=False)


def folder() -> Path:
    # Not the runtime folder: MCP clients start a server without the variable that names it.
    return user_data_path("webtools", appauthor=False) / "windows"


def publish(address: WindowAddress) -> Path:
    folder().mkdir(0o700, parents=True, exist_ok=True)
    path = folder() / f"{address.pid}-{address.port}.json"
    write_atomically(path, address.model_dump_json().encode())
    return path


def open_windows() -> list[WindowAddress]:
    """Return the addresses of the open windows.

    The one last used comes first. The file of a window that died is removed.
    """
    found = []
    for path in folder().glob("*.json"):
        with suppress(OSError, ValueError):
            address = WindowAddress.model_validate_json(path.read_bytes())
            if psutil.pid_exists(address.pid):
                found.append((path.stat().st_mtime_ns, address))
            else:
                path.unlink()
    return [address for _, address in sorted(found, key=lambda each: -each[0])]


def is_token(shown: object, token: str) -> bool:
    return isinstance(shown, str) and secrets.compare_digest(shown.encode(), token.encode())
