"""Keeping a password that was written into a goal out of stores and prompts."""

import re

from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import RunError
from webtools_gui.model.placeholders import SECRET
from webtools_gui.redaction.secrets import variable_of
from webtools_gui.runs.journal import Journal


async def hide_secrets(journal: Journal, session: BrowserSession, given_goal: str = "") -> None:
    """Take the secrets out of a run's header, before a store or a brain sees it."""
    session.secrets.mask_prose(given_goal)
    run = journal.run
    missing = await session.secrets.missing(f"{'' if run.source.is_scripted else run.goal} {run.start_url}")
    if missing and not journal.steps:
        raise RunError(f"The secret {missing[0]} has no value: set {variable_of(missing[0])}")
    start_url = run.start_url and session.secrets.mask(session.secrets.mask_login(run.start_url))
    goal = session.secrets.mask_prose(run.goal)
    system_prompt = run.system_prompt and session.secrets.mask(run.system_prompt)
    journal.amend(goal=goal, start_url=start_url, system_prompt=system_prompt)


def is_same_goal(stored: str, given: str) -> bool:
    """Return whether two goals are equal, but for the secrets that were taken out of the stored one."""
    between_secrets = SECRET.sub("\0", stored).split("\0")
    return re.fullmatch(".+".join(map(re.escape, between_secrets)), given, re.DOTALL) is not None
