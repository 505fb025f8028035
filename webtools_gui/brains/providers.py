"""The providers of models, and their keys."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from webtools_gui.model.errors import BrainError

_KEYRING_SERVICE = "webtools-gui"


@dataclass(frozen=True)
class Provider:
    """A provider of models. A model is named `id:name`, such as `openai:gpt-6.1-sol`."""

    id: str
    title: str
    key_variable: str
    example: str
    """The name of one of its models, without the id."""
    needs_url: bool = False
    needs_key: bool = True
    other_key_variable: str = ""


COMPATIBLE = Provider(
    "openai-compatible",
    "OpenAI-compatible server",
    "OPENAI_COMPATIBLE_API_KEY",
    "model",
    needs_url=True,
    needs_key=False,
)
PROVIDERS = {
    provider.id: provider
    for provider in (
        Provider("openai", "OpenAI", "OPENAI_API_KEY", "gpt-6.1-sol"),
        Provider("anthropic", "Anthropic", "ANTHROPIC_API_KEY", "claude-sonnet-5-5"),
        Provider(
            "google", "Google", "GOOGLE_API_KEY", "gemini-3.8-flash", other_key_variable="GEMINI_API_KEY"
        ),
        Provider("azure", "Azure OpenAI", "AZURE_OPENAI_API_KEY", "my-deployment", needs_url=True),
        Provider("ollama", "Ollama", "OLLAMA_API_KEY", "qwen3", needs_key=False),
        COMPATIBLE,
    )
}
_OTHER_IDS = {"openai-chat": "openai", "openai-responses": "openai", "google-gla": "google"}


def split_name(model: str, url: str | None) -> tuple[Provider | None, str]:
    """The provider and its own name for the model. With no provider, pydantic-ai may know the name."""
    prefix, colon, name = model.partition(":")
    if colon and (provider := PROVIDERS.get(_OTHER_IDS.get(prefix.lower(), prefix.lower()))):
        return provider, name
    return COMPATIBLE if url else None, model


def has_provider(model: str, url: str | None) -> bool:
    """Return whether we or pydantic-ai can tell from these who serves the model."""
    if split_name(model, url)[0] or model == "test":
        return True
    from pydantic_ai.providers import infer_provider_class  # slow to import, and seldom needed

    try:
        infer_provider_class(model.partition(":")[0])
    except ValueError:
        return False
    except ImportError:
        pass  # It is known, and connecting says what to install.
    return ":" in model


def check_url(url: str) -> None:
    """Refuse what is no address, and an address with a key in it, since a run stores its address."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise BrainError("The model's URL must be like http://localhost:8080/v1")
    if "@" in parts.netloc or parts.query:
        raise BrainError("The model's URL cannot hold a password or a query. Keys come from the environment.")


def find_key(provider: Provider) -> str | None:
    """Return the provider's key. From the environment, else from the keyring, which may block."""
    import keyring

    key = os.environ.get(provider.key_variable) or os.environ.get(provider.other_key_variable)
    try:
        key = key or keyring.get_password(_KEYRING_SERVICE, provider.key_variable)
    except keyring.errors.KeyringError:
        return None
    return (key or "").strip() or None


def save_key(provider_id: str, key: str) -> None:
    """Keep a key in the system's keyring."""
    import keyring

    variable = PROVIDERS[provider_id].key_variable
    try:
        keyring.set_password(_KEYRING_SERVICE, variable, key.strip())
    except keyring.errors.KeyringError:
        raise BrainError(f"The system's keyring is missing or locked. Set {variable} instead.") from None
