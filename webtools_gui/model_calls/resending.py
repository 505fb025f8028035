"""Sending a held call to the model once more, because the user asks for another reply."""

import httpx2

from webtools_gui.model.model_call import ReplyEnding
from webtools_gui.model_calls.exchanges import Exchange, broken_reply
from webtools_gui.model_calls.replies import Reply, lower_cased

_SECONDS = 600
_SET_BY_THE_CLIENT = (
    "host",
    "connection",
    "content-length",
    "transfer-encoding",
    "content-encoding",
    "accept-encoding",
)


async def resend(exchange: Exchange) -> Reply:
    """The program's client is waiting for its reply, so we send the same request in its place."""
    headers = {name: value for name, value in exchange.headers.items() if name not in _SET_BY_THE_CLIENT}
    try:
        async with httpx2.AsyncClient(timeout=_SECONDS) as client:
            response = await client.post(str(exchange.url), content=exchange.body, headers=headers)
    except httpx2.HTTPError as error:
        return broken_reply(exchange.url, ReplyEnding.DROPPED, type(error).__name__)
    return Reply(response.status_code, lower_cased(response.headers.items()), response.content)
