"""What a diagnosis is made of."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

_ELEMENT_NUMBER = re.compile(r", element \[\d+\]|\[\d+\] (?=[\w-]+(?:\[\w+\])?(?::| \"))")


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
    UNANSWERED_REQUEST = "unanswered_request"
    WRONG_ROW = "wrong_twin"
    LOGIN_WALL = "login_wall"
    CAPTCHA = "captcha"
    PROMPT_CUT = "prompt_cut"
    REFUSED_REPLY = "refused_reply"
    VALUE_NOT_ON_PAGE = "value_not_on_page"
    REFUSED_FORM = "refused_form"
    UNSENT_FORM = "unsent_form"
    NO_BUTTON = "no_button"
    UNSEEN_ERROR = "unseen_error"
    FALSE_CLAIM = "false_claim"
    GAVE_UP = "gave_up"
    UNFINISHED = "unfinished"
    NO_BROWSER = "no_browser"

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Detail:
    """Something that was seen on a finding's rebuilt page."""

    text: str
    locator: str = ""
    """Code that matches the element of which it tells, and no other, on that page."""

    @property
    def without_indexes(self) -> str:
        return re.sub(r"^\[\d+\] ", "", self.text)


@dataclass(frozen=True)
class Finding:
    """Something that went wrong, in plain words."""

    kind: FindingKind
    message: str
    steps: tuple[int, ...]
    """The steps that show it. The first is where to look, and where to fork. It is 0 in a run with none."""
    element: int | None = None
    """The index of the element to which it points, in the page of its first step."""
    is_after: bool = False
    """Whether that is the page after the step, and not the one on which the step was decided."""
    details: tuple[Detail, ...] = ()
    lead: str = field(default="", compare=False, repr=False)
    """For a failed locator, what its message says before it names any element."""

    @property
    def without_indexes(self) -> str:
        """The message for a reader who sees another page, where an index means something else."""
        return _ELEMENT_NUMBER.sub("", self.message)
