"""Targets: what outlives an index."""

import pytest

import webtools_gui as w

PAGES = {
    "test id": ("<button data-testid=go>Go</button>", "TestId"),
    "role": ("<button class=css-1x2y>Go</button>", "Role"),
    "label": ("<label>Go <input type=password></label>", "Label"),
    "text": ("<span onclick=1>Go</span>", "Text"),
    "hidden radio": ("<label><input type=radio hidden>Go</label>", "Text"),
    "twin": (
        "<table><tr><td>Stay<td><button>Pick</button><tr><td>Go<td><button>Pick</button></table>",
        "Role",
    ),
    "open root": ("<x-a><template shadowrootmode=open><button>Go</button></template></x-a>", "Role"),
    "closed root": ("<x-a><template shadowrootmode=closed><button>Go</button></template></x-a>", None),
    "frame": ("<iframe name=pay srcdoc='<button>Go</button>'></iframe>", "Role"),
    "price": ("<button>Go <s>$30</s> $24<sup>95</sup></button>", "Role"),
    "written power": ("<button>Go 2^10</button>", "Role"),
    "twin by price": (
        "<ul><li>Stay $4<sup>50</sup> <button>Pick</button><li>Go $6<sup>50</sup> <button>Pick</button></ul>",
        "Role",
    ),
    "quotes": ("<button>Go \"now\" 'or' \\ never</button>", "Role"),
}


@pytest.mark.parametrize("kind", PAGES)
async def test_a_target_reads_well_and_finds_its_element_on_a_changed_page(user, kind):
    markup, best = PAGES[kind]
    await user.open(markup)
    prepared = await user.session.prepare(user.operation("Hover", "Go"))
    locators = prepared.target.locators
    assert (locators[0].kind if locators else None) == best
    await user.open(f"<a href=/new>Newcomer</a><div>{markup}</div>")
    assert set(await user.session.index_of(prepared.target)) <= {user.find("Go").index}
    assert (await user.session.execute(prepared.by_target())).error is None


async def test_a_target_is_waited_for_and_a_timeout_names_it(user):
    await user.open("<input aria-label=Name><input aria-label=Town>")
    fields = [{"ElementIndex": index, "Value": "x"} for index in (1, 2)]
    fill = (await user.session.prepare(w.BrowserOperation(type="FillForm", fields=fields))).by_target()
    await user.open("""<input aria-label=Name><script>
        setTimeout(() => said.outerHTML = '<input aria-label=Town>', 1500)</script>""")
    page = await user.session.execute(fill)
    assert (page.error, [element.value for element in page.elements]) == (None, ["x", "x"])
    await user.open("<input aria-label=Name>")
    page = await user.session.execute(fill.model_copy(update={"timeout_ms": 2000}))
    assert 'waiting for "Town" to appear' in page.error
    assert page.elements[0].value is None


async def test_a_password_is_recorded_as_a_placeholder(user):
    await user.open("<input type=password aria-label=Pass oninput=\"say('you typed ' + value)\">")
    page = await user.do("Fill", "Pass", "tulip-9-anvil")
    assert user.session.operation_history[0].value == "{{secret:PASSWORD}}"
    assert page.content == "you typed {{secret:PASSWORD}}"
    assert "set WEBTOOLS_SECRET_OTHER" in await user.failure("Fill", "Pass", "{{secret:OTHER}}")


async def test_a_twin_that_no_scope_tells_apart_goes_by_its_place_while_its_twins_remain(user):
    box = "<div><div><input aria-label=Search></div></div>"
    await user.open(box * 3)
    fill = await user.session.prepare(w.BrowserOperation(type="Fill", element_index=2, value="x"))
    best = fill.target.locators[0]
    assert (best.kind, best.name, best.place) == ("Role", "Search", (2, 3))
    await user.open(f"<main><section>{box * 3}</section></main>")
    assert (await user.session.index_of(fill.target))[0] == 2
    await user.open(box * 2)
    assert (await user.session.index_of(fill.target))[0] is None


@pytest.mark.parametrize(
    "row",
    [
        "<div><span>@</span><div><button>Drop</button></div></div>",
        "<li>@ <button>Drop</button></li>",
        "<tr><td>@<td><i onclick=1 style='cursor: pointer; padding: 9px'></i></tr>",
    ],
)
async def test_a_twins_locator_follows_its_row_and_not_its_position(user, row):
    def rows(*names):
        markup = "".join(row.replace("@", name) for name in names)
        return f"<table>{markup}</table>" if "<tr>" in row else f"<div id=list>{markup}</div>"

    await user.open(rows("Fern", "Oak", "Rose"))
    click = await user.session.prepare(w.BrowserOperation(type="Click", element_index=2))
    assert click.target.locators[0].within.has.value == "Oak"
    await user.open(rows("Oak", "Rose", "Fern"))
    assert (await user.session.index_of(click.target))[0] == 1
