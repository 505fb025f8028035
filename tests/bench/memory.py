"""The window's memory after 2,000 steps of an agent against that after 200. Each step opens a new page."""

import contextlib

import psutil

import webtools_gui as w
from tests.support.qt_bench import in_own_process, on_qt_loop
from tests.support.site import Site
from webtools_gui.ui.window import open_window

SIZES = (200, 2000)


def page(request):
    number = int(request.query["number"])
    items = "".join(f"<li><a href=/item/{number}/{i}>Item {number}.{i}</a> is in stock." for i in range(30))
    body = f"<h1>Page {number}</h1><a href=?number={number + 1}>Next</a><ul>{items}</ul>"
    return 200, {}, f"<!doctype html><title>{number}</title>{body}<script>console.log({number})</script>"


class Pager:
    async def decide(self, state):
        return w.Act(operation=w.BrowserOperation(type="Click", element_index=1), reason="The next page")


def mebibytes():
    """The window's resident memory, and the proportional share of the browser's and the driver's."""
    children = 0
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            used = child.memory_full_info()
            children += getattr(used, "pss", used.uss)
    return psutil.Process().memory_info().rss / 2**20, children / 2**20


async def measure():
    sizes = []
    with Site() as site:
        async with open_window() as context:
            workbench, url = context.workbench, site.route("/", page) + "?number=0"
            await workbench.start_agent("Read every page", Pager(), url=url, max_steps=None)
            for steps in SIZES:
                await workbench.run(until=steps + 1)
                assert context.page.title == str(steps), context.page.title
                sizes.append(mebibytes())
    print(f"{'MiB':<26}{'200 steps':>10}{'2,000':>10}{'ratio':>8}")
    for name, (few, many) in zip(
        ("the window", "the browser and its driver"), zip(*sizes, strict=True), strict=True
    ):
        print(f"{name:<26}{few:>10.0f}{many:>10.0f}{many / few:>8.2f}")


async def main():
    await in_own_process(__name__)


if __name__ == "__main__":
    on_qt_loop(measure)
