"""Runs, sequences and other tools' files for tests to read and write, made with no browser."""

import base64
import json
from pathlib import Path

import webtools_gui as w
from webtools_gui.exchange.sequences import read_sequence
from webtools_gui.model.activity import Activity, ConsoleEntry, RequestEntry
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.run import Source
from webtools_gui.stores.blobs import Blobs
from webtools_gui.stores.registry import open_store

SAMPLES = Path(__file__).parents[1] / "exchange" / "samples"
COOKIE = "a-session-cookie"


def sample(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def sequence(*operations, **header):
    return read_sequence({"Operations": list(operations), **header})


def target(name, role="button", **fingerprint):
    mark = {"Tag": "button" if role == "button" else "input", "Text": name, **fingerprint}
    return {"Locators": [{"Kind": "Role", "Value": role, "Name": name}], "Fingerprint": mark}


async def stored_run(steps, *, screenshot=lambda number: b"\xff\xd8 page %d" % number, text="Words"):
    """A store that holds the run "run": clicks, of which the last failed. `text` is all that it says."""
    store = await open_store("memory:")
    run = w.Run(id="run", goal=text, start_url="http://shop.test/", steps=steps)
    for number in range(1, steps + 1):
        blobs = Blobs()
        image = base64.b64encode(screenshot(number)).decode()
        url = f"http://shop.test/{number}"
        page = blobs.add_page(w.Snapshot(url=url, title=text, content=f"{text} {number}", screenshot=image))
        activity = Activity(
            console=(ConsoleEntry(level="error", text=text),),
            requests=(RequestEntry(method="GET", url=url, failure=text),),
        )
        click = w.BrowserOperation.model_validate({"Type": "Click", "Target": target(text)})
        failure = {"status": "failed", "error": text} if number == steps else {}
        step = w.Step(
            number=number,
            source=Source.RULES,
            decision=w.Act(operation=click, reason=text),
            after=page,
            outcome=w.Outcome(notices=(text,), records=({text: text},), **failure),
            activity=blobs.add_value(activity),
            state=blobs.add_value(BrowserState(url=url, storage={"cookies": [{"value": COOKIE}]})),
        )
        await store.save_step(run, step, blobs)
    return store
