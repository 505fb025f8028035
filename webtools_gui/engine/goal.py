"""Keeping a password that was written into a goal out of stores and prompts."""

import asyncio
import re

from webtools_gui.browser.session import BrowserSession
from webtools_gui.model.errors import RunError
from webtools_gui.model.placeholders import SECRET
from webtools_gui.runs.journal import Journal

_PASSWORD = re.compile(
    r"""\b(?:password|passphrase|passcode)(?:\s+is\b)?
        (?: \s*[:=]?\s* (?:"([^"]+)" | “([^”]+)” | `([^`]+)`)
          | [\s:=]+ '([^']+)'
          | \s*[:=]\s* (\S+?) (?=[.,;]?(?:\s|$))
          | \s+ (?=\S*[\d_@#$%&*+-])(\S+?) (?=[.,;]?(?:\s|$)) )""",
    re.IGNORECASE | re.VERBOSE,
)


def passwords_in(goal: str) -> list[str]:
    """What follows the word "password": in quotes, after a colon, or holding a digit or a sign."""
    found = (match[match.lastindex or 0] for match in _PASSWORD.finditer(goal))
    return list(dict.fromkeys(text for text in found if "{{" not in text))


def without_passwords(text: str, session: BrowserSession) -> str:
    """Make each password in a goal or a hint a secret of the session, and put its placeholder there."""
    for password in passwords_in(text):
        session.secrets.placeholder_for(password)
    return session.secrets.mask(text)


async def hide_secrets(journal: Journal, session: BrowserSession, given_goal: str = "") -> None:
    """Take the secrets out of a run's header, before a store or a brain sees it."""
    without_passwords(given_goal, session)
    run = journal.run
    missing = await asyncio.to_thread(session.secrets.missing, f"{run.goal} {run.start_url}")
    if missing and not journal.steps:
        raise RunError(f"The secret {missing[0]} has no value: set WEBTOOLS_SECRET_{missing[0].upper()}")
    start_url = run.start_url and session.secrets.mask(run.start_url)
    goal = without_passwords(run.goal, session)
    system_prompt = run.system_prompt and session.secrets.mask(run.system_prompt)
    journal.amend(goal=goal, start_url=start_url, system_prompt=system_prompt)


def is_same_goal(stored: str, given: str) -> bool:
    """Whether two goals are equal, but for the secrets that were taken out of the stored one."""
    between_secrets = SECRET.sub("\0", stored).split("\0")
    return re.fullmatch(".+".join(map(re.escape, between_secrets)), given, re.DOTALL) is not None
