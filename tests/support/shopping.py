"""Building sequences on a workbench as a person does: by pointing at what the page shows."""

from webtools_gui import BrowserOperation
from webtools_gui.demo import EMAIL, PASSWORD
from webtools_gui.exchange.sequences import sequence_of


def index_of(bench, text, context="", tag=None):
    return next(
        element.index
        for element in bench.snapshot.elements
        if element.text == text and context in (element.context or "") and tag in (None, element.tag)
    )


async def do(bench, kind, text=None, value=None, **where):
    index = index_of(bench, text, **where) if text else None
    step = await bench.perform(BrowserOperation(type=kind, element_index=index, value=value))
    assert step.outcome.ok, step.outcome
    return step


async def sequence_so_far(bench):
    return sequence_of(bench.view.run, await bench.view.steps())


async def build_checkout(bench, shop):
    """Sign in, and order the samples but for the fern."""
    await do(bench, "Navigate", value=f"{shop.url}/login")
    await do(bench, "Fill", "Email", EMAIL)
    await do(bench, "Fill", "Password", PASSWORD)
    await do(bench, "Click", "Sign in", tag="button")
    await do(bench, "Navigate", value=f"{shop.url}/cart/sample")
    await do(bench, "Click", "Remove", context="Fern")
    await do(bench, "Click", "Go to checkout")
    values = {"Full name": "Ada", "Address": "1 Elm Row", "Country": "Japan", "Wrap as a gift": "true"}
    fields = [{"ElementIndex": index_of(bench, label), "Value": value} for label, value in values.items()]
    await bench.perform(BrowserOperation(type="FillForm", fields=fields))
    await do(bench, "Click", "Place order")
    await do(bench, "Expect", value="Thank you")
    return await sequence_so_far(bench)
