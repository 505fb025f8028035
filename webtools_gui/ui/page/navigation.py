"""The address bar, and the buttons that move about the live page."""

import re
from functools import partial

from webtools_gui.model.operation import BrowserOperation, OperationType
from webtools_gui.ui.core.actions import UserAction
from webtools_gui.ui.core.context import WindowContext
from webtools_gui.ui.widgets.basics import line_edit

_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))|[/?#.]|\{\{", re.IGNORECASE)
_IS_LOCAL = re.compile(r"(?:localhost|[\d.]+|\[[\da-f:]+\])(?:[:/?#]|$)", re.IGNORECASE)


def with_scheme(typed: str) -> str:
    """Give a bare host its scheme, as a browser's address bar does."""
    typed = typed.strip()
    if _HAS_SCHEME.match(typed):
        return typed
    return f"http://{typed}" if _IS_LOCAL.match(typed) else f"https://{typed}"


def navigate(context: WindowContext, typed: str) -> None:
    if typed.strip():
        context.perform(BrowserOperation(type=OperationType.NAVIGATE, value=with_scheme(typed)))


def install(context: WindowContext) -> None:
    address = line_edit("Address", "Type an address and press Enter", icon="globe")

    def can_move() -> bool:
        return context.has_page and not context.why_disabled

    def move(kind: OperationType) -> None:
        context.perform(BrowserOperation(type=kind))

    def read_again() -> None:
        context.command(context.workbench.refresh())

    def edit_address() -> None:
        address.setFocus()
        address.selectAll()

    def go() -> None:
        address.setModified(False)
        typed = address.text()
        if typed.strip() and context.shell.front_screen and context.workbench.external_agent:
            context.show_own_session()  # The agent's page is out of sight.
        navigate(context, typed)

    def follow_page() -> None:
        if not (address.hasFocus() and address.isModified()):
            address.setText(context.page.url if context.has_page else "")
            address.setCursorPosition(0)

    add = context.actions.group("page", "Page", toolbar="page", when=can_move)
    add("back", "Back", partial(move, OperationType.BACK), "Alt+Left", "arrow-left")
    add("forward", "Forward", partial(move, OperationType.FORWARD), "Alt+Right", "arrow-right")
    add("reload", "Reload", partial(move, OperationType.RELOAD), "Ctrl+R", "refresh")
    add("up", "Scroll Up", partial(move, OperationType.SCROLL_UP), "Alt+Up", "fold-up")
    add("down", "Scroll Down", partial(move, OperationType.SCROLL_DOWN), "Alt+Down", "fold-down")
    add("read", "Read the Page Again", read_again, "Ctrl+Shift+R", "device-camera")
    context.shell.add_to_toolbar("page", address)
    add("cancel", "Cancel", lambda: context.workbench.cancel(), "Esc", "close", lambda: not context.is_free)
    context.actions.add(UserAction("page.address", "Go to Address", edit_address, "Page", shortcut="Ctrl+L"))
    address.returnPressed.connect(go)
    context.page_changed.connect(follow_page)
