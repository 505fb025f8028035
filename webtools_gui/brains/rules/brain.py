"""The rules, in the order in which they are tried."""

import asyncio
import re
from dataclasses import replace
from functools import cached_property

from webtools_gui.brains.brain import AgentState
from webtools_gui.brains.rules import page_setup, ranking
from webtools_gui.brains.rules.goal import read_goal
from webtools_gui.brains.rules.groups import Group, PageStructure
from webtools_gui.brains.rules.history import (
    VisitHistory,
    element_text,
    intended_address,
    page_of,
    succeeded,
    type_of,
)
from webtools_gui.brains.rules.page_setup import act
from webtools_gui.brains.rules.records import fit, is_menu, mentions, relevance, worth
from webtools_gui.model.decision import Act, Decision, Extract, Follow, Stop
from webtools_gui.model.operation import OperationType
from webtools_gui.model.prompting.words import share_of, split_words, terms_of
from webtools_gui.model.run import Source, StepStatus
from webtools_gui.model.snapshot import Element
from webtools_gui.model.text import counted, quote, shorten

_NAMES_IT = 0.6
"""The least score of a name that has all of the place's words."""
_NAMES_IT_EXACTLY = 0.85
_MAX_FRUITLESS_STEPS = 20
_REFUSAL = re.compile(r"\b(?:not|don['’]t|never|avoid|skip)\b([^,;.]*)", re.I)
_HINT_VERBS = terms_of("click press choose pick try use follow link button instead first here now just")


class RuleBrain:
    """Decides with no model: it follows and searches by the goal's words, extracts, and stops."""

    source = Source.RULES

    async def decide(self, state: AgentState) -> Decision:
        return await asyncio.to_thread(_Turn(state).decide)


class _Turn:
    """One decision. Nothing outlives it: the history is the only memory."""

    def __init__(self, state: AgentState) -> None:
        self.state = state
        self.goal = read_goal(state.goal)
        self.visited = VisitHistory(state.history)
        refused = [terms_of(words) - _HINT_VERBS for h in state.hints for words in _REFUSAL.findall(h)]
        allowed = [
            element
            for element in state.snapshot.elements
            if not any(share_of(words, terms_of(element.text)) == 1 for words in refused)
        ]
        self.page = state.snapshot.model_copy(update={"elements": tuple(allowed)})
        self.may_extract = not any(re.search(r"(not|n['’]t) extract", h, re.I) for h in state.hints)

    def decide(self) -> Decision:
        rules = (
            self.follow_hint,
            self.finish_last_action,
            self.finish,
            lambda: page_setup.refuse_cookies(self.page, self.visited),
            self.search_as_asked,
            self.take_or_follow,
            self.look_elsewhere,
        )
        fallback = Stop(reason=f"Nothing that is left to try matches {self.wanted}.")
        return next((decision for rule in rules if (decision := rule())), fallback)

    def follow_hint(self) -> Decision | None:
        hint = _REFUSAL.sub("", self.state.hints[-1]) if self.state.hints else ""
        words, wanted = set(split_words(hint)), terms_of(hint) - _HINT_VERBS
        said = "The hint says so."
        hinted = read_goal(hint)
        if hinted.asks_to_search and hinted.query and (box := ranking.search_box(self.page, hinted)):
            return act(OperationType.FILL, said, box, hinted.query)
        if "extract" in words:
            self.goal = replace(self.goal, things=hinted.things or self.goal.things)
            if self.group:
                return self.extract(self.group, "the hint asks for it")

        def score(element: Element) -> float:
            found = terms_of(f"{element.text} {element.context or ''}")
            return share_of(terms_of(element.text), wanted) * (1 + share_of(wanted, found))

        best = max((e for e in self.page.elements if not e.takes_text), key=score, default=None)
        if best and score(best) > 0.6:
            return act(OperationType.CLICK, f"{_name(best)} matches the hint.", best)
        if "scroll" in words:
            return act(OperationType.SCROLL_UP if "up" in words else OperationType.SCROLL_DOWN, said)
        if "back" in words:
            return act(OperationType.BACK, said)
        return Stop(reason=said) if words & {"stop", "done", "enough", "finish"} else None

    def finish_last_action(self) -> Decision | None:
        """Send a search that was typed, and open a link that could not be clicked."""
        last = self.visited.last
        if not last or not last.outcome or last.source is Source.PERSON:
            return None
        box = ranking.search_box(self.page, self.goal) if type_of(last) is OperationType.FILL else None
        if box and box.value and succeeded(last):
            if box.form is None:
                return act(OperationType.PRESS, "Send the search.", box, "Enter")
            return act(OperationType.SUBMIT, "Send the search.", box)
        stayed = last.before and last.before.url == self.page.url
        failed = last.outcome.status is StepStatus.FAILED and type_of(last) is OperationType.CLICK
        if failed and stayed and (url := intended_address(last)):
            return Follow(url=url, reason="The link could not be clicked, so open its address.")
        return None

    def finish(self) -> Decision | None:
        """Decide how to end. Once there are records, only more pages of the same list are of interest."""
        last, count = self.visited.last, len(self.visited.records)
        if (
            last
            and self.visited.extracts
            and (outcome := self.visited.extracts[-1].outcome)
            and outcome.error
        ):
            return Stop(reason=f"The records were refused: {outcome.error}")
        if not count:
            too_long = len(self.visited.steps) >= _MAX_FRUITLESS_STEPS
            return (
                Stop(reason=f"{len(self.visited.steps)} steps did not find {self.wanted}.")
                if too_long
                else None
            )
        if self.visited.has_extracted(self.page.url):
            if link := ranking.next_page(self.page, self.visited):
                return act(OperationType.CLICK, "The list goes on, on the next page.", link)
        elif (
            self.group and self.may_extract and self.group.records[0].keys() & self.visited.records[0].keys()
        ):
            return self.extract(self.group, "it continues the list")
        return Stop(reason=f"Extracted {counted(count, 'record')}, and the list has no more pages.")

    def search_as_asked(self) -> Decision | None:
        return self.search("The goal asks for a search") if self.goal.asks_to_search else None

    def take_or_follow(self) -> Decision | None:
        """Extract if this is the place, unless a link names the place better than the page does."""
        goal, page = self.goal, self.page
        link_score, link = ranking.best_link(page, self.visited, goal)
        is_result = self.visited.is_search_result(page.url)
        if is_result and (goal.asks_to_search or link_score < _NAMES_IT_EXACTLY):
            if wait := page_setup.await_results(
                self.visited, goal, has_some=bool(self.group), is_busy=page.is_busy
            ):
                return wait
            is_place, why = True, "they are the results of the search"
        else:
            score = 0 if is_result else self.score_here()
            is_place, why = score >= max(link_score, _NAMES_IT) - 0.051, f"this page is about {self.wanted}"
            if not is_place and not goal.names_place and link_score < _NAMES_IT:
                is_place, why = self.may_be_goal_page(), "no link promises better"
        if is_place and (page.status_code or 200) < 400:
            if not goal.wants_records:
                return Stop(reason=f"Arrived: {why}.")
            if self.group and self.may_extract and not self.visited.has_extracted(page.url):
                is_prose = self.group.kind == "page" and "price" not in self.group.records[0]
                if not is_prose or link_score < _NAMES_IT:
                    return page_setup.grow_list(page, self.visited) or self.extract(self.group, why)
        if link and link_score >= _NAMES_IT - 0.051:
            return act(OperationType.CLICK, f"{_name(link)} matches {self.wanted} best.", link)
        return None

    def look_elsewhere(self) -> Decision | None:
        if search := self.search(f"No link is named {self.wanted}"):
            return search
        if link := ranking.best_link(self.page, self.visited, self.goal)[1]:
            return act(OperationType.CLICK, f"{_name(link)} has a word of the goal.", link)
        # Try each link of the first page before going any deeper.
        if earlier := self.visited.came_from(self.page.url):
            return Follow(url=earlier, reason="Nothing here matches the goal, so return to the page before.")
        if link := next((link for link in ranking.fresh_links(self.page, self.visited) if link.text), None):
            return act(OperationType.CLICK, f"Nothing here matches the goal, so try {_name(link)}.", link)
        return None

    def search(self, why: str) -> Decision | None:
        if not self.goal.query or self.visited.of_type(OperationType.FILL):
            return None
        box = ranking.search_box(self.page, self.goal)
        reason = f"{why}, so use the search box."
        return act(OperationType.FILL, reason, box, self.goal.query) if box else None

    def extract(self, group: Group, why: str) -> Extract:
        where = f"the {group.kind}" + (f" under {quote(shorten(group.heading, 60))}" if group.heading else "")
        records = fit(group.records, self.state.schema)
        return Extract(records=tuple(records), reason=f"Take the records of {where}: {why}.")

    def may_be_goal_page(self) -> bool:
        """Return whether to take records on a page without the goal's name. Not if it got there by chance."""
        if not self.group or is_menu(self.group):
            return False
        led_here = terms_of(element_text(self.visited.last) or "") if self.visited.last else self.goal.terms
        says_so = relevance(self.group, self.goal) or mentions(self.group, self.goal) > 0.5
        return bool(says_so or led_here & self.goal.terms)

    def score_here(self) -> float:
        """How well the page's title, the link that led to it or a group's heading names the place."""
        if not self.goal.place:
            return 1
        names = [self.outline.title, re.split(r" [-|–—·] ", self.page.title)[0]]
        last = self.visited.last
        if last and isinstance(last.decision, Act) and succeeded(last):
            mark = last.decision.operation.target and last.decision.operation.target.fingerprint
            is_link_here = page_of(intended_address(last) or self.page.url) == page_of(self.page.url)
            if mark and is_link_here and type_of(last) is OperationType.CLICK:
                names.append(mark.text)
        if self.group and not is_menu(self.group) and relevance(self.group, self.goal) == 1:
            names += [self.group.heading, " ".join(self.group.records[0])]
        return ranking.score_place(names, self.page.url, self.goal)

    @cached_property
    def outline(self) -> PageStructure:
        return PageStructure(self.state.snapshot)

    @cached_property
    def group(self) -> Group | None:
        """The records on this page that best fit the goal."""
        groups = [group for group in self.outline.groups() if group.is_central or not is_menu(group)]
        best = max(groups, key=lambda group: worth(group, self.goal), default=None)
        lead = self.outline.lead()
        is_named = lead and ranking.match(lead.heading, self.goal.place, self.goal) >= _NAMES_IT
        if not lead or not is_named or self.visited.is_search_result(self.page.url):
            return best
        # A product's page is about the product, whatever else it lists.
        is_product = "price" in lead.records[0] and not (
            best and lead.records[0]["price"] in str(best.records)
        )
        return lead if is_product or not best or is_menu(best) else best

    @property
    def wanted(self) -> str:
        return quote(shorten(self.goal.query, 80)) if self.goal.query else "the goal"


def _name(element: Element) -> str:
    return quote(shorten(element.text or element.href or element.tag, 60))
