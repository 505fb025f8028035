"""What is offered as an element, and what its line says."""

import asyncio

import pytest

from webtools_gui.browser.observe.isolated_world import IsolatedWorld

PICTURE = """width=300 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>\""""
OPERABLE = {
    "open shadow root": "<div id=h></div><script>h.attachShadow({mode:'open'}).innerHTML = `GO`</script>",
    "closed shadow root": "<div id=h></div><script>h.attachShadow({mode:'closed'}).innerHTML = `GO`</script>",
    "declared closed root": "<div><template shadowrootmode=closed>GO</template></div>",
    "nested closed roots": """<x-a><template shadowrootmode=closed><x-b>
        <template shadowrootmode=closed>GO</template></x-b></template></x-a>""",
    "slot": """<x-a>Go<template shadowrootmode=open>
        <button onclick="say('went')"><slot></slot></button></template></x-a>""",
    "role": "<div role=button onclick=\"say('went')\">Go</div>",
    "tab index": "<div tabindex=0 id=t>Go</div><script>document.onclick = () => say('went')</script>",
    "listener": "<p id=t>Go</p><script>t.addEventListener('click', () => say('went'))</script>",
    "handler property": "<span id=t>Go</span><script>t.onmousedown = () => say('went')</script>",
    "delegated pointer": """<div style="cursor:pointer"><span><b>Go</b></span></div>
        <script>document.onclick = () => say('went')</script>""",
    "hidden radio": "<label><input hidden type=radio onchange=\"say('went')\"><span>Go</span></label>",
    "painted checkbox": """<input id=c type=checkbox style="position:absolute;opacity:0"
        onchange="say('went')">
        <label for=c style="padding:9px 30px">Go</label>""",
    "below the fold": "<div style='height:3000px'></div>GO",
    "in a pane": "<div style='height:90px;overflow:auto'><div style='height:900px'></div>GO</div>",
    "between sticky bars": """<div style="position:fixed;top:0;height:250px;width:90%;background:#eee"></div>
        <div style="position:fixed;bottom:0;height:250px;width:90%;background:#eee"></div>
        <div style="height:2000px"></div>GO<div style="height:900px"></div>""",
    "item around a link": "<ul><li role=menuitem><a href=# onclick=\"say('went')\">Go</a></ul>",
    "drawing": """<svg width=90 height=40><a href="#" onclick="say('went')"><text y=20>Go</text></a></svg>""",
    "image map": f"""<img {PICTURE} usemap=#m><map name=m>
        <area alt=Go shape=circle coords=250,50,20 href=# onclick="say('went')"></map>""",
    "deep nesting": "<script>document.write('<div><span>'.repeat(200))</script>GO",
    "replaced built-ins": """<script>JSON.stringify = Array.from = () => 1; window.Map = window.Set = null;
        Element.prototype.getBoundingClientRect = window.getComputedStyle = null</script>GO""",
    "fields that shadow the form": """<form><input type=hidden name=firstChild>
        <input type=hidden name=getAttribute><input type=hidden name=localName>GO</form>""",
}
GO = "<button type=button onclick=\"say('went')\">Go</button>"

INOPERABLE = {
    "not displayed": "<div style='display:none'>GO</div>",
    "invisible": "<div style='visibility:hidden'>GO</div>",
    "transparent": "<div style='opacity:0'>GO</div>",
    "collapsed": "<div style='height:0;overflow:hidden'>GO</div>",
    "off the page": "<div style='position:absolute;left:-9999px'>GO</div>",
    "drawer that is away": "<div style='position:fixed;left:100%'>GO</div>",
    "inert": "<div inert>GO</div>",
    "closed details": "<details><summary>More</summary>GO</details>",
    "behind a dialog": "GO<dialog id=d><button>Stay</button></dialog><script>d.showModal()</script>",
    "behind an overlay": "GO<div style='position:fixed;inset:0;background:#0008'><button>Stay</button></div>",
    "listener that was removed": """<p id=t>Go</p>
        <script>t.addEventListener('click', say); t.removeEventListener('click', say)</script>""",
}

LINES = {
    "<a href=/login>Sign In</a>": 'a: "Sign In" → /login',
    "<svg><a xlink:href=/map><text y=20>Map</text></a></svg>": 'a: "Map" → /map',
    "<input placeholder=Email name=email>": 'input[text]: placeholder="Email" name="email"',
    "<label>City <input value=Oslo required></label>": 'input[text]: "City" value="Oslo" required',
    "<b id=l>Town</b><input aria-labelledby=l readonly>": 'input[text]: "Town" read-only',
    "<table><tr><td>Postcode<td><input></table>": 'input[text]: "Postcode"',
    "<input type=email value=x aria-label=Mail>": 'input[email]: "Mail" value="x" invalid',
    "<input type=password value=tulip aria-label=Pass>": 'input[password]: "Pass" value="••••••"',
    "<input type=checkbox checked> Gift": 'input[checkbox]: "Gift" checked',
    "<fieldset disabled><button>Pay</button></fieldset>": 'button: "Pay" disabled',
    "<button><svg width=9 height=9><title>Print</title></svg></button>": 'button: "Print"',
    "<button><i class='fa fa-trash'></i></button>": 'button: "trash icon"',
    "<style>button::after{content:'Next'}</style><button></button>": 'button: "Next"',
    "<select aria-label=Size><option>S<option selected>M</select>": (
        'select: "Size" value="M" options=["S", "M"]'
    ),
    "<div role=combobox aria-label=Fruit aria-expanded=false>&nbsp;</div>": (
        'div: "Fruit" role=combobox collapsed'
    ),
    "<div contenteditable aria-label=Message><br></div>": 'div: "Message" editable',
}


@pytest.mark.parametrize("kind", OPERABLE)
async def test_what_a_person_could_operate_is_offered_once_and_works(user, kind):
    await user.open(OPERABLE[kind].replace("GO", GO))
    assert [element.text for element in user.page.elements if not element.scrollable] == ["Go"]
    assert "went" in (await user.do("Click", "Go")).content


@pytest.mark.parametrize("kind", INOPERABLE)
async def test_what_a_person_could_not_operate_is_not_offered(user, kind):
    await user.open(INOPERABLE[kind].replace("GO", GO))
    assert "Go" not in user.names


async def test_a_line_is_enough_to_choose_an_element(user):
    for markup, line in LINES.items():
        await user.open(markup)
        assert user.lines == [line]


async def test_twins_carry_their_row_card_or_section(user):
    await user.open("""
        <table><tr><td>Alder<td><button>Remove</button><tr><td>Birch<td><button>Remove</button></table>
        <div><div><h3>Lamp</h3><p>9 €</p><button>Buy</button></div>
        <div><h3>Desk</h3><p>9 €</p><button>Buy</button></div></div>
        <div><h2>Home</h2><label>Zip <input></label><h2>Work</h2><label>Zip <input></label></div>""")
    assert [element.context for element in user.page.elements] == [
        *('row "Alder"', 'row "Birch"', 'card "Lamp"', 'card "Desk"', 'section "Home"', 'section "Work"')
    ]


async def test_a_long_context_is_cut_only_where_its_beginning_tells(user):
    passage = "and so the story goes on " * 3
    rows = [f"Alder {passage}", f"Yew {passage}north", f"Yew {passage}south"]
    await user.open("".join(f"<li>{row} <button>Pick</button>" for row in rows))
    contexts = [element.context for element in user.page.elements]
    assert contexts == [f'item "{words}"' for words in ("Alder and so the story goes…", *rows[1:])]


async def test_a_password_stays_hidden_when_the_page_reveals_it(user):
    await user.open("""<input id=p type=password value=tulip-9 aria-label=Pass>
        <button onclick="p.type='text'">Show</button>""")
    assert "tulip-9" not in (await user.do("Click", "Show")).model_dump_json()


@pytest.mark.parametrize("origin", ["url", "other_origin"])
async def test_frames_of_any_origin_are_read_in_place_and_worked(user, site, origin):
    site.page("<button onclick=\"this.textContent='Deepest done'\">Deepest</button>", "/deep")
    site.page(f"<p>Inside</p><input aria-label=Holder><iframe src={site.url}/deep></iframe>", "/inner")
    page = await user.open(f"""<a href=/a>Before</a><div style="height:1500px"></div>
        <iframe src={getattr(site, origin)}/inner width=600 height=400></iframe><a href=/b>After</a>""")
    assert user.names == ["Before", "Holder", "Deepest", "After"]
    assert page.content.index("Before") < page.content.index("Inside") < page.content.index("After")
    await user.do("Fill", "Holder", "Ines")
    await user.do("Click", "Deepest")
    assert (user.find("Holder").value, user.names[2]) == ("Ines", "Deepest done")


async def test_a_box_is_where_the_element_is_drawn(user, site):
    button = "<button style='position:absolute;left:10px;top:20px;width:80px;height:30px'>In</button>"
    frame = "position:absolute;left:100px;top:900px;border:5px solid"
    await user.open(
        f"<div style='height:3000px'></div><iframe style='{frame}' src={site.page(button, '/f')}></iframe>"
    )
    await user.do("ScrollDown")
    assert user.find("In").box == (115, 225, 80, 30)
    assert await user.session.element_at(120, 230) == user.find("In")


async def test_observing_leaves_the_page_as_it_was(user):
    await user.open("""<button>Go</button><input aria-label=Name><script>
        const globals = Object.keys(window).length; let changes = 0;
        addEventListener('load', () => new MutationObserver(() => changes++)
          .observe(document, {subtree: true, attributes: true, childList: true}))</script>""")
    await user.session.prepare(user.operation("Click", "Go"))
    await user.do("Click", "Go")
    await user.do("Fill", "Name", "Ines")
    assert await user.script("changes") == 0
    assert "[native code]" in await user.script("String(setTimeout) + String(fetch)")


async def test_a_strict_security_policy_is_no_obstacle(user, site):
    site.page("<h1>Arrived</h1>", "/next")
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    await user.open("<form action=/next><input name=q aria-label=Query></form>", headers=policy)
    await user.do("Fill", "Query", "oak")
    assert "Arrived" in (await user.do("Submit", "Query")).content


@pytest.mark.parametrize(
    ("change", "shows"),
    [
        ("field.value = 'typed'", 'value="typed"'),
        ("box.checked = true", '"Box" checked'),
        ("list.selectedIndex = 1", 'value="Two"'),
        ("document.styleSheets[0].insertRule('#late {display: block !important}')", "Latecomer"),
        ("document.adoptedStyleSheets = [sheet]", "Latecomer"),
        ("root.firstChild.textContent = 'Reshadowed'", "Reshadowed"),
        ("plain.attachShadow({mode: 'closed'}).innerHTML = 'Attached'", "Attached"),
        ("plain.addEventListener('click', say)", 'p: "Plain"'),
        ("field.setCustomValidity('No'), field.value = 'x'", "invalid"),
        ("tip.showPopover()", "Popped"),
        ("document.styleSheets[0].insertRule('#plain {cursor: pointer}')", 'p: "Plain"'),
    ],
)
async def test_a_snapshot_is_never_stale(user, change, shows):
    """On a page so large that a walk which still holds is used again."""
    await user.open(
        "<b>.</b>" * 1000
        + """<style>#late {display: none}</style><p id=late>Latecomer</p>
        <p id=plain>Plain</p>
        <input id=field aria-label=Field><input id=box type=checkbox aria-label=Box><div id=host></div>
        <select id=list><option>One<option>Two</select><div popover id=tip>Popped</div>
        <script>const root = host.attachShadow({mode: 'closed'}); root.innerHTML = '<p>Shadowed</p>';
        const sheet = new CSSStyleSheet(); sheet.replaceSync('#late {display: block}')</script>"""
    )
    assert shows not in (await user.do("Snapshot")).describe()
    await user.script(change)
    assert shows in (await user.do("Snapshot")).describe()


async def test_a_large_page_follows_a_scroll_and_a_change_in_its_middle(user):
    await user.open("<p>." * 1100 + "<button id=last>Last</button>")
    first, second = await user.do("Snapshot"), await user.do("Snapshot")
    assert first == second
    await user.script("scrollTo(0, 100)")
    assert (await user.do("Snapshot")).elements[0].box.y == first.elements[0].box.y - 100
    await user.script("document.querySelectorAll('p')[501].outerHTML = '<h1>One</h1><h1>Two</h1>'")
    changed = await user.do("Snapshot")
    assert changed.content.split("\n\n") == [*"." * 500, "# One", "# Two", *"." * 598, ". Last"]


async def test_unchanged_frames_stay_alike_when_their_page_changes(user, site):
    form = "<form><button>Save</button></form>"
    inner = site.page(f"{form}<iframe src='{site.page(form, '/deep')}'></iframe>", "/inner")
    first = await user.open(f"{form}<iframe title=Inner src='{inner}' height=300></iframe>")
    assert user.names == ["Save"] * 3
    await user.script("document.body.insertAdjacentHTML('beforeend', '<p><button>More</button>')")
    again = await user.do("Snapshot")
    assert (again.elements[:-1], again.elements[-1].text) == (first.elements, "More")
    assert again.content.startswith(first.content)


async def test_a_change_is_shown_although_the_look_that_met_it_was_cut_short(user, monkeypatch):
    await user.open("<button id=shown>Before</button>")
    await user.script("shown.textContent = 'After'")
    call = IsolatedWorld.call

    async def cut_short(world, command, *arguments):
        answer = await call(world, command, *arguments)
        if command == "read":
            looking.cancel()
            await asyncio.Event().wait()
        return answer

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(IsolatedWorld, "call", cut_short)
        await (looking := asyncio.create_task(user.do("Snapshot")))
    assert (await user.do("Snapshot")).content == "After"
    assert user.names == ["After"]


async def test_each_area_of_an_image_map_is_a_link_with_its_own_place(user):
    page = await user.open(f"""<div style="height:900px"></div><img alt=Regions {PICTURE} usemap=#m>
        <map name=m onclick="say(event.target.alt + ' chosen'); return false">
        <area alt=North coords="0,0 300,40" href=/north><area alt=Lake coords=0,50,99,99>
        <area alt=South shape=poly coords=200,100,300,200,200,200 href=/south>
        <area alt=Elsewhere shape=default href=/else></map>""")
    assert user.lines == ['area: "North" → /north', 'area: "South" → /south', 'area: "Elsewhere" → /else']
    assert f"[South]({user.site.url}/south)" in page.content
    assert [element.box[2:] for element in page.elements] == [(300, 40), (100, 100), (300, 200)]
    for name in user.names:
        recorded = await user.session.prepare(user.operation("Click", name))
        by_target = recorded.model_copy(update={"element_index": None})
        assert f"{name} chosen" in (await user.session.execute(by_target)).content
