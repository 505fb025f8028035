"""Giving a field its value as a person would, and checking that it took."""

import re
from collections.abc import Awaitable, Callable

from webtools_gui.browser.act import pointer
from webtools_gui.browser.act.input_masks import is_reformatted
from webtools_gui.browser.failures import DocumentGoneError, RefusalError
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.model.text import quote, shorten

_DIGITS = re.compile(r"[\d -]+")
"""A card's number or a code, which a field may regroup as it may not a password."""
_LONGEST_TYPED = 200  # longer text is put in at once, as a paste would
_MOST_SLIDER_STEPS = 1000


class FieldSetter:
    """Sets a field's value.

    `plan` refuses all that can be known to be wrong, and changes nothing; `set` carries the plan out.
    """

    def __init__(self, context: WatchedContext, settle: Callable[[], Awaitable[None]]) -> None:
        self._tab = context.tabs.require_active()
        self._keyboard = self._tab.page.keyboard
        self._secrets = context.secrets
        self._note = context.events.note
        self._settle = settle

    async def plan(self, handle: Handle, value: str, *, as_option: bool = False) -> str:
        plan: str = await handle.call("planField", value, as_option)
        await pointer.aim(handle)
        # A page that echoes each keystroke would spell a secret out in beginnings, which no mask knows.
        return "paste" if plan == "type" and self._secrets.mask(value) != value else plan

    async def set(self, handle: Handle, value: str, plan: str) -> None:
        match plan:
            case "type" | "paste":
                await self._type(handle, value, key_by_key=plan == "type")
                try:
                    await self._verify(handle, value)
                except RefusalError:
                    if plan == "paste" or not value:
                        raise
                    # A mask that has put in its own prefix takes a whole value only in one piece.
                    await handle.call("focus")
                    await self._keyboard.press("ControlOrMeta+A")
                    await self._keyboard.insert_text(value)
                    await self._verify(handle, value)
            case "native":
                await self._set_natively(handle, value)
            case "check" | "uncheck":
                await pointer.click(self._tab, handle)
                await self._verify(handle, "true" if plan == "check" else "false")
            case "slider":
                await self._slide(handle, float(value))
            case "list":
                await self._choose(handle, value)

    async def tick(self, handle: Handle, *, checked: bool) -> None:
        if not (await handle.call("inspect"))["ticks"]:
            raise RefusalError("is not a checkbox or a radio button")
        value = str(checked).lower()
        await self.set(handle, value, await self.plan(handle, value))

    async def choose_at(self, handle: Handle, positions: list[int]) -> None:
        await handle.call("planOptions", positions)
        await self._set_natively(handle, positions)

    async def choose_all(self, handle: Handle, values: list[str]) -> None:
        """Have a list hold these options and no others."""
        planned = await handle.call("planOptions", values)
        if planned["plan"] == "native":
            await self._set_natively(handle, values)
            return
        if planned["plan"] != "list":
            raise RefusalError("takes exactly one option, and not a list of them")
        wanted = {_folded(value) for value in values}
        for value in values:
            await self._choose(handle, value)
            await self._settle()
        for value in (await handle.call("planOptions", values))["chosen"]:
            if _folded(value) not in wanted:
                await self._choose(handle, value, chosen=False)
                await self._settle()
        held = (await handle.call("planOptions", values))["chosen"]
        if (held or planned["chosen"]) and set(map(_folded, held)) != wanted:
            raise RefusalError(f"did not take the options: it holds {', '.join(map(quote, held)) or 'none'}")

    async def _set_natively(self, handle: Handle, value: str | list[str] | list[int]) -> None:
        await pointer.aim(handle)
        await handle.call("focus")
        result = await handle.document.world.call("setNatively", value)
        await self._verify(handle, result["value"])
        if dropped := ", ".join(map(quote, result["dropped"])):
            self._note(f"The list no longer holds {dropped}. To choose several options, give Select Values")

    async def _type(self, handle: Handle, text: str, *, key_by_key: bool) -> None:
        await pointer.aim(handle)
        if await handle.call("focus"):
            await self._keyboard.press("ControlOrMeta+A")
            await self._keyboard.press("Backspace")
        # A typed line break is Enter, which may send the text, and a typed tab leaves the field.
        key_by_key = key_by_key and text.isprintable() and len(text) <= _LONGEST_TYPED
        if key_by_key:
            await self._keyboard.type(text)
        elif text:
            await self._keyboard.insert_text(text)
        if not (key_by_key and text.isascii()):
            await self._keyboard.press("Shift")  # text with no key of its own would wake no key listener

    async def _verify(self, handle: Handle, wanted: str) -> None:
        for may_be_late in (True, False):
            try:
                held = await handle.call("heldValue")
            except DocumentGoneError:
                return  # the change sent the form
            if held is None or held["text"].split() == wanted.split():
                return
            shown = "something else" if held["secret"] else quote(shorten(held["text"], 200))
            if (not held["secret"] or _DIGITS.fullmatch(wanted)) and is_reformatted(wanted, held["text"]):
                self._note(f"The field shows the value as {shown}")
                return
            if may_be_late:
                await self._settle()
        raise RefusalError(f"did not take the value: it holds {shown}")

    async def _slide(self, handle: Handle, wanted: float) -> None:
        await handle.call("focus")
        value = await handle.document.world.call("sliderValue")
        rises = wanted > value
        for _ in range(_MOST_SLIDER_STEPS):
            if value == wanted or (wanted > value) != rises:
                break
            await self._keyboard.press("ArrowRight" if rises else "ArrowLeft")
            earlier, value = value, await handle.document.world.call("sliderValue", value)
            if value == earlier:
                break
        if value != wanted:
            raise RefusalError(f"did not take the value: it stands at {value:g}")

    async def _choose(self, handle: Handle, wanted: str, *, chosen: bool = True) -> None:
        document = handle.document
        was_open = await handle.call("isOpenList")
        if not was_open:
            await pointer.click(self._tab, handle)
            await self._settle()
        found = whole = await document.world.call("findOption", document.serial, wanted)
        if searched := found.get("searchable"):
            await self._keyboard.press("ControlOrMeta+A")
            await self._keyboard.type(" ".join(wanted.split()))
            await self._settle()
            found = await document.world.call("findOption", document.serial, wanted)
        if "position" in found:
            if found["chosen"] != chosen:
                await pointer.click(self._tab, Handle(document, found["position"]))
            return
        if searched:
            await self._keyboard.press("ControlOrMeta+A")
            await self._keyboard.press("Backspace")
            await self._keyboard.insert_text(found["text"])
        if not was_open:
            await self._keyboard.press("Escape")
        await self._settle()
        raise RefusalError(max(whole, found, key=lambda search: search["count"])["miss"])


def _folded(option: str) -> str:
    return " ".join(option.lower().split())
