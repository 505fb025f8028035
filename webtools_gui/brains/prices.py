"""What a model call costs."""

import ipaddress
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

OLLAMA_PORT = 11434

_NEVER_LOCAL = ("openai", "anthropic", "google", "x-ai")
"""Makers whose models cannot be downloaded, so that a local address for one is a gateway."""
_OPEN_FAMILIES = ("oss", "gemma")
_OLLAMA_PATHS = ("/api/chat", "/api/generate", "/api/embed", "/api/embeddings")
_BEDROCK = "https://bedrock-runtime.us-east-1.amazonaws.com"


class Tokens(NamedTuple):
    asked: int
    """Those read from a cache and written to it among them."""
    answered: int
    cache_read: int = 0
    cache_written: int = 0
    cached_for_an_hour: int = 0
    """Of those written."""


def cost_of(model: str, tokens: Tokens, url: str | None = None) -> float | None:
    """Return US dollars, or None for a model that runs locally or whose price is not known."""
    import genai_prices  # slow to import

    if not any(tokens) or _is_ollama(url or ""):
        return None
    usage = genai_prices.Usage(
        input_tokens=tokens.asked,
        output_tokens=tokens.answered,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_written,
        cache_write_1h_tokens=tokens.cached_for_an_hour,
    )
    # The host's own price comes first. Failing that it is a gateway, and the maker's price is the best guess.
    hosts = [url, *([_BEDROCK] if "anthropic." in model else [])]
    for name, host in [*((model, host) for host in hosts), (model.rpartition("/")[2], None)]:
        with suppress(LookupError, ValueError):
            price = genai_prices.calc_price(usage, name, provider_api_url=host)
            is_closed = price.provider.id in _NEVER_LOCAL and not any(each in name for each in _OPEN_FAMILIES)
            return float(price.total_price) if is_closed or host or not _is_local(url or "") else None
    return None


def _is_ollama(url: str) -> bool:
    parts = urlsplit(url)
    return parts.port == OLLAMA_PORT or (_is_local(url) and parts.path.endswith(_OLLAMA_PATHS))


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith((".local", ".localhost", ".internal")))
