"""Our code's own JavaScript world in one document, where the page's scripts and its CSP cannot reach."""

import asyncio
import json
from functools import cache
from importlib.resources import files
from typing import Any, Self

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser.failures import DocumentGoneError, OperationError, RefusalError
from webtools_gui.redaction.fields import TEXT_TYPES
from webtools_gui.redaction.names import AUTOCOMPLETE, SECRET_FIELD

_SCRIPTS = (
    "dom outline figures walk areas surfaces controls icons secret_fields describe captions context "
    "read settle live_regions scroll pointer points reactions fields target checks redact watched "
    "dom_copy tracking reasons inspector api"
)
_GROUP = "webtools-probe"
_LONG_ANSWER = 1_000_000
_MANY_NODES = 1000  # fewer are walked in less time than it takes to ask whether they have changed
_PASSES = ("RecalcStyleCount", "LayoutCount")


@cache
def script(name: str) -> str:
    return (files("webtools_gui.browser") / "js" / f"{name}.js").read_text(encoding="utf-8")


@cache
def bundle(result: str = "api", *more: str) -> str:
    """Return an expression that loads the page code, with `more` files, and gives `result`."""
    names = json.dumps({"field": SECRET_FIELD, "autocomplete": AUTOCOMPLETE, "types": TEXT_TYPES})
    parts = [f"const SECRET_NAMES = {names};", *map(script, [*_SCRIPTS.split(), *more])]
    return "(() => {'use strict';\n" + "\n".join(parts) + f"return {result} }})()"


class IsolatedWorld:
    """Our JavaScript world in one document.

    It is reached through an object id: after a navigation, a context id can mean another document.
    """

    def __init__(self, cdp: CDPSession, context_id: int, object_id: str) -> None:
        self.cdp = cdp
        self.is_gone = False
        self.has_settled = False
        self.nodes = 0
        self._context_id = context_id
        self._object_id = object_id
        self._last_read: dict[str, Any] = {"editions": {}}

    @classmethod
    async def create(cls, cdp: CDPSession, frame_id: str) -> Self:
        try:
            created = await cdp.send(
                "Page.createIsolatedWorld", {"frameId": frame_id, "worldName": "webtools"}
            )
            context_id = created["executionContextId"]
            api = await cdp.send("Runtime.evaluate", {"expression": bundle(), "contextId": context_id})
        except PlaywrightError as error:
            raise DocumentGoneError from error
        return cls(cdp, context_id, _result_of(api)["objectId"])

    async def call(self, command: str, *args: Any) -> Any:
        """Run one of the commands of js/api.js."""
        result = await self._invoke("run", {"value": command}, {"value": args}, awaitPromise=True)
        text = result["value"]
        if len(text) < _LONG_ANSWER:
            answer = json.loads(text)
        else:  # the hook is Python, in which the thread yields to the event loop
            answer = await asyncio.to_thread(json.loads, text, object_hook=lambda facts: facts)
        if "refusal" in answer:
            raise RefusalError(answer["refusal"], may_pass=answer.get("may_pass", False))
        return answer.get("value")

    async def read(self, serial: int, held_serial: int) -> dict[str, Any]:
        """Run `read` of js/read.js. Readings share the parts that did not change, so edit none in place."""
        earlier = self._last_read
        passes = await self._count_passes() if self.nodes > _MANY_NODES else None
        page = await self.call("read", serial, held_serial, earlier["editions"], passes)
        if isinstance(change := page.get("html"), dict):
            lines = earlier["html"].split("\n")
            lines[change["head"] : len(lines) - change["tail"]] = change["between"]
            page["html"] = "\n".join(lines)
        self._last_read, self.nodes = earlier | page, page["nodes"]
        return dict(self._last_read)

    async def _count_passes(self) -> str:
        """Return the browser's counts of style and layout passes.

        No event reports each change of a style, but the browser counts the passes that they cause.
        """
        answers: tuple[Any, Any, Any] = await asyncio.gather(
            self._send("Performance.enable", {}),
            self._invoke("layOut"),
            self._send("Performance.getMetrics", {}),
        )
        return str([each["value"] for each in answers[2]["metrics"] if each["name"] in _PASSES])

    async def probe(self) -> bool:
        """Hand the page code its frames' ids and its closed shadow roots.

        Return whether there was such a root.
        """
        deep = {"serialization": "deep", "additionalParameters": {"includeShadowTree": "all"}}
        listing = await self._invoke("nodesToProbe", serializationOptions=deep, objectGroup=_GROUP)
        nodes = [node.get("value", {}) for node in listing["deepSerializedValue"]["value"]]
        roots = [root["value"] for node in nodes if (root := node.get("shadowRoot"))]
        closed = [root["backendNodeId"] for root in roots if root.get("mode") == "closed"]
        await asyncio.gather(*map(self._adopt_root, closed))
        await asyncio.gather(
            self.call("noteProbed", [node.get("frameId") for node in nodes]), self._release()
        )
        return bool(closed)

    async def _adopt_root(self, node_id: int) -> None:
        node = {"backendNodeId": node_id, "executionContextId": self._context_id, "objectGroup": _GROUP}
        root = await self._send("DOM.resolveNode", node)
        await self._invoke("adoptRoot", {"objectId": root["object"]["objectId"]})

    async def set_files(self, reference: tuple[int, int] | None, paths: list[str]) -> None:
        """Put files into a file field.

        With no `reference`, in a field of our own that the page cannot see.
        """
        field = await self._invoke(
            "nodeOf" if reference else "trialField", {"value": reference}, objectGroup=_GROUP
        )
        await self.cdp.send("DOM.setFileInputFiles", {"objectId": field["objectId"], "files": paths})
        await self._release()

    async def _release(self) -> None:
        await self._send("Runtime.releaseObjectGroup", {"objectGroup": _GROUP})

    async def _invoke(self, name: str, *arguments: dict[str, Any], **options: Any) -> dict[str, Any]:
        call = {
            "objectId": self._object_id,
            "functionDeclaration": f"function (...args) {{ return this.{name}(...args) }}",
            "arguments": list(arguments),
        }
        return _result_of(await self._send("Runtime.callFunctionOn", call | options))

    async def _send(self, method: str, parameters: dict[str, Any]) -> dict[str, Any]:
        try:
            return await self.cdp.send(method, parameters)
        except PlaywrightError as error:
            self.is_gone = True
            raise DocumentGoneError from error


def _result_of(reply: dict[str, Any]) -> dict[str, Any]:
    if details := reply.get("exceptionDetails"):
        cause = details.get("exception", {}).get("description") or details["text"]
        raise OperationError(f"The page could not be read: {cause}")
    result: dict[str, Any] = reply["result"]
    return result
