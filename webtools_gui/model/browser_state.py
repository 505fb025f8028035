"""All that it takes to put a page back as it was."""

from typing import Any

from pydantic import Field

from webtools_gui.model.base import Value
from webtools_gui.model.operation import FormField


class BrowserState(Value):
    """A page's cookies, storage and form values.

    It holds cookies, so it goes into a store and never into a recording.
    """

    url: str
    storage: dict[str, Any]
    """Cookies and local storage, as Playwright's storage state."""
    session_storage: dict[str, str] = Field(default_factory=dict)
    fields: tuple[FormField, ...] = ()
    """What was typed into the page and not yet sent."""
    scroll: tuple[int, int] = (0, 0)
    viewport: tuple[int, int] | None = Field(None, exclude_if=lambda viewport: viewport is None)
    """The tab's own, after a Resize."""
