"""The model APIs whose calls are understood. A request to any other passes through unrecorded."""

from webtools_gui.model_calls.dialects.chat import Chat
from webtools_gui.model_calls.dialects.dialect import Dialect
from webtools_gui.model_calls.dialects.gemini import Gemini
from webtools_gui.model_calls.dialects.messages import Messages
from webtools_gui.model_calls.dialects.ollama import Ollama
from webtools_gui.model_calls.dialects.responses import Responses

_DIALECTS = (Chat(), Responses(), Messages(), Gemini(), Ollama())


def dialect_at(path: str) -> Dialect | None:
    return next((dialect for dialect in _DIALECTS if path.endswith(dialect.endings)), None)
