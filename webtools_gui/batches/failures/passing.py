"""What the runs that passed saw and did, counted by run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from webtools_gui.batches.failures.actions import Action, ActionKind
from webtools_gui.batches.failures.step_summaries import Facts, StepSummary
from webtools_gui.matching.volatile import without_ids_and_times

_MOST_PEERS = 50
_FILLINGS_OF_A_SLOT = 3

Key = tuple[str, ...]


class Baseline:
    """The lines that passing runs always had at one place, and where those varied among them."""

    def __init__(self) -> None:
        self.always: Facts | None = None
        self.lines: set[str] = set()
        self._samples: list[list[str]] = []
        self._room: Counter[str] | None = None

    def add(self, facts: Facts) -> None:
        self.lines.update(facts)
        known = facts if self.always is None else self.always
        self.always = {key: text for key, text in known.items() if key in facts}
        if len(self._samples) < 12 and list(facts) not in self._samples:
            self._samples.append(list(facts))

    def in_slots(self, facts: Facts) -> set[str]:
        """Return the lines that only fill a gap in which passing runs vary too, such as an advert's."""
        if self._room is None:
            self._room, fillings = Counter(), defaultdict[str, set[tuple[str, ...]]](set)
            for sample in self._samples:
                for after, gap in self._gaps(sample).items():
                    self._room[after] = max(self._room[after], len(gap))
                    fillings[after].add(tuple(gap))
            least = min(_FILLINGS_OF_A_SLOT, len(self._samples))
            self._room = Counter({at: size for at, size in self._room.items() if len(fillings[at]) >= least})
        gaps = self._gaps(list(facts)).items()
        return {key for after, gap in gaps if len(gap) <= self._room[after] for key in gap}

    def _gaps(self, lines: list[str]) -> dict[str, list[str]]:
        gaps: defaultdict[str, list[str]] = defaultdict(list)
        after = ""
        for line in lines:
            if line in (self.always or ()):
                after = line
            else:
                gaps[after].append(line)
        return gaps


class NeededAction(NamedTuple):
    """An action that every passing run took."""

    action: Action
    place: str
    leads_to: str | None
    """The address that it opens, if that is all that it does."""
    offered_at: str | None
    """The address of its page, if its element was there from the first."""


class PassingRuns:
    def __init__(self) -> None:
        self.count = 0
        self.having: Counter[Key] = Counter()
        self.pages: defaultdict[str, Baseline] = defaultdict(Baseline)
        """By their place."""
        self.prompts = Baseline()
        """The first of each run."""
        self.needed: dict[str, NeededAction] = {}
        """By their exact and their loose keys."""
        self.position: Counter[str] = Counter()
        """The sum of an action's positions, which orders the needed ones."""
        self.sends: dict[str, str] = {}
        """The requests that each of them sent, with their places."""
        self._opened: defaultdict[str, set[str]] = defaultdict(set)
        """The exact addresses to which each needed action led."""
        self._peers: dict[str, set[str]] = {}

    def add(self, run_id: str, summaries: list[StepSummary]) -> None:
        done: dict[str, NeededAction] = {}
        positions: dict[str, int] = {}
        sends: dict[str, str] = {}
        arrivals = {each.page.address: each.page.labels for each in reversed(summaries)}
        for at, action in effective_actions(summaries):
            step, following = summaries[at], summaries[at + 1]
            only_opens = not step.sent and following.page.address != step.page.address
            needed = NeededAction(
                action,
                step.page.place,
                following.page.address if only_opens else None,
                step.page.address if action.label and action.label in arrivals[step.page.address] else None,
            )
            done |= dict.fromkeys((action.exact, action.loose), needed)
            positions |= dict.fromkeys((action.exact, action.loose), at)
            sends |= dict.fromkeys(step.sent, step.page.place)
        self.needed = {key: each for key, each in self.needed.items() if key in done} if self.count else done
        self.sends = {key: each for key, each in self.sends.items() if key in sends} if self.count else sends
        self.position.update({key: positions[key] for key in self.needed})
        for key in self.needed:
            self._opened[key].add(summaries[positions[key] + 1].page.exact_address)
        for each in summaries:
            self.pages[each.page.place].add(each.page.facts)
        if first := next((each.prompt for each in summaries if each.prompt), None):
            self.prompts.add(first)
        self.having.update(set(_keys_of(summaries)))
        self.count += 1
        if len(self._peers) < _MOST_PEERS:
            self._peers[run_id] = _route(summaries)

    def leads_to(self, key: str) -> str | None:
        """Return the address that a needed action opens. An id in it counts if several runs had the same."""
        address, opened = self.needed[key].leads_to, self._opened[key]
        return min(opened) if address and self.count > 1 and len(opened) == 1 else address

    def varies_at(self, place: str) -> bool:
        """Return whether a passing run had a line there that no other had."""
        return place in self.pages and any(self.having["line", line] == 1 for line in self.pages[place].lines)

    def peer_of(self, summaries: list[StepSummary]) -> str | None:
        """Return the passing run that did most alike."""
        route = _route(summaries)
        return min(self._peers, key=lambda each: len(route ^ self._peers[each]), default=None)


def effective_actions(summaries: list[StepSummary]) -> list[tuple[int, Action]]:
    """Return the actions that still counted at the end, each with its position.

    That leaves out a detour, a value that was replaced, and the sending of a form that was then changed.
    """
    kept: list[tuple[int, Action]] = []
    arrivals: dict[str, int] = {}  # How many were kept at each address since the run last changed anything.
    for at, (step, following) in enumerate(pairwise(summaries)):
        arrivals.setdefault(step.page.address, len(kept))
        actions = [each for each in step.actions if each.kind is not ActionKind.LOOK]
        kept += [(at, each) for each in actions]
        has_moved = following.page.address != step.page.address
        if step.sent or (actions and not has_moved):
            arrivals.clear()
        elif has_moved and following.page.address in arrivals:
            del kept[arrivals[following.page.address] :]
            arrivals = {address: count for address, count in arrivals.items() if count <= len(kept)}
    final, fields, edited = [], set(), set()
    for at, action in reversed(kept):
        step = summaries[at]
        if action.kind is ActionKind.SET:
            edited.add(step.page.place)
            final += [] if action.loose in fields else [(at, action)]
            fields.add(action.loose)
        elif not (
            step.submits and step.page.place in edited and action.label in summaries[at + 1].page.labels
        ):
            final.append((at, action))
    return final[::-1]


def repeated(summaries: list[StepSummary]) -> Iterator[tuple[int, Action]]:
    """Yield each action as it is taken on one page for the third time."""
    turns = Counter[tuple[str, str]]()
    for at, step in enumerate(summaries):
        for action in step.actions[:1]:
            turns[step.page.address, action.exact] += 1
            if turns[step.page.address, action.exact] == 3 and action.kind is not ActionKind.LOOK:
                yield at, action


def _route(summaries: list[StepSummary]) -> set[str]:
    return {action.exact for each in summaries for action in each.actions}


def _keys_of(summaries: list[StepSummary]) -> Iterator[Key]:
    for page in {id(each.page): each.page for each in summaries}.values():
        yield "place", page.place
        for line, text in page.facts.items():
            yield from (("line", line), ("exact line", without_ids_and_times(text)))
    for each in summaries:
        for action in each.actions:
            yield from (("action", action.exact), ("loose action", action.loose))
            yield from (("sender", action.loose, request) for request in each.sent)
            yield from [("failure", action.loose)] if each.error else []
        yield from (("request", key) for key in each.errors or ())
        yield from (("prompt", line) for line in each.prompt or ())
    yield from (("last line", line) for line in summaries[-1].page.facts)
    yield from (("repeat", action.exact) for _, action in repeated(summaries))
