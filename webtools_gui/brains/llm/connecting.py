"""Make a provider's pydantic-ai model, and see the bodies that it sends and receives."""

import os
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model

from webtools_gui.brains.providers import COMPATIBLE, PROVIDERS, Provider, find_key, split_name
from webtools_gui.installation import how_to_add
from webtools_gui.model.errors import ProviderError
from webtools_gui.redaction.masker import Masker

_OLLAMA_URL = "http://localhost:11434/v1"
_AZURE_API_VERSION = "2024-10-21"
_SHORTEST_KEY = 8
"""Anything shorter is a stand-in, such as `none`, and masking it would garble the text."""


@dataclass
class CapturedBodies:
    """The bodies of the latest request and its reply."""

    request: str = ""
    reply: str = ""
    url: str = ""
    keys: frozenset[str] = frozenset()

    def mask(self, text: str) -> str:
        return Masker(dict.fromkeys(self.keys, "[key]"), shortest=_SHORTEST_KEY).mask(text)


current_wire: ContextVar[CapturedBodies | None] = ContextVar("current_wire", default=None)


async def _note_request(request: httpx2.Request) -> None:
    if wire := current_wire.get():
        names = ("authorization", "api-key", "x-api-key", "x-goog-api-key")
        wire.keys = frozenset(request.headers.get(name, "").removeprefix("Bearer ") for name in names)
        wire.url = f"{request.url.scheme}://{request.url.netloc.decode()}"
        wire.request, wire.reply = (await request.aread()).decode(errors="replace"), ""


async def _note_reply(response: httpx2.Response) -> None:
    if wire := current_wire.get():
        await response.aread()
        wire.reply = response.text


def _tap(http: httpx2.AsyncClient) -> None:
    if _note_request not in http.event_hooks["request"]:
        http.event_hooks["request"].append(_note_request)
        http.event_hooks["response"].append(_note_reply)


def connect(model: str | Model, url: str | None, timeout: float) -> tuple[Model, httpx2.AsyncClient | None]:
    """The model, and an HTTP client for the caller to close. It blocks, on imports and the keyring."""
    provider, name = split_name(model, url) if isinstance(model, str) else (None, "")
    if provider is None:
        return _connect_other(model), None
    if not name:
        raise ProviderError(f"The model's name is missing. Write it like {provider.id}:{provider.example}")
    key = find_key(provider)
    if provider.id == "openai":
        url = url or os.environ.get("OPENAI_BASE_URL")
    if not key and provider.needs_key and not (provider.id == "openai" and url):
        raise ProviderError(
            f"There is no key for {provider.title}. Set {provider.key_variable} or save a key."
        )
    if key and not (key.isascii() and key.isprintable()):
        raise ProviderError(f"The key for {provider.title} has a character that no key has. Copy it again.")
    http = httpx2.AsyncClient(timeout=httpx2.Timeout(timeout, connect=10))
    _tap(http)
    try:
        responses = str(model).startswith("openai-responses:") or (
            not url and str(model).startswith("openai:")
        )
        return _build(provider, name, url, key or "no-key", http, responses), http
    except ImportError:
        raise ProviderError(
            f"{provider.title} needs the extra webtools-gui[{provider.id}]. Run: {how_to_add(provider.id)}"
        ) from None
    except UserError as error:
        raise ProviderError(str(error)) from None


def _connect_other(model: str | Model) -> Model:
    try:
        made = infer_model(model)
    except (UserError, ImportError, ValueError) as error:
        names = ", ".join(f"{provider}:NAME" for provider in PROVIDERS if provider != COMPATIBLE.id)
        raise ProviderError(
            f"{str(error).rstrip('.')}. Write {names}, or give the server's URL too."
        ) from None
    # The OpenAI and Anthropic SDKs keep their HTTP client here. Other models are recorded as messages.
    http = getattr(getattr(made, "client", None), "_client", None)
    if isinstance(http, httpx2.AsyncClient):
        _tap(http)
    return made


def _build(
    provider: Provider, name: str, url: str | None, key: str, http: httpx2.AsyncClient, responses: bool
) -> Model:
    if provider.id == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        url = url and url.rstrip("/").removesuffix("/v1")
        anthropic = AnthropicProvider(api_key=key, base_url=url, http_client=http)
        # With a higher limit the SDK streams, and the reply would be kept as a list of events.
        return AnthropicModel(name, provider=anthropic, settings={"max_tokens": 8_000})
    if provider.id == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=url, http_client=http))

    from pydantic_ai.models.ollama import OllamaModel
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.azure import AzureProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if provider.id == "ollama":
        url = url or os.environ.get("OLLAMA_BASE_URL") or _OLLAMA_URL
        url = url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1"
        return OllamaModel(name, provider=OllamaProvider(base_url=url, api_key=key, http_client=http))
    if provider.id == "openai":
        openai = OpenAIProvider(base_url=url, api_key=key, http_client=http)
        # Other servers seldom have the Responses API.
        return (
            OpenAIResponsesModel(name, provider=openai)
            if responses
            else OpenAIChatModel(name, provider=openai)
        )
    if provider.id == "azure":
        url = url or os.environ.get("AZURE_OPENAI_ENDPOINT")
    if not url:
        raise ProviderError(f"{provider.title} needs the server's URL (--model-url).")
    if provider.id == "azure":
        is_versioned = url.rstrip("/").endswith("/v1") or ".models.ai.azure.com" in url
        version = None if is_versioned else os.environ.get("OPENAI_API_VERSION", _AZURE_API_VERSION)
        azure = AzureProvider(azure_endpoint=url, api_version=version, api_key=key, http_client=http)
        return OpenAIChatModel(name, provider=azure)
    # pydantic-ai goes by the model's name, but it is the server that enforces a schema. More servers know
    # max_tokens than its successor, which some ignore.
    profile = OpenAIModelProfile(
        supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False
    )
    server = OpenAICompatibleProvider(
        provider.id, base_url=url, api_key=key, http_client=http, profile=profile
    )
    return OpenAIChatModel(name, provider=server)
