"""Tabs, pop-ups, dialogs and downloads."""

import asyncio
import threading

import pytest

import webtools_gui as w
from tests.support.user import User


async def test_a_new_tab_becomes_the_active_one_and_can_be_left(user, site):
    site.page("Clause nineteen", "/terms", title="Terms")
    await user.open("<a href=/terms?delay=200 target=_blank>Terms</a>")
    page = await user.do("Click", "Terms")
    assert (page.content, [tab.active for tab in page.tabs]) == ("Clause nineteen", [False, True])
    assert "A new tab opened" in page.notices[0]
    assert (await user.do("SwitchTab", value="1")).title == "Test"
    assert (await user.do("SwitchTab", value="TERMS")).title == "Terms"
    assert "No tab matches" in await user.failure("SwitchTab", value="0")


@pytest.mark.parametrize("by_itself", [True, False])
async def test_a_pop_up_that_closes_leads_back_to_its_opener(user, site, by_itself):
    finish = "opener.said.textContent = 'signed in'; window.close()"
    site.page(
        f"<script>{finish}</script>" if by_itself else f'<button onclick="{finish}">Allow</button>', "/auth"
    )
    await user.open("<button onclick=\"window.open('/auth', 'auth', 'popup')\">Sign in</button>")
    page = await user.do("Click", "Sign in")
    page = page if by_itself else await user.do("Click", "Allow")
    assert "signed in" in page.content
    assert len(page.tabs) == 1


async def test_a_closed_page_is_an_error_and_navigate_opens_another(user):
    await user.open("<button>Go</button>")
    async with user.session.borrow_page() as page:
        await page.close()
    assert "The page was closed" in await user.failure("Click", "Go")
    assert (await user.open("Again")).content == "Again"


async def test_an_alert_becomes_a_notice(user):
    await user.open("<button onclick=\"alert('Quota is full'); say('went on')\">Go</button>")
    page = await user.do("Click", "Go")
    assert page.notices == ("Alert: Quota is full",)
    assert "went on" in page.content


@pytest.mark.parametrize(("answer", "result"), [("OK", "true"), ("Cancel", "false")])
async def test_a_confirm_is_the_callers_to_answer(user, answer, result):
    await user.open("<button onclick=\"ask(confirm('Erase all?'), 100).then(say)\">Wipe</button>")
    page = await user.do("Click", "Wipe")
    assert user.lines == ['button: "OK"', 'button: "Cancel"']
    assert "Erase all?" in page.notices[0]
    assert "dialog is open" in await user.failure("ScrollDown")
    assert result in (await user.do("Click", answer)).content


async def test_a_prompt_takes_text(user):
    await user.open("<button onclick=\"say('Hi ' + prompt('Name?', 'x'))\">Ask</button>")
    await user.do("Click", "Ask")
    await user.do("Fill", "Name?", "Ines")
    assert "Hi Ines" in (await user.do("Click", "OK")).content


async def test_a_page_that_asks_as_it_loads_can_be_answered_or_left(user):
    asking = "<script>say(confirm('Adult?'))</script>"
    await user.open(asking)
    assert (await user.do("Click", "OK")).content == "true"
    await user.open(asking)
    assert (await user.open("Elsewhere")).content == "Elsewhere"


@pytest.mark.parametrize(
    "operation",
    [
        {"Type": "Expect", "Value": "Never shown"},
        {"Type": "WaitFor", "Value": "#never"},
        {"Type": "Click", "Target": {"Locators": [{"Kind": "css", "Value": "#never"}]}},
        {"Type": "Navigate", "Value": "/hang"},
    ],
    ids=lambda operation: operation["Type"],
)
async def test_what_a_dialog_cuts_short_is_no_success(user, site, operation):
    cue = threading.Event()
    site.route("/cue", lambda _: (200, {}, str(cue.wait(60))))
    await user.open("<p>Calm")
    await user.script("void fetch('/cue').then(() => say(confirm('Still there?')))")
    running = asyncio.ensure_future(user.session.execute(w.BrowserOperation.model_validate(operation)))
    await asyncio.to_thread(site.wait_for, "/hang" if operation["Type"] == "Navigate" else "/cue")
    cue.set()
    assert f"{operation['Type']} was interrupted by a dialog" in (await running).error


async def test_a_page_that_asks_without_end_is_left_or_says_why_not(user):
    pest = '<button onclick="while (true) confirm(`Again?`)">Start</button>'
    await user.open(pest)
    await user.do("Click", "Start")
    for kind in ("Reload", "NewTab"):
        assert f"{kind} was interrupted by a dialog" in await user.failure(kind)
    assert (await user.open("Elsewhere")).content == "Elsewhere"

    await user.do("NewTab", None, user.site.page(pest, "/pest"))
    await user.do("Click", "Start")
    assert (await user.do("CloseTab")).content == "Elsewhere"


@pytest.mark.parametrize(
    "link",
    [
        "<a href=/report>Get</a>",
        "<a href=/report target=_blank>Get</a>",
        "<a href='data:text/plain,a,b' download=report.csv>Get</a>",
    ],
)
async def test_a_download_is_kept_and_the_page_stays(browser, site, tmp_path, link):
    site.route("/report", lambda _: (200, {"Content-Disposition": "attachment; filename=report.csv"}, "a,b"))
    (tmp_path / "report.csv").write_text("earlier")
    async with w.BrowserSession(browser, w.BrowserSessionOptions(download_folder=tmp_path)) as session:
        user = User(session, site)
        await user.open(link)
        page = await user.do("Click", "Get")
    assert any(notice.startswith("Download: report.csv") for notice in page.notices)
    assert user.names == ["Get"]
    assert [(tmp_path / name).read_text() for name in ("report.csv", "report (2).csv")] == ["earlier", "a,b"]


async def test_a_question_before_leaving_is_answered_and_told(user, site):
    site.page("Elsewhere", "/next")
    await user.open("<a href=/next>Away</a><script>onbeforeunload = (e) => e.preventDefault()</script>")
    page = await user.do("Click", "Away")
    assert page.content == "Elsewhere"
    assert '"Leave this page?"' in page.notices[0]
