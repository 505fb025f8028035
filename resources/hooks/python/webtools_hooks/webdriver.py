"""Leads Selenium's commands to a driver on this computer through the gateway."""

from __future__ import annotations

import functools
import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from webtools_hooks.callers import caller
from webtools_hooks.gateway import SETTINGS

_SESSION_PATH = re.compile(SETTINGS["webdriver_path"])


def patch_connection(module: Any) -> None:
    send = module.RemoteConnection._request

    @functools.wraps(send)
    def request(connection: Any, method: str, url: str, *rest: Any, **options: Any) -> Any:
        parts = urlsplit(url)
        is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
        if is_local and _SESSION_PATH.match(parts.path) and not getattr(connection, "_proxy_url", None):
            query = urlencode({"to": url, "caller": caller()}, doseq=True)
            url = f"{SETTINGS['url'].replace('ws', 'http', 1)}/webdriver?{query}"
        return send(connection, method, url, *rest, **options)

    module.RemoteConnection._request = request
