"""Say in plain words why a request failed, and what can be done about it."""

import re

from pydantic_ai import exceptions as errors

from webtools_gui.brains.llm.attempt import Fault
from webtools_gui.model.text import shorten

_TOO_LONG = re.compile(r"context (size|length|window)|prompt is too long|too many tokens", re.I)
_OVER_THE_RATE = re.compile(r"request too large", re.I)
"""OpenAI's 429 for a request that no wait would let through."""
_OUTPUT = re.compile(r"response_format|schema|grammar|\btools?\b|tool_choice|function.call", re.I)
_WRONG_KEY = re.compile(r"api key (is )?(not valid|invalid|expired)", re.I)


def diagnose(error: Exception, model: str, server: str, key_variable: str | None) -> tuple[Fault, str]:
    if isinstance(error, TimeoutError | errors.ModelTimeoutError | errors.ModelRequestTimeout):
        return Fault.PASSING, f"Timeout: {server} did not answer in time"
    if isinstance(error, errors.ModelHTTPError):
        return _diagnose_status(error, model, server, key_variable)
    said = shorten(str(error), 300)
    if isinstance(error, errors.ModelConnectionError):
        return Fault.PASSING, f"Cannot reach {server}: {said}"
    if isinstance(error, errors.ModelContextWindowExceededError):
        return Fault.TOO_LONG, said
    if isinstance(error, errors.ModelRequestRejectedError) and _OUTPUT.search(said):
        return Fault.OUTPUT_REFUSED, said
    if isinstance(error, errors.ModelAPIError) and not isinstance(error, errors.ModelRequestRejectedError):
        return Fault.PASSING, f"The reply of {server} cannot be used: {said}"
    if isinstance(error, errors.UnexpectedModelBehavior):
        return Fault.BAD_ANSWER, said
    return Fault.FATAL, f"{model} failed: {type(error).__name__}: {said}"


def _diagnose_status(
    error: errors.ModelHTTPError, model: str, server: str, key_variable: str | None
) -> tuple[Fault, str]:
    status, message = error.status_code, _message_of(error.body)
    said = f"HTTP {status}: {shorten(message, 300)}" if message else f"HTTP {status}"
    if (
        status in (401, 403)
        or isinstance(error, errors.ModelAuthenticationError)
        or _WRONG_KEY.search(message)
    ):
        advice = f" Check {key_variable}." if key_variable else ""
        return Fault.FATAL, f"The API key was refused by {server}.{advice} ({said})"
    if status == 404 or isinstance(error, errors.ModelNotFoundError):
        return Fault.FATAL, f"The model {model} was not found at {server}. Check its name and URL. ({said})"
    if status == 402 or isinstance(error, errors.ModelQuotaExceededError):
        return Fault.FATAL, f"The account at {server} has no credit or quota left. ({said})"
    if status == 429 and _OVER_THE_RATE.search(message):
        return Fault.TOO_LONG, f"The prompt is more than the account may send in a minute ({said})"
    if status in (408, 409, 429):
        return Fault.PASSING, f"{server} is busy ({said})"
    if (
        status == 413
        or isinstance(error, errors.ModelContextWindowExceededError)
        or _TOO_LONG.search(message)
    ):
        return Fault.TOO_LONG, f"The prompt is too long for {model} ({said})"
    if _OUTPUT.search(message):
        return Fault.OUTPUT_REFUSED, f"{server} does not offer this kind of output ({said})"
    if status >= 500:
        return Fault.PASSING, f"{server} failed ({said})"
    return Fault.FATAL, f"{server} refused the request ({said})"


def _message_of(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")
