"""The errors that a framework gives its model, in the prompt after a reply."""

import re

from webtools_gui.model.model_call import Prompt
from webtools_gui.model.prompting.model_reply import TOOLS
from webtools_gui.model.text import shorten
from webtools_gui.turns.messages import incoming, since_last_reply, unwrapped
from webtools_gui.turns.replies import Said

_WRONG_FORMAT = "Agent failed to output in the right format."
_FAILED_RESULT = re.compile(
    r"(?i)(?:element (?:with )?index \d+ (?:not available|does not exist)|error\b|failed\b|cannot\b"
    r"|could not\b|invalid\b|unsupported\b|(?:\w+ ){1,3}(?:failed|error|timed out)\b|\w+(?:error|exception):"
    r"|file path .* is not available|text '.*' not found)"
)
_TOOL_ERROR = re.compile(
    r"^(?:### Error\n+|✗ |(?=\w*(?:Error|Exception)\b[: ]|MCP error|Unknown ref))(.+)", re.M
)


def answers_a_reply(prompt: Prompt) -> bool:
    """Whether it is an agent's next turn, and no side call such as one that extracts or judges."""
    is_conversation = any(part.name in (TOOLS, "assistant", "tool") for part in prompt.parts)
    return is_conversation or any("<agent_history>" in part.text for part in incoming(prompt))


def error_after(said: Said, following: Prompt) -> str:
    """Return what went wrong with a reply, as the next prompt tells it, or an empty text."""
    for part in incoming(following):
        if history := part.text.partition("<agent_history>\n")[2].partition("</agent_history>")[0]:
            return _in_history(said, re.split(r"<step\w*>\n", history)[-1])
    if not (said.actions or said.numbers):
        return ""
    results = (unwrapped(part.text) for part in since_last_reply(following))
    return _joined([found[1] for result in results for found in _TOOL_ERROR.finditer(result)])


def _in_history(said: Said, last_step: str) -> str:
    if _WRONG_FORMAT in last_step:
        return _WRONG_FORMAT
    thoughts, _, results = f"\n{last_step}".partition("\nResult\n")
    if said.reason.partition("\n")[0] not in thoughts:  # The reply never reached the history.
        return ""
    return _joined([line for line in results.split("\n") if _FAILED_RESULT.match(line)])


def _joined(errors: list[str]) -> str:
    return shorten(" ".join(dict.fromkeys(errors)), 600)
