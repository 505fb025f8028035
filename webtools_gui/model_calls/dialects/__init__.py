"""The model APIs whose calls are known, by their path and body."""

import re

from webtools_gui.model_calls.dialects.bedrock import Converse, Invoke
from webtools_gui.model_calls.dialects.browser_use import BrowserUse
from webtools_gui.model_calls.dialects.chat import Chat, Completions
from webtools_gui.model_calls.dialects.dialect import Dialect, Json
from webtools_gui.model_calls.dialects.gemini import Gemini
from webtools_gui.model_calls.dialects.interactions import Interactions
from webtools_gui.model_calls.dialects.messages import Messages
from webtools_gui.model_calls.dialects.ollama import Ollama
from webtools_gui.model_calls.dialects.other import Other
from webtools_gui.model_calls.dialects.responses import Responses

_DIALECTS = (
    *(BrowserUse(), Chat(), Completions(), Responses(), Messages(), Gemini(), Interactions(), Ollama()),
    *(Converse(), Invoke(), Other()),
)
MODEL_PATH = "|".join(f"(?:{dialect.path})/?$" for dialect in _DIALECTS)
"""Matches the path of every model call, in Python or JavaScript."""
SOCKET_PATH = r"/(?:responses|realtime|interactions)/?$|BidiGenerate\w+$"
"""The same for a WebSocket to a model."""


def dialect_of(path: str, request: Json) -> Dialect | None:
    """Return None if the request is no model call, such as a survey's POST to `/responses`."""
    at_path = (each for each in _DIALECTS if re.search(f"(?:{each.path})/?$", path))
    return next((each for each in at_path if each.recognises(request, path)), None)
