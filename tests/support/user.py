"""Working a session as a model would: by the words of an element's line."""

import webtools_gui as w

# For a test's page: `say` shows a result, and `ask` fetches one from the server, late.
HELPERS = """<p id=said></p><script>
const say = (text) => { said.textContent = text };
const ask = (text, ms = 0) => fetch(`/echo?delay=${ms}&text=${text}`).then((reply) => reply.text());
</script>"""


class User:
    def __init__(self, session, site):
        self.session = session
        self.site = site

    @property
    def page(self):
        return self.session.snapshot

    @property
    def lines(self):
        """Each element's line, without its index."""
        return [element.describe().partition(" ")[2] for element in self.page.elements]

    @property
    def names(self):
        return [element.text for element in self.page.elements]

    async def open(self, body, **served):
        page = await self.session.start(self.site.page(HELPERS + body, **served))
        assert page.error is None, page.error
        return page

    def find(self, words):
        """The one element that has this name or, failing that, these words in its line."""
        elements = self.page.elements
        found = [e for e in elements if e.text == words] or [e for e in elements if words in e.describe()]
        assert len(found) == 1, f"{words!r} names {len(found)} of {self.lines}"
        return found[0]

    def operation(self, kind, words=None, value=None, **more):
        index = self.find(words).index if words else None
        return w.BrowserOperation(type=kind, element_index=index, value=value, **more)

    async def attempt(self, *arguments, **more):
        return await self.session.execute(self.operation(*arguments, **more))

    async def do(self, *arguments, **more):
        page = await self.attempt(*arguments, **more)
        assert page.error is None, page.error
        return page

    async def failure(self, *arguments, **more):
        page = await self.attempt(*arguments, **more)
        assert page.error, page.describe()
        return page.error

    async def script(self, source):
        """Run the page's own script behind the session's back."""
        async with self.session.borrow_page() as page:
            return await page.evaluate(source)
