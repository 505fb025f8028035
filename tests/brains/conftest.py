import pytest

import webtools_gui as w
from tests.support.asking import KEY, PAGE
from tests.support.model_server import ModelServer
from webtools_gui.brains.providers import PROVIDERS


@pytest.fixture
def keys(monkeypatch):
    for name in ("OPENAI_BASE_URL", "GEMINI_API_KEY", "OPENAI_API_VERSION", "AZURE_OPENAI_ENDPOINT"):
        monkeypatch.delenv(name, raising=False)
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.key_variable, KEY)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def calls():
    return []


@pytest.fixture
def state(calls):
    return w.AgentState(goal="buy a lamp", step=1, snapshot=PAGE, report_call=calls.append)
