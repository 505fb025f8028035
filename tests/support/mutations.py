"""Seeded changes to real pages, and a tally of how each way of finding an element copes with them."""

import random
from collections import Counter, defaultdict

from bs4 import BeautifulSoup

from webtools_gui import BrowserOperation
from webtools_gui.brains.locating import look_for
from webtools_gui.demo.shuffle import add_wrappers, rename, reorder
from webtools_gui.matching.healing import Found
from webtools_gui.model.target import Locator, Target

TRUTH = "data-truth"
"""Numbers each control through all changes. No fingerprint or locator reads it."""

REWORDINGS = [
    str.upper,
    str.title,
    "{} »".format,
    "{}…".format,
    "{} now".format,
    "{} *".format,
    lambda label: label.replace(" ", " the ", 1),
    lambda label: label.replace(" ", " your ", 1),
    "{} today".format,
]
REVERSALS = ["Don't {}".format, "Un{}".format, "{} all".format, "Undo {}".format, "{} 2".format]

ADMIN_PAGE = (
    "<h1>Items</h1><button>Edit</button> <button>Edit profile</button> <button>Delete all</button>"
    "<table id=items><tbody>"
    + "".join(
        f"<tr id=row-{n}><td><input type=checkbox aria-label=Choose></td>"
        f"<td>Item {n}</td><td>${n % 3 + 1}</td>"
        f"<td><button id=delete-{n} class=danger>Delete</button> <a href='/edit?row={n}'>Change</a></td></tr>"
        for n in (1, 2, 10, 11, 12, 21, 111)
    )
    + "</tbody></table><ul>"
    + "".join(
        f"<li><b>{name}</b> <button>Follow</button></li>" for name in ("Ann", "Anna", "Ann Lee", "Jo Ann")
    )
    + "</ul><form>"
    + "".join(
        f"<fieldset><legend>{part}</legend><label>Street <input name={part}-street></label>"
        f"<label>City <input name={part}-city></label></fieldset>"
        for part in ("Billing", "Shipping")
    )
    + "<button>Save</button> <button>Save draft</button></form>"
)


def numbered(html):
    page = BeautifulSoup(html, "html.parser")
    for tag in page.select("script, link, img"):
        tag.decompose()
    for number, tag in enumerate(page.select("a[href], button, input, select, textarea")):
        tag[TRUTH] = str(number)
    return page


def mutate(page, seed):
    """Every kind of change at once. An element whose label came to mean something else counts as gone."""
    page, chance = BeautifulSoup(str(page), "html.parser"), random.Random(seed)
    for tag in page.select("tbody > tr, li") + page.select(f"[{TRUTH}]"):
        if chance.random() < (0.15 if tag.name in ("tr", "li") else 0.05):
            tag.extract()
    wording = {}
    for tag in page.select("button, label, a"):
        texts = [text for text in tag.find_all(string=True) if text.strip()]
        if len(texts) != 1:
            continue
        label = texts[0].strip()
        if tag.name == "button" and chance.random() < 0.08:
            texts[0].replace_with(chance.choice(REVERSALS)(label))
            del tag[TRUTH]
        else:
            # A template rewords all of its copies alike.
            reword = wording.setdefault(label, chance.choice(REWORDINGS) if chance.random() < 0.3 else str)
            texts[0].replace_with(reword(label))
    for change in (rename, reorder, add_wrappers):
        if chance.random() < 0.75:
            change(page, seed)
    return page


def plain_selectors(tag):
    """What a browser's Copy selector and Copy full XPath give."""
    css, xpath = [], []
    for node in (tag, *list(tag.parents)[:-1]):
        xpath.append(f"{node.name}[{len(node.find_previous_siblings(node.name)) + 1}]")
        if not (css and css[-1].startswith("[id")):
            nth = f"{node.name}:nth-child({len(node.find_previous_siblings()) + 1})"
            css.append(f'[id="{node["id"]}"]' if node.get("id") else nth)
    return Locator(kind="Css", value=" > ".join(css[::-1])), Locator(
        kind="XPath", value="/" + "/".join(xpath[::-1])
    )


async def measure(session, site, html, seeds, sample):
    """Count, for each way: `survivors`, of which `found`; elements that are `gone`; and `wrong` matches."""

    async def show(page):
        site.route("/page", lambda request: (200, {}, str(page)))
        await session.start(f"{site.url}/page")

    async def index_of(*locators):
        return await session.index_of(Target(locators=locators))

    def truth(tag):
        return Locator(kind="Css", value=f'[{TRUTH}="{tag[TRUTH]}"]')

    # The browser's own parse, so that paths are worked out on the tree that it has.
    await show(numbered(html))
    async with session.borrow_page() as live:
        page = BeautifulSoup(await live.content(), "html.parser")
    tags, recorded = page.select(f"[{TRUTH}]"), []
    for tag in random.Random(0).sample(tags, min(sample, len(tags))):
        if index := (await index_of(truth(tag)))[0]:
            target = (await session.prepare(BrowserOperation(type="Hover", element_index=index))).target
            recorded.append((tag, target, session.snapshot.element(index)))

    tally = defaultdict(Counter)
    for seed in seeds:
        await show(mutate(page, seed))
        answers = await look_for([target for _, target, _ in recorded], session)
        for tag, target, was in recorded:
            right, by_css, by_xpath = await index_of(truth(tag), *plain_selectors(tag))
            answer = answers[target]
            healed = answer.index if isinstance(answer, Found) else None
            for way, index in (("healing", healed), ("CSS", by_css), ("XPath", by_xpath)):
                # Two links to one address do the same.
                is_right = index and (
                    index == right or (was.href and session.snapshot.element(index).href == was.href)
                )
                tally[way].update(
                    survivors=bool(right),
                    gone=not right,
                    found=bool(right and is_right),
                    wrong=bool(index and not is_right),
                )
    return tally
