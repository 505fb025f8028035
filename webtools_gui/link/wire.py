"""Messages between an agent and a window: a length in four bytes, then that much JSON."""

import asyncio
from typing import Any, Literal

from pydantic_core import to_json

from webtools_gui.model import errors
from webtools_gui.model.base import Value

VERSION = 3
"""It rises in any release whose messages gain a key, since a reader refuses one that it does not know."""
MAX_MESSAGE_BYTES = 64 * 2**20
MAX_CALL_BYTES = 2**30
"""For a message that holds a program's model call, with its request and the text of that."""
MAX_GREETING_BYTES = 1024
"""All that is read from a peer that has not yet shown its token."""
GREETING_SECONDS = 10.0
HEARTBEAT_SECONDS = 0.25
"""A window says this often that it is still working on a request."""
SILENCE_SECONDS = 30.0


class LinkError(errors.BrowserError):
    """The window has gone or does not answer, so the session that ran there is over."""


class TooLargeError(errors.WebToolsError, ValueError):
    """A message is over the limit."""


class Message(Value):
    """One message of the link.

    `hello` carries a token each way, `connect` an `AgentInfo`, and `request` the `Request` of `name`.
    """

    kind: Literal["hello", "connect", "request", "cancel", "beat", "result", "error"]
    id: int = 0
    name: str = ""
    body: Any = None

    def as_error(self) -> errors.WebToolsError:
        kind = (
            LinkError if self.name == LinkError.__name__ else getattr(errors, self.name, errors.WebToolsError)
        )
        return kind(str(self.body))


def write(writer: asyncio.StreamWriter, message: Message, limit: int = MAX_MESSAGE_BYTES) -> None:
    """Send a message. It does not wait, so that a cancellation never leaves half of a message."""
    data = to_json(message)
    _check_size(len(data), limit)
    if not writer.is_closing():
        writer.write(len(data).to_bytes(4) + data)


async def read(reader: asyncio.StreamReader, limit: int = MAX_MESSAGE_BYTES) -> Message:
    """Return the next message.

    Raises `EOFError` or `OSError` when the peer has gone, and `ValueError` for what is no message.
    """
    size = int.from_bytes(await reader.readexactly(4))
    _check_size(size, limit)
    return Message.model_validate_json(await reader.readexactly(size))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"A message of {size:,} bytes is over the window's limit of {limit:,}")
