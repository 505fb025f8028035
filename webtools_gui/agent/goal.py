"""Keeping a password that was written into a goal out of stores and prompts."""

import re

from webtools_gui.model.placeholders import SECRET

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


def is_same_goal(stored: str, given: str) -> bool:
    """Whether two goals are equal, but for the secrets that were taken out of the stored one."""
    between_secrets = SECRET.sub("\0", stored).split("\0")
    return re.fullmatch(".+".join(map(re.escape, between_secrets)), given, re.DOTALL) is not None
