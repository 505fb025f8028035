"""Long model calls, stored in shared pieces."""

import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import webtools_gui as w
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.stores import pieces
from webtools_gui.stores.blobs import Blobs, digest_of


def history(turns):
    """Each call repeats all the messages before it, each with a picture."""
    chance, messages, parts = random.Random(1), [], []
    for turn in range(turns):
        url = "data:image/png;base64," + base64.b64encode(chance.randbytes(3000)).decode()
        content = [{"type": "text", "text": f"Page {turn}"}, {"type": "image_url", "image_url": {"url": url}}]
        messages.append(json.dumps({"role": "user", "content": content}))
        parts.append(PromptPart(name="user", text=f"Page {turn}\n[image {turn + 1}]", tokens=5))
        yield ModelCall(
            api="chat", request=f'{{"messages": [{", ".join(messages)}]}}', prompt=Prompt(parts=tuple(parts))
        )


def test_a_history_takes_room_only_for_what_is_new():
    steps, sizes = [], [0]
    for number, call in enumerate(history(200), 1):
        (blobs := Blobs()).add_value(call)
        steps.append(
            w.Step(number=number, source="outside", decision=w.Stop(), pieces=blobs.keep_pieces(steps))
        )
        sizes.append(sizes[-1] + sum(map(len, blobs.values())) + len(steps[-1].model_dump_json()))
    assert sizes[200] < 13 * sizes[20]


@given(
    st.lists(st.sampled_from([b"},", b"\\n", b"a" * 700, b"word", "é".encode()]), min_size=1, max_size=3000)
)
async def test_the_pieces_make_the_whole_again(parts):
    blobs = Blobs()

    async def load(digest):
        return blobs[digest]

    assert await pieces.join(*pieces.split(whole := b"".join(parts), blobs.add), load) == whole


async def test_pieces_that_repeat_without_end_are_refused():
    async def load(digest):
        return f"{digest_of(b'')}\n".encode() * 1000

    with pytest.raises(w.StoreError, match="over the limit"):
        await pieces.join("root", 9, load)
