"""A program's extra headers. Playwright keeps them by context and page, but a run has one set at a time."""

from collections.abc import Hashable, Iterable, Mapping

from webtools_gui.model.operation import BrowserOperation, setting_headers

Headers = Iterable[Mapping[str, str]]
"""Each has a `name` and a `value`."""


class HeadersInForce:
    """A page is "" in a call that names none. It then stands for the last that its context used."""

    def __init__(self) -> None:
        self._given: dict[tuple[Hashable, str], list[tuple[str, str]]] = {}
        self._last_pages: dict[Hashable, str] = {}
        self._recorded = setting_headers(())

    def give(self, context: Hashable, page: str, headers: Headers) -> None:
        """Replace a page's own headers or, with no page, its context's."""
        self._given[context, page] = [(each["name"], each["value"]) for each in headers]

    def step_for(self, context: Hashable, page: str) -> BrowserOperation:
        """Return the SetHeaders with all that a page sends, and count it as recorded."""
        page = self._last_pages[context] = page or self._last_pages.get(context, "")
        of_context, own = (self._given.get((context, each), ()) for each in ("", page))
        self._recorded = setting_headers([*of_context, *own])
        return self._recorded

    def change_for(self, context: Hashable, page: str) -> BrowserOperation | None:
        """The same, or None if the steps so far have set just those."""
        earlier = self._recorded
        return None if (step := self.step_for(context, page)) == earlier else step
