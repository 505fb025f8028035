import asyncio

import pytest

from tests.support.boards import KANBAN, PAD, TREES
from tests.support.shopping import do, index_of
from webtools_gui import BrowserOperation, RunError
from webtools_gui.browser.live.input import MouseClick, MouseMove
from webtools_gui.demo import EMAIL, PASSWORD
from webtools_gui.exchange.sequences import dump_sequence
from webtools_gui.sequencer.cleanup import essential_steps
from webtools_gui.sequencer.editor import SequenceEditor
from webtools_gui.sequencer.live_input import LiveInput
from webtools_gui.sequencer.recording import LiveRecording
from webtools_gui.sequencer.replay import Replay


class Person:
    """Uses the browser's mouse and keyboard, behind the session's back."""

    def __init__(self, bench):
        self.bench, self.editor, self.told = bench, SequenceEditor(), []
        self.recording = LiveRecording(bench, self.editor, self.told.append)

    async def sit_down(self, url):
        await do(self.bench, "Navigate", value=url)
        await self.recording.start(watch_browser=True)
        async with (await self.bench.session()).borrow_page() as page:
            self.page = page

    async def click(self, locator):
        box = await locator.bounding_box()
        await self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    async def type(self, label, text):
        await self.click(self.page.get_by_label(label))
        await self.page.keyboard.type(text)

    async def until_recorded(self, count):
        changed = asyncio.Event()
        unsubscribe = self.editor.subscribe(changed.set)
        async with asyncio.timeout(60):
            while len(self.editor.sequence.steps) < count:
                changed.clear()
                await changed.wait()
        unsubscribe()
        await self.recording.flush()

    @property
    def steps(self):
        return [step.describe() for step in self.editor.sequence.steps[1:]]


@pytest.fixture
async def person(bench):
    person = Person(bench)
    yield person
    await person.recording.stop()


async def test_a_checkout_in_the_browser_becomes_a_sequence_that_replays(bench, shop, person):
    await person.sit_down(f"{shop.url}/login")
    page = person.page
    await person.type("Email", EMAIL)
    await person.type("Password", PASSWORD)
    await page.keyboard.press("Enter")
    await person.until_recorded(4)
    await page.goto(f"{shop.url}/cart/sample")
    await person.click(page.get_by_role("row", name="Fern").get_by_role("button"))
    await person.until_recorded(6)
    await person.click(page.get_by_text("Go to checkout"))
    await person.until_recorded(7)
    await person.type("Full name", "Ada")
    await person.type("Address", "1 Elm Row")
    await page.keyboard.press("Tab")
    await page.keyboard.press("j")
    await person.until_recorded(10)
    await person.click(page.get_by_text("Wrap as a gift"))
    await person.until_recorded(11)
    await person.click(page.get_by_text("Place order"))
    await person.until_recorded(12)
    await person.recording.stop()

    assert person.told == []
    assert [step.split()[0] for step in person.steps] == (
        ["Fill", "Fill", "Press", "Navigate", "Click", "Click", "Fill", "Fill", "Select", "Check", "Click"]
    )
    assert PASSWORD not in dump_sequence(person.editor.sequence)
    assert "{{secret:" in person.editor.sequence.steps[2].values[0]
    order = {"name": "Ada", "address": "1 Elm Row", "country": "Japan", "notes": "", "gift": True}
    assert shop.orders == [order | {"items": ["Birch", "Maple"], "total": 112}]

    replay = Replay(bench, person.editor.sequence)
    await replay.start()
    await replay.run()
    assert replay.succeeded and shop.orders[1] == shop.orders[0]


async def test_clicks_in_a_frame_and_from_the_window_happen_once_each(bench, site, person):
    button = "<button onclick=\"fetch('/hit')\">{}</button>"
    site.page(button.format("Inner"), "/inner")
    await person.sit_down(
        site.page(f"{button.format('Outer')}<iframe src='{site.other_origin}/inner'></iframe>")
    )
    await person.click(person.page.frame_locator("iframe").get_by_text("Inner"))
    await person.until_recorded(2)
    await person.recording.perform(BrowserOperation(type="Click", element_index=index_of(bench, "Outer")))
    await person.recording.stop()
    assert (person.steps, len(site.received("/hit"))) == (['Click "Inner"', 'Click "Outer"'], 2)
    await do(bench, "Click", "Outer")
    assert (len(person.steps), len(site.received("/hit"))) == (2, 3)


async def test_the_wheel_scrolls_and_the_last_typing_is_not_lost(site, person):
    await person.sit_down(site.page("<input aria-label=Note><div style='height: 9000px'></div>"))
    await person.type("Note", "one")
    await person.page.mouse.wheel(0, 700)
    await person.until_recorded(3)
    await person.page.keyboard.type(" two")
    await person.recording.stop()
    assert person.steps == ['Fill "Note" with "one"', "ScrollDown", 'Fill "Note" with "one two"']


async def test_an_operation_follows_its_element_past_the_ones_before_it(bench, site, person):
    offer = "this.before(Object.assign(document.createElement('button'), {textContent: 'Offer'}))"
    await do(
        bench,
        "Navigate",
        value=site.page(f"""<input aria-label=Note oninput="{offer}">
        <button onclick="this.remove()">Send</button>"""),
    )
    fill = BrowserOperation(type="Fill", element_index=1, value="x")
    click = BrowserOperation(type="Click", element_index=2)
    with pytest.raises(RunError, match=r'Click was not recorded: .*"Send" is no longer on the page'):
        await person.recording.perform(fill, click, click)
    assert person.steps == ['Fill "Note" with "x"', 'Click "Send"']


async def test_drags_points_other_clicks_keys_and_tabs_are_recorded_and_follow_a_moved_page(
    bench, site, person
):
    def serve(margin):
        return site.page(f"""<script>const say = (text) => fetch('/did', {{method: 'POST', body: text}})
            onkeydown = (event) => /^.$/.test(event.key) && say(document.title = event.key)</script>
            {PAD}<div style="margin-top: 300px">{KANBAN}</div>{TREES}
            <style>#pad, #todo {{ margin-left: {margin}px }}</style>""")

    async def stroke(*points):
        await mouse.move(*points[0])
        await mouse.down()
        for point in points[1:]:
            await mouse.move(*point, steps=3)
        await mouse.up()

    await person.sit_down(serve(0))
    page, mouse = person.page, person.page.mouse
    await stroke((115, 125), (165, 255), (305, 125))
    await person.until_recorded(2)
    await mouse.click(135, 145, button="right")
    await person.until_recorded(3)
    await mouse.dblclick(110, 110)
    await person.until_recorded(4)
    boxes = [await page.locator(name).bounding_box() for name in ("#card", "#done")]
    await stroke(*[(box["x"] + 20, box["y"] + 9) for box in boxes])
    await person.until_recorded(5)
    await page.keyboard.type("w")
    await person.recording.flush()
    await page.reload()
    await person.until_recorded(7)
    tab = await page.context.new_page()
    await person.until_recorded(8)
    await tab.close()
    await person.until_recorded(9)
    await person.recording.stop()
    kinds = ["Drag", "Click", "Click", "Drag", "Type", "Reload", "NewTab", "CloseTab"]
    assert (person.told, [step.split()[0] for step in person.steps]) == ([], kinds)
    once = ["drew 10,20 round 200,20", "button 2 at 30,40", "twice at 5,5", "dropped Prune", "w"]
    once += ["button 0 at 5,5"] * 2

    serve(77)
    replay = Replay(bench, person.editor.sequence)
    await replay.start()
    await replay.run()
    assert replay.succeeded
    assert sorted(request.body.decode() for request in site.received("/did")) == sorted(once * 2)


MENUS = """<style>body { margin: 0 9px } .top { width: 120px; height: 30px }
.menu { position: absolute; width: 120px } .menu > * { display: block; height: 30px }</style>
<div class=top id=plants>Plants</div><p id=news>News</p><p id=said></p><script>
const ferns = () => `<button id=ferns onclick="said.innerText = 'chosen'">Ferns</button>`;
const add = (html, left, top) => document.body.insertAdjacentHTML(
  'beforeend', `<div class=menu style='left: ${left}px; top: ${top}px'>${html}</div>`);
"""
OPENED_BY_SCRIPT = {
    "shown at once": (
        """plants.insertAdjacentHTML('afterend', `<div id=list hidden>${ferns()}</div>`);
        plants.onmouseenter = () => (list.hidden = false)""",
        ["plants"],
    ),
    "unfolded": (
        """plants.insertAdjacentHTML('afterend', `<div id=list style='height: 0'>${ferns()}`);
        list.style.overflow = 'hidden';
        plants.onpointerover = () => (list.style.height = 'auto')""",
        ["plants"],
    ),
    "added later, and made anew at each hover": (
        """plants.onmouseenter = () => setTimeout(() => {
          document.querySelectorAll('.menu').forEach((menu) => menu.remove());
          add('<span id=green>Green</span>', 0, 30);
          green.onmouseenter = () => add(ferns(), 120, 30);
        }, 50)""",
        ["plants", "green"],
    ),
}


@pytest.mark.parametrize("how", OPENED_BY_SCRIPT)
async def test_a_menu_that_a_script_opens_is_recorded_with_its_hovers(bench, site, person, how):
    script, openers = OPENED_BY_SCRIPT[how]
    await person.sit_down(site.page(f"{MENUS}{script}</script>"))
    for name in ("news", *openers, "ferns"):
        await person.page.hover(f"#{name}")
    await person.click(person.page.locator("#ferns"))
    await person.recording.catch_up()
    await person.recording.stop()
    kinds = [step.operation.type for step in person.editor.sequence.steps]
    assert (kinds, person.told) == (["Navigate", *["Hover"] * len(openers), "Click"], [])
    assert len(essential_steps(await bench.view.steps())) == len(kinds)
    replay = Replay(bench, person.editor.sequence)
    await replay.start()
    await replay.run()
    assert not replay.failures and "chosen" in bench.snapshot.content


async def test_a_field_in_a_hover_menu_gets_one_hover_before_its_fill(site, person):
    script = "plants.onmouseenter = () => add('<input aria-label=Kind>' + ferns(), 0, 30)"
    await person.sit_down(site.page(f"{MENUS}{script}</script>"))
    await person.page.hover("#plants")
    await person.type("Kind", "tall")
    await person.click(person.page.locator("#ferns"))
    await person.recording.catch_up()
    assert [step.split()[0] for step in person.steps] == ["Hover", "Fill", "Click"]


@pytest.mark.parametrize(
    "arrival", ["add(ferns(), 600, 400)", "news.insertAdjacentHTML('afterend', ferns())"]
)
async def test_what_merely_arrives_while_the_pointer_rests_gets_no_hover(site, person, arrival):
    await person.sit_down(site.page(f"{MENUS}</script>"))
    await person.page.hover("#news")
    await person.page.evaluate(arrival)
    await person.click(person.page.locator("#ferns"))
    await person.recording.catch_up()
    assert person.steps == ['Click "Ferns"']


NESTED_MENUS = """<style>body { margin: 0 } div, button { display: block; width: 120px; height: 30px }
.menu { display: none; position: absolute; left: 120px; top: 0 } .top:hover > .menu { display: block }</style>
<div class=top>Plants<div class=menu><div class=top>Green<div class=menu>
<button onclick="said.innerText = 'chosen'">Ferns</button></div></div></div></div><p id=said></p>"""
WAY_TO_FERNS = [(60, 15), (180, 15), (300, 15)]
AWAY = (600, 400)


async def test_a_click_in_a_menu_counts_though_the_mouse_moves_on_at_once(bench, site, person):
    await person.sit_down(site.page(NESTED_MENUS))
    hand = LiveInput(await bench.session(), person.recording, person.told.append)
    for point in WAY_TO_FERNS:
        hand.give(MouseMove(point))
        await hand.finish()
    # A menu that is taken out of the page cannot be opened again with the clicked item in it.
    await person.page.evaluate("document.querySelector('.top').onmouseleave = (e) => e.target.remove(); 0")
    hand.give(MouseClick(WAY_TO_FERNS[-1]))
    hand.give(MouseMove(AWAY))
    await hand.finish()
    hand.close()
    await person.recording.catch_up()
    assert ([step.split()[0] for step in person.steps], person.told) == (["Hover", "Hover", "Click"], [])
    assert "chosen" in bench.snapshot.content


async def test_a_menu_that_closed_before_its_click_was_taken_is_opened_again(bench, site, person):
    await person.sit_down(site.page(NESTED_MENUS))
    async with person.recording.between_steps():
        for point in WAY_TO_FERNS:
            await person.page.mouse.move(*point)
        await person.page.mouse.click(*WAY_TO_FERNS[-1])
        await person.page.mouse.move(*AWAY)
    await person.recording.catch_up()
    assert ([step.split()[0] for step in person.steps], person.told) == (["Hover", "Hover", "Click"], [])
    assert "chosen" in bench.snapshot.content


@pytest.mark.parametrize(
    ("label", "opens", "words"),
    [
        ("Plants", "li:hover > div { display: block }", 1),
        ("<span>Plants</span>", ".open > div { display: block }", 1),
        ("Plants", ".open > div { display: block }", 3),
    ],
)
async def test_an_opener_that_holds_its_menu_is_named_without_it(bench, site, person, label, opens, words):
    kinds = "".join(f"<a href=#{number}>{'Climbing rose ' * words}{number}</a>" for number in range(6))
    await person.sit_down(
        site.page(
            f"""<style>a {{ display: block }} div {{ display: none; position: absolute }} {opens}</style>
            <ul><li style='cursor: pointer; width: fit-content' onmouseenter="this.className = 'open'"
            >{label}<div><a href=#ferns>Ferns</a>{kinds}</div></li></ul>"""
        )
    )
    await person.page.hover("li")
    await person.click(person.page.get_by_text("Ferns"))
    await person.recording.catch_up()
    await person.recording.stop()
    assert [step.split(" at ")[0] for step in person.steps] == ['Hover "Plants"', 'Click "Ferns"']
    replay = Replay(bench, person.editor.sequence)
    await replay.start()
    await replay.run()
    assert replay.succeeded and not any(step.outcome.healed for step in replay.played.values())
