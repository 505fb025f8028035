"""When the recorded messages of an event stream or a WebSocket come again."""

import asyncio
import base64
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from webtools_gui.browser.site.heartbeats import Heartbeats
from webtools_gui.browser.site.matching import SentFrames, SiteMatcher
from webtools_gui.model.activity import READING_METHODS
from webtools_gui.model.site import Message, SiteExchange

_LOOK_SECONDS = 0.02
_HEARTBEAT_SECONDS = 1
_TIMER_SECONDS = 5
"""How long to wait for what a timer of the page sent then, and may not send again."""
_LATE_SECONDS = 0.5
"""The same, once the page has gone on."""


class MessageTiming:
    def __init__(self, step: Callable[[], int], *, keeps_steps: bool) -> None:
        """With `keeps_steps`, the actions are the recorded ones."""
        self.step = step
        self.keeps_steps = keeps_steps
        self._writes: Counter[int] = Counter()

    def note_answered(self, exchange: SiteExchange) -> None:
        self._writes[exchange.step] += exchange.method not in READING_METHODS

    def is_past(self, message: Message) -> bool:
        return self.keeps_steps and self.step() > message.step

    async def until_due(
        self, message: Message, earlier: Message | None, is_late: Callable[[], bool] = bool
    ) -> None:
        """A message waits for the action and the writes that led to it, and else for as long as it did."""
        gap = message.seconds - (earlier.seconds if earlier else message.seconds)
        if earlier and (earlier.step, earlier.after_writes) == (message.step, message.after_writes):
            await _until(lambda: self.is_past(message) or is_late(), gap)
            return
        await _until(lambda: self.step() >= message.step, None if self.keeps_steps else gap)
        await _until(lambda: self._writes[message.step] >= message.after_writes, _TIMER_SECONDS)


class RecordedSocket:
    """Each frame comes once the page has sent what it had sent before it."""

    def __init__(
        self,
        exchange: SiteExchange,
        matcher: SiteMatcher,
        timing: MessageTiming,
        deliver: Callable[..., Awaitable[bool]],
    ) -> None:
        """`deliver` returns whether the page still has the socket."""
        self._exchange, self._matcher, self._timing, self._deliver = exchange, matcher, timing, deliver
        self._heartbeats = Heartbeats.of(exchange)
        self._messages = [each for each in exchange.messages if not self._heartbeats.is_one(each.text)]
        sent = {
            at: (each.step, _text_of(each.text, each.is_binary))
            for at, each in enumerate(self._messages)
            if each.is_sent
        }
        self._sent = SentFrames(sent, matcher)
        self._at = 0

    async def take(self, text: str, is_binary: bool) -> None:
        if not self._heartbeats.is_one(text):
            step = self._timing.step() if self._timing.keeps_steps else None
            self._sent.take(_text_of(text, is_binary), step, self._at)
        elif self._heartbeats.reply:
            await self._deliver("message", text=self._heartbeats.reply, is_binary=False)

    async def play(self) -> None:
        await self._deliver("open", protocol=self._exchange.header("sec-websocket-protocol"))
        await asyncio.gather(self._play_messages(), self._repeat_heartbeat())

    async def _repeat_heartbeat(self) -> None:
        while text := self._heartbeats.repeated:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            if not await self._deliver("message", text=text, is_binary=False):
                return

    async def _play_messages(self) -> None:
        messages = self._messages
        for at, message in enumerate(messages):
            self._at, earlier = at, messages[at - 1] if at else None
            if message.is_sent:
                await self._until_sent(message, message.seconds - (earlier.seconds if earlier else 0))
                continue
            await self._timing.until_due(message, earlier, self._has_page_gone_on)
            text = self._matcher.as_of_today(_text_of(message.text, message.is_binary))
            payload = (
                base64.b64encode(text.encode("latin-1", "replace")).decode() if message.is_binary else text
            )
            await self._deliver("message", text=payload, is_binary=message.is_binary)

    async def _until_sent(self, message: Message, gap: float) -> None:
        def has_come() -> bool:
            return self._sent.has_come(self._at)

        def is_over() -> bool:
            return has_come() or self._has_page_gone_on() or self._timing.is_past(message)

        if self._timing.keeps_steps:
            await _until(lambda: is_over() or self._timing.step() >= message.step, None)
        await _until(is_over, gap + _TIMER_SECONDS if self._timing.keeps_steps else None)
        await _until(has_come, _LATE_SECONDS)

    def _has_page_gone_on(self) -> bool:
        return self._sent.furthest > self._at


async def _until(condition: Callable[[], bool], seconds: float | None) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():  # noqa: ASYNC110 (a step is only a count)
                await asyncio.sleep(_LOOK_SECONDS)


def _text_of(text: str, is_binary: bool) -> str:
    """A binary frame may hold JSON, with its ids."""
    return base64.b64decode(text).decode("latin-1") if is_binary else text
