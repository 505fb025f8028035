"""The environment variables in which the providers' SDKs look for their address and their key."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from webtools_gui.brains.prices import OLLAMA_PORT


class Provider(NamedTuple):
    url_variables: tuple[str, ...]
    usual_url: str


PROVIDERS = {
    "openai": Provider(("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1"),
    "anthropic": Provider(("ANTHROPIC_BASE_URL",), "https://api.anthropic.com"),
    "google": Provider(("GOOGLE_GEMINI_BASE_URL",), "https://generativelanguage.googleapis.com"),
    "ollama": Provider(("OLLAMA_HOST",), f"http://127.0.0.1:{OLLAMA_PORT}"),
}
"""Those that the relay serves."""

_OPENAI = ("OPENAI_API_KEY",)
_GOOGLE = ("GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY")
_KEYS = {
    **dict.fromkeys(("chat", "completions", "responses", "other"), _OPENAI),
    **dict.fromkeys(("gemini", "interactions"), _GOOGLE),
    "messages": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "browser-use": ("BROWSER_USE_API_KEY",),
    "azure": ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_KEY", "AZURE_OPENAI_AD_TOKEN"),
}
"""By API: the variable that stands in for a key, and the others that would do.

Amazon's would outrank the user's own profile, and for every service.
"""


def named_upstreams(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the address of each provider for which the user has set one."""
    urls = {}
    for name, provider in PROVIDERS.items():
        if url := next(filter(None, map(environment.get, provider.url_variables)), None):
            if "://" not in url:  # Ollama takes a bare host.
                parts = urlsplit(f"//{url}")
                url = f"http://{parts.netloc}{'' if parts.port else f':{OLLAMA_PORT}'}{parts.path}"
            urls[name] = url.rstrip("/")
    return urls


def relay_variables(relay_url: str, providers: Iterable[str]) -> dict[str, str]:
    return {each: f"{relay_url}/{name}" for name in providers for each in PROVIDERS[name].url_variables}


def stand_in_keys(apis: Iterable[str], environment: Mapping[str, str]) -> dict[str, str]:
    """An SDK does not start without a key, though a replay sends none."""
    wanted = (_KEYS[api] for api in apis if api in _KEYS)
    return {names[0]: "replayed" for names in wanted if not any(map(environment.get, names))}
