"""A relayed call, sent to another model."""

import base64
import io
import json

import pytest
from PIL import Image
from yarl import URL

import webtools_gui as w
from tests.support.model_server import ModelServer
from webtools_gui.agent.asking import ask_aside, with_texts
from webtools_gui.model.errors import BrainError
from webtools_gui.model_calls.exchanges import Exchange


def encoded(kind):
    Image.new("RGB", (2, 2)).save(file := io.BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()


def image(kind, data=None):
    source = {"type": "base64", "media_type": f"image/{kind}", "data": data or encoded(kind)}
    return {"type": "image", "source": source}


def call_with(*contents):
    body = json.dumps(
        {"model": "m", "messages": [{"role": "user", "content": content} for content in contents]}
    )
    return Exchange.of(URL("http://localhost/v1/messages"), {}, body.encode()).as_call()


async def sent_for(call, edits):
    with ModelServer({}) as server:
        brain = w.LlmBrain("other", model_url=server.model_url)
        await ask_aside(brain, None, with_texts(call.prompt, edits), original=call)
        return [
            [each.get("text") or each["image_url"]["url"] for each in message["content"]]
            for message in server.bodies[0]["messages"]
        ]


async def test_each_image_is_sent_where_its_mark_stands():
    linked = {"type": "image", "source": {"type": "url", "url": "http://127.0.0.1/a.png"}}
    call = call_with(
        [{"type": "text", "text": "Before"}, linked, image("png")],
        [{"type": "tool_result", "content": [image("jpeg")]}, {"type": "text", "text": "See [image 9]"}],
    )
    first = ["Before\n[attachment]\n", f"data:image/png;base64,{encoded('png')}"]
    second = [f"data:image/jpeg;base64,{encoded('jpeg')}", "\nSee [image 9]"]
    assert await sent_for(call, {}) == [first, second]
    assert await sent_for(call, {0: ""}) == [second]


async def test_a_broken_image_is_named():
    with pytest.raises(BrainError, match=r"\[image 2\] cannot be read"):
        await sent_for(call_with([image("png"), image("png", "AAAA")]), {})
