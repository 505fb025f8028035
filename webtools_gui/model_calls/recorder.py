"""What becomes of each model call, whether a hook or the relay has seen it."""

import asyncio
import copy
import secrets
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Protocol

from aiohttp import web

from webtools_gui.model.model_call import ModelCall, ReplyEnding
from webtools_gui.model.prompting.model_reply import ModelReply, ReplyDecision
from webtools_gui.model.text import shorten
from webtools_gui.model_calls.exchanges import Exchange
from webtools_gui.model_calls.replaying import Replayer
from webtools_gui.model_calls.replies import read_reply
from webtools_gui.model_calls.resending import resend

_FILLER_SECONDS = 0.5
_STALL_MARGIN_SECONDS = 10
_OF_ONE_HOP = {"connection", "keep-alive", "transfer-encoding", "content-length", "content-encoding"}


class CallListener(Protocol):
    """Who hears of the calls, and may hold their replies."""

    @property
    def holds_replies(self) -> bool: ...

    def keep(self, call: Awaitable[ModelCall], began: float, has_ended: asyncio.Event) -> None:
        """Once its reply `has_ended`, the call has only to be read."""

    async def hold_reply(self, call: ModelCall, *, pauses: bool) -> ReplyDecision:
        """With `pauses`, it is held whatever the breakpoints."""

    def call_began(self) -> None: ...

    def replay_ended(self) -> None: ...

    def warn(self, warning: str) -> None: ...


@dataclass
class Delivery:
    """A reply that the program gets from us: a recorded one, or its own after a hold."""

    exchange: Exchange
    released: asyncio.Future[None]
    stall_seconds: float = 0


class CallRecorder:
    def __init__(self, listener: CallListener, replayer: Replayer | None) -> None:
        self.count = 0
        self.listener = listener
        self._replayer = replayer
        self._offered: dict[str, Delivery] = {}
        self._given_up: dict[tuple[str, bytes], Delivery] = {}

    @property
    def is_replaying(self) -> bool:
        return self._replayer is not None and self._replayer.is_active

    def record(self, exchange: Exchange) -> None:
        """Keep a call whose reply goes straight to the program."""
        self._count()
        self._keep(exchange)

    async def intercept(self, exchange: Exchange) -> tuple[bool, Delivery | None]:
        """Return whether to send the call, and what the program gets in place of its reply, if anything."""
        if delivery := self._given_up.pop(_key_of(exchange), None):  # A retry, whose reply is bought.
            return False, delivery
        self._count()
        stall = await self._replayer.answer(exchange) if self._replayer else None
        if self._replayer and not self._replayer.is_active:
            self.listener.replay_ended()
        if not (exchange.is_replayed or self.listener.holds_replies):
            self._keep(exchange)
            return True, None
        delivery = Delivery(exchange, asyncio.ensure_future(self._hold(exchange)), stall or 0)
        return not exchange.is_replayed, delivery

    def offer(self, delivery: Delivery) -> str:
        """Return the name under which a hook can fetch the reply."""
        self._offered[name := secrets.token_hex(8)] = delivery
        return name

    def withdraw(self, name: str) -> None:
        self._offered.pop(name, None)

    async def serve(self, request: web.Request, name: str) -> web.StreamResponse:
        if (delivery := self._offered.pop(name, None)) is None:
            raise web.HTTPNotFound
        return await self.deliver(request, delivery, Connection="close")

    async def deliver(self, request: web.Request, delivery: Delivery, **more: str) -> web.StreamResponse:
        """Answer with the reply, and end it as it ended."""
        exchange, response = delivery.exchange, web.StreamResponse()
        try:
            await exchange.has_ended.wait()
            if (status := exchange.reply.status) is not None:
                headers = {k: v for k, v in exchange.reply.headers.items() if k not in _OF_ONE_HOP}
                await (response := web.StreamResponse(status=status, headers=headers | more)).prepare(request)
                filler = _filler_for(response.content_type)
                while (await asyncio.wait([delivery.released], timeout=_FILLER_SECONDS))[1]:
                    await response.write(filler)
                await response.write(exchange.reply.body)
        except (ConnectionResetError, asyncio.CancelledError):
            if not delivery.released.done():
                self._given_up[_key_of(exchange)] = delivery
            raise
        if exchange.reply.ending in (ReplyEnding.STALLED, ReplyEnding.ABANDONED):
            # The program gave up then, and should again. If it does not, it must not wait for ever.
            await asyncio.sleep(2 * delivery.stall_seconds + _STALL_MARGIN_SECONDS)
        if exchange.reply.ending.is_broken:
            await hang_up(request)
        return response

    def _count(self) -> None:
        self.count += 1
        self.listener.call_began()

    def _keep(self, exchange: Exchange) -> None:
        async def read() -> ModelCall:
            await exchange.has_ended.wait()
            return await asyncio.to_thread(exchange.as_call)

        self.listener.keep(read(), exchange.began, exchange.has_ended)

    async def _hold(self, exchange: Exchange) -> None:
        await exchange.has_ended.wait()
        pauses = exchange.is_fork
        is_held = (
            exchange.reply.status == 200
            and exchange.dialect.is_editable
            and (pauses or self.listener.holds_replies)
        )
        while is_held and not (call := await asyncio.to_thread(exchange.as_call)).error:
            decision = await self.listener.hold_reply(call, pauses=pauses)
            is_held = pauses = decision.asks_again
            if decision.asks_again:
                await self._ask_again(exchange)
            elif decision.answer is not None:
                exchange.edit(ModelReply.read(decision.answer, call.answer))
        self._keep(exchange)

    async def _ask_again(self, exchange: Exchange) -> None:
        began, reply = time.time(), await resend(exchange)
        error = read_reply(reply, exchange.dialect).error
        if reply.status != 200 or error:
            cause = ": ".join(filter(None, [f"HTTP {reply.status}" if reply.status else "", error]))
            self.listener.warn(f"The model gave no other reply: {shorten(exchange.without_keys(cause), 300)}")
            return
        if not exchange.is_replayed:  # The reply that is dropped has been paid for.
            self._keep(copy.copy(exchange))
        exchange.reply, exchange.seconds, exchange.is_replayed = reply, time.time() - began, False


async def hang_up(request: web.Request) -> None:
    """Give the program what it would have got without us: a broken connection."""
    await asyncio.sleep(0.05)  # A client that sees the break at once throws away what came before it.
    if request.transport:
        request.transport.close()


def _key_of(exchange: Exchange) -> tuple[str, bytes]:
    return exchange.url.raw_path, exchange.body


def _filler_for(content_type: str) -> bytes:
    """Return white space that the client's parser skips, so that no timeout between two reads runs out."""
    return b"\n" if content_type == "text/event-stream" else b" " if "json" in content_type else b""
