"""Say in plain words why a request failed, and what can be done about it."""

import re

from pydantic_ai import exceptions as errors

from webtools_gui.brains.llm.attempt import ModelQuery, OutputMode, Recovery
from webtools_gui.model.text import shorten

_TOO_LONG = re.compile(r"context (size|length|window|limit)|prompt is too long|too many tokens", re.I)
_OVER_THE_RATE = re.compile(r"request too large", re.I)
"""OpenAI's 429 for a request that no wait would let through."""
_OUTPUT = re.compile(r"response_format|schema|grammar|\btools?\b|tool_choice|function.call", re.I)
_NO_ROUTE = re.compile(r"no endpoints found (that|matching)", re.I)
"""OpenRouter's 404 for a model that exists, but not with what the request asks of it."""
_UNION = re.compile(r"anyOf.*top.level|top.level.*anyOf", re.I)
_IMAGE = re.compile(r"\bimages?\b|image_url|multi-?modal|\bvision\b|content`?'? must be a string", re.I)
_LIMIT = re.compile(r"max_(completion_|new_|output_)?tokens|in the (completion|output)|output tokens", re.I)
_UNKNOWN_KEY = re.compile(r"extra_forbidden|un(supported|recognized|known)|not (supported|permitted)", re.I)
_BAD_SHAPE_CODES = ("tool_use_failed", "json_validate_failed", "output_parse_failed")
"""Groq's, for what the model wrote."""
_WRONG_KEY = re.compile(r"api key (is )?(not valid|invalid|expired)", re.I)


def explain_error(
    error: Exception, question: ModelQuery, model: str, server: str, key_variable: str | None
) -> tuple[Recovery, str]:
    if isinstance(error, TimeoutError | errors.ModelTimeoutError | errors.ModelRequestTimeout):
        return Recovery.PASSING, f"Timeout: {server} did not answer in time"
    if isinstance(error, errors.ModelHTTPError):
        return _diagnose_status(error, question, model, server, key_variable)
    said = shorten(str(error), 300)
    if isinstance(error, errors.ModelConnectionError):
        return Recovery.PASSING, f"Cannot reach {server}: {said}"
    if isinstance(error, errors.ModelContextWindowExceededError):
        return Recovery.TOO_LONG, said
    if isinstance(error, errors.ModelFeatureUnsupportedError) and error.feature == "image_input":
        return Recovery.IMAGE_REFUSED, f"{model} does not take images"
    if isinstance(error, errors.ModelRequestRejectedError) and _OUTPUT.search(said):
        return Recovery.OUTPUT_REFUSED, said
    if isinstance(error, errors.ModelAPIError) and not isinstance(error, errors.ModelRequestRejectedError):
        return Recovery.PASSING, f"The reply of {server} cannot be used: {said}"
    if isinstance(error, errors.UnexpectedModelBehavior):
        return Recovery.BAD_ANSWER, said
    return Recovery.FATAL, f"{model} failed: {type(error).__name__}: {said}"


def _diagnose_status(
    error: errors.ModelHTTPError, question: ModelQuery, model: str, server: str, key_variable: str | None
) -> tuple[Recovery, str]:
    status, message = error.status_code, _message_of(error.body)
    said = f"HTTP {status}: {shorten(message, 300)}" if message else f"HTTP {status}"
    if (
        status in (401, 403)
        or isinstance(error, errors.ModelAuthenticationError)
        or _WRONG_KEY.search(message)
    ):
        advice = f" Check {key_variable}." if key_variable else ""
        return Recovery.FATAL, f"The API key was refused by {server}.{advice} ({said})"
    if _details_of(error.body).get("code") in _BAD_SHAPE_CODES:
        return Recovery.BAD_SHAPE, f"The answer does not have the shape that was asked for ({said})"
    if status in (400, 404, 415, 422, 500, 501) and (
        # A model may be called llama3-tool-use or llava-vision, and the message may repeat that.
        refusal := _refusal_in(_without_name(message, model), question, model, server)
    ):
        return refusal[0], f"{refusal[1]} ({said})"
    if status == 404 and _NO_ROUTE.search(message):
        return Recovery.FATAL, f"{server} has no provider of {model} for this request ({said})"
    if status == 404 or isinstance(error, errors.ModelNotFoundError):
        return (
            Recovery.FATAL,
            f"The model {model} was not found at {server}. Check its name and URL. ({said})",
        )
    if status == 402 or isinstance(error, errors.ModelQuotaExceededError):
        return Recovery.FATAL, f"The account at {server} has no credit or quota left. ({said})"
    if status == 429 and _OVER_THE_RATE.search(message):
        return Recovery.TOO_LONG, f"The prompt is more than the account may send in a minute ({said})"
    if status in (408, 409, 429):
        return Recovery.PASSING, f"{server} is busy ({said})"
    if (
        status == 413
        or isinstance(error, errors.ModelContextWindowExceededError)
        or _TOO_LONG.search(message)
    ):
        return Recovery.TOO_LONG, f"The prompt is too long for {model} ({said})"
    if status >= 500 and status != 501:
        return Recovery.PASSING, f"{server} failed ({said})"
    return Recovery.FATAL, f"{server} refused the request ({said})"


def _refusal_in(message: str, question: ModelQuery, model: str, server: str) -> tuple[Recovery, str] | None:
    """The part of the request that the server objects to, if the request can do without it."""
    if question.max_tokens and _LIMIT.search(message):
        if _UNKNOWN_KEY.search(message):
            return Recovery.LIMIT_MISNAMED, f"{server} does not take the answer's limit under this key"
        return Recovery.LIMIT_REFUSED, f"{model} has no room for an answer of {question.max_tokens:,} tokens"
    if _TOO_LONG.search(message):
        return None
    # The refusal of a schema may quote a record's field that is called image.
    if (question.screenshot or question.images) and _IMAGE.search(message) and "schema" not in message:
        return Recovery.IMAGE_REFUSED, f"{model} does not take images at {server}"
    if question.output is OutputMode.SCHEMA and _UNION.search(message):
        return Recovery.UNION_REFUSED, f"{server} does not take this form of schema"
    asks_for_shape = question.is_foreign or question.output is not OutputMode.TEXT
    if asks_for_shape and (_OUTPUT.search(message) or "requested parameters" in message):
        return Recovery.OUTPUT_REFUSED, f"{server} does not offer this kind of output"
    return None


def _without_name(message: str, model: str) -> str:
    names = "|".join(map(re.escape, model.split(":")))
    return re.sub(rf"(?<!\w)({names})(?!\w)", "", message)


def failed_answer_in(error: Exception) -> str:
    """What the model wrote, if the server refused to pass it on but quotes it."""
    return str(_details_of(getattr(error, "body", None)).get("failed_generation") or "")


def _details_of(body: object) -> dict[str, object]:
    details = body.get("error", body) if isinstance(body, dict) else None
    return details if isinstance(details, dict) else {}


def _message_of(body: object) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")
