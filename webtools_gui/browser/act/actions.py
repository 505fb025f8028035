"""What each operation does. Its method has its name: `fill_form` for FillForm."""

from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from pydantic.alias_generators import to_snake

from webtools_gui.browser.act import checks, keys, pointer, reactions, uploads
from webtools_gui.browser.act.dragging import Drag
from webtools_gui.browser.act.fields import FieldSetter
from webtools_gui.browser.act.finding import Finder
from webtools_gui.browser.addresses import BLANK, address_of, objection_to
from webtools_gui.browser.failures import (
    DocumentGoneError,
    OperationError,
    RefusalError,
    cause_of,
    could_not_open,
    failure_of,
)
from webtools_gui.browser.launch import tab_control
from webtools_gui.browser.launch.context import OwnedContext
from webtools_gui.browser.observe import settling
from webtools_gui.browser.observe.context import WatchedContext
from webtools_gui.browser.observe.hit_testing import focus_in
from webtools_gui.browser.observe.reading import Handle
from webtools_gui.browser.observe.tab import LiveTab
from webtools_gui.model.access import bound_secrets
from webtools_gui.model.errors import FailureKind
from webtools_gui.model.operation import BrowserOperation, Button, Holder, OperationType, headers_in
from webtools_gui.model.placeholders import secret_names
from webtools_gui.model.snapshot import Effect
from webtools_gui.model.target import DialogPart
from webtools_gui.redaction.secrets import variable_of

_SENDS_NO_INPUT = (OperationType.SNAPSHOT, OperationType.EXPECT, OperationType.WAIT_FOR)


class Execution:
    """One operation, from finding its element to the page's answer."""

    def __init__(self, context: WatchedContext, operation: BrowserOperation) -> None:
        self.finder = Finder(context)
        self._context = context
        self._observer = context.observer
        self._events = context.events
        self._operation = operation
        self._value = ""
        self._has_begun = self._has_ended = False
        self._doubts: list[tuple[Handle, str, str]] = []
        """A field, a value that it should not hold once the page has settled, and the notice if it does."""

    @property
    def _tab(self) -> LiveTab:
        return self._context.tabs.require_active()

    async def run(self) -> None:
        kind = self._operation.type
        if kind is OperationType.UNREPEATABLE:
            self._events.note(f"This step cannot be repeated, and was passed over: {self._operation.value}")
            return
        self._value = await self._filled(self._operation.value or "")
        if kind is OperationType.NAVIGATE:
            await tab_control.active_or_new(self._context.tabs)
        elif kind is OperationType.NEW_TAB and self._context.tabs.active is None:
            await self._context.until_dialog(self.new_tab())
            await self._context.until_dialog(self._settle())
            return
        tab = self._tab
        was_asking, place = tab.dialog is not None, self._place_of(tab)
        if was_asking and not await self._handle_dialog():
            return
        await self._context.until_dialog(self._act_and_settle())
        if self._was_cut_short(has_moved=self._place_of(tab) != place):
            await self._continue_after_dialog(tab, was_asking=was_asking)
        elif kind is OperationType.FILL_FORM and self._context.tabs.dialog:
            raise OperationError("FillForm was interrupted by a dialog; later fields were not filled")

    def _place_of(self, tab: LiveTab) -> tuple[object, ...]:
        return tab.commits, tab.page.url, *self._context.tabs.open

    def _was_cut_short(self, *, has_moved: bool) -> bool:
        """Return whether a dialog came before the work was done.

        The browser may have closed it again by now.
        """
        if self._has_ended:
            return False
        if self._operation.spec.leaves_page:
            return not has_moved
        return not self._has_begun or self.finder.is_waiting or self._operation.type in _SENDS_NO_INPUT

    async def _continue_after_dialog(self, tab: LiveTab, *, was_asking: bool) -> None:
        kind = self._operation.type
        if kind is OperationType.CLOSE_TAB:
            await self.close_tab()
        elif kind is OperationType.NAVIGATE and was_asking:
            tab_control.abandon_tab(
                self._context.tabs, tab, "The page asked again instead of leaving, and was closed"
            )
            await self.run()
        else:
            raise OperationError(f"{kind} was interrupted by a dialog. Answer it, or leave with Navigate")

    async def _act_and_settle(self) -> None:
        kind, tab = self._operation.type, self._tab
        if kind not in _SENDS_NO_INPUT and kind is not OperationType.NAVIGATE:
            await settling.begin(tab)
        self._has_begun = True
        with self.finder.naming(self._operation):
            await getattr(self, to_snake(kind))()
        self._has_ended = True
        if kind not in _SENDS_NO_INPUT:
            await self._settle()
        if self._context.tabs.active is tab:
            await self._observe_again()

    async def _observe_again(self) -> None:
        """A notice and no failure, since the page may mean it: a code that it sent, a box that asks first."""
        for handle, unwanted, notice in self._doubts:
            with suppress(DocumentGoneError):
                if (held := await handle.call("heldValue")) and held["text"] == unwanted:
                    index = self._observer.index_of(handle)
                    self._events.note(f"Element {index} {notice}" if index else f"The field {notice}")

    async def _settle(self) -> None:
        await settling.settle(self._context.tabs, self._events)

    async def _handle_dialog(self) -> bool:
        """Answer an open confirm or prompt. True if the operation is still to be done."""
        tab, operation = self._tab, self._operation
        if operation.type is OperationType.SNAPSHOT or (dialog := tab.dialog) is None:
            return False
        part = self._context.dialog_part_of(operation)
        if part is DialogPart.FIELD and operation.type is OperationType.FILL:
            self._observer.dialog_text = self._value
            return False
        is_answer = operation.type is OperationType.CLICK and part in (DialogPart.ACCEPT, DialogPart.DISMISS)
        if not is_answer and not operation.spec.leaves_page:
            raise OperationError(f"A {dialog.type} dialog is open: click its OK or Cancel first")
        text = dialog.default_value if self._observer.dialog_text is None else self._observer.dialog_text
        tab.dialog, self._observer.dialog_text = None, None
        await (dialog.accept(text) if is_answer and part is DialogPart.ACCEPT else dialog.dismiss())
        if is_answer:
            await self._context.until_dialog(self._settle())
        return not is_answer

    async def _handle(self) -> Handle:
        return await self.finder.handle(self._operation)

    async def navigate(self) -> None:
        await self._go_to(address_of(self._value, self._tab.page.url, self._context.options.allowed_hosts))

    async def _go_to(self, url: str) -> None:
        tab = self._tab
        if isinstance(self._context, OwnedContext):
            url = await self._context.access.without_login(url)
        self.finder.waiting_for = f"{url} to load"
        try:
            await tab_control.go_to(tab, self._events, url)
        except PlaywrightError as error:
            if failure_of(error).kind is FailureKind.CLOSED:
                raise
            cause = cause_of(error).partition(" at ")[0]
            if "Download is starting" in cause:
                self._events.expect(Effect.DOWNLOAD)
            elif "interrupted by another navigation" not in error.message:
                self._events.fail(could_not_open(url, cause))

    async def back(self) -> None:
        await tab_control.go_back(self._tab, self._events)

    async def forward(self) -> None:
        await tab_control.go_forward(self._tab, self._events)

    async def reload(self) -> None:
        await tab_control.reload(self._tab, self._events)

    async def new_tab(self) -> None:
        tabs = self._context.tabs
        base = tabs.active.page.url if tabs.active else ""
        url = self._value and address_of(self._value, base, self._context.options.allowed_hosts)
        tab = await tab_control.open_tab(tabs)
        if url:
            await self._go_to(url)
            if self._events.failure and tab.page.url == BLANK and len(tabs.open) > 1:
                await tab_control.close_tab(tabs, tab)

    async def close_tab(self) -> None:
        tabs = self._context.tabs
        await tab_control.close_tab(
            tabs, tab_control.tab_named(tabs, self._value) if self._value else self._tab
        )

    async def snapshot(self) -> None:
        """The look that ends every operation is all there is to do."""

    async def _filled(self, value: str) -> str:
        bound = bound_secrets(self._context.options.http_credentials, self._context.options.extra_headers)
        if name := next((name for name in secret_names(value.upper()) if name in bound), None):
            raise OperationError(f"The secret {name} is sent only with the requests to {bound[name]}")
        if missing := await self._context.secrets.missing(value):
            raise OperationError(f"The secret {missing[0]} has no value: set {variable_of(missing[0])}")
        return await self._context.secrets.fill_known(value)

    async def switch_tab(self) -> None:
        await tab_control.switch(self._context.tabs, self._value)

    async def click(self) -> None:
        operation = self._operation
        [(handle, offset)] = await self.finder.spots([operation])
        element = self._observer.snapshot.element(self._observer.index_of(handle))
        toggles = operation.button is Button.LEFT and operation.clicks % 2 == 1
        if element and element.href and (objection := objection_to(element.href, None)):
            raise OperationError(objection)
        if toggles and element and element.checked is False:
            self._doubts.append((handle, "false", "is still unchecked"))
        elif toggles and element and element.checked and element.type == "checkbox":
            self._doubts.append((handle, "true", "is still checked"))
        complaint = await pointer.click(
            self._tab,
            handle,
            offset,
            button=operation.button,
            clicks=operation.clicks,
            modifiers=operation.modifiers,
            hold_ms=operation.hold_ms,
            touch=operation.touch,
        )
        _refuse_unsent(complaint)
        with suppress(DocumentGoneError):
            if (operation.manner or self._tab.held_keys) and await handle.document.world.call("opensTab"):
                self._events.expect(Effect.OPENED_TAB)

    async def hover(self) -> None:
        [spot] = await self.finder.spots([self._operation])
        await pointer.hover(self._tab, *spot)

    async def wheel(self) -> None:
        operation = self._operation
        if operation.has_element or operation.point:
            await self.hover()
        assert operation.delta is not None
        await pointer.wheel(self._tab, operation.delta)

    async def resize(self) -> None:
        assert self._operation.size is not None
        width, height = self._operation.size
        await self._tab.page.set_viewport_size({"width": width, "height": height})

    async def set_headers(self) -> None:
        await self._context.tabs.context.set_extra_http_headers(headers_in(self._value))

    async def drag(self) -> None:
        operation = self._operation
        stops = operation.places[1:]
        # A way point needs no element, nor does an end that is measured on what is dragged.
        named = [stop for stop in stops if stop.has_element or (stop is operation.to and not stop.offset)]
        start, *spots = await self.finder.spots([operation, *named])
        found = dict(zip(named, spots, strict=True))
        documents = self._observer.documents
        await reactions.watch(documents)
        await Drag(self._tab, self.finder, operation).run(start, [(stop, found.get(stop)) for stop in stops])
        await self._settle()
        signs = await reactions.seen(documents)
        if "carried" in signs and not signs & {"dropped", "moved"}:
            raise RefusalError("was not dropped: nothing there takes it")
        if not signs & {"changed", "dropped"}:
            self._events.note("Nothing on the page changed with the drag")

    async def type(self) -> None:
        if is_named := self._operation.has_element:
            handle: Handle | None = await self._handle()
        else:
            handle = (focus := await focus_in(self._observer.documents)) and focus.handle
        readiness = await self._ready_to_type(handle, is_named=is_named) if handle else None
        documents, tab = self._observer.documents, self._tab
        await reactions.watch(documents)
        is_secret = readiness == "field" and self._context.secrets.mask(self._value) != self._value
        await keys.type_text(tab.page.keyboard, self._value, at_once=is_secret)
        await self._settle()
        if self._context.tabs.active is not tab:
            return
        signs = await reactions.seen(documents)
        if "changed" not in signs and self._value.strip("\r\n\t"):  # A Tab only moves the focus.
            cause = "what has the focus takes no such text" if handle else "nothing has the focus"
            raise OperationError(f"The page did not take the keys: {cause}", FailureKind.REFUSED)
        if "lostKeys" in signs:
            self._events.note("The field does not hold all that was typed")

    async def _ready_to_type(self, handle: Handle, *, is_named: bool) -> str:
        if is_named:
            await pointer.aim(handle)
        try:
            readiness: str = await handle.call("readyToType", self._value, is_named)
        except RefusalError as refusal:
            if is_named:
                raise
            raise OperationError(f"The element with the focus {refusal}", refusal.kind) from None
        if readiness == "click":
            await pointer.click(self._tab, handle)
        return readiness

    async def press(self) -> None:
        if self._operation.has_element:
            handle = await self._handle()
            await pointer.aim(handle)
            await handle.call("focus")
        await keys.press(self._tab.page.keyboard, self._value, self._operation.hold_ms)

    async def key_down(self) -> None:
        await keys.set_held(self._tab, self._value, is_down=True)

    async def key_up(self) -> None:
        await keys.set_held(self._tab, self._value, is_down=False)

    async def check(self) -> None:
        await FieldSetter(self._context, self._settle).tick(await self._handle(), checked=True)

    async def uncheck(self) -> None:
        await FieldSetter(self._context, self._settle).tick(await self._handle(), checked=False)

    async def fill(self) -> None:
        await self._set_fields([self._operation], [self._value])

    async def select(self) -> None:
        if positions := self._operation.positions:
            await FieldSetter(self._context, self._settle).choose_at(await self._handle(), [*positions])
        elif self._operation.chooses_several:
            values = [await self._filled(value) for value in self._operation.values or ()]
            await FieldSetter(self._context, self._settle).choose_all(await self._handle(), values)
        else:
            await self._set_fields([self._operation], [self._value], as_option=True)

    async def fill_form(self) -> None:
        fields = self._operation.fields
        await self._set_fields([*fields], [await self._filled(field.value) for field in fields])

    async def _set_fields(self, fields: list[Holder], values: list[str], *, as_option: bool = False) -> None:
        setter = FieldSetter(self._context, self._settle)
        wanted = list(zip(fields, await self.finder.handles(fields), values, strict=True))
        plans = []
        for named, handle, value in wanted:
            with self.finder.naming(named):
                plans.append(await setter.plan(handle, value, as_option=as_option))
        for (named, handle, value), plan in zip(wanted, plans, strict=True):
            with self.finder.naming(named):
                await setter.set(handle, value, plan)
            if value.strip() and plan in ("type", "paste"):
                self._doubts.append((handle, "", "took the value, but the page then emptied it"))

    async def submit(self) -> None:
        handle = await self._handle()
        if (button := await handle.call("findSubmitter")) is not None:
            _refuse_unsent(await pointer.click(self._tab, Handle(handle.document, button)))
        else:
            await pointer.aim(handle)
            _refuse_unsent(await handle.document.world.call("requestSubmit"))

    async def upload(self) -> None:
        folder = self._context.options.upload_folder
        paths = [await uploads.file_named(await self._filled(name), folder) for name in self._operation.files]
        is_remote = not isinstance(self._context, OwnedContext) or self._context.is_remote
        await uploads.give(self._tab, await self._handle(), paths, is_remote=is_remote)

    async def scroll_down(self) -> None:
        await self._scroll(1)

    async def scroll_up(self) -> None:
        await self._scroll(-1)

    async def _scroll(self, direction: int) -> None:
        if self._operation.has_element:
            handle = await self._handle()
            moved = await handle.document.world.call("scroll", direction, handle.reference)
        else:
            moved = await (await self._tab.main_world()).call("scroll", direction)
            for frame in self._observer.documents[1:]:
                with suppress(DocumentGoneError):
                    moved = moved or await frame.world.call("scroll", direction)
        if not moved:
            if self._operation.has_element:  # Its pane may scroll sideways.
                place = f"{'end' if direction > 0 else 'start'} of what scrolls there"
            else:
                place = f"{'bottom' if direction > 0 else 'top'} of the page"
            self._events.note(f"Nothing moved: this is the {place}")

    async def wait_for(self) -> None:
        await checks.wait_for(self._context, self.finder, self._value)

    async def expect(self) -> None:
        await checks.expect(self._context, self.finder, self._operation, self._value)


def _refuse_unsent(complaint: str | None) -> None:
    if complaint:
        raise OperationError(f"The form was not sent. {complaint}")
