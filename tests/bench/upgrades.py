"""How many elements of a real application's old major version a replay finds in its new one."""

import os
from collections import Counter
from contextlib import suppress

from playwright.async_api import TimeoutError as PlaywrightTimeoutError

import webtools_gui as w
from tests.bench._versions.applications import APPLICATIONS, serving
from tests.bench._versions.truth import keys_of, successors
from webtools_gui.brains.locating import look_for
from webtools_gui.browser.observe.targets import to_playwright
from webtools_gui.matching.elements import identity_of
from webtools_gui.matching.healing import Found

ROUNDS = 3
"""Each takes out a share of the elements, so that their neighbours stay to be mistaken for them."""
# A wrapper that holds nothing else would stay the same control.
_REMOVE = """nodes => nodes.map((node) => {
    node = node.getRootNode().host ?? node.control ?? node;
    while (node.parentElement?.childNodes.length === 1) node = node.parentElement;
    return node;
}).forEach((node) => node.remove())"""


async def show(session, name, url):
    async with session.borrow_page() as page:
        await page.set_extra_http_headers({"Authorization": "made-up"})
        await page.goto("about:blank")  # An address with a fragment would not load again.
        await page.goto(url)
        await page.wait_for_selector(APPLICATIONS[name].ready, state="attached")
        with suppress(PlaywrightTimeoutError):  # An editor polls its server for ever.
            await page.wait_for_load_state("networkidle", timeout=5000)
    await session.observe()
    return await session.fingerprints()


async def target_at(session, index):
    return (await session.prepare(w.BrowserOperation(type="Hover", element_index=index))).target


async def record(session, name):
    """Return each page's keys and targets. What several pages repeat, such as a menu, is taken once."""
    recorded, earlier = {}, set()
    with serving(name, "old") as url:
        await session.start(url + APPLICATIONS[name].pages[0])
        for path in APPLICATIONS[name].pages:
            page = await show(session, name, url + path)
            elements = [(key, mark.text, mark.id) for key, mark in zip(keys_of(page), page, strict=True)]
            recorded[path] = [
                (element[0], await target_at(session, index))
                for index, element in enumerate(elements, 1)
                if element not in earlier
            ]
            earlier.update(elements)
    return recorded


async def measure(session, name):
    recorded, tally = await record(session, name), Counter()
    with serving(name, "new") as url:
        for path, elements in recorded.items():
            keys = keys_of(await show(session, name, url + path))
            answers = await look_for([target for _, target in elements], session)
            for key, target in elements:
                right, answer = successors(name, path, key, keys), answers[target]
                index = answer.index if isinstance(answer, Found) else None
                first = next(iter(await session.index_of(target)), None)
                tally.update(kept=bool(right), gone=not right, found=index in right, locator=first in right)
                if index and index not in right:
                    tally["wrong"] += 1
                    print(f"  wrong: {path} {key!r} was taken for {keys[index - 1]!r}")
                elif right and not index:
                    print(f"  missed: {path} {target.describe()}")
            rights = {target: successors(name, path, key, keys) for key, target in elements}
            for turn in range(ROUNDS):
                taken = {
                    target: right for target, right in rights.items() if right and min(right) % ROUNDS == turn
                }
                tally.update(await without(session, name, url + path, taken))
    return tally


async def without(session, name, url, rights):
    """Take each target's successors out of the page, so that whatever is then found for it is wrong."""
    before = list(map(identity_of, await show(session, name, url)))
    doomed = [await target_at(session, index) for index in set().union(*rights.values())]
    async with session.borrow_page() as page:
        nodes = [await to_playwright(each.locators[0], page).element_handle() for each in doomed]
        await page.evaluate(_REMOVE, nodes)
    await session.observe()
    # An application may draw an element again, which is then not gone.
    lost = Counter(before) - Counter(map(identity_of, await session.fingerprints()))
    rights = {target: right for target, right in rights.items() if all(lost[before[at - 1]] for at in right)}
    answers = await look_for(list(rights), session)
    wrong = {target: answer for target, answer in answers.items() if isinstance(answer, Found)}
    for target, answer in wrong.items():
        other = session.snapshot.element(answer.index)
        print(f"  wrong once removed: {url} {target.describe()} was taken for {other.describe()}")
    return Counter(removed=len(rights), replaced=len(wrong))


def report(title, tally):
    found, by_locator = (f"{tally[way]} ({tally[way] / tally['kept']:.1%})" for way in ("found", "locator"))
    print(
        f"{title}: of {tally['kept']} elements, healing finds {found} and the first locator {by_locator}. "
        f"{tally['gone']} more are gone. Wrong matches: {tally['wrong']}, "
        f"and {tally['replaced']} for {tally['removed']} elements that were taken out",
        flush=True,
    )


async def main():
    options, total = w.BrowserSessionOptions(max_operations=None, max_duration=None), Counter()
    async with w.BrowserSessionFactory(options).create() as browser:
        for name in os.environ.get("APPLICATIONS", "").split() or APPLICATIONS:
            async with w.BrowserSession(browser, options) as session:
                tally = await measure(session, name)
            report(name, tally)
            total.update(tally)
    report("all", total)
    assert not (total["wrong"] or total["replaced"])
