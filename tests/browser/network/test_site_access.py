"""HTTP credentials and extra headers reach their origin, and nothing else."""

import base64

import pytest
from pydantic import ValidationError

import webtools_gui as w
from tests.support.scripted import Scripted
from tests.support.user import User

PASSWORD, TOKEN = "tulip@9/anvil", "t0k3n-of-the-day"
PAGE = """<a href=/next>Next</a> <a href=/next target=_blank>Apart</a> <p id=said></p>
<script>fetch('/data').then(reply => reply.text()).then(text => said.textContent = text)</script>"""


def guard(site):
    wanted = "Basic " + base64.b64encode(f"ines:{PASSWORD}".encode()).decode()
    refusal = 401, {"WWW-Authenticate": 'Basic realm="staging"'}, "Who are you?"
    for path, body in {"/": PAGE, "/next": "Next page", "/data": "Fetched"}.items():
        site.route(
            path,
            lambda r, body=body: (200, {}, body) if r.headers.get("Authorization") == wanted else refusal,
        )


def session_with(browser, options, **more):
    return w.BrowserSession(browser, w.BrowserSessionOptions(**dict(options) | more))


async def test_credentials_open_their_origin_only_and_in_their_session_only(browser, options, session, site):
    guard(site)
    async with session_with(browser, options, http_credentials={site.url: f"ines:{PASSWORD}"}) as own:
        assert "Fetched" in (await own.start(site.url)).content
        assert "Next page" in (await User(own, site).do("Click", "Apart")).content
        assert (await own.start(site.other_origin)).error_kind is w.FailureKind.HTTP
        refused = await session.start(site.url)
        assert "401" in refused.error and f"--http-credentials {site.url}=USER:PASSWORD" in refused.notices[0]


async def test_wrong_credentials_are_tried_once(browser, options, site):
    guard(site)
    async with session_with(browser, options, http_credentials={site.url: "ines:wrong"}) as own:
        page = await own.start(site.url)
    assert (page.error, page.notices) == ("HTTP 401", (f"{site.url} refused the HTTP credentials",))
    assert len(site.received("/")) == 2


async def test_a_login_in_an_address_is_used_and_kept_out_of_sight(user, site):
    guard(site)
    page = await user.do("Navigate", value=site.url.replace("//", "//ines:tulip%409%2Fanvil@"))
    assert (page.url, page.elements[0].href) == (f"{site.url}/", f"{site.url}/next")
    assert "Fetched" in page.content
    [recorded] = user.session.operation_history
    assert recorded.value == site.url.replace("//", "//ines:{{secret:PASSWORD}}@")
    restored = await user.session.restore_state(await user.session.capture_state())
    assert "Fetched" in restored.content
    assert "Fetched" in (await user.session.execute(recorded)).content


async def test_a_runs_start_address_is_stored_without_its_password(site, cdp_url, tmp_path, monkeypatch):
    guard(site)
    url, store = site.url.replace("//", "//ines:tulip%409%2Fanvil@"), f"file:{tmp_path}"
    for steps in (1, 2):  # The second resumes the first, in a new session.
        brain = Scripted(*[w.Act(operation=w.BrowserOperation(type="Snapshot"))] * 2)
        builder = w.AgentEngineBuilder.start(url, "look").with_brain(brain).with_cdp_url(cdp_url)
        async with (
            await builder.with_run_store(store).with_run_id("a").with_max_steps(steps).build() as engine
        ):
            result = await engine.run()
        monkeypatch.setenv("WEBTOOLS_SECRET_PASSWORD", "tulip%409%2Fanvil")
        assert result.history[-1].after.status_code == 200
    assert not any(b"tulip" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


async def test_a_header_goes_to_its_origin_and_follows_no_redirect(browser, options, session, site):
    site.route("/away", lambda _: (302, {"Location": f"{site.other_origin}/landed"}, ""))
    site.route("/shown", lambda request: (200, {}, request.headers.get("X-Key", "nothing")))
    site.page("Landed", "/landed")
    async with session_with(browser, options, extra_headers={f"{site.url}/": {"X-Key": TOKEN}}) as own:
        user = User(own, site)
        await user.open(
            f"<img src=/own><img src={site.other_origin}/foreign><a href=/shown target=_blank>Show</a>"
        )
        assert (await user.do("Click", "Show")).content == own.options.extra_headers[site.url]["X-Key"]
        assert "sent only with" in await user.failure(
            "Navigate", value=f"{site.other_origin}/?{user.page.content}"
        )
        await own.start(f"{site.url}/away")
        assert (await session.start(f"{site.url}/shown")).content == "nothing"
    sent = {
        path: site.received(path)[0].headers.get("X-Key") for path in ("/own", "/foreign", "/away", "/landed")
    }
    assert sent == {"/own": TOKEN, "/foreign": None, "/away": TOKEN, "/landed": None}


async def test_a_secret_with_no_value_is_named_and_not_sent(browser, options, site):
    async with session_with(browser, options, extra_headers={site.url: {"X-Key": "{{secret:GONE}}"}}) as own:
        page = await own.start(site.page("Open"))
    assert page.notices == ("The secret GONE has no value: set WEBTOOLS_SECRET_GONE",)
    assert "X-Key" not in site.received("/")[0].headers


def test_options_hold_placeholders_and_keep_the_values_as_secrets():
    options = w.BrowserSessionOptions(
        http_credentials={"HTTPS://Staging.example:443/login": f"ines:{PASSWORD}"},
        extra_headers={"https://api.example": {"Authorization": f"Bearer {TOKEN}"}},
    )
    assert options.http_credentials == {"https://staging.example": "ines:{{secret:STAGING_EXAMPLE_PASSWORD}}"}
    assert options.secrets == {"STAGING_EXAMPLE_PASSWORD": PASSWORD, "API_EXAMPLE_AUTHORIZATION": TOKEN}
    assert not any(value in options.model_dump_json() + repr(options) for value in (PASSWORD, TOKEN))
    assert w.BrowserSessionOptions(**dict(options)) == options


def test_a_header_that_is_plainly_a_setting_is_no_secret():
    settings = {"X-Bypass-Cache": "true", "X-Env": "staging", "Accept-Language": "de-DE,de;q=0.9"}
    secrets = {"X-Key": "staging", "X-Magic": "opensesame", "X-Access-Level": "k7Qz4x92vw"}
    options = w.BrowserSessionOptions(extra_headers={"https://a.example": settings | secrets})
    assert settings.items() <= options.extra_headers["https://a.example"].items()
    assert list(options.secrets.values()) == list(secrets.values())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"http_credentials": {"staging.example": f"ines:{TOKEN}"}}, "An origin is"),
        ({"http_credentials": {"https://*.example": f"ines:{TOKEN}"}}, "An origin is"),
        ({"http_credentials": {"https://a.example": TOKEN}}, "user:password"),
        ({"extra_headers": {"https://a.example": {"X-Key": f"{TOKEN}\r\nHost: b"}}}, "one line"),
        ({"extra_headers": {"https://a.example": {"Host": TOKEN}}}, "Only the browser"),
    ],
)
def test_what_cannot_be_sent_is_refused_without_being_repeated(given, cause):
    with pytest.raises(ValidationError, match=cause) as refusal:
        w.BrowserSessionOptions(**given)
    assert TOKEN not in str(refusal.value)
