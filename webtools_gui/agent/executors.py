"""Who carries an operation out: our session, or somebody else while we watch."""

from collections.abc import Awaitable, Callable

from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.operation import BrowserOperation
from webtools_gui.model.snapshot import Snapshot

Executor = Callable[[BrowserSession, BrowserOperation], Awaitable[Snapshot]]
"""Called once the step is stored. It returns the page afterwards, with any failure as its `error`."""


async def by_session(session: BrowserSession, operation: BrowserOperation) -> Snapshot:
    return await session.execute(operation)


async def already_done(session: BrowserSession, operation: BrowserOperation) -> Snapshot:
    return await session.observe()
