"""Going places, failing to, and where a session may not go."""

import socket

import pytest

import webtools_gui as w
from tests.support.user import User
from webtools_gui.browser.addresses import address_of, objection_to


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


async def test_back_returns_through_pages_and_routes(user, site):
    assert "no earlier page" in await user.failure("Back")
    site.page("<a href=#part>Part</a>", "/second", headers={"Cache-Control": "max-age=99"})
    await user.open("<a href=/second>Second</a>", headers={"Cache-Control": "max-age=99"})
    await user.do("Click", "Second")
    assert (await user.do("Click", "Part")).url.endswith("#part")
    assert (await user.do("Back")).url == f"{site.url}/second"
    assert (await user.do("Back")).url == f"{site.url}/"
    assert (await user.do("Click", "Second")).url == f"{site.url}/second"


@pytest.mark.parametrize("body", ["<a href=/>Home</a>", ""])
async def test_an_error_status_is_an_error_once(user, site, body):
    site.route("/gone", lambda _: (404, {}, body))
    await user.open("<a href=/gone>Old</a>")
    assert await user.failure("Click", "Old") == "HTTP 404"
    assert (user.page.status_code, user.page.url) == (404, f"{site.url}/gone")
    await user.do("Snapshot")


@pytest.mark.parametrize("kind", ["Navigate", "Click"])
async def test_a_refused_connection_leaves_the_page_usable(user, closed_port, kind):
    url = f"http://127.0.0.1:{closed_port}/"
    await user.open(f"<a href={url}>Away</a><button onclick=\"say('here')\">Stay</button>")
    assert "connection refused" in await user.failure(kind, "Away", url)
    assert "here" in (await user.do("Click", "Stay")).content


@pytest.mark.parametrize("kind", ["Navigate", "Click"])
async def test_a_server_that_never_answers_times_out(user, site, kind):
    await user.open("<a href=/hang>Away</a><button onclick=\"say('here')\">Stay</button>")
    assert "Timeout after 900 ms" in await user.failure(kind, "Away", f"{site.url}/hang", timeout_ms=900)
    assert "here" in (await user.do("Click", "Stay")).content


async def test_a_wrong_index_is_named(user):
    await user.open("<button>Go</button>")
    for index in (0, -1, 2):
        page = await user.session.execute(w.BrowserOperation(type="Click", element_index=index))
        assert (page.error, user.names) == (f"Element index {index} not found", ["Go"])


async def test_local_files_and_the_browsers_own_pages_never_open(user, tmp_path):
    (private := tmp_path / "private.txt").write_text("private words")
    await user.open(f"<a href={private.as_uri()}>File</a>")
    assert "Only http and https" in await user.failure("Click", "File")
    for url in (private.as_uri(), " FILE:" + str(private), "chrome://version", "javascript:1", "data:,x"):
        assert "Only http and https" in await user.failure("Navigate", value=url)


@pytest.mark.parametrize(
    "way",
    [
        "<a href=AWAY>Go</a>",
        "<a href=/redirect>Go</a>",
        "<a href=AWAY target=_blank>Go</a>",
        "<button onclick=\"window.open('/redirect')\">Go</button>",
        "<button onclick=\"location = 'AWAY'\">Go</button>",
        "<form method=post action=AWAY><button>Go</button></form>",
    ],
)
async def test_no_request_leaves_the_allowed_hosts(browser, site, way):
    away = f"{site.other_origin}/away"
    site.route("/redirect", lambda _: (302, {"Location": away}, ""))
    async with w.BrowserSession(browser, w.BrowserSessionOptions(allowed_hosts=["127.0.0.1"])) as session:
        user = User(session, site)
        await user.open(way.replace("AWAY", away))
        assert "localhost is not one of the allowed hosts" in await user.failure("Click", "Go")
        await user.do("Snapshot")
        assert user.names == ["Go"]
    assert not site.received("/away")


async def test_one_sessions_hosts_do_not_bind_another(browser, site, user):
    async with w.BrowserSession(browser, w.BrowserSessionOptions(allowed_hosts=["shop.example"])):
        assert (await user.open("Free")).content == "Free"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("shop.example/a", "https://shop.example/a"),
        ("localhost:8000", "http://localhost:8000"),
        ("/cart", "https://here.example/cart"),
        ("next.html", "https://here.example/docs/next.html"),
    ],
)
def test_an_address_is_completed_as_an_address_bar_would(typed, url):
    assert address_of(typed, "https://here.example/docs/", None) == url


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://SHOP.example/", True),
        ("https://a.cdn.example/", True),
        ("https://notshop.example/", False),
        ("https://shop.example.other.example/", False),
        ("https://shop.example@other.example/", False),
    ],
)
def test_a_host_is_matched_whole(url, allowed):
    assert (objection_to(url, ["shop.example", "*.cdn.example"]) is None) == allowed
