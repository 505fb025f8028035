"""Which addresses a session may open."""

import re
from collections.abc import Sequence
from urllib.parse import urljoin, urlsplit

from webtools_gui.browser.failures import OperationError
from webtools_gui.model.text import quote, shorten

BLANK = "about:blank"

_LOCAL_HOST = re.compile(r"(localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)", re.IGNORECASE)
_HOST = re.compile(r"([\w-]+(\.[\w-]+)+(:\d+)?|(?!javascript:|tel:)[\w-]+:\d+)([/?#]|$)")
_INTERNAL = re.compile(r"(file|chrome[\w-]*|edge|devtools|view-source|filesystem):|about:(?!blank|srcdoc)")


def address_of(typed: str, current: str, allowed_hosts: Sequence[str] | None) -> str:
    """The URL that an address bar would make of `typed`, if the session may open it."""
    url = typed.strip()
    if url == BLANK:
        return url
    try:
        if _LOCAL_HOST.match(url) and not url.startswith("."):
            url = f"http://{url}"
        elif _HOST.match(url) and not re.match(r"[^/]*\.(html?|php|aspx?)\b", url):
            url = f"https://{url}"
        elif current.startswith("http") and " " not in url.partition("/")[0]:
            url = urljoin(current, url)
        scheme = urlsplit(url).scheme
        if scheme and scheme not in ("http", "https"):
            raise OperationError(f"Only http and https addresses may be opened, not {scheme}:")
        if not urlsplit(url).hostname:
            raise ValueError(url)
        if objection := objection_to(url, allowed_hosts):
            raise OperationError(objection)
    except ValueError:
        raise OperationError(f"{quote(shorten(typed, 200))} is not a valid URL") from None
    return url


def objection_to(url: str, allowed_hosts: Sequence[str] | None) -> str | None:
    """Why a page may not take the browser to `url`, if it may not."""
    if internal := _INTERNAL.match(url):
        return f"Only http and https addresses may be opened, not {internal[0]}"
    if allowed_hosts is None or not url.startswith(("http:", "https:")):
        return None
    address = urlsplit(url)
    host, port = (
        (address.hostname or "").rstrip("."),
        address.port or {"http": 80, "https": 443}[address.scheme],
    )
    if any(_covers(entry, host, port) for entry in allowed_hosts):
        return None
    return f"Blocked: {host} is not one of the allowed hosts ({', '.join(allowed_hosts)})"


def _covers(entry: str, host: str, port: int) -> bool:
    allowed = urlsplit(entry.strip() if "//" in entry else f"//{entry.strip()}")
    name = allowed.hostname or ""
    matches = host.endswith(name[1:]) if name.startswith("*.") else host == name
    return matches and allowed.port in (None, port)
