"""Three agents that go wrong in the demo shop. Each decides from the page, so a fork can set it right."""

import re
from dataclasses import dataclass
from itertools import takewhile

from webtools_gui.brains.brain import AgentState, Brain
from webtools_gui.matching.labels import words_of
from webtools_gui.model.decision import Act, Decision, Extract, Stop
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Element

_TRIES = 4


def _click(element: Element, reason: str) -> Act:
    return Act(
        operation=BrowserOperation(type=OperationType.CLICK, element_index=element.index), reason=reason
    )


def _named(state: AgentState, words: str) -> Element | None:
    return next((element for element in state.snapshot.elements if words in element.text.lower()), None)


def _table(state: AgentState) -> list[dict[str, str]]:
    """The rows of the page's Markdown table, by their column's name."""
    lines = [line.strip("| ") for line in state.snapshot.content.splitlines() if line.startswith("|")]
    rows = [[re.sub(r"\[(.*)\]\(.*\)", r"\1", cell).strip() for cell in line.split("|")] for line in lines]
    return [dict(zip(map(str.lower, rows[0]), row, strict=False)) for row in rows[2:]]


def _clicked(step: Step, words: str) -> bool:
    return words in step.decision.describe().lower()


class _FlawedBrain:
    """Has a bad habit, but does as a hint says."""

    async def decide(self, state: AgentState) -> Decision:
        if state.hints and (element := self._hinted(state)):
            return _click(element, f"The hint points to this: {state.hints[-1]}")
        return Stop(reason="I have what was asked for.") if state.records else self.flawed_decision(state)

    def flawed_decision(self, state: AgentState) -> Decision:
        raise NotImplementedError

    def _hinted(self, state: AgentState) -> Element | None:
        """The element with most of the hint's words. Among equals, the goal's words decide."""

        def stems(text: str) -> set[str]:
            return {word.removesuffix("s") for word in words_of(text)}

        hint, goal = stems(" ".join(state.hints)), stems(state.goal)

        def fit(element: Element) -> tuple[int, int]:
            own = stems(f"{element.text} {(element.context or '').partition(' ')[2]}")
            return len(own & (hint - goal)) * 2 + len(own & hint & goal), len(own & goal)

        best = max(state.snapshot.elements, key=fit, default=None)
        return best if best and fit(best)[0] else None


class _IgnoresBanners(_FlawedBrain):
    def flawed_decision(self, state: AgentState) -> Decision:
        if rows := _table(state):
            return Extract(records=tuple(rows), reason="The offers are in this table.")
        tries = len(list(takewhile(lambda step: _clicked(step, "show"), reversed(state.history))))
        link = _named(state, "show") or _named(state, "offers")
        if link is None or tries >= _TRIES:
            return Stop(reason="The offers never came up.")
        return _click(link, "Still no offers, so I try again." if tries else "This leads to the offers.")


class _TakesTheFirstRow(_FlawedBrain):
    def flawed_decision(self, state: AgentState) -> Decision:
        if any(_clicked(step, "remove") for step in state.history):
            return Stop(reason="I pressed Remove, so the plant is out of the cart.")
        if button := _named(state, "remove"):
            return _click(button, "The goal says to remove a plant, and this button says Remove.")
        if link := _named(state, "samples"):
            return _click(link, "The cart is empty, so I fill it first.")
        return Stop(reason="There is nothing to remove.")


class _GuessesPrices(_FlawedBrain):
    def flawed_decision(self, state: AgentState) -> Decision:
        prices = [int(price) for price in re.findall(r"\$(\d+)", state.snapshot.content)]
        if prices and "Estate" in state.snapshot.title:
            price, reason = prices[0], "The plan's own page gives its price."
        elif prices and "Estate" in state.snapshot.content:
            price, reason = max(prices) * 2, "Each plan costs about twice the one before."
        elif link := _named(state, "pricing"):
            return _click(link, "Prices should be under Pricing.")
        else:
            return Stop(reason="I see no prices.")
        return Extract(records=({"plan": "Estate", "price": f"${price}"},), reason=reason)


class _OpensAPlan(_GuessesPrices):
    def __init__(self, plan: str) -> None:
        self._plan = plan

    def flawed_decision(self, state: AgentState) -> Decision:
        if self._plan in state.snapshot.title.lower():
            price = re.findall(r"\$\d+", state.snapshot.content)[0]
            return Extract(records=({"plan": "Estate", "price": price},), reason="This page gives the price.")
        link = _named(state, self._plan)
        return (
            _click(link, "The plan's own page should give its price.")
            if link
            else super().flawed_decision(state)
        )


FLAKY_GOAL = "Find out what the Estate plan costs"
FLAKY_ANSWER = {"plan": "Estate", "price": "$145"}


def flaky_brain(attempt: int) -> Brain:
    """Right seven times in ten. Else it makes the price up, or reads it off the wrong plan."""
    wrong = {3: _GuessesPrices(), 6: _OpensAPlan("botanist"), 8: _GuessesPrices()}
    return wrong.get(attempt % 10) or _OpensAPlan("estate")


@dataclass(frozen=True)
class Scenario:
    """Start it with `bench.start_agent(goal, brain, url=shop.url + path)`, and give a fork the same brain."""

    id: str
    title: str
    goal: str
    path: str
    brain: Brain
    hint: str
    """One that fixes it, in a fork from the step where it first went wrong."""


SCENARIOS = (
    Scenario(
        "loop",
        "An agent that loops",
        "Extract this week's offers",
        "/",
        _IgnoresBanners(),
        "Accept the cookies",
    ),
    Scenario(
        "twin",
        "An agent that removes the wrong plant",
        "Remove the Maple from the cart",
        "/cart",
        _TakesTheFirstRow(),
        "Use the button in the Maple row",
    ),
    Scenario(
        "price",
        "An agent that makes up a price",
        "Extract the price of the Estate plan",
        "/",
        _GuessesPrices(),
        "Open the Estate plan",
    ),
)


def scenario_for(goal: str) -> Scenario | None:
    """The scenario of a stored run, whose brain a fork needs."""
    return next((scenario for scenario in SCENARIOS if scenario.goal == goal), None)
