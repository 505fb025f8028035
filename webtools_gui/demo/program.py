"""`webtools debug --demo`: the shop, and a scripted model for the agent in `resources/demo/agent.py`."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from aiohttp import web

from webtools_gui.browser.launch.executable import find_browser
from webtools_gui.demo.server import USUAL_PORT, DemoShop
from webtools_gui.files import resource
from webtools_gui.model.errors import RunError

GOAL = "Put a Maple in the cart"
COMMAND = (sys.executable, str(resource("demo/agent.py")))

_ANSWERS = (
    {"role": "searchbox", "name": "Search plants", "text": "maple"},
    {"role": "button", "name": "Search"},
    {"role": "button", "name": "Add to basket"},  # The mistake to find: the shop says "cart".
    {"role": "button", "name": "Add to cart", "in": "Maple"},
    {"done": "The Maple is in the cart."},
)
_SECOND_TRY = 3


@asynccontextmanager
async def demo_variables(*, is_offline: bool = False) -> AsyncIterator[dict[str, str]]:
    """Yield the variables that the agent needs, to find its shop and its model. Offline, no shop runs."""
    if getattr(sys, "frozen", False):
        raise RunError(
            "The demo agent needs a Python, which the desktop bundle lacks. Debug a program of your own"
        )
    application = web.Application()
    application.router.add_post("/v1/chat/completions", _answer)
    await (runner := web.AppRunner(application)).setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        with nullcontext() if is_offline else DemoShop(None) as shop:
            yield {
                "OPENAI_BASE_URL": f"http://127.0.0.1:{runner.addresses[0][1]}/v1",
                "OPENAI_API_KEY": "none",
                "SHOP_URL": shop.url if shop else f"http://127.0.0.1:{USUAL_PORT}",
                "SHOP_BROWSER": await asyncio.to_thread(find_browser),
            }
    finally:
        await runner.cleanup()


async def _answer(request: web.Request) -> web.Response:
    messages = (await request.json())["messages"]
    turn = sum(message["role"] == "assistant" for message in messages)
    if turn == _SECOND_TRY and not messages[-1]["content"].startswith("That failed"):
        turn += 1  # The person has fixed the mistake.
    message = {"role": "assistant", "content": json.dumps(_ANSWERS[min(turn, len(_ANSWERS) - 1)])}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return web.json_response(
        {"id": f"demo-{turn}", "object": "chat.completion", "model": "demo", "choices": [choice]}
    )
