"""Points, buttons, drags and typing."""

import pytest

import webtools_gui as w
from tests.support.boards import KANBAN, PAD, TREES
from webtools_gui.model.errors import FailureKind


def operation(kind, **keys):
    return w.BrowserOperation.model_validate({"Type": kind, **keys})


async def run(user, kind, **keys):
    return await user.session.execute(operation(kind, **keys))


def index(user, text):
    return user.find(text).index


STROKE = {"X": 115, "Y": 125, "Via": [{"X": 165, "Y": 255}], "To": {"X": 305, "Y": 125}}


@pytest.mark.parametrize(
    ("kind", "keys", "said"),
    [
        ("Click", {"X": 135, "Y": 145}, "button 0 at 30,40"),
        ("Click", {"X": 135, "Y": 145, "Button": "right", "Modifiers": ["shift"]}, "2 at 30,40 with Shift"),
        ("Click", {"X": 135, "Y": 145, "Clicks": 2}, "twice at 30,40"),
        ("Drag", STROKE, "drew 10,20 round 200,20"),
    ],
)
async def test_a_point_is_hit_and_follows_its_element_in_a_replay(user, kind, keys, said):
    await user.open(PAD)
    recorded = await user.session.prepare(operation(kind, **keys))
    for each in (operation(kind, **keys), recorded):
        page = await user.session.execute(each)
        assert (page.error, said in page.content) == (None, True)
        await user.script("say('')")
    await user.script("pad.style.top = '1500px'; pad.style.left = '300px'")
    page = await user.session.execute(recorded.by_target())
    assert (page.error, said in page.content) == (None, True)


async def test_a_point_that_cannot_be_clicked_fails(user):
    await user.open(PAD + "<button disabled style='position: fixed; inset: 0; height: 50px'>Off</button>")
    assert "outside the viewport" in (await run(user, "Click", X=1000, Y=5)).error
    assert "is disabled" in (await run(user, "Click", X=10, Y=10)).error
    recorded = await user.session.prepare(operation("Click", X=395, Y=145))
    await user.script("pad.width = 100")
    assert "is not on it" in (await user.session.execute(recorded.by_target())).error


async def test_the_element_at_a_point_is_the_one_on_top_through_frames(user, site):
    site.page("<button style='position: fixed; left: 10px; top: 10px'>Inner</button>", "/inner")
    await user.open(f"""<style>body > * {{ position: absolute; left: 0; top: 0 }}</style>
        <button style="width: 90px; height: 40px">Under</button><p style="margin: 0; width: 40px">Veil</p>
        <iframe src="{site.other_origin}/inner" style="top: 200px"></iframe>""")
    found = [await user.session.element_at(*point) for point in ((60, 10), (10, 10), (20, 220), (-1, 0))]
    assert [each and each.text for each in found] == ["Under", None, "Inner", None]
    veil = await user.session.prepare(operation("Click", X=10, Y=8))
    assert (veil.element_index, veil.offset, veil.target.describe()) == (None, (10, 8), '"Veil"')
    inner = await user.session.prepare(operation("Hover", X=20, Y=220))
    assert (len(inner.target.frames), inner.offset) == (1, (6, 6))


@pytest.mark.parametrize("gap", [0, 2000])
async def test_an_html_drag_carries_its_data_even_to_what_is_out_of_view(user, gap):
    await user.open(KANBAN + f"<style>#done {{ margin-top: {gap}px }}</style>")
    page = await run(
        user, "Drag", ElementIndex=index(user, "Prune"), To={"ElementIndex": index(user, "Done")}
    )
    assert (page.error, "dropped Prune" in page.content) == (None, True)


async def test_a_drag_that_does_nothing_says_so(user):
    await user.open(KANBAN)
    archive = index(user, "Archive")
    page = await run(user, "Drag", ElementIndex=index(user, "Prune"), To={"ElementIndex": archive})
    assert "was not dropped" in page.error
    page = await run(user, "Drag", ElementIndex=archive, To={"X": 900, "Y": 600})
    assert page.notices == ("Nothing on the page changed with the drag",)


async def test_typing_adds_to_a_field_key_by_key(user):
    await user.open(
        "<input aria-label=Shell value=ls onkeydown=\"event.key == 'Enter' && say('ran ' + value)\">"
    )
    assert (await run(user, "Type", Value="x")).error_kind is FailureKind.REFUSED
    assert not (await run(user, "Type", ElementIndex=1, Value=" -")).error
    assert "ran ls -l" in (await run(user, "Type", Value="l\n")).content


@pytest.mark.parametrize(("attribute", "cause"), [("readonly", "read-only"), ("maxlength=2", "at most 2")])
async def test_typing_that_a_field_cannot_take_fails(user, attribute, cause):
    await user.open(f"<input aria-label=Code {attribute}>")
    assert cause in (await run(user, "Type", ElementIndex=1, Value="abc")).error


@pytest.mark.parametrize(
    ("field", "is_lost"),
    [
        ("<input type=number>", True),
        ("<input onkeydown=\"event.key == 'x' && event.preventDefault()\">", True),
        ("<textarea oninput=\"value = value.replace('2', '')\"></textarea>", True),
        ("<input oninput=\"value = [...value.replaceAll('-', '').toUpperCase()].join('-')\">", False),
        ("<input maxlength=1 oninput=nextSibling.focus()><input>", False),
    ],
)
async def test_keys_that_a_field_drops_are_reported(user, field, is_lost):
    await user.open(field)
    page = await run(user, "Type", ElementIndex=1, Value="1x2")
    assert (page.error, page.notices) == (
        None,
        ("The field does not hold all that was typed",) if is_lost else (),
    )


async def test_a_password_typed_into_the_focus_is_masked(user):
    await user.open("<input type=password aria-label=Password oninput=\"say(value.length + ' keys')\">")
    await user.do("Click", "Password")
    assert "9 keys" in (await run(user, "Type", Value="quince-42\n")).content
    assert user.session.operation_history[-1].value == "{{secret:PASSWORD}}\n"


ARIA_TREES = """<ul role=listbox aria-label=Trees aria-multiselectable=true tabindex=0 onclick="
  event.target.ariaSelected = event.target.ariaSelected != 'true'">
  <li role=option aria-selected=true>Ash<li role=option>Elm<li role=option>Oak</ul>"""


@pytest.mark.parametrize("markup", [TREES, ARIA_TREES])
async def test_values_are_all_that_a_multiple_list_holds(user, markup):
    await user.open(markup)
    assert "multiple" in user.page.elements[0].describe()
    page = await run(user, "Select", ElementIndex=1, Values=["Oak", "Elm"])
    assert (page.error, page.elements[0].value) == (None, "Elm, Oak")
    assert 'no option "Yew"' in (await run(user, "Select", ElementIndex=1, Values=["Yew"])).error
    page = await run(user, "Select", ElementIndex=1, Values=[])
    assert (page.error, page.elements[0].value) == (None, None)


async def test_a_select_says_what_it_drops_and_a_choice_of_several_is_restored(user):
    await user.open(TREES + "<select aria-label=One><option>Ash<option>Elm</select>")
    await run(user, "Select", ElementIndex=1, Values=["Oak", "Elm"])
    assert (await user.session.restore_state(await user.session.capture_state())).elements[
        0
    ].value == "Elm, Oak"
    assert (
        'no longer holds "Elm", "Oak"' in (await run(user, "Select", ElementIndex=1, Value="Ash")).notices[0]
    )
    assert "exactly one" in (await run(user, "Select", ElementIndex=2, Values=["Ash", "Elm"])).error


async def test_forward_reload_and_tabs(user, site):
    await user.open("<h1>First</h1>")
    second = site.page("<h1>Second</h1>", "/second")
    assert "no later page" in (await run(user, "Forward")).error
    assert "only tab" in (await run(user, "CloseTab")).error
    await run(user, "Navigate", Value=second)
    await run(user, "Back")
    assert (await run(user, "Forward")).url == second
    site.page("<h1>Anew</h1>", "/second")
    assert "Anew" in (await run(user, "Reload")).content
    page = await run(user, "NewTab", Value="/")
    assert ("First" in page.content, [tab.active for tab in page.tabs]) == (True, [False, True])
    assert (await run(user, "NewTab")).url == "about:blank"
    assert len((await run(user, "CloseTab", Value="2")).tabs) == 2
    page = await run(user, "CloseTab")
    assert (page.error, page.url, len(page.tabs)) == (None, second, 1)


@pytest.mark.parametrize("keys", [{"Button": "middle"}, {"Modifiers": ["Control"]}])
async def test_a_link_that_is_opened_in_a_tab_is_waited_for(user, site, keys):
    await user.open(f"<a href={site.page('<h1>Second</h1>', '/second')}>On</a>")
    page = await run(user, "Click", ElementIndex=1, **keys)
    assert (page.error, len(page.tabs)) == (None, 2)


async def test_a_drag_moves_a_slider_and_may_end_in_a_question(user):
    await user.open(
        KANBAN
        + """<input type=range aria-label=Water value=0
        style="position: fixed; left: 0; top: 500px; width: 400px; margin: 0">
        <script>done.ondrop = () => say(confirm('Sure?'))</script>"""
    )
    page = await run(user, "Drag", X=8, Y=508, To={"X": 200, "Y": 508})
    assert (page.notices, user.find("Water").value) == ((), "50")
    await run(user, "Drag", ElementIndex=index(user, "Prune"), To={"ElementIndex": index(user, "Done")})
    assert "true" in (await user.do("Click", "OK")).content
    assert not (await run(user, "Click", X=300, Y=508)).error
