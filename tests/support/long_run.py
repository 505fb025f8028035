"""A long run, written straight into a store."""

import base64
import random

import webtools_gui as w
from webtools_gui.stores.blobs import Blobs


def page_of(number, screenshot_bytes):
    links = [w.Element(index=i, tag="a", text=f"Item {number}.{i}", href=f"/{i}") for i in range(1, 31)]
    picture = base64.b64encode(random.Random(number).randbytes(screenshot_bytes)).decode()
    content = f"# Page {number}\n\n" + "Some words about this page. " * 100
    return w.Snapshot(
        url=f"http://shop.example/{number}", content=content, elements=links, screenshot=picture
    )


async def write_steps(store, run_id, numbers, screenshot_bytes=100):
    """Each step follows a link to a page of its own."""
    for number in numbers:
        blobs = Blobs()
        before, after = (blobs.add_page(page_of(n, screenshot_bytes)) for n in (number - 1, number))
        decision = w.Follow(url=after.url)
        step = w.Step(
            number=number, source="rules", decision=decision, before=before, after=after, outcome={}
        )
        await store.save_step(w.Run(id=run_id, steps=number), step, blobs)
