"""The site of a run in our own browser: storing it, going on with it, and finding it for an offline run."""

import asyncio
from collections.abc import Mapping, Sequence

from webtools_gui.browser.session import BrowserSession
from webtools_gui.browser.site.run_site import SiteRecording
from webtools_gui.model.doings import operation_of
from webtools_gui.model.errors import RunError
from webtools_gui.model.run import Run, Step, StepStatus
from webtools_gui.model.site import RecordedSite
from webtools_gui.runs.journal import Journal
from webtools_gui.runs.site import StoredSite, pack_site
from webtools_gui.runs.view import RunView
from webtools_gui.stores.blobs import Blobs
from webtools_gui.stores.protocol import RunReader


def count_actions(run: Run, steps: Sequence[Step]) -> int:
    """Return a site's `step`. It is the same in a run and in its replay, whose first step opens the page."""
    taken = (step for step in steps if not (step.outcome and step.outcome.status is StepStatus.SKIPPED))
    return bool(run.start_url) + sum(operation_of(step.decision) is not None for step in taken)


async def store_site(journal: Journal, session: BrowserSession, offline: RecordedSite | None) -> list[Step]:
    """Put all that the run's pages have got with its last step. Return the steps that this changed.

    An offline run gets a copy of the site that answered it, which may be in a file.
    """
    if offline and journal.steps and session.options.include_screenshot:
        copy = await offline.blobs()
        return [] if journal.steps[-1].site == tuple(copy) else await _put_last(journal, tuple(copy), copy)
    if not (isinstance(session.site, SiteRecording) and journal.steps):
        return []
    log, blobs = session.site.log, Blobs()
    await log.settle()
    if not (site := log.site()).exchanges or (journal.steps[-1].site and site == session.site.stored):
        return []
    digests = await asyncio.to_thread(pack_site, site, log.folder, [*log.credentials], session.secrets, blobs)
    changed = await _put_last(journal, digests, blobs)
    session.site.stored = site
    return changed


async def _put_last(journal: Journal, digests: tuple[str, ...], blobs: Mapping[str, bytes]) -> list[Step]:
    last = journal.steps[-1].model_copy(update={"site": digests})
    await journal.replace(last, blobs)
    earlier = [step.model_copy(update={"site": ()}) for step in journal.steps[:-1] if step.site]
    for step in earlier:
        await journal.replace(step, {})
    return [*earlier, last]


async def inherit_site(session: BrowserSession, view: RunView, journal: Journal) -> None:
    """Begin the site of a resume or a fork with what `view` got during the journal's steps."""
    if not (site := session.site):
        return
    site.step = count_actions(journal.run, journal.steps)
    if isinstance(site, SiteRecording) and not site.log.hops and (stored := await StoredSite.of(view)):
        await site.log.inherit(stored, site.step)


async def offline_site_of(run: Run, reader: RunReader) -> StoredSite | None:
    """Return the site that answered an offline run, which must not go on with the real one."""
    if run.offline is None:
        return None
    for holder in (run.id, run.offline):  # One that was killed has no copy.
        if await reader.load_run(holder) and (
            site := await StoredSite.of(await RunView.open(reader, holder))
        ):
            return await site.held()
    raise RunError(f"This run was offline, and the site of the run {run.offline!r} is not in its store")
