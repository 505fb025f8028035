"""Why a node is or is not listed, and what a typed locator matches."""

import pytest

from webtools_gui.browser.live.inspector import inspect, nodes_at, try_locator
from webtools_gui.browser.live.locator_text import LocatorTextError
from webtools_gui.exchange.exporters.snippets import snippets_of

REASONS = {
    "<button id=it>Buy</button>": ("listed", "native <button>"),
    "<div id=it role=tab>Buy</div>": ("listed", "role tab"),
    "<div id=it>Buy</div><script>it.addEventListener('click', say)</script>": ("listed", "has a listener"),
    "<div id=it style='cursor: pointer'>Buy</div>": ("listed", "cursor is a pointer"),
    "<div id=it class=button>Buy</div>": ("plain", "no listener of its own"),
    "<a id=it>Buy</a>": ("plain", "no href"),
    "<main id=app><p id=it>Buy</p></main><script>document.body.onclick = say</script>": ("plain", "<body>"),
    "<div id=menu style='display: none'><a id=it href=/>Buy</a></div>": ("hidden", "<div#menu>"),
    "<button id=it hidden>Buy</button>": ("hidden", "it has the attribute hidden"),
    "<p class=shy style='visibility: hidden'><button id=it>Buy</button>": ("hidden", "visibility: hidden"),
    "<button id=it style='opacity: 0'>Buy</button>": ("hidden", "opacity: 0"),
    "<details><summary>More</summary><button id=it>Buy</button></details>": ("hidden", "is closed"),
    "<div style='height: 0; overflow: hidden'><button id=it>Buy</button></div>": ("hidden", "cuts off"),
    "<a id=it href=/ style='position: absolute; left: -999px'>Buy</a>": ("hidden", "outside the page"),
    "<input id=it type=hidden>": ("hidden", "type hidden"),
    "<button id=it>Buy</button><div id=wall style='position: fixed; inset: 0; z-index: 1'>Cookies</div>": (
        "covered",
        'covered by <div#wall> "Cookies"',
    ),
    "<button id=it>Buy</button><dialog id=ask>Sure?</dialog><script>document.querySelector('dialog')"
    ".showModal()</script>": ("covered", "<dialog#ask>"),
    "<div inert><button id=it>Buy</button></div>": ("covered", "is inert"),
    "<a href=/>Home</a><button><b id=it>Buy</b></button>": ("merged", "merged into its parent [2]"),
    "<li id=it role=menuitem><a href=/>Buy</a></li>": ("merged", "[1] inside it"),
    "<div id=it onclick=say()><button>Buy</button><button>Sell</button></div>": ("merged", "wraps"),
    "<label id=it for=n>Name</label><input id=n>": ("merged", "label of [1]"),
    "<select><option id=it>Oak</select>": ("merged", "options of [1]"),
    "<div id=it onclick=say() style='height: 9px'></div>": ("hidden", "no words"),
}


async def only_match(user, text):
    [node] = (await try_locator(user.session, text)).nodes
    return await inspect(user.session, node)


async def test_each_reason_is_told_and_agrees_with_the_list(user):
    for body, (standing, words) in REASONS.items():
        await user.open(body)
        found = await only_match(user, "#it")
        assert (found.standing, words in found.why) == (standing, True), (body, found.why)
        assert bool(found.node.index) == (standing == "listed")
        if standing == "hidden" and "Buy" in body:
            assert (found.node.label.partition(" ")[2], found.name, found.text) == ('"Buy"', "Buy", "Buy"), (
                body
            )


async def test_what_came_after_the_reading_or_would_stop_a_click_is_told(user):
    await user.open("<button disabled>Buy</button><p id=tip style='position: absolute; top: 0'>")
    await user.script("tip.style.cssText += 'margin: 0; width: 200px; height: 90px'; tip.innerText = 'Tip'")
    await user.script("document.body.insertAdjacentHTML('beforeend', '<a href=/ id=it>Late</a>')")
    assert (await only_match(user, "#it")).standing == "late"
    covered = await inspect(user.session, 1)
    assert covered.obstacles == (
        'It is covered by <p#tip> "Tip", so a click would not reach it.',
        "It is disabled.",
    )
    box = covered.node.box
    top, *beneath = await nodes_at(user.session, (box.x + 5, box.y + 5))
    assert (top.label, [node.index for node in beneath]) == ('<p#tip> "Tip"', [1])
    assert user.names == ["Buy"]


async def test_a_node_in_a_frame_has_its_place_ancestors_and_locators(user, site):
    inner = site.page("<section><h2 lang=en>Ferns &amp; 'more'</h2></section>", "/inner")
    await user.open(f"<div id=holder style='margin: 100px'><iframe name=shop src={inner}></iframe></div>")
    found = await only_match(user, "page.frame_locator('iframe').get_by_role('heading')")
    assert (found.tag, found.role, found.name) == ("h2", "heading", "Ferns & 'more'")
    assert found.attributes == (("lang", "en"),) and found.states == ("visible",)
    tags = [node.label.partition(" ")[0] for node in found.ancestors]
    assert tags == ["<section>", "<body>", "<html>", "<iframe>", "<div#holder>", "<body>", "<html>"]
    [pointed, *_] = await nodes_at(user.session, (found.node.box.x + 9, found.node.box.y + 9))
    assert pointed == found.node and found.node.box.x > 100
    for language in ("Playwright (Python)", "Playwright (TypeScript)"):
        lines = snippets_of(found.target, language)
        assert len(lines) == 3 and "heading" in lines[0]
        for line in lines:
            assert (await try_locator(user.session, line)).nodes == (found.node,), line


async def test_no_secret_is_shown(user):
    await user.open(
        "<input type=password value=first-secret oninput='echo.title = echo.innerText = value'><p id=echo>"
    )
    await user.do("Fill", "password", "hunter2-Xy")
    for text in ("input", "#echo"):
        said = repr(await only_match(user, text))
        assert "hunter2" not in said and "first-secret" not in said


COUNTS = {
    "li button": 2,
    "//li": 2,
    "(//button)[1]": 1,
    "text=Fern": 1,
    ".missing": 0,
    'get_by_role("button", name="Add")': 2,
    'page.get_by_role("button", name="add", exact=True)': 0,
    "await page.getByRole('button', { name: /^add/i }).last().click();": 1,
    'page.get_by_role("listitem").filter(has=page.get_by_text("Fern")).get_by_role("button")': 1,
    "this.page.locator('li', {hasText: `Maple`}).nth(0)": 1,
    'page.get_by_text(re.compile(r"fern|maple", re.IGNORECASE))': 2,
    'Page.GetByRole(AriaRole.Button, new() { Name = "Add" }).First': 1,
    'page.get_by_text("Fern").or_(page.get_by_text("Maple"))': 2,
}
MISTAKES = {
    "li[": "li[",
    'get_by_role("button"': "not finished",
    "get_by_text(Fern)": "needs its quotes",
    'get_by_role("button", colour="red")': "colour",
    'get_by_magic("x")': "get_by_magic is not a way",
    'locator(__import__("os").getcwd())': "__import__ is not a way",
    'frame_locator("iframe")': "That is a frame",
    "a" * 2001: "at most 2,000",
    "locator('a', has=" * 30 + ")" * 30: "nested at most",
}


async def test_a_typed_locator_is_counted_or_its_mistake_is_named(user):
    await user.open("<li><b>Fern</b> <button>Add</button><li><b>Maple</b> <button>Add</button>")
    for text, count in COUNTS.items():
        found = await try_locator(user.session, text)
        assert found.count == len(found.nodes) == count, text
    for text, words in MISTAKES.items():
        with pytest.raises(LocatorTextError) as refusal:
            await try_locator(user.session, text)
        assert words in str(refusal.value)
    assert user.page.content.count("Add") == 2


async def test_what_takes_no_pointer_can_still_be_pointed_at(user):
    modal = "<dialog id=d>Sure?</dialog><script>d.showModal()</script>"
    for body, labels in {
        "<p><button id=it style='pointer-events: none'>Buy</button>": ["<button#it>"],
        "<p inert><button id=it>Buy</button>": ["<button#it>"],
        f"<button id=it>Buy</button>{modal}": ["<dialog#d>", "<button#it>"],
        "<p id=it>Buy</p><div style='position: fixed; inset: 0; pointer-events: none'></div>": ["<p#it>"],
    }.items():
        await user.open(body)
        box = (await only_match(user, "#it")).node.box
        nodes = await nodes_at(user.session, (box.x + 5, box.y + 5))
        assert [node.label.partition(" ")[0] for node in nodes] == labels, body


async def test_a_locator_that_matches_only_inside_a_frame_says_so(user, site):
    await user.open(f"<iframe src={site.page('<button>Pay</button>', '/inner')}></iframe>")
    found = await try_locator(user.session, "page.get_by_role('button')")
    assert (found.count, found.in_frames) == (0, 1)
