import pytest

import webtools_gui as w
from tests.support.scripted import Scripted, act, click, fill
from webtools_gui.analysis.diagnosis import diagnose
from webtools_gui.model.model_call import ModelCall, Prompt


@pytest.fixture
def findings(finished_run, stall):
    async def findings(*script, goal="look around", url=stall):
        return await diagnose(await finished_run(url, Scripted(*script), goal))

    return findings


def summary(found):
    return [(finding.kind, finding.steps) for finding in found]


def after_call(call):
    def decide(state):
        state.report_call(call)
        return w.Extract()

    return decide


async def test_a_healthy_run_has_no_findings(findings, site):
    site.route("/members", lambda request: (302, {"Location": "/login"}, ""))
    assert not await findings(
        click("Prices"),
        w.Extract(records=[{"name": "Birch", "price": 9}]),
        act("ScrollDown"),
        act("Back"),
        click("Basket"),
        click("Maple"),
        w.Follow(url="/members"),
        fill("Password", "hunter2-xyz"),
        click("Enter"),
        w.Follow(url="/form"),
        click("Name"),
        fill("Name", "Ada"),
        click("Place order"),
        w.Follow(url="/login"),
        goal="Remove the Maple and order",
    )


async def test_a_loop_behind_a_banner_names_the_banner(findings, site):
    cover = "<div style='position:fixed;inset:0;background:#0008'><button>Accept cookies</button></div>"
    url = site.page(f"<a href=/prices>Offers</a>{cover}", "/covered")
    loop, *_ = await findings(*[w.Act(operation={"Type": "Click", "ElementIndex": 9})] * 3, url=url)
    assert (loop.kind, loop.steps) == ("loop", (1, 2, 3))
    assert '"Accept cookies"' in loop.message


async def test_a_loop_over_two_pages(findings):
    found = await findings(*[click("Prices"), click("Home")] * 3)
    assert summary(found) == [("loop", (1, 3, 5)), ("loop", (2, 4, 6))]


async def test_an_action_that_changed_nothing(findings):
    [finding] = await findings(click("Idle"))
    assert (finding.kind, finding.message) == ("no_change", 'Click "Idle" changed nothing on the page.')


async def test_an_index_that_did_not_exist(findings):
    found = await findings(w.Act(operation={"Type": "Click", "ElementIndex": 99}), w.Follow(url="/gone"))
    assert summary(found) == [("missing_index", (1,)), ("failed_step", (2,))]


async def test_a_failed_request_behind_a_click(findings, site):
    site.page("", "/save", status=500)
    url = site.page("<button onclick=\"fetch('/save', {method: 'POST'})\">Save</button>", "/editor")
    [finding] = await findings(click("Save"), url=url)
    assert (finding.kind, finding.steps) == ("failed_request", (1,))
    assert f"POST {site.url}/save gave HTTP 500" in finding.message


async def test_a_request_with_no_answer_counts_once_a_step_has_waited_in_vain(findings, site):
    url = site.page("<button onclick=\"fetch('/hang'); this.after('Loading')\">Load</button>", "/report")
    assert not await findings(click("Load"), url=url)
    wait = w.Act(operation=w.BrowserOperation(type="WaitFor", value="#ready", timeout_ms=200))
    first, *_ = await findings(click("Load"), wait, url=url)
    assert (first.kind, first.steps) == ("unanswered_request", (1, 2))
    assert f"GET {site.url}/hang" in first.message


async def test_a_login_wall_that_was_never_passed(findings, site):
    site.route("/members", lambda request: (302, {"Location": "/login?next=/members"}, ""))
    assert summary(await findings(click("Prices"), w.Follow(url="/members"))) == [("login_wall", (2,))]


async def test_a_captcha_but_not_an_article_about_them(findings, site):
    site.page("<h1>What is a CAPTCHA?</h1>" + "<p>A long story of tests and robots." * 80, "/article")
    site.page("<label><input type=checkbox> I'm not a robot</label>", "/check")
    assert summary(await findings(w.Follow(url="/article"), w.Follow(url="/check"))) == [("captcha", (2,))]


async def test_a_cut_prompt_and_a_reply_that_was_sent_back(findings):
    cut = after_call(ModelCall(prompt=Prompt(omitted_elements=(2,))))
    refused = after_call(ModelCall(answer="Hmm", error="The reply is not JSON"))
    assert summary(await findings(cut, click("Prices"), cut, refused)) == [
        ("prompt_cut", (1, 3)),
        ("refused_reply", (4,)),
    ]


async def test_a_value_that_is_not_on_the_page(findings):
    [finding] = await findings(click("Prices"), w.Extract(records=[{"name": "Birch", "price": "$77"}]))
    assert (finding.steps, finding.message) == ((2,), 'Extracted, but not on the page: price "$77".')


async def test_a_form_that_the_site_or_the_browser_refuses(findings, site):
    form = "<form method=post action=/join><input aria-label=Mail required {}><button>Join</button></form>"
    site.page("<p>Diese Adresse gibt es schon" + form.format("aria-invalid=true"), "/join")
    url = site.page(form.format(""), "/start")
    for script in ([click("Join")], [fill("Mail", "ada@example.com"), click("Join")]):
        first, *_ = await findings(*script, url=url)
        assert first.message == 'The form was refused after Click "Join": it did not accept "Mail".'


async def test_the_wrong_row(findings):
    [finding] = await findings(click("Basket"), click("Birch"), goal="Remove the Maple from the basket")
    assert (finding.kind, finding.steps) == ("wrong_twin", (2,))
    assert "Birch" in finding.message.partition("but")[0]
    assert "Maple" in finding.message.partition("but")[2]


async def test_a_goal_that_spares_a_twin_does_not_name_it(findings):
    assert not await findings(click("Basket"), click("Birch"), goal="Remove anything except the Maple")


async def test_a_point_that_hits_nothing_is_told_from_one_that_just_misses(findings, site):
    url = site.page(
        """<button style="position: fixed; left: 100px; top: 100px; width: 80px; height: 30px"
        onclick="this.after('Bought')">Buy</button>""",
        "/spot",
    )
    points = ((500, 400), (94, 110), (110, 110))
    found = await findings(
        *(w.Act(operation=w.BrowserOperation(type="Click", x=x, y=y)) for x, y in points), url=url
    )
    assert summary(found) == [("clicked_nothing", (1,)), ("just_missed", (2,))]
    assert found[1].message == 'Click at (94, 110) just missed "Buy", element [1], by 6 px.'
