"""What each operation does. Adding one takes a method here and a line in `SPECS`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.async_api import Error as PlaywrightError

from webtools_gui.browser import pointer, settling
from webtools_gui.browser.addresses import address_of, objection_to
from webtools_gui.browser.context import Context
from webtools_gui.browser.failures import (
    DocumentGoneError,
    OperationError,
    RefusalError,
    cause_of,
    could_not_open,
)
from webtools_gui.browser.fields import FieldSetter
from webtools_gui.browser.markdown import render
from webtools_gui.browser.reading import Handle
from webtools_gui.browser.tab import Tab
from webtools_gui.model.operation import BrowserOperation, Check, FormField, OperationType
from webtools_gui.model.snapshot import ContentFormat, Effect
from webtools_gui.model.target import DialogPart
from webtools_gui.model.text import quote, shorten

_LEAVES_THE_PAGE = (OperationType.NAVIGATE, OperationType.BACK, OperationType.SWITCH_TAB)
_ONLY_LOOKS = (OperationType.SNAPSHOT, OperationType.EXPECT, OperationType.WAIT_FOR)
_KEY_NAMES = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete"} | {
    name.lower(): name
    for name in ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown", "ControlOrMeta")
}

Named = BrowserOperation | FormField


class Action:
    """One operation, from finding its element to the page's answer."""

    def __init__(self, context: Context, operation: BrowserOperation) -> None:
        self.waiting_for = "the page to answer"
        """What a timeout would be about."""
        self._context = context
        self._observer = context.observer
        self._journal = context.journal
        self._operation = operation
        self._value = ""

    @property
    def _tab(self) -> Tab:
        return self._context.tabs.require_active()

    async def run(self) -> None:
        kind = self._operation.type
        self._value = await self._context.secrets.fill(self._operation.value or "")
        if kind is OperationType.NAVIGATE:
            await self._context.tabs.active_or_new()
        if self._tab.dialog and not await self._deal_with_dialog():
            return
        await self._context.until_dialog(self._act_and_settle())
        if kind is OperationType.FILL_FORM and self._context.tabs.dialog:
            raise OperationError("FillForm was interrupted by a dialog; later fields were not filled")

    async def _act_and_settle(self) -> None:
        kind = self._operation.type
        if kind not in _ONLY_LOOKS and kind is not OperationType.NAVIGATE:
            await settling.begin(self._tab)
        await _METHODS[kind](self)
        if kind not in _ONLY_LOOKS:
            await self._settle()

    async def _settle(self) -> None:
        await settling.settle(self._context.tabs, self._journal)

    async def _deal_with_dialog(self) -> bool:
        """Answer an open confirm or prompt. True if the operation is still to be done."""
        tab, operation = self._tab, self._operation
        if operation.type is OperationType.SNAPSHOT or (dialog := tab.dialog) is None:
            return False
        part = self._context.dialog_part_of(operation)
        if part is DialogPart.FIELD and operation.type is OperationType.FILL:
            self._observer.dialog_text = self._value
            return False
        answers = operation.type is OperationType.CLICK and part in (DialogPart.ACCEPT, DialogPart.DISMISS)
        if not answers and operation.type not in _LEAVES_THE_PAGE:
            raise OperationError(f"A {dialog.type} dialog is open: click its OK or Cancel first")
        text = dialog.default_value if self._observer.dialog_text is None else self._observer.dialog_text
        tab.dialog, self._observer.dialog_text = None, None
        await (dialog.accept(text) if answers and part is DialogPart.ACCEPT else dialog.dismiss())
        if answers:
            await self._context.until_dialog(self._settle())
        return not answers

    async def _handle(self, named: Named | None = None) -> Handle:
        named = named or self._operation
        if named.element_index is not None:
            handle = self._observer.handle(named.element_index)
            if self._observer.documents[0].world not in self._tab.live_worlds():
                raise OperationError(f"{self._name(named)} {DocumentGoneError()}")
            return handle
        assert named.target is not None
        target, handle_found = named.target, None
        if target.dialog:
            raise OperationError("No dialog is open")

        async def is_there() -> bool:
            nonlocal handle_found
            handle_found = await self._context.targets().find(target)
            return handle_found is not None

        await self._until(
            is_there, f"{target.describe()} to appear", looks_first=self._operation.fields[1:] == ()
        )
        assert handle_found is not None
        return handle_found

    async def _until(
        self, holds: Callable[[], Awaitable[bool]], what: str, *, looks_first: bool = True
    ) -> None:
        earlier, self.waiting_for = self.waiting_for, what
        while True:
            if looks_first:
                await self._observer.look(self._tab, with_screenshot=False)
            with suppress(DocumentGoneError):
                if await holds():
                    self.waiting_for = earlier
                    return
            looks_first = True
            await self._context.wait_for_change(0.1)

    def _name(self, named: Named) -> str:
        if named.element_index is None and named.target:
            return f"Element {named.target.describe()}"
        element = self._observer.snapshot.element(named.element_index)
        words = element and (element.text or element.placeholder or element.name)
        return f"Element {named.element_index}" + (f" ({quote(shorten(words, 60))})" if words else "")

    @contextmanager
    def _naming(self, named: Named | None = None) -> Iterator[None]:
        """Put the element's name before the cause of a refusal."""
        try:
            yield
        except RefusalError as refusal:
            raise OperationError(f"{self._name(named or self._operation)} {refusal}") from None

    async def navigate(self) -> None:
        tab = self._tab
        url = address_of(self._value, tab.page.url, self._context.options.allowed_hosts)
        self.waiting_for = f"{url} to load"
        tab.loading.clear()
        try:
            await tab.page.goto(url, wait_until="commit", timeout=0)
        except PlaywrightError as error:
            cause = cause_of(error).partition(" at ")[0]
            if "Download is starting" in cause:
                self._journal.expect(Effect.DOWNLOAD)
            elif "interrupted by another navigation" not in error.message:
                self._journal.fail(could_not_open(url, cause))

    async def back(self) -> None:
        await self._tab.go_back()

    async def snapshot(self) -> None:
        """The look that ends every operation is all there is to do."""

    async def switch_tab(self) -> None:
        await self._context.tabs.switch(self._value)

    async def click(self) -> None:
        handle = await self._handle()
        element = self._observer.snapshot.element(self._observer.index_of(handle))
        if element and element.href and (objection := objection_to(element.href, None)):
            raise OperationError(objection)
        with self._naming():
            if complaint := await pointer.click(self._tab, handle):
                raise OperationError(f"The form was not sent. {complaint}")

    async def hover(self) -> None:
        with self._naming():
            await pointer.hover(self._tab, await self._handle())

    async def press(self) -> None:
        if self._operation.has_element:
            with self._naming():
                handle = await self._handle()
                await pointer.aim(handle)
                await handle.call("focus", False)
        keys = [key.strip() or key for key in self._value.split("+")]
        chord = "+".join(
            _KEY_NAMES.get(
                key.lower(),
                key.capitalize() if key.isalpha() and key[1:] and (key.islower() or key.isupper()) else key,
            )
            for key in keys
        )
        keyboard = self._tab.page.keyboard
        try:
            await keyboard.press(chord)
        except PlaywrightError as error:
            if "Unknown key" in error.message:
                for modifier in ("Control", "Shift", "Alt", "Meta"):  # the chord's first keys are still down
                    await keyboard.up(modifier)
                raise OperationError(cause_of(error)) from None

    async def fill(self) -> None:
        await self._set_fields([(self._operation, self._value)])

    async def select(self) -> None:
        await self._set_fields([(self._operation, self._value)], as_option=True)

    async def fill_form(self) -> None:
        fill = self._context.secrets.fill
        await self._set_fields([(field, await fill(field.value)) for field in self._operation.fields])

    async def _set_fields(self, fields: list[tuple[Named, str]], *, as_option: bool = False) -> None:
        setter = FieldSetter(self._tab, self._settle, self._journal.note)
        planned = []
        for named, value in fields:
            with self._naming(named):
                handle = await self._handle(named)
                planned.append((named, handle, value, await setter.plan(handle, value, as_option=as_option)))
        for named, handle, value, plan in planned:
            with self._naming(named):
                await setter.set(handle, value, plan)

    async def submit(self) -> None:
        with self._naming():
            handle = await self._handle()
            if (button := await handle.call("findSubmitter")) is not None:
                complaint = await pointer.click(self._tab, Handle(handle.document, button))
            else:
                await pointer.aim(handle)
                complaint = await handle.document.world.call("requestSubmit")
        if complaint:
            raise OperationError(f"The form was not sent. {complaint}")

    async def upload(self) -> None:
        path = await asyncio.to_thread(_file_to_upload, self._value, self._context.options.upload_folder)
        with self._naming():
            handle = await self._handle()
            if await handle.call("isFileField"):
                await pointer.aim(handle)
                await handle.document.world.set_files(handle.reference, [str(path)])
                return
            try:
                async with self._tab.page.expect_file_chooser(timeout=2000) as opening:
                    await self._tab.cdp.send(
                        "Runtime.evaluate", {"expression": "0"}
                    )  # lets the interception begin
                    await pointer.click(self._tab, handle)
                await (await opening.value).set_files(path)
            except PlaywrightError:
                raise RefusalError("is not a file field, and a click on it opens no file chooser") from None

    async def scroll(self) -> None:
        direction = 1 if self._operation.type is OperationType.SCROLL_DOWN else -1
        if self._operation.has_element:
            with self._naming():
                handle = await self._handle()
                moved = await handle.document.world.call("scroll", direction, handle.reference)
        else:
            moved = await (await self._tab.main_world()).call("scroll", direction)
            for frame in self._observer.documents[1:]:
                with suppress(DocumentGoneError):
                    moved = moved or await frame.world.call("scroll", direction)
        if not moved:
            self._journal.note(
                f"Nothing moved: this is the {'bottom' if direction > 0 else 'top'} of the page"
            )

    async def wait_for(self) -> None:
        async def is_shown() -> bool:
            documents = self._observer.documents
            return any(
                await asyncio.gather(*(each.world.call("showsSelector", self._value) for each in documents))
            )

        await self._until(is_shown, f"the selector {quote(self._value)}")

    async def expect(self) -> None:
        check, wanted = self._operation.checks, self._context.secrets.mask(" ".join(self._value.split()))

        async def holds() -> bool:
            seen = await self._seen_by(check)
            if check is not Check.TEXT or self._operation.has_element:
                self.waiting_for = f"{expectation}, but it is {quote(shorten(seen, 200))}"
            return (
                seen == "visible"
                if check is Check.ELEMENT
                else seen == wanted
                if check is Check.VALUE
                else wanted in seen
            )

        subject = self._name(self._operation) if self._operation.has_element else "the page"
        expectation = {
            Check.TEXT: f"{subject} to show {quote(wanted)}",
            Check.URL: f"the URL to contain {quote(wanted)}",
            Check.ELEMENT: f"{subject} to be visible",
            Check.VALUE: f"{subject} to hold {quote(wanted)}",
        }[check]
        with self._naming():
            # An index belongs to the snapshot that the caller holds, so the page is not read again under it.
            while self._operation.element_index is not None and not await holds():
                await self._context.wait_for_change(0.1)
            if self._operation.element_index is None:
                await self._until(holds, expectation)

    async def _seen_by(self, check: Check) -> str:
        snapshot = self._observer.snapshot
        if check is Check.URL:
            return snapshot.url
        if not self._operation.has_element:
            return " ".join(
                (await asyncio.to_thread(render, snapshot.html, ContentFormat.PLAIN_TEXT)).split()
            )
        state = await (await self._handle()).call("inspect")
        if check is Check.ELEMENT:
            return "visible" if state["visible"] else "hidden"
        seen = self._context.secrets.mask(" ".join(state["text" if check is Check.TEXT else "value"].split()))
        return "something else" if state["secret"] and not seen.startswith("{{secret:") else seen


def _file_to_upload(name: str, folder: Path | None) -> Path:
    try:
        path = ((folder or Path()) / Path(name).expanduser()).resolve()
        if folder and not path.is_relative_to(folder.resolve()):
            raise OperationError(f"Uploads may come only from {folder}")
        if path.is_file():
            return path
    except (OSError, ValueError, RuntimeError):
        pass
    raise OperationError(f"There is no file {quote(name)} to upload")


_METHODS: dict[OperationType, Callable[[Action], Awaitable[None]]] = {
    OperationType.NAVIGATE: Action.navigate,
    OperationType.CLICK: Action.click,
    OperationType.FILL: Action.fill,
    OperationType.FILL_FORM: Action.fill_form,
    OperationType.SELECT: Action.select,
    OperationType.SUBMIT: Action.submit,
    OperationType.SCROLL_DOWN: Action.scroll,
    OperationType.SCROLL_UP: Action.scroll,
    OperationType.WAIT_FOR: Action.wait_for,
    OperationType.BACK: Action.back,
    OperationType.SNAPSHOT: Action.snapshot,
    OperationType.HOVER: Action.hover,
    OperationType.PRESS: Action.press,
    OperationType.UPLOAD: Action.upload,
    OperationType.SWITCH_TAB: Action.switch_tab,
    OperationType.EXPECT: Action.expect,
}
