"""Actions that have not waited for the recorder never keep it from going on."""

import asyncio

import pytest

import webtools_gui as w
from webtools_gui.capture.events import ActionBegan, ActionEnded
from webtools_gui.capture.messages import Backlog
from webtools_gui.capture.recording.recorder import ProgramRecorder
from webtools_gui.model.program import ActionTarget

pytestmark = pytest.mark.timeout(60)


@pytest.fixture
async def recorder(bench):
    recorder = ProgramRecorder(bench)
    await recorder.begin("", "memory:", command=["agent"])
    yield recorder
    await recorder.close()


def began(number, browser, kind, **more):
    operation = w.BrowserOperation(type=kind, x=number, y=1)
    return ActionBegan(number=number, operation=operation, target=ActionTarget(browser=browser), **more)


def ended(action):
    return ActionEnded(number=action.number, operation=action.operation)


def hovers(numbers, browser):
    actions = [began(number, browser, "Hover", has_happened=True) for number in numbers]
    return [update for action in actions for update in (action, ended(action))]


async def stored(recorder):
    await recorder.end(0, None, {}, Backlog())
    return [(step.decision.operation.type, step.decision.operation.x) for step in recorder.agent.steps]


async def test_more_of_them_than_may_wait_for_the_store(recorder, cdp_url):
    await recorder.report(hovers(range(50), cdp_url), Backlog())
    assert await stored(recorder) == [("Hover", number) for number in range(50)]


async def test_one_that_comes_while_a_breakpoint_is_tested(recorder, bench, cdp_url):
    bench.breakpoints.put(w.Breakpoint(on="step", value="9"))
    click = began(1, cdp_url, "Click")
    await asyncio.gather(
        recorder.report([click], Backlog()), recorder.report(hovers([2], cdp_url), Backlog())
    )
    await recorder.report([ended(click)], Backlog())
    assert await stored(recorder) == [("Hover", 2), ("Click", 1)]
