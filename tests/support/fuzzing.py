"""Open and export damaged and outsized files, in a process with a cap on its time and memory."""

import asyncio
import copy
import json
import random
import resource
import sys
import zipfile
from collections import Counter
from functools import reduce
from io import BytesIO
from pathlib import Path

import webtools_gui as w
from tests.support.files import SAMPLES, sample
from webtools_gui.browser.dom.reading import DomReader
from webtools_gui.exchange.exporters import FORMATS, export_report, export_sequence
from webtools_gui.exchange.opening import open_with

ROUNDS = 200
CPU_SECONDS = 60
MEMORY_BYTES = 2**30
WEIGHTS = {".json": 1, ".jsonl": 2, ".trace": 6, ".network": 2, ".stacks": 1}
"""How often each kind of entry in a zip is the damaged one. All are JSON, or lines of it."""
ODD_VALUES = [
    *(
        None,
        True,
        0,
        -1,
        1.5,
        10**30,
        1e308,
        float("nan"),
        "",
        " ",
        "\0",
        "\ud83d",
        "{{",
        "{{a}}",
        "//[",
        "x" * 5000,
    ),
    *([], [[]], [None], [""], [1], {}, {"": None}, {"Type": "Click"}, {"Dialog": "Field"}, {"a": {"b": []}}),
    *("Navigate", "Press", "Expect", "Extract", "scroll", "keyDown", "hover", "aria/", "xpath/", "OpenedTab"),
]


def places_in(data):
    children = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, child in children:
        yield data, key
        yield from places_in(child)


def with_odd_values(data, chance):
    data = copy.deepcopy(data)
    for _ in range(chance.randint(1, 3)):
        if places := list(places_in(data)):
            (holder, key), (other, other_key) = chance.choice(places), chance.choice(places)
            holder[key] = copy.deepcopy(chance.choice([chance.choice(ODD_VALUES), other[other_key]]))
            if chance.random() < 0.2:
                del holder[key]
    return json.dumps(data).encode()


def with_odd_entries(data, chance):
    """A sound zip, so that the damage gets past its checksums."""
    with zipfile.ZipFile(BytesIO(data)) as old, zipfile.ZipFile(packed := BytesIO(), "w") as new:
        victim = chance.choice(
            [name for name in old.namelist() for _ in range(WEIGHTS.get(Path(name).suffix, 0))]
        )
        for name in old.namelist():
            content = old.read(name)
            if name == victim:
                parts = [content] if name.endswith(".json") else content.splitlines()
                place = chance.randrange(len(parts))
                parts[place] = with_odd_values(json.loads(parts[place]), chance)
                content = b"\n".join(parts)
            new.writestr(name, content)
    return packed.getvalue()


def with_odd_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data))
        data[start : start + chance.choice([1, 1, 1, 0, 40])] = chance.randbytes(1)
    return data


class RememberingReader(DomReader):
    """Most damage leaves a trace's pages as they were, so only a changed one goes to the browser."""

    def __init__(self):
        super().__init__()
        self._known = {}

    async def read(self, dom, viewport, pointer, files):
        if (key := (dom, viewport, pointer)) not in self._known:
            self._known[key] = await super().read(*key, files)
        return self._known[key]


async def open_and_export(reader, path):
    try:
        with await open_with(reader, path) as opened:
            sequence = await opened.sequence()
            for name in FORMATS:
                export_sequence(sequence, name).encode()
            if opened.reader:
                (await export_report(opened.reader, opened.run_id)).encode()
    except (w.FileFormatError, w.RunError):  # The second if it has no step to export.
        return "refused"
    return "opened"


def damaged(name):
    chance, data = random.Random(name), (SAMPLES / name).read_bytes()
    for _ in range(ROUNDS):
        if chance.random() < 0.2:
            yield with_odd_bytes(data, chance)
        else:
            yield (
                with_odd_values(sample(name), chance)
                if name.endswith(".json")
                else with_odd_entries(data, chance)
            )


def outsized():
    """Small files that would be large in memory, or slow for a reader that goes over them again and again."""

    def history(*actions, goal=""):
        return {"history": [{"model_output": {"next_goal": goal, "action": actions}}]}

    password = {"Locators": [{"Kind": "Label", "Value": "Password"}]}
    css = {"Kind": "Css", "Value": "a"}
    nested = reduce(lambda inner, _: css | {"Within": inner}, range(250), css)
    yield b"[" + b"{}," * 30_000_000 + b"{}]"
    yield b"[" * 1_000_000
    yield b"9" * 1_000_000
    for data in (
        [{"Type": "Fill", "Value": f"word {number}", "Target": password} for number in range(5000)],
        [{"Type": "Snapshot"}] * 5000,
        {"Type": "Navigate", "Value": "{{ " * 50_000 + "{{a" * 50_000, "Reason": "#" + " " * 500_000},
        {"Type": "Click", "Target": {"Locators": [nested]}},
        {"steps": [{"type": "click", "selectors": [f"aria/{number}" for number in range(1000)]}]},
        {"steps": [{"type": "click", "selectors": ["aria/" + '[role="a' * 5000], "frame": [0] * 5000}]},
        {"steps": [{"type": "scroll", "y": 10**9 * (number % 2)} for number in range(90_000)]},
        history({"send_keys": {"keys": "a " * 5_000_000}}),
        history({"go_back": {}}, goal="<secret>" * 50_000),
    ):
        yield json.dumps(data).encode()


async def main(name):
    results, path = Counter(), Path("input")
    async with RememberingReader() as reader:
        if name.startswith("trace"):  # The browser starts before the caps, which it would inherit.
            await open_with(reader, SAMPLES / name)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        for data in outsized() if name == "outsized" else damaged(name):
            path.write_bytes(data)
            results[await open_and_export(reader, path)] += 1
    print(json.dumps(results))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
