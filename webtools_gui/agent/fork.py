"""Forking: a new run that has the first steps of another, and the page as it was then."""

from collections.abc import Awaitable, Callable, Sequence

from webtools_gui.agent.sites import count_actions
from webtools_gui.brains.locating import locate
from webtools_gui.browser.session import BrowserSession
from webtools_gui.matching.actions import action_of_step
from webtools_gui.matching.elements import LostElementError, carry_over
from webtools_gui.matching.pages import signature_of
from webtools_gui.model.browser_state import BrowserState
from webtools_gui.model.doings import operation_of, sent_data
from webtools_gui.model.errors import Failure, FailureKind
from webtools_gui.model.model_call import Usage
from webtools_gui.model.run import PageRef, Run, Step, now
from webtools_gui.model.snapshot import Snapshot
from webtools_gui.runs.journal import Journal, new_run_id
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import digests_of, load_page, load_value

Confirm = Callable[[Sequence[Step]], Awaitable[bool]]
"""Asks the person whether these steps, which sent data, may be repeated."""

_WAIT_SECONDS = 5


def fork_header(parent: Run, number: int) -> Run:
    """Return the header of a fork. The fork counts only the tokens that it spends itself."""
    fresh = {"steps": 0, "records": 0, "usage": Usage(), "stop_reason": None, "error": None}
    fresh |= {"name": "", "verdict": None, "review": None, "replay": None}
    lineage = {"id": new_run_id(), "parent_id": parent.id, "forked_at": number, "created_at": now()}
    return parent.model_copy(update=fresh | lineage)


async def inherit(journal: Journal, parent: RunView, steps: Sequence[Step]) -> None:
    """Copy steps with their blobs, so that the fork outlives its parent."""
    copied: set[str] = set()
    for step in (each.model_copy(update={"site": ()}) for each in steps):
        digests = digests_of(step) - copied
        blobs = {digest: await parent.reader.load_blob(parent.run.id, digest) for digest in digests}
        await journal.write(step, blobs)
        copied |= digests


def warnings_for(steps: Sequence[Step], whose: str) -> dict[tuple[str, ...], str]:
    """For `Engine.ask_before`: a warning for each of these steps that sent data."""
    return {
        action_of_step(step): f"Step {step.number} of {whose} may have sent this to the server already."
        for step in steps
        if sent_data(step)
    }


async def rebuild_page(
    session: BrowserSession, journal: Journal, wanted: PageRef | None, confirm: Confirm | None
) -> tuple[Snapshot, bool]:
    """Bring a blank session to the end of the journal's steps, and say whether the page is as `wanted`.

    A saved state does not hold what lives only in the page, such as an open menu. If the page differs, the
    steps since it was loaded are replayed; a recording has no states, so all of its steps are. Offline they
    all are too, as that sends nothing, and a recorded site's answers come in their order.
    """
    steps = journal.steps

    def is_wanted(snapshot: Snapshot) -> bool:
        return wanted is None or signature_of(snapshot) == wanted.signature

    saved = [step for step in steps if step.state and not session.offline_run]
    if session.site and session.offline_run:
        session.site.step = count_actions(journal.run, ())
    snapshot = await _go_to(session, journal, saved[-1] if saved else None)
    if saved and is_wanted(snapshot):
        return snapshot, True
    loads = [step for step in saved if step.after and (not step.before or step.before.url != step.after.url)]
    base = loads[-1] if loads else None
    replay = [step for step in steps[base.number if base else 0 :] if step.outcome and step.outcome.ok]
    replay = [step for step in replay if operation_of(step.decision)]
    sending = [step for step in replay if sent_data(step) and not session.offline_run]
    if replay and (not sending or (confirm and await confirm(sending))):
        if saved:
            await session.reset()
            await _go_to(session, journal, base)
        snapshot = await _replay(session, journal, replay)
        if snapshot.error and saved:
            snapshot = await _go_to(session, journal, saved[-1])
    elif not saved and wanted and wanted.url != snapshot.url:
        snapshot = await session.start(wanted.url)
    return snapshot, is_wanted(snapshot)


async def _go_to(session: BrowserSession, journal: Journal, step: Step | None) -> Snapshot:
    run = journal.run
    await session.emulate(run.emulation, run.viewport)
    if step and step.state:
        return await session.restore_state(await load_value(journal.store, run.id, step.state, BrowserState))
    return await (session.start(run.start_url) if run.start_url else session.observe())


async def _replay(session: BrowserSession, journal: Journal, steps: Sequence[Step]) -> Snapshot:
    """Stops at a step whose element is not there, though its selector or its index may name another."""
    for step in steps:
        if session.site and session.offline_run:
            session.site.step = count_actions(journal.run, journal.steps[: step.number])
        if not (operation := operation_of(step.decision, session.snapshot.url)):
            continue
        operation = operation.by_target()
        if step.before and any(holder.target is None for holder in operation.holders):
            recorded = await load_page(journal.store, journal.run.id, step.before)
            try:
                operation = carry_over(operation, recorded, session.snapshot)
            except LostElementError as lost:
                return session.snapshot.with_result(Failure(f"The page has no {lost}", FailureKind.NOT_FOUND))
        operation, known = await locate(operation, session, _WAIT_SECONDS)
        if known.error:
            return session.snapshot.with_result(Failure(known.error, FailureKind.NOT_FOUND))
        if (await session.execute(operation)).error:
            break
    return session.snapshot
