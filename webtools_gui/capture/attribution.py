"""Decides which of a command's runs a browser context or a model call belongs to. It does no I/O."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq

Caller = tuple[str, ...]
"""Who made a call: a process, then the thread and each task that was started from the one before."""


@dataclass(eq=False)
class RunOwner:
    """A test, or an agent with its browser contexts."""

    caller: Caller = ()
    """That of its latest call."""
    test: str = ""
    contexts: set[Hashable] = field(default_factory=set)
    """Those that are open."""
    has_acted: bool = False


class Attribution:
    """A test is a run. So is an agent that works in a context of its own while another is at work."""

    def __init__(self) -> None:
        self.first = RunOwner()
        self._agents = [self.first]
        self._latest = self.first
        self._settled: dict[Hashable, RunOwner] = {}
        self._tests: dict[Caller, RunOwner] = {}
        """Those that are running, by their process."""

    def begin_test(self, process: Caller, name: str) -> None:
        self._tests[process] = RunOwner(process, name)

    def end_test(self, process: Caller) -> RunOwner | None:
        return self._tests.pop(process, None)

    def owner_of(self, context: Hashable, caller: Caller, *, acts: bool = True) -> RunOwner:
        """Until a context has had an action, whoever opened it may still hand it to another task."""
        owner = self._test_of(caller) or self._settled.get(context) or self._agent_for(context, caller)
        owner.caller = caller
        owner.contexts.add(context)
        if acts:
            self._latest, owner.has_acted = owner, True
            if not owner.test:
                self._settled[context] = owner
        return owner

    def close(self, context: Hashable) -> None:
        self._settled.pop(context, None)
        for owner in self._agents:
            owner.contexts.discard(context)

    def owner_of_call(self, caller: Caller) -> tuple[RunOwner, bool]:
        """Return whose model call it is, and whether that is certain."""
        if test := self._test_of(caller):
            return test, True
        at_work = [each for each in self._agents if each.contexts] or self._agents
        most = max(_shared(each.caller, caller) for each in at_work)
        nearest = [each for each in at_work if _shared(each.caller, caller) == most]
        return self._latest if self._latest in nearest else nearest[0], len(nearest) == 1

    def _test_of(self, caller: Caller) -> RunOwner | None:
        """A server that a test talks to has a process of its own, so the only test is the one."""
        own = [test for process, test in self._tests.items() if caller[: len(process)] == process]
        found = own or list(self._tests.values())
        return found[-1] if own or len(found) == 1 else None

    def _agent_for(self, context: Hashable, caller: Caller) -> RunOwner:
        self.close(context)
        for each in self._agents:
            if _shared(each.caller, caller) == min(len(each.caller), len(caller)):
                return each
        if len(self._agents) > 1 or self.first.contexts:
            self._agents.append(RunOwner())
        return self._agents[-1]


def _shared(one: Caller, other: Caller) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
