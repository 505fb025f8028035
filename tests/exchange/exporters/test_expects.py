"""A recorded Expect fails once its cause is taken away, in a replay and in every script."""

import asyncio
import re
import textwrap

import pytest

import webtools_gui as w
from tests.support import scripts
from tests.support.shopping import do, sequence_so_far
from webtools_gui.sequencer.replay import Replay

PAGE = """<title>Draft</title><button id=publish>Publish</button>
<main id=main style="height: 50px; overflow: auto"><p id=note hidden>Page 'Team' has been published.
<p style="height: 900px">Pages</main>
<a id=live data-testid=live href=/live>Live (0)</a> <button id=view>View</button>
<input aria-label=State id=state value=draft> <input type=checkbox aria-label=Public id=box>
<button id=discard>Discard</button><ul id=log></ul>
<button id=pay>Pay <s>$30</s> $24<sup id=cents>00</sup></button>
<p>Fee $<span id=fee>25</span>, tip $<span id=tip>3.50</span> <button id=seats>14 seats</button>
<p>Rooms: <span id=rooms>90</span><sup>1</sup>, at <s>30</s><span id=rate>29</span> each
<script>publish.onclick = () => {
  note.hidden = false, discard.hidden = box.checked = true;
  state.value = document.title = location.hash = 'live';
  live.textContent = 'Live (1)', view.textContent = 'View live', log.innerHTML = '<li>Done';
  cents.textContent = 95, fee.textContent = 2, tip.textContent = '3.00', seats.textContent = '4 seats';
  rooms.textContent = 9, rate.textContent = 19;
}</script>"""
_DISCARD, _LOG = ({"locators": [{"kind": "Css", "value": css}]} for css in ("#discard", "#log li"))
# Each is a check, the start of its element's name or its target, and its value.
CHECKS = [
    ("Element", "Page 'Team'", None),
    ("Element", "Live (1)", None),
    ("Element", "View live", None),
    ("Text", None, "has been published"),
    ("Text", "Live (1)", "(1)"),
    ("Element", "Pay ~~$30~~ $24^95", None),
    ("Text", None, "~~$30~~ $24^95"),
    ("Text", "Pay", "$24^95"),
    ("Text", None, "Fee $2"),
    ("Text", None, "tip $3"),
    ("Text", "4 seats", "4 seats"),
    ("Text", None, "Rooms: 9"),
    ("Text", None, "19 each"),
    ("NoText", None, "Discard"),
    ("NoText", "Live (1)", "(0)"),
    ("Value", "State", "live"),
    ("Value", "Public", "true"),
    ("Url", None, "#live"),
    ("Title", None, "live"),
    ("Hidden", _DISCARD, None),
    ("Count", _LOG, "1"),
]
BRIEF_MS = 200


@pytest.fixture
async def recorded(bench, site):
    """The Expects without the click that makes them hold, then the click, and the Expects again."""
    await do(bench, "Navigate", value=site.page(PAGE))
    await do(bench, "Click", "Publish")
    for check, element, value in CHECKS:
        named = {"target": element}
        if isinstance(element, str):
            index = next(each.index for each in bench.snapshot.elements if each.text.startswith(element))
            named = {"element_index": index}
        step = await bench.perform(w.BrowserOperation(type="Expect", check=check, value=value, **named))
        assert step.outcome.ok, step.outcome
    sequence = await sequence_so_far(bench)
    opening, click, *expects = sequence.steps
    brief = [
        each.model_copy(update={"operation": each.operation.model_copy(update={"timeout_ms": BRIEF_MS})})
        for each in expects
    ]
    return sequence.model_copy(update={"steps": (opening, *brief, click, *expects)})


async def test_a_replay(bench, recorded):
    replay = Replay(bench, recorded, keep_going=True)
    await replay.start()
    await replay.run()
    assert list(replay.failures) == list(range(1, len(CHECKS) + 1))


def must_fail(statement, name):
    if name == "playwright-ts":
        return f'try {{{statement}}} catch {{ console.log("=> failed") }}\n'
    body = textwrap.indent(statement, "    ")
    return f'    try:\n{body}    except (AssertionError, SystemExit):\n        print("=> failed")\n'


@pytest.mark.parametrize("name", scripts.RUNNABLE_FORMATS)
async def test_a_script(recorded, name, tmp_path):
    path = scripts.write_script(recorded, name, tmp_path)
    # A call that is wrapped goes on in lines that are indented further, or that close it.
    calls = re.compile(r"(?m)^( +)(?:await )?(?:expect|perform).*\n(?:\1[ )}].*\n)*")
    is_brief = re.compile(rf"timeout(_ms=|=|: ){BRIEF_MS}\b").search
    path.write_text(calls.sub(lambda c: must_fail(c[0], name) if is_brief(c[0]) else c[0], path.read_text()))
    printed = scripts.succeeded(await asyncio.to_thread(scripts.run_file, path, name))
    assert printed.count("=> failed") == len(CHECKS)
