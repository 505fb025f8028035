"""A brain that follows a script, and decisions that name their elements by their words."""

import inspect

import webtools_gui as w
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart, Usage


class Scripted:
    """Gives the next entry each time that it is asked, then Stop.

    An entry is a decision, or a function of the state, plain or async, that returns one.
    """

    def __init__(self, *script, tokens=0, system=""):
        self.script = list(script)
        self.states = []
        self._tokens = tokens
        self._system = system

    async def decide(self, state):
        self.states.append(state)
        if self._tokens:
            texts = {"system": self._system, "goal": state.goal, "page": state.snapshot.describe()}
            parts = [PromptPart(name=name, text=text, tokens=1) for name, text in texts.items()]
            usage = Usage(input_tokens=self._tokens, cost=self._tokens / 1000, duration_ms=len(self.states))
            state.report_call(ModelCall(prompt=Prompt(parts=parts), usage=usage))
        entry = self.script.pop(0) if self.script else w.Stop(reason="The script has ended.")
        decision = entry(state) if callable(entry) else entry
        return await decision if inspect.isawaitable(decision) else decision


def index_of(snapshot, words):
    """The index of the first element whose line holds `words`."""
    found = [element.index for element in snapshot.elements if words in element.describe()]
    assert found, f"No element has {words!r}:\n{snapshot.describe()}"
    return found[0]


def operation(kind, snapshot=None, words=None, value=None):
    index = index_of(snapshot, words) if words else None
    return w.BrowserOperation(type=kind, element_index=index, value=value)


def act(kind, words=None, value=None, reason=""):
    return lambda state: w.Act(operation=operation(kind, state.snapshot, words, value), reason=reason)


def click(words, reason=""):
    return act("Click", words, reason=reason)


def fill(words, value):
    return act("Fill", words, value)


def statuses(steps):
    return [step.outcome.status.value for step in steps]
