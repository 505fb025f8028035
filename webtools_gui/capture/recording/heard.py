"""An action that was heard in the page. The program has not waited, so its pages come from the listener."""

from webtools_gui.agent.step_runner import FinishedStep
from webtools_gui.browser.addresses import BLANK
from webtools_gui.capture.recording.action import ProgramAction
from webtools_gui.model.activity import READING_METHODS, Activity
from webtools_gui.model.doings import as_check
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Effect, Snapshot

_LATE = "The program went on before the page could be read, so the page after this step may show later ones."
_PRESSES = (OperationType.CLICK, OperationType.PRESS)
_SETTING = (OperationType.FILL, OperationType.SELECT, OperationType.CHECK, OperationType.UNCHECK)
_OF_TABS = {Effect.OPENED_TAB, Effect.CLOSED_TAB}
_AWAITED = {*_OF_TABS, Effect.NAVIGATED, Effect.DOWNLOAD}
"""An export waits for each of these."""


class HeardAction(ProgramAction):
    earlier: ProgramAction | None = None
    following: ProgramAction | None = None
    """Set if the next action has begun before this one's page was read."""
    is_unread = False
    """Its page came from the listener alone, so the next reading has what it caused."""
    _follows_unread = False

    async def describe(self, page: Snapshot) -> None:
        if facts := self.began.target.page:
            page = await self.session.page_from(facts)
        elif not self.earlier:
            page = Snapshot(url=BLANK)
        elif self.earlier.steps.done() and self.earlier.steps.result() and self.earlier.tab is self.tab:
            page = self.earlier.steps.result()[-1].after
        self._begin_on(page, self.began.operation)

    async def final_operations(self) -> list[BrowserOperation]:
        assert self.ended is not None and self.operation is not None
        self._follows_unread = isinstance(self.earlier, HeardAction) and self.earlier.is_unread
        self.earlier = None
        if (operation := self.ended.operation) is None:
            return []
        if operation.type is OperationType.NAVIGATE:  # It may have turned out to open a tab.
            return [self.session.masked(self.operation)]
        if element := self.before.element(operation.element_index):
            operation = as_check(operation, element).model_copy(update={"target": operation.target})
        return [self.session.masked_typing(operation, self.before, is_secret=self.ended.is_secret)]

    async def finish(self, operations: list[BrowserOperation], *, has_result: bool) -> list[FinishedStep]:
        """A request may leave before we have heard of its action, while the step before is being read."""
        steps = await super().finish(operations, has_result=has_result)
        if not (steps and self.is_being_read):
            return steps
        last, following = steps[-1], self.following
        activity = last.activity + self.session.take_activity()  # The first may be just what was kept for it.
        requests, effects = activity.requests, last.outcome.effects
        loads = next((at for at, each in enumerate(requests) if each.kind == "document"), None)
        has_only_set = operations[-1].type in _SETTING and last.after.url == last.before.url
        if loads is not None and has_only_set and following and following.began.operation.type in _PRESSES:
            self.session.keep_activity(Activity(requests=requests[loads:]))
            requests = requests[:loads]
            effects = tuple(each for each in effects if each is not Effect.SENT_DATA)
        if any(each.method not in READING_METHODS and each.kind != "ping" for each in requests):
            effects = tuple(dict.fromkeys((*effects, Effect.SENT_DATA)))
        outcome = last.outcome.model_copy(update={"effects": effects})
        activity = activity.model_copy(update={"requests": requests})
        return [*steps[:-1], last._replace(outcome=outcome, activity=activity)]

    async def _read_after(self, *, has_failed: bool) -> Snapshot:
        self.is_unread = bool(self._next_page)
        page = Snapshot() if self.is_unread else await super()._read_after(has_failed=has_failed)
        effects = page.effects
        if facts := self._next_page:
            page = (await self.session.page_from(facts)).with_result(notices=page.notices)
        elif self.following:
            page = page.with_result(page.failure, (*page.notices, _LATE))
        if self._follows_unread or self.following:
            doubtful = _AWAITED - self._confirmed(page)
            effects = tuple(each for each in effects if each not in doubtful)
        return page.with_result(page.failure, page.notices, effects)

    def _confirmed(self, after: Snapshot) -> set[Effect]:
        """Return the awaited effects that can be its own, in a reading that has other actions' too."""
        tab, following = self.began.target.tab_id, self.following
        has_moved = (self._next_page or not following) and after.url != self.before.url
        own = {Effect.NAVIGATED} if has_moved else set()
        if following is None and self.began.operation.type in _PRESSES:
            return own | _OF_TABS | {Effect.DOWNLOAD}
        return own | _OF_TABS if following and following.began.target.tab_id != tab else own

    @property
    def _next_page(self) -> dict[str, object] | None:
        target = self.following and self.following.began.target
        return target.page if target and target.tab_id == self.began.target.tab_id else None
