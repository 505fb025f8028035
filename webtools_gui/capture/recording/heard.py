"""An action that was heard in the page. The program has not waited, so its pages come from the listener."""

from webtools_gui.browser.addresses import BLANK
from webtools_gui.capture.recording.action import ProgramAction
from webtools_gui.model.doings import as_check
from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.model.snapshot import Snapshot

_LATE = "The program went on before the page could be read, so the page after this step may show later ones."


class HeardAction(ProgramAction):
    earlier: ProgramAction | None = None
    following: ProgramAction | None = None
    """Set if the next action has begun before this one's page was read."""

    async def describe(self, page: Snapshot) -> None:
        if facts := self.began.target.page:
            page = await self.session.page_from(facts)
        elif not self.earlier:
            page = Snapshot(url=BLANK)
        elif self.earlier.steps.done() and self.earlier.steps.result() and self.earlier.tab is self.tab:
            page = self.earlier.steps.result()[-1].after
        self.earlier = None
        self._begin_on(page, self.began.operation)

    async def final_operations(self) -> list[BrowserOperation]:
        assert self.ended is not None and self.operation is not None
        if (operation := self.ended.operation) is None:
            return []
        if operation.type is OperationType.NAVIGATE:  # It may have turned out to open a tab.
            return [self.session.masked(self.operation)]
        if element := self.before.element(operation.element_index):
            operation = as_check(operation, element).model_copy(update={"target": operation.target})
        return [self.session.masked_typing(operation, self.before, is_secret=self.ended.is_secret)]

    async def _read_after(self, *, has_failed: bool) -> Snapshot:
        page = None if self._next_page else await super()._read_after(has_failed=has_failed)
        if facts := self._next_page:
            found = await self.session.page_from(facts)
            return found.with_result(
                notices=page.notices if page else (), effects=page.effects if page else ()
            )
        assert page is not None
        late = (_LATE,) if self.following else ()
        return page.with_result(page.failure, (*page.notices, *late), page.effects)

    @property
    def _next_page(self) -> dict[str, object] | None:
        target = self.following and self.following.began.target
        return target.page if target and target.tab_id == self.began.target.tab_id else None
