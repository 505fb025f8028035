"""A long run, written straight into a store."""

import base64
import random

import webtools_gui as w
from webtools_gui.stores.blobs import Blobs


def noise(number):
    return random.Random(number).randbytes(100)


def page_of(number, screenshot):
    links = [w.Element(index=i, tag="a", text=f"Item {number}.{i}", href=f"/{i}") for i in range(1, 31)]
    picture = base64.b64encode(screenshot(number)).decode()
    content = f"# Page {number}\n\n" + "Some words about this page. " * 100
    return w.Snapshot(
        url=f"http://shop.example/{number}", content=content, elements=links, screenshot=picture
    )


async def write_steps(store, run_id, numbers, screenshot=noise):
    """Each step follows a link to a page of its own, whose picture `screenshot` gives by its number."""
    for number in numbers:
        blobs = Blobs()
        before, after = (blobs.add_page(page_of(n, screenshot)) for n in (number - 1, number))
        decision = w.Follow(url=after.url)
        step = w.Step(
            number=number, source="rules", decision=decision, before=before, after=after, outcome={}
        )
        await store.save_step(w.Run(id=run_id, steps=number), step, blobs)
