import asyncio
import json

from PySide6.QtWidgets import QAbstractButton, QPushButton, QSpinBox

import webtools_gui as w
from tests.support.window import until
from webtools_gui.ui.agent.decision import DecisionCard


class Gated:
    """A brain that decides only when the test lets it."""

    def __init__(self, operation):
        self.operation = w.BrowserOperation.model_validate(operation)
        self.gate = asyncio.Semaphore(0)
        self.states = []

    async def decide(self, state):
        self.states.append(state)
        await self.gate.acquire()
        return w.Act(operation=self.operation, reason="<b>because</b>")


async def test_run_pause_and_stop_and_a_failure_reaches_the_brain(window, site):
    async with window(site.page("<button>One</button>")) as person:
        brain = Gated({"Type": "Click", "ElementIndex": 9})
        await person.context.workbench.start_agent("goal", brain)
        await person.open_tab("Agent")
        person.press("Run")
        brain.gate.release()
        await until(lambda: len(brain.states) == 2)
        assert not person.find("Step", QAbstractButton).isEnabled()
        person.press("Pause")
        brain.gate.release()
        await person.settle()

        assert brain.states[1].last_outcome.error == "Element index 9 not found"
        assert "Element index 9 not found" in person.context.part(DecisionCard).remark.text()
        assert person.find_label("<b>because</b>")
        assert len(person.steps) == 3

        person.press("Run")
        await until(lambda: len(brain.states) == 3)
        await person.click("Stop")
        assert person.context.workbench.brain is None
        assert not person.find("Stop", QAbstractButton).isEnabled()


async def test_step_with_no_goal_asks_for_one_and_the_limit_of_steps_holds(window, shop):
    async with window(shop.url) as person:
        await person.click("Step")
        person.find_label("Type a goal first")

        person.type("Goal", "find the pricing page and extract the plans")
        person.type(person.find("Most steps", QSpinBox), "2")
        await person.click("Run")

        person.find_label("Out of steps")
        assert [row.endswith("By you") for row in person.steps] == [True, False, False]


async def test_the_connection_test_says_how_it_went_and_the_key_is_not_remembered(window, site, monkeypatch):
    def answer(request):
        headers = {"Content-Type": "application/json"}
        if {name.lower(): value for name, value in request.headers.items()}[
            "authorization"
        ] != "Bearer right-key":
            return 401, headers, json.dumps({"error": {"message": "Incorrect API key"}})
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "OK"}}
        reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "tiny", "choices": [choice]}
        return 200, headers, json.dumps(reply)

    monkeypatch.setenv("OPENAI_COMPATIBLE_API_KEY", "wrong-key")
    site.route("/v1/chat/completions", answer)
    async with window(site.page("<p>Page")) as person:
        await person.open_tab("Agent")
        await person.choose("Brain", "OpenAI-compatible")
        person.type("Model", "tiny")
        person.type("Model address", f"{site.url}/v1")
        await person.click("Test connection")
        assert person.find_label("key").property("tone") == "error"

        person.type("API key", "right-key")
        person.type(person.find("Answer limit", QSpinBox), "321")
        await person.click("Test connection")

        person.find_label("tiny answered in")
        remembered = person.context.settings.text("brain")
        assert "tiny" in remembered and "321" in remembered
        assert json.loads(site.received("/v1/chat/completions")[-1].body)["max_tokens"] == 321
        assert "right-key" not in remembered


async def test_no_button_of_the_first_screen_is_clipped(window):
    async with window() as person:
        await person.settle()
        buttons = [each for each in person.shell.welcome.findChildren(QPushButton) if each.isVisible()]
        assert "An agent that loops" in [each.text() for each in buttons]
        assert [each.text() for each in buttons if each.width() < each.sizeHint().width()] == []


async def test_the_first_keys_go_to_a_control_in_view_and_then_to_the_goal(window, shop):
    async with window() as person:
        person.shell.welcome.address.setFocus()
        person.pick("File", "Open the Demo Shop")
        await until(lambda: person.context.has_page)
        await person.settle()
        assert person.shell.focusWidget() is person.shell.dock_area.tabs.tabBar()
        await person.open_tab("Agent")
        await until(lambda: person.shell.focusWidget() is person.find("Goal"), 20)
