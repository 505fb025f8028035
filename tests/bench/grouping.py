"""How many failed runs land in the right group: the demo shop behind a proxy that plants causes and noise."""

import asyncio
import http.client
import random
import re
import time
from collections import Counter
from contextlib import ExitStack

import webtools_gui as w
from tests.support.chromium import HEADLESS_SHELL, running_chromium
from tests.support.site import Site
from webtools_gui.batches.running import fill_batch
from webtools_gui.demo import DemoShop

FAILED, PASSED = 210, 40
QUOTES = [
    f"“{how} {what}”, says {who}"
    for how in ("Lovely", "Sturdy", "Fine")
    for what in ("ferns", "pots", "trees")
    for who in ("a gardener", "a florist", "a visitor")
]
OOPS = "<main><h1>Something went wrong</h1><p>{}</p><p>Reference {}</p><a href=/>Home</a></main>"
CAUSES = (
    "sold out",
    "members only",
    "stock down",
    "payments down",
    "rate limit",
    "renamed",
    "wrong plant",
    "gives up",
    "script error",
    "empty search",
)


def planted(cause, path, status, html):
    def oops(words):
        return re.sub(r"(?s)<main>.*</main>", OOPS.format(words, f"{random.getrandbits(48):x}"), html)

    adding = r"(?s)<form method=\"post\" action=\"/cart/add\">.*?</form>"
    if path.startswith("/products/"):
        words = {
            "sold out": "<p>Sold out until spring</p>",
            "members only": "<p>Only members can order this plant</p>",
        }
        html = re.sub(adding, words[cause], html) if cause in words else html
        html = html.replace("Add to cart", "Reserve") if cause == "renamed" else html
        html = (
            html.replace('<button class="button">', "<button type=button onclick='basket.add()'>")
            if cause == "script error"
            else html
        )
    if path == "/cart/add" and cause in ("stock down", "payments down", "rate limit"):
        why = {"stock down": "Our stock list is away", "payments down": "Prices cannot be looked up"}.get(
            cause, "Slow down"
        )
        html = "<title>Oops</title><main></main>"
        return 429 if cause == "rate limit" else 500, oops(why)
    if path == "/search" and cause == "empty search":
        html = re.sub(r"(?s)<ul class=\"cards\">.*</ul>", "<p>The search is being rebuilt</p>", html)
    return status, html


class Proxy(Site):
    def __init__(self, shop, causes):
        super().__init__()
        self._host, self._causes = shop.url.removeprefix("http://"), causes

    def answer(self, request):
        if request.path == "/begin":
            return 302, {"Set-Cookie": f"attempt={request.query['n']}", "Location": "/"}, ""
        number = re.search(r"attempt=(\d+)", cookies := request.headers.get("Cookie", ""))
        connection = http.client.HTTPConnection(self._host)
        connection.request(
            request.method,
            f"{request.path}?q={request.query.get('q', '')}",
            request.body,
            {"Cookie": cookies},
        )
        reply = connection.getresponse()
        noise = (
            f"<aside><p>{random.choice(QUOTES)}</p><p>Visit {random.getrandbits(40):x}, "
            f"{time.strftime('%A %H:%M:%S')}</p></aside>"
        )
        html = re.sub(
            r"\$\d+\.00", lambda _: f"${random.randrange(5, 200)}.99", reply.read().decode()
        ).replace("<footer>", f"{noise}<footer>")
        status, html = planted(
            self._causes[int(number[1]) - 1] if number else None, request.path, reply.status, html
        )
        return (
            status,
            {name: value for name, value in reply.getheaders() if name in ("Location", "Set-Cookie")},
            html,
        )


class Shopper:
    def __init__(self, number, cause):
        plant = "Birch" if cause == "wrong plant" else "Maple"
        self._plan = [
            w.Follow(url=f"/begin?n={number}"),
            w.Follow(url="/search?q=tree"),
            plant,
            "Add to cart",
        ][: 3 if cause == "gives up" else 4]

    async def decide(self, state):
        if state.step > len(self._plan) or (state.last_outcome and state.last_outcome.error):
            return w.Stop()
        if not isinstance(wish := self._plan[state.step - 1], str):
            return wish
        index = next((each.index for each in state.snapshot.elements if each.text == wish), 999)
        return w.Act(operation=w.BrowserOperation(type="Click", element_index=index))


async def main():
    causes = [*(CAUSES[at % len(CAUSES)] for at in range(FAILED)), *[None] * PASSED]
    random.Random(1).shuffle(causes)
    with ExitStack() as stack, DemoShop() as shop, Proxy(shop, causes) as proxy:
        cdp_url = await asyncio.to_thread(stack.enter_context, running_chromium(HEADLESS_SHELL))
        expect = {"url": "/cart", "text": "Maple"}
        task = w.Task(
            name="buy",
            url=f"{proxy.url}/begin?n=1",
            goal="buy",
            brain=lambda n: Shopper(n, causes[n - 1]),
            expect=expect,
        )
        async with w.Workbench(store="memory:", cdp_url=cdp_url) as host:
            seconds = []
            for times in (len(causes) // 5, len(causes)):
                await fill_batch(host, w.Tasks(task=[task], times=times), "b", jobs=4)
                began = time.process_time()
                (report,) = (await w.read_batch(await host.store(), "b")).tasks
                seconds.append(time.process_time() - began)
    # A cause's right group is the one that holds most of its runs, unless another cause has more runs in it.
    members = [
        Counter(causes[int(run_id.rpartition("/")[2]) - 1] for run_id in group.run_ids)
        for group in report.groups
    ]
    right = Counter()
    for group, counts in zip(report.groups, members, strict=True):
        cause, count = counts.most_common(1)[0]
        right[cause] = max(right[cause], count)
        print(f"{group.count:>4}  step {group.step}  {group.title[:90]}  {dict(counts)}")
    failed = report.runs - report.passed
    print(
        f"{right.total()} of {failed} failed runs in the right group "
        f"({right.total() / failed:.1%}); {report.passed} passed"
    )
    print(f"five times the runs take {seconds[1] / seconds[0]:.1f} times as long to group")
