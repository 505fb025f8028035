import os
import threading

import pytest
from pydantic import ValidationError

import webtools_gui as w
from tests.support.scripted import Scripted, act, click, fill
from webtools_gui.agent.breakpoints import Breakpoints


def tour():
    return Scripted(
        click("Prices"),
        w.Extract(records=[{"name": "Birch"}]),
        w.Follow(url="/gone"),
        w.Follow(url="/form"),
        fill("Name", "Ada"),
        click("Place order"),
        w.Follow(url="/form"),
        act("Press", "Name", "Enter"),
        w.Follow(url="/form"),
        act("Submit", "Name"),
        tokens=100,
    )


async def pauses(bench, url):
    await bench.start_agent("tour", tour(), url=url)
    held = []
    while (await bench.run()).stop_reason is None:
        held += [(hit.describe(), bench.pending.number) for hit in bench.pending.hits]
    return held


async def test_each_kind_of_breakpoint_pauses_where_it_should(bench, stall):
    expected = {
        ("step", 4): [4],
        ("url", "*/PRI*s"): [1, 2, 3],
        ("action", "extract"): [2],
        ("action", "Click"): [1, 6],
        ("action", "Stop"): [11],
        ("element", "place  order"): [6],
        ("text", "maple $12"): [2],
        ("text", "Thank you"): [7, 9, 11],
        ("error", ""): [4],
        ("error", "timeout"): [],
        ("tokens", 250): [3],
        ("cost", 0.45): [5],
        ("form", ""): [6, 8, 10],
    }
    for on, value in expected:
        bench.breakpoints.put(w.Breakpoint(on=on, value=value))
    held = await pauses(bench, stall)
    for breakpoint, steps in zip(bench.breakpoints, expected.values(), strict=True):
        assert [number for name, number in held if name == breakpoint.describe()] == steps, breakpoint
        assert breakpoint.hits == len(steps)


async def test_a_breakpoint_that_is_off_neither_pauses_nor_counts(bench, stall):
    bench.breakpoints.put(w.Breakpoint(on="form"))
    bench.breakpoints.enable(w.Breakpoint(on="form"), False)
    assert await pauses(bench, stall) == []
    assert [each.hits for each in bench.breakpoints] == [0]


def test_breakpoints_are_remembered():
    kept = Breakpoints.remembered()
    kept.put(w.Breakpoint(on="url", value="/cart", hits=2, enabled=False))
    kept.toggle(w.Breakpoint(on="step", value=3))
    kept.toggle(w.Breakpoint(on="step", value=4))
    kept.toggle(w.Breakpoint(on="step", value=3))
    assert [each.describe() for each in kept] == ['At an address like "/cart"', "At step 4"]
    assert list(Breakpoints.remembered()) == list(kept)


def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    Breakpoints.remembered().put(w.Breakpoint(on="form"))
    [path] = tmp_path.rglob("breakpoints.json")
    path.write_text("{cut off")
    with pytest.raises(w.FileFormatError, match=r"breakpoints\.json"):
        Breakpoints.remembered()
    assert path.read_text() == "{cut off"


@pytest.mark.parametrize(
    ("on", "value", "need"),
    [
        ("step", "two", "whole number"),
        ("cost", "nan", "amount"),
        ("action", "Jump", "Click"),
        ("url", " ", "value"),
    ],
)
def test_a_breakpoint_that_could_never_hit_is_refused(on, value, need):
    with pytest.raises(ValidationError, match=need):
        w.Breakpoint(on=on, value=value)


async def test_a_slow_disk_does_not_hold_up_the_loop(monkeypatch):
    may_finish = threading.Event()
    waits = []
    monkeypatch.setattr(os, "fsync", lambda handle: waits.append(may_finish.wait(2)))
    kept = Breakpoints.remembered()
    for number in (1, 2):
        kept.put(w.Breakpoint(on="step", value=number))
    may_finish.set()
    await kept.saved()
    assert set(waits) == {True}
    assert list(Breakpoints.remembered()) == list(kept)


async def test_a_failure_to_save_is_told_and_the_breakpoint_holds(tmp_path):
    (tmp_path / "file").touch()
    kept = Breakpoints(path=tmp_path / "file" / "breakpoints.json")
    kept.put(w.Breakpoint(on="form"))
    with pytest.raises(FileExistsError):
        await kept.saved()
    assert len(kept) == 1
