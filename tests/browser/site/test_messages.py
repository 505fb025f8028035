import asyncio

import pytest

from webtools_gui.browser.site.matching import SiteMatcher
from webtools_gui.browser.site.messages import MessageTiming, RecordedSocket
from webtools_gui.model.site import Message, SiteExchange


def held_at_first_step(query, frames, deliver):
    """The frames are all of the second step. One that begins with > was sent."""
    messages = [Message(text=each.lstrip(">"), is_sent=each[0] == ">", step=2, seconds=9) for each in frames]
    exchange = SiteExchange(step=1, method="GET", url=f"wss://shop.test/{query}", messages=messages)
    return RecordedSocket(exchange, SiteMatcher((), {}), MessageTiming(lambda: 1, keeps_steps=True), deliver)


@pytest.mark.parametrize(
    ("query", "frames", "sent", "expected"),
    [
        ("?EIO=4", ['42["saved"]'], None, "2"),
        ("?EIO=3", ['42["saved"]'], "2", "3"),
        ("", ["saved", '{"type":"ping","message":17}'], None, '{"type":"ping","message":17}'),
        ("", ["saved", ">ping", "pong"], "ping", "pong"),
    ],
)
async def test_heartbeats_go_on_while_the_replay_is_held(query, frames, sent, expected):
    got = asyncio.Queue()

    async def deliver(kind, text=None, **_):
        got.put_nowait(text or kind)
        return True

    socket = held_at_first_step(query, frames, deliver)
    playing = asyncio.create_task(socket.play())
    assert await got.get() == "open"
    if sent:
        await socket.take(sent, False)
    assert await got.get() == expected
    playing.cancel()
