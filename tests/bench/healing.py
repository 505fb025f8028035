"""How many elements healing finds again after a page has changed, beside plain CSS and XPath."""

from collections import Counter, defaultdict
from pathlib import Path

import webtools_gui as w
from tests.support.mutations import ADMIN_PAGE, measure
from tests.support.site import Site
from webtools_gui.demo import EMAIL, PASSWORD, DemoShop

MANUAL = Path("/usr/share/doc/python3.11/html")
SHOP_PAGES = ("/login", "/products", "/pricing", "/cart/sample", "/checkout")
MANUAL_PAGES = ("index.html", "library/asyncio.html", "library/bisect.html")
SEEDS = range(8)
SAMPLE = 30


async def real_pages(session):
    pages = {"admin table": ADMIN_PAGE}
    with DemoShop() as shop:
        async with session.borrow_page() as page:
            await page.request.post(f"{shop.url}/login", form={"email": EMAIL, "password": PASSWORD})
            for path in SHOP_PAGES:
                pages[f"shop {path}"] = await (await page.request.get(shop.url + path)).text()
    return pages | {f"manual {name}": (MANUAL / name).read_text(encoding="utf-8") for name in MANUAL_PAGES}


def show(title, tally):
    healing = tally["healing"]
    ways = "".join(f"{t['found'] / t['survivors']:>10.1%}{t['wrong']:>6}" for t in tally.values())
    print(f"{title:<30}{healing['survivors']:>10}{healing['gone']:>6}{ways}", flush=True)


async def main():
    options = w.BrowserSessionOptions(max_operations=None, max_duration=None)
    total = defaultdict(Counter)
    heads = "".join(f"{way:>10}{'wrong':>6}" for way in ("healing", "CSS", "XPath"))
    print(f"{'page':<30}{'survivors':>10}{'gone':>6}{heads}")
    async with (
        w.BrowserSessionFactory(options).create() as browser,
        w.BrowserSession(browser, options) as session,
    ):
        with Site() as site:
            for title, html in (await real_pages(session)).items():
                tally = await measure(session, site, html, SEEDS, SAMPLE)
                show(title, tally)
                for way, counts in tally.items():
                    total[way].update(counts)
    show("all", total)
    healing = total["healing"]
    assert healing["wrong"] == 0 and healing["found"] >= 0.95 * healing["survivors"]
