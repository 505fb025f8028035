"""Grouping, on runs in a real browser whose causes are planted."""

import random
import uuid

import webtools_gui as w
from tests.support.scripted import Scripted, click

CAUSES = [None, "sold out", "closed", "declined", "timeout", "wrong", "api", None, None, None] * 2
TIPS = [
    "Water often",
    "Prune in spring",
    "Mind the frost",
    "Turn the pot",
    "Feed monthly",
    "Dust the leaves",
    "Repot soon",
]


def plant(site):
    def page(request, body):
        chance = random.Random(uuid.uuid4().int)
        noise = (
            f"<p>Order {uuid.uuid4().hex[:10]} at {chance.randrange(24)}:15, "
            f"${chance.randrange(99)}.50<p>{chance.choice(TIPS)}"
        )
        return (
            200,
            {},
            f"<title>Shop</title><h1>Shop</h1>{noise}<p>Since "
            f"1990</p>{body.replace('?', '?n=' + request.query['n'])}",
        )

    def cause(request):
        return CAUSES[int(request.query["n"]) - 1]

    def home(request):
        notices = {"sold out": "<p>Sold out", "closed": "<p>We are closed today"}
        return page(
            request, notices.get(cause(request), "<a href=/cart?>Buy</a>") + "<p><a href=/help?>Help</a>"
        )

    def done(request):
        why = {"declined": "Your card was declined", "timeout": "The bank did not answer"}.get(cause(request))
        return page(
            request,
            f"<h2>Payment failed</h2><p>{why}<p>Try again later"
            if why
            else ("<p>Thank you" if cause(request) != "api" else ""),
        )

    site.route("/home", home)
    site.route("/help", lambda request: page(request, "<p>Ask us"))
    site.route(
        "/cart",
        lambda request: page(
            request, "<button onclick=\"fetch('/pay?').then(() => location = '/done?')\">Pay</button>"
        ),
    )
    site.route("/pay", lambda request: (503 if cause(request) == "api" else 200, {}, "ok"))
    site.route("/done", done)


def brain(number):
    def buy(state):
        words = "Help" if CAUSES[number - 1] == "wrong" else "Buy"
        found = [each.index for each in state.snapshot.elements if each.text == words]
        return w.Act(operation=w.BrowserOperation(type="Click", element_index=found[0] if found else 9))

    def pay(state):
        return click("Pay")(state) if "/cart" in state.snapshot.url else w.Stop()

    return Scripted(w.Follow(url=f"/home?n={number}"), buy, pay)


async def test_runs_are_grouped_by_cause_and_not_by_message_or_noise(site, cdp_url):
    plant(site)
    task = w.Task(
        name="buy", url=f"{site.url}/echo?text=Start", goal="buy", brain=brain, expect={"text": "thank you"}
    )
    (report,) = (
        await w.run_batch(w.Tasks(task=[task]), times=len(CAUSES), jobs=4, store="memory:", cdp_url=cdp_url)
    ).tasks
    found = {}
    for group in report.groups:
        (cause,) = {CAUSES[int(run_id.rpartition("/")[2]) - 1] for run_id in group.run_ids}
        found[cause] = (group.count, group.step, group.differed, group.title)
    assert (report.passed, report.runs, len(report.groups)) == (8, 20, 6)
    assert found == {
        "sold out": (2, 2, "page", 'The page showed "Sold out"'),
        "closed": (2, 2, "page", 'The page showed "We are closed today"'),
        "wrong": (2, 2, "decision", 'It chose Click "Help", where passing runs chose Click "Buy"'),
        "api": (2, 3, "page", "GET /pay gave HTTP 503"),
        "declined": (2, 4, "page", 'The page showed "Your card was declined"'),
        "timeout": (2, 4, "page", 'The page showed "The bank did not answer"'),
    }
    assert sorted(edge.divergences for edge in report.routes.edges.values() if edge.divergences) == [
        2,
        2,
        4,
        4,
    ]
