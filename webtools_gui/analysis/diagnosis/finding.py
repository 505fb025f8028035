"""What a diagnosis is made of."""

from dataclasses import dataclass
from enum import StrEnum


class FindingKind(StrEnum):
    LOOP = "loop"
    NO_CHANGE = "no_change"
    CLICKED_NOTHING = "clicked_nothing"
    JUST_MISSED = "just_missed"
    MISSING_INDEX = "missing_index"
    FAILED_STEP = "failed_step"
    NO_MATCH = "no_match"
    SEVERAL_MATCHES = "several_matches"
    PROGRAM_FAILED = "program_failed"
    IN_DOUBT = "in_doubt"
    FAILED_REQUEST = "failed_request"
    WRONG_TWIN = "wrong_twin"
    LOGIN_WALL = "login_wall"
    CAPTCHA = "captcha"
    PROMPT_CUT = "prompt_cut"
    REFUSED_REPLY = "refused_reply"
    VALUE_NOT_ON_PAGE = "value_not_on_page"


@dataclass(frozen=True)
class Finding:
    """Something that went wrong, in plain words."""

    kind: FindingKind
    message: str
    steps: tuple[int, ...]
    """The steps that show it. The first is where to look, and where to fork."""
