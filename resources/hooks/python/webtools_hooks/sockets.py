"""WebSockets: one to a browser goes through the gateway, and one to a model is copied or replayed."""

from __future__ import annotations

import functools
import inspect
import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from webtools_hooks.callers import caller
from webtools_hooks.calls import Call
from webtools_hooks.gateway import SETTINGS, is_replaying

_MODEL_PATH = re.compile(SETTINGS["model_socket_path"])
_DATA_OPCODES = (0, 1, 2)


def patch_cdp_use(module: Any) -> None:
    _redirect(module.CDPClient, "__init__", "url", always_browser=True)


def patch_asyncio_client(module: Any) -> None:
    _redirect(module.connect, "__init__", "uri")


def patch_legacy_client(module: Any) -> None:
    _redirect(module.Connect, "__init__", "uri")


def patch_sync_client(module: Any) -> None:
    if hasattr(module, "reconnect"):  # From version 17.1, `connect` makes one of these.
        _redirect(module.reconnect, "__init__", "uri")
    else:
        _redirect(module, "connect", "uri", position=0)


def patch_websocket_client(module: Any) -> None:
    _redirect(module.WebSocket, "connect", "url")


def patch_protocol(module: Any) -> None:
    """Copy a model's messages in the part of `websockets` that its asyncio and sync clients share."""
    protocol = module.ClientProtocol
    send_request, send_frame, receive_frame = protocol.send_request, protocol.send_frame, protocol.recv_frame

    def open_call(self: Any, request: Any) -> None:
        uri = vars(self).get("uri") or self.wsuri
        if _is_models(url := f"{'wss' if uri.secure else 'ws'}://{uri.host}:{uri.port}{uri.path}"):
            refuse_in_replay(url)
            self._webtools_call = Call(url, request.headers.raw_items(), is_socket=True)
        send_request(self, request)

    def copy(self: Any, frame: Any, kind: bytes) -> None:
        if (call := vars(self).get("_webtools_call")) and frame.opcode in _DATA_OPCODES:
            call.send(kind if frame.fin else kind.lower(), bytes(frame.data))
        elif call and frame.opcode == 8:
            call.end("closed" if kind == b"S" else "error", "the server closed it")

    def send(self: Any, frame: Any) -> None:
        copy(self, frame, b"S")
        send_frame(self, frame)

    def receive(self: Any, frame: Any) -> None:
        copy(self, frame, b"R")
        receive_frame(self, frame)

    protocol.send_request, protocol.send_frame, protocol.recv_frame = open_call, send, receive


def refuse_in_replay(url: str) -> None:
    """For a client whose socket was not led to the gateway. A replay must not reach the model through it."""
    if is_replaying() and _is_models(url):
        raise ConnectionRefusedError("WebTools: a replay has no replies for this client's WebSocket")


def _is_models(url: str) -> bool:
    return bool(_MODEL_PATH.search(urlsplit(url).path)) and not url.startswith(SETTINGS["url"])


def _redirect(owner: Any, name: str, keyword: str, position: int = 1, always_browser: bool = False) -> None:
    """Have a function that connects to a WebSocket go to the gateway where it must."""
    original = getattr(owner, name)
    takes_proxy = "proxy" in inspect.signature(original).parameters

    def redirected(url: str) -> str:
        if url.startswith(SETTINGS["url"]):
            return url
        if always_browser or re.search("/devtools/(browser|page)", url):
            return f"{SETTINGS['url']}/devtools?{urlencode({'to': url, 'caller': caller()}, doseq=True)}"
        if _is_models(url) and is_replaying():
            return f"{SETTINGS['url']}/sockets?{urlencode({'path': urlsplit(url).path})}"
        return url

    @functools.wraps(original)
    def connect(*arguments: Any, **options: Any) -> Any:
        given = list(arguments)
        holder, key = (options, keyword) if keyword in options else (given, position)
        url = redirected(str(holder[key]))  # type: ignore[index]
        if url.startswith(SETTINGS["url"]):
            holder[key] = url  # type: ignore[index]
            # The gateway is on loopback: the program's proxy and certificates are not for it.
            options = {key: value for key, value in options.items() if key not in ("ssl", "server_hostname")}
            options |= {"proxy": None} if takes_proxy else {}
        return original(*given, **options)

    setattr(owner, name, connect)
