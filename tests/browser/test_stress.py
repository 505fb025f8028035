"""Pages that are far larger or louder than usual."""

import asyncio
import threading

import webtools_gui as w
from webtools_gui.browser import session as sessions
from webtools_gui.browser.launch import tab_control
from webtools_gui.browser.observe import targets
from webtools_gui.link.attach import _joined
from webtools_gui.model.activity import Activity, ConsoleEntry


async def test_an_error_outlives_a_flood_and_the_count_is_true(user):
    await user.open(
        "<button onclick='for (n = 0; n < 50000; n++) console.log(n); console.error(`boom`)'>Go</button>"
    )
    user.session.take_activity()
    await user.do("Click", "Go")
    activity = user.session.take_activity()
    assert activity.console[-1] == ConsoleEntry(level="error", text="boom")
    assert len(activity.console) + activity.dropped == 50_001


async def test_a_request_past_the_bound_that_fails_is_counted_once(user):
    await user.open("<button onclick='for (let n = 0; n < 210; n++) fetch(`/gone?${n}`)'>Go</button>")
    user.session.take_activity()
    await user.do("Click", "Go")
    activity = user.session.take_activity()
    assert (len(activity.requests), activity.dropped) == (210, 0)


def test_an_error_outlives_the_chatter_of_an_outside_agents_later_steps():
    error, line = ConsoleEntry(level="error", text="boom"), ConsoleEntry(level="log", text="chat")
    joined = _joined(Activity(console=(error,)), Activity(console=(line,) * 1200))
    assert (joined.console[0], len(joined.console), joined.dropped) == (error, 1000, 201)


async def test_on_a_huge_page_a_target_goes_by_its_rows_words(user, monkeypatch):
    monkeypatch.setattr(targets, "_HUGE_PAGE_NODES", 0)
    names = ["Birch", 'The "Oak"', "Both \" and '", "Elm", "Elm"]
    rows = "".join(
        f"<tr><td>{name}<td><button onclick='say({at})'>Edit</button>" for at, name in enumerate(names)
    )
    await user.open(f"<table>{rows}</table><input id=query><a href=/echo>Help</a>")
    found = [
        (await user.session.prepare(w.BrowserOperation(type="Click", element_index=index))).target
        for index in range(1, 8)
    ]
    assert [{*await user.session.index_of(target)} for target in found] == [{index} for index in range(1, 8)]
    assert [found[at].locators[0].value for at in (0, 4, 5, 6)] == [
        '//tr[.//text()[normalize-space()="Birch"]]//button[normalize-space()="Edit"]',
        "/html/body/table/tbody/tr[5]/td[2]/button",
        "#query",
        '//a[normalize-space()="Help"]',
    ]
    await user.script("document.querySelector('tbody').prepend(document.querySelectorAll('tr')[1])")
    page = await user.session.execute(w.BrowserOperation(type="Click", target=found[1]))
    assert page.content.startswith("1\n")


async def test_a_step_that_got_no_target_says_so(bench, site, monkeypatch):
    async def never(context, operation):
        raise TimeoutError

    await bench.perform(w.BrowserOperation(type="Navigate", value=site.page("<button>Edit</button>")))
    monkeypatch.setattr(sessions, "with_targets", never)
    step = await bench.perform(w.BrowserOperation(type="Click", element_index=1))
    assert step.outcome.ok and "this step has only an index" in step.outcome.notices[0]


async def test_a_text_far_past_the_limit_is_cut_before_it_is_laid_out(user, site):
    page = await user.session.start(site.file("/log.txt", ("A line of the log. " * 50 + "\n") * 16_000))
    assert page.error is None and "The page was cut" in page.notices[-1]
    assert await user.script("document.body.textContent.length") == 10_000_000
    assert len(page.content) > 9_900_000 and not any("script" in notice for notice in page.notices)


async def test_work_that_no_call_interrupts_is_not_blamed_on_a_script(user, site, monkeypatch):
    """A synchronous request holds the page as a long layout does, but for as long as the test says."""
    may_end, is_in_script = threading.Event(), tab_control._is_in_script

    async def ask_and_release(tab):
        answer = await is_in_script(tab)
        may_end.set()
        return answer

    monkeypatch.setattr(tab_control, "_is_in_script", ask_and_release)
    monkeypatch.setattr(tab_control, "_ANSWER_SECONDS", 0.1)
    monkeypatch.setattr(tab_control, "_LAYOUT_SECONDS", 60)
    site.route("/held", lambda request: (200, {}, str(may_end.wait(60))))
    await user.open("")
    context = user.session._context
    held = context.tabs.active.page.evaluate(
        "const held = new XMLHttpRequest(); held.open('GET', '/held', false); held.send(); held.responseText"
    )
    task = asyncio.ensure_future(held)
    await asyncio.to_thread(site.wait_for, "/held")
    await tab_control.revive(context.tabs)
    assert (await task, context.events.notices) == ("True", [tab_control._TOO_LARGE])
