"""Whether a line of a page reads as an error. It goes by English words."""

import re

_LONGEST = 240
_ERROR = re.compile(
    r"^\W*(an? )?(error|failed|sorry|oops|invalid)\b(?!s? (log|report|page|handl|code))|\w+Error\b"
    r"|\b(is|are) (required|invalid|incorrect|mandatory|missing|too (short|long|common|large|weak))"
    r"|\b(was|were|has been|is|payment|card|request|access|permission) (declined|refused|rejected|denied)"
    r"|\b(could|can) ?(not|n['’]t) be\b|\b(unable|failed) to\b|\b(has|have|payment|login|upload|save) failed"
    r"|\bnot (an? )?(valid|allowed|permitted|available|supplied|saved|sent|accepted)\b"
    r"|\b(enter|select|provide|choose) an? valid\b|\bplease (correct|fix|try again)\b"
    r"|\balready (exists|taken|in use|registered|booked)|\b(do|does|did) ?(not|n['’]t) match"
    r"|\b(went wrong|errors? occurred|was an? (error|problem)|due to errors|has expired|unavailable)\b"
    r"|\bdo not have permission|\bno \w+ (is |are )?(left|available)\b"
    r"|\bwe (could|can) ?(not|n?['’]t)\b|\btry again\b"
    r"|\b(sold out|out of stock|fully booked)\b",
    re.IGNORECASE,
)
_ADVICE = re.compile(r"\b(if|when|unless)\b|\bfields (\w+ ){0,4}are required|cannot be undone", re.IGNORECASE)
_NEGATIVE = re.compile(
    r"\b(no|not|cannot|must|only|too|never|taken|full|closed|wrong|needs?|exceeds?|least)\b|n['’]t\b"
    r"|\bplease\b(?! (feel free|wait))",
    re.IGNORECASE,
)
_DEMAND = re.compile(
    r"\b(must|needs? to|ha(ve|s) to|wrong|incorrect|at (least|most)|too (many|few|small|low|high|early|late)"
    r"|please (accept|agree|enter|select|choose|fill|provide|tick|complete))\b",
    re.IGNORECASE,
)
_NEXT_STEP = re.compile(r"\b(approv|moderat|review|confirm|verif|activat|next|another|now\b)", re.IGNORECASE)
_GOOD_NEWS = re.compile(
    r"success|\b(saved|added|created|updated|changed|sent|thanks?|welcome|results?|matches|found)\b",
    re.IGNORECASE,
)


def reads_as_error(line: str) -> bool:
    """A long line counts only by its first sentence."""
    words = line if len(line) <= _LONGEST else line[: _LONGEST + 1].partition(". ")[0]
    return len(words) <= _LONGEST and bool(_ERROR.search(words)) and not _ADVICE.search(words)


def may_be_refusal(line: str, *, is_kept: bool) -> bool:
    """Return whether a new line on a form that came back says that something is amiss.

    A form that is not kept filled in may have been accepted, so there only a plain demand counts.
    """
    if len(line) > _LONGEST or _GOOD_NEWS.search(line):
        return False
    return bool(
        (is_kept and _NEGATIVE.search(line)) or (_DEMAND.search(line) and not _NEXT_STEP.search(line))
    )
