import base64
import io
import json
from urllib.parse import quote_plus

import pytest
from PIL import Image

import webtools_gui as w
from tests.support.scripted import Scripted, click, fill
from webtools_gui.agent.goal_secrets import is_same_goal
from webtools_gui.model.model_call import ModelCall
from webtools_gui.redaction.finding import secrets_in_prose

PASSWORD = "tr0ub4dor&3"


@pytest.fixture
def builder(stall, site, cdp_url, tmp_path):
    def builder(goal, brain):
        started = (
            w.AgentEngineBuilder.start(f"{site.url}/login", goal).with_brain(brain).with_cdp_url(cdp_url)
        )
        return started.with_run_store(f"file://{tmp_path}/runs").with_run_id("login")

    return builder


def assert_kept_secret(folder, brain):
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"{{secret:" in stored
    for form in (PASSWORD, quote_plus(PASSWORD), "tr0ub4dor"):
        assert form.encode() not in stored
        assert form not in repr(brain.states)


async def test_a_password_in_the_goal_reaches_only_the_page(builder, site, tmp_path):
    goal = f"Log in with the password {PASSWORD}, then stop"
    brain = Scripted(w.Extract(), fill("Password", "{{secret:password}}"), click("Enter"), tokens=1)
    await (await builder(goal, brain).with_max_steps(2).build()).run()
    await (await builder(goal, brain).with_max_steps(9).build()).run()

    assert brain.states[0].goal == "Log in with the password {{secret:PASSWORD}}, then stop"
    assert site.received("/welcome")[0].form == {"password": PASSWORD}
    assert_kept_secret(tmp_path, brain)


async def test_a_password_in_a_models_reply_is_not_stored(builder, site, tmp_path):
    def type_it(state):
        state.report_call(ModelCall(reply=f'{{"Value": "{PASSWORD}"}}'))
        return fill("Password", PASSWORD)(state).model_copy(update={"reason": f"I recall {PASSWORD}"})

    brain = Scripted(type_it, click("Enter"), w.Extract(records=[{"typed": PASSWORD}]), tokens=1)
    await (await builder("Log in", brain).with_sink(tmp_path / "out.jsonl").build()).run()

    assert site.received("/welcome")[0].form == {"password": PASSWORD}
    assert_kept_secret(tmp_path, brain)


async def test_a_secret_with_no_value_stops_the_run_before_its_first_step(builder, site):
    with pytest.raises(w.RunError, match="WEBTOOLS_SECRET_PIN"):
        await (await builder("Type {{secret:pin}}", Scripted()).build()).run()
    assert site.requests == []


@pytest.mark.parametrize(
    ("goal", "passwords"),
    [
        ('log in as ada, password "open sesame", and buy', ["open sesame"]),
        ("Password: swordfish. Then buy", ["swordfish"]),
        ("the password is hunter2", ["hunter2"]),
        ("use password 'abc def'", ["abc def"]),
        ("find the password reset page", []),
        ("find the password-reset page", []),
        ("check that the password is too short", []),
        ("say what the password's rules are, and the site's", []),
        ("password: {{secret:shop}}", []),
    ],
)
def test_passwords_are_found_in_goals(goal, passwords):
    assert [value for _, value in secrets_in_prose(goal)] == passwords


def test_goals_are_compared_around_their_secrets():
    assert is_same_goal("use {{secret:password}} (now)", "use hunter2 (now)")
    assert not is_same_goal("use {{secret:password}} (now)", "use hunter2 (later)")


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


async def test_a_password_in_the_address_that_a_link_repeats_is_not_stored(builder, site, tmp_path):
    site.page(
        "<form action=/in><input type=password name=p aria-label=Password><button>Go</button>", "/login"
    )
    link = "<a>Again</a><script>document.querySelector('a').href = '/?next=' + {}</script>"
    site.page(link.format("encodeURIComponent(location.href)"), "/in")
    brain = Scripted(fill("Password", 'Zq7kk p@ss&w/ö"+!~*vv9Xw'), click("Go"), click("Again"), tokens=1)
    await (await builder("Log in", brain).build()).run()
    assert "Zq7kk" in site.received("/")[0].query["next"]
    assert b"Zq7kk" not in bytes_in(tmp_path)


@pytest.mark.parametrize("store", ["file://{}/runs", "sqlite:///{}/runs.db"])
async def test_a_password_that_a_page_showed_before_it_was_typed_leaves_the_store(
    site, cdp_url, tmp_path, store
):
    log = f"<script>console.log('made {PASSWORD}')</script>"
    hint = site.page(
        f"Use {PASSWORD} <a href=/plain?p={quote_plus(PASSWORD)}>Next</a>{log}", "/hint", title=PASSWORD
    )
    site.page("<a href=/login>Log in</a>", "/plain")
    site.page("<input type=password aria-label=Password>", "/login")
    script = w.Extract(records=[{"seen": PASSWORD}]), click("Next", f"It is {PASSWORD}"), click("Log in")
    options = w.BrowserSessionOptions(include_screenshot=True, viewport=(400, 300))
    async with w.Workbench(options, store=store.format(tmp_path), cdp_url=cdp_url) as bench:
        await bench.start_agent("Log in", Scripted(*script, fill("Password", PASSWORD), tokens=1), url=hint)
        await bench.run(until=4)
        early = await bench.view.step(1)
        picture = await bench.view.screenshot(early.before)
        assert b"tr0ub4dor" in bytes_in(tmp_path)

        result = await bench.run()
        assert b"tr0ub4dor" not in bytes_in(tmp_path)
        assert picture not in bytes_in(tmp_path)
        assert await bench.view.screenshot(early.before) == b""
        assert result.records == [{"seen": "{{secret:PASSWORD}}"}]
        first, second, *_ = await bench.view.steps()
        assert (first.before.screenshot, bool(second.after.screenshot)) == (None, True)
        for step in (first, early):  # A window may still hold the step as it was.
            assert "Use {{secret:PASSWORD}}" in (await bench.view.snapshot(step.before)).content
            assert "Use {{secret:PASSWORD}}" in (await bench.view.calls(step))[0].prompt.parts[2].text
        assert await bench.fork(bench.view, 2, brain=Scripted())


async def test_a_kill_while_a_password_is_typed_would_leave_it_nowhere(builder, site, tmp_path):
    stored_while_typing = []
    site.route("/typed", lambda _: (stored_while_typing.append(bytes_in(tmp_path)), (200, {}, ""))[1])
    tell = "const call = new XMLHttpRequest(); call.open('GET', '/typed', false); call.send()"
    site.page(f'Use {PASSWORD} <input type=password aria-label=Password oninput="{tell}">', "/login")
    brain = Scripted(w.Extract(records=[{"seen": PASSWORD}]), fill("Password", PASSWORD), tokens=1)
    await (await builder("Log in", brain).build()).run()
    assert b"Use {{secret:PASSWORD}}" in stored_while_typing[0]
    assert b"tr0ub4dor" not in stored_while_typing[0]


async def test_a_token_with_the_password_in_base64_is_not_stored_and_still_works_in_a_fork(
    site, cdp_url, tmp_path
):
    keep = "localStorage.token = btoa('ines:' + this.value)"
    site.page(f'<input type=password aria-label=Password oninput="{keep}"><a href=/home>Home</a>', "/login")
    site.page("<script>location = '/in?token=' + encodeURIComponent(localStorage.token)</script>", "/home")
    site.page("Welcome", "/in")
    script = fill("Password", PASSWORD), click("Home")
    async with w.Workbench(store=f"file://{tmp_path}", cdp_url=cdp_url) as bench:
        await bench.start_agent("Log in", Scripted(*script, tokens=1), url=f"{site.url}/login")
        await bench.run()
        await bench.fork(bench.view, 2, brain=Scripted(*script))
        await bench.run()
    token = base64.b64encode(f"ines:{PASSWORD}".encode())
    assert [request.query["token"] for request in site.received("/in")] == [token.decode()] * 2
    assert token[8:-2] not in bytes_in(tmp_path)


async def test_a_token_in_an_address_is_not_stored_and_a_resume_goes_on_without_it(builder, site, tmp_path):
    site.page("<a href='/inbox?token=tk-7Hq2-ppww&page=2'>Inbox</a>", "/login")
    site.page("<a href=/done>Done</a>", "/inbox")
    site.page("Bye", "/done")
    brain = Scripted(click("Inbox"), click("Done"), tokens=1)
    await (await builder("Read", brain).with_max_steps(1).build()).run()
    assert b"tk-7Hq2" not in bytes_in(tmp_path)

    await (await builder("Read", brain).with_max_steps(2).build()).run()
    assert [each.query for each in site.received("/inbox")][1:] == [{"page": "2"}]
    assert site.received("/done")


async def test_a_picture_in_a_prompt_goes_blank_if_it_showed_a_password_that_is_typed_later(
    builder, site, tmp_path
):
    Image.new("RGB", (40, 30), "red").save(png := io.BytesIO(), "PNG")
    request = json.dumps({"images": [base64.b64encode(png.getvalue()).decode()]})

    def seeing(decide):
        return lambda state: (state.report_call(ModelCall(request=request)), decide(state))[1]

    site.page(f"Use {PASSWORD} <a href=/form>Next</a>", "/login")
    site.page("<input type=password aria-label=Password><button>Go</button>", "/form")
    script = map(seeing, [click("Next"), fill("Password", PASSWORD), click("Go")])
    await (await builder("Log in", Scripted(*script, tokens=1)).build()).run()
    assert base64.b64encode(png.getvalue()) not in bytes_in(tmp_path)
    assert b"iVBORw0KGg" in bytes_in(tmp_path)


async def test_fields_are_secret_by_their_markup_style_and_label(site, session):
    boxes = "<div>" + "<input maxlength=1 inputmode=numeric>" * 4 + "</div>"
    fields = """<input autocomplete="billing cc-csc"><input name=cardNumber>
        <textarea style="-webkit-text-security: disc"></textarea>
        <label>Verification code <input></label><label>Promo code <input></label>
        <label>PIN code <input autocomplete=postal-code></label><input placeholder="Search passwords">
        <label>Show password <input type=checkbox></label>"""
    page = await session.start(site.page(boxes + fields))
    assert [each.secret for each in page.elements] == [True] * 8 + [False] * 4
