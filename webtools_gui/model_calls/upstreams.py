"""Where a program's SDKs would send their calls, and the variables that send them to the relay instead."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from dotenv import dotenv_values

_OLLAMA_PORT = 11434


class Upstream(NamedTuple):
    variables: tuple[str, ...]
    usual_url: str
    key_variable: str | None = None


UPSTREAMS = {
    "openai": Upstream(("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": Upstream(("ANTHROPIC_BASE_URL",), "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "google": Upstream(
        ("GOOGLE_GEMINI_BASE_URL",), "https://generativelanguage.googleapis.com", "GOOGLE_API_KEY"
    ),
    "ollama": Upstream(("OLLAMA_HOST",), f"http://127.0.0.1:{_OLLAMA_PORT}"),
}


def settings_of(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    """A program's `.env` never replaces a variable that is set, as ours will be.

    So we read it in its place.
    """
    files = (parent / ".env" for parent in (folder, *folder.parents))
    found = next((file for file in files if file.is_file()), None)
    written = dotenv_values(found, encoding="utf-8-sig") if found else {}
    return {name: value for name, value in {**written, **environment}.items() if value}


def upstream_urls(settings: Mapping[str, str]) -> dict[str, str]:
    urls = {}
    for name, upstream in UPSTREAMS.items():
        url = next((settings[each] for each in upstream.variables if each in settings), upstream.usual_url)
        if "://" not in url:  # Ollama takes a bare host.
            parts = urlsplit(f"//{url}")
            url = f"http://{parts.netloc}{'' if parts.port else f':{_OLLAMA_PORT}'}{parts.path}"
        urls[name] = url.rstrip("/")
    return urls


def relay_variables(relay_url: str) -> dict[str, str]:
    return {
        each: f"{relay_url}/{name}" for name, upstream in UPSTREAMS.items() for each in upstream.variables
    }


def stand_in_keys(settings: Mapping[str, str]) -> dict[str, str]:
    """An SDK does not start without a key, though a replay needs none."""
    wanted = (upstream.key_variable for upstream in UPSTREAMS.values())
    return {name: "replayed" for name in wanted if name and name not in settings}
