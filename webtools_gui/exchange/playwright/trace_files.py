"""The pictures, fonts and style sheets that a trace holds for its pages."""

import asyncio
from collections.abc import Callable
from urllib.parse import urldefrag

from webtools_gui.exchange.playwright.trace_events import Event, Trace
from webtools_gui.model.doings import resolve
from webtools_gui.model.site import MAX_BODY_BYTES, MAX_SITE_BYTES
from webtools_gui.stores.blobs import Blobs
from webtools_gui.stores.sites import PageFile, add_page_files, after_redirects, pack

_KINDS = {"text/css": "Stylesheet", "image/": "Image", "font": "Font"}
_RESOURCE_TYPES = ("stylesheet", "image", "font")


class TraceFiles:
    """It keeps those that a rebuilt page asks for."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._stored: dict[str, tuple[str, str, str]] = {}
        """For each address, the kind of file, its content type and its name in the trace."""
        self._redirects: dict[str, str] = {}
        self._used: dict[str, tuple[str, str, bytes]] = {}
        self._bytes_left = MAX_SITE_BYTES
        for _, event in trace.happenings:
            if event["type"] == "resource-snapshot":
                self._take(event["snapshot"])

    def changed_sheets(self, snapshot: Event) -> dict[str, str]:
        """For each linked style sheet that a script had changed, an address that has its new text."""
        addresses, history = {}, self._trace.frames[snapshot["frameId"]]
        for change in snapshot.get("resourceOverrides") or ():
            url = change["url"]
            if 0 < change.get("ref", 0) <= snapshot["number"]:
                earlier = history[snapshot["number"] - change["ref"]]["resourceOverrides"]
                change = next((each for each in earlier if each["url"] == url), {})
            if name := change.get("file") or change.get("sha1"):
                addresses[url] = f"{url}{'&' if '?' in url else '?'}changed={name.rpartition('/')[2]}"
                self._stored[addresses[url]] = "Stylesheet", "text/css; charset=utf-8", name
        return addresses

    async def file_at(self, url: str) -> tuple[str, bytes] | None:
        if url not in self._used:
            final = after_redirects(url, self._redirects, self._stored)
            if not (found := self._stored.get(final)):
                return None
            body = await asyncio.to_thread(self._trace.resource, found[2])
            if not body or len(body) > min(MAX_BODY_BYTES, self._bytes_left):
                return None
            self._bytes_left -= len(body)
            self._used[url] = found[0], found[1], body
        return self._used[url][1:]

    def store(self, blobs: Blobs, mask: Callable[[str], str]) -> tuple[str, ...]:
        """Add the files that were used, and return a step's `site`."""
        files = []
        for url, (kind, content_type, body) in list(self._used.items()):
            if kind == "Stylesheet":
                body = mask(body.decode("latin-1")).encode("latin-1", "replace")
            files.append(PageFile(mask(url), kind, content_type, blobs.add(pack(body)), len(body)))
        return add_page_files(files, blobs)

    def _take(self, entry: Event) -> None:
        url, response = urldefrag(entry["request"]["url"]).url, entry["response"]
        content = response.get("content") or {}
        content_type, name = str(content.get("mimeType", "")), content.get("_file") or content.get("_sha1")
        kind = next((kind for words, kind in _KINDS.items() if words in content_type), "")
        kind = kind or (used_as.title() if (used_as := entry.get("_resourceType")) in _RESOURCE_TYPES else "")
        if target := response.get("redirectURL"):
            self._redirects[url] = resolve(url, target)
        elif kind and name and response["status"] == 200:
            self._stored[url] = kind, content_type, str(name)
