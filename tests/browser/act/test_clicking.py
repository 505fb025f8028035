"""No false success, and no wrong element."""

import pytest

ROWS = """<ul id=list></ul><script>
const draw = (...names) => list.innerHTML = names.map((name) =>
  `<li><span>${name}</span>
  <button onclick="say('removed ' + parentNode.firstChild.textContent)">Remove</button>`).join('');
draw('Alder', 'Birch', 'Cedar')</script>"""


async def test_input_is_real(user):
    await user.open("""<button id=b>Go</button><script>const seen = [];
        for (const type of ['mouseover', 'pointerdown', 'focus', 'mouseup', 'click'])
          b.addEventListener(type, (event) => event.isTrusted && seen.push(type) && say(seen))</script>""")
    assert "mouseover,pointerdown,focus,mouseup,click" in (await user.do("Click", "Go")).content


@pytest.mark.parametrize(
    "change", ["draw('Alder', 'Birch', 'Cedar')", "draw('Yew', 'Cedar', 'Birch')", "draw('Birch')"]
)
async def test_an_element_that_was_drawn_again_is_found_again(user, change):
    await user.open(ROWS)
    await user.script(change)
    assert "removed Birch" in (await user.do("Click", "Birch")).content


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("draw('Alder', 'Cedar')", "is gone"),
        ("list.children[1].firstChild.textContent = 'Yew'", 'it is now "Remove" in "Yew"'),
        ("list.children[1].hidden = true", "no longer visible"),
        ("list.children[1].lastChild.disabled = true", "is disabled"),
        ("list.children[1].lastChild.ariaDisabled = true", "is disabled"),
        ("draw('Birch', 'Birch')", "2 elements now look like it"),
    ],
)
async def test_an_element_that_is_no_longer_itself_is_refused(user, change, cause):
    await user.open(ROWS)
    await user.script(change)
    assert cause in await user.failure("Click", "Birch")
    assert "removed" not in user.page.content


async def test_an_index_does_not_outlive_its_page(user, site):
    await user.open(ROWS)
    async with user.session.borrow_page() as page:
        await page.reload()
    assert "the page has been replaced" in await user.failure("Click", "Birch")


@pytest.mark.parametrize("extent", ["inset:0", "top:0;left:0;width:500px;height:300px"])
async def test_a_cover_is_named_and_not_clicked(user, extent):
    await user.open(f"""<button onclick="say('bought')">Buy</button>
        <div id=wall hidden style="position:fixed;{extent}" onclick="say('hit')">We use biscuits</div>""")
    await user.script("wall.hidden = false")
    assert 'is covered by <div#wall> "We use biscuits"' in await user.failure("Click", "Buy")
    assert await user.script("said.textContent") == ""


async def test_a_cover_that_the_pointer_itself_raises_gets_no_click(user):
    await user.open("""<button onmouseover="wall.hidden = false">Buy</button>
        <div id=wall hidden style="position:fixed;inset:0" onclick="say('hit')">Advert</div>""")
    assert "is covered by" in await user.failure("Click", "Buy")
    assert await user.script("said.textContent") == ""


async def test_a_click_on_a_card_misses_the_button_at_its_centre(user):
    await user.open("""<div onclick="say('opened')"
        style="cursor:pointer;position:relative;width:300px;height:90px">
        Teal lamp<button style="position:absolute;inset:30px 100px"
        onclick="say('bought');event.stopPropagation()">
        Buy</button></div>""")
    assert "opened" in (await user.do("Click", "Teal lamp")).content


async def test_hover_opens_a_menu(user):
    await user.open("""<style>li ul {display: none} li:hover ul {display: block}</style>
        <ul><li><a href=#>Products</a><ul><li><a href=# onclick="say('shown')">Kettles</a></ul></ul>""")
    assert user.names == ["Products"]
    await user.do("Hover", "Products")
    assert "shown" in (await user.do("Click", "Kettles")).content


async def test_press_takes_keys_and_chords_in_any_spelling(user):
    await user.open("""<input aria-label=Box onkeydown="say(`${event.ctrlKey} ${event.key}`)">""")
    assert "false Enter" in (await user.do("Press", "Box", "enter")).content
    assert "true ArrowDown" in (await user.do("Press", value="ctrl+arrowdown")).content
    assert 'Unknown key: "Warp"' in await user.failure("Press", value="Control+Warp")
    assert "false x" in (await user.do("Press", value="x")).content


async def test_the_page_scrolls_a_screen_at_a_time(user):
    assert (await user.open("<div style='height:1300px'>Long</div>")).has_more_content
    await user.do("ScrollDown")
    assert not user.page.has_more_content
    assert "this is the bottom" in (await user.do("ScrollDown")).notices[0]
    await user.do("ScrollUp")
    assert await user.script("scrollY") == 0


async def test_the_pane_that_holds_the_content_scrolls_when_the_page_does_not(user):
    page = await user.open("""<style>html, body {height: 100%; margin: 0; overflow: hidden}
        nav, main {float: left; height: 100%; overflow: auto} div {height: 3000px}</style>
        <nav id=side style="width:20%"><div><a href=/a>Inbox</a></div></nav>
        <main id=mail style="width:80%"><div>Mail</div></main>""")
    assert page.has_more_content
    await user.do("ScrollDown")
    assert await user.script("[side.scrollTop, mail.scrollTop]") == [0, 700]
    await user.do("ScrollDown", "Inbox")
    assert await user.script("side.scrollTop") == 700
