import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from bs4 import BeautifulSoup

from webtools_gui import WebToolsError
from webtools_gui.demo import EMAIL, PASSWORD, DemoShop

ADDRESS = {"name": "Ada", "address": "1 Elm Row", "country": "Japan"}


class Visitor:
    def __init__(self, url):
        self.url = url
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def open(self, path, **form):
        with self._opener.open(self.url + path, urlencode(form).encode() if form else None) as reply:
            self.path = reply.url.removeprefix(self.url)
            return BeautifulSoup(reply.read(), "html.parser")

    def prepare_order(self):
        self.open("/login", email=EMAIL, password=PASSWORD)
        self.open("/cart/sample")


@pytest.fixture
def shop():
    with DemoShop() as shop:
        yield shop


@pytest.fixture
def agent_info(shop):
    return Visitor(shop.url)


def test_every_link_leads_to_a_page_of_the_shop(agent_info):
    seen, waiting = set(), ["/"]
    while waiting:
        if (path := waiting.pop()) not in seen:
            seen.add(path)
            page = agent_info.open(path)
            assert not page.select("[src]")
            waiting += [link["href"] for link in page.select("a")]
    assert all(path.startswith("/") for path in seen)
    assert {"/products?page=3", "/products/parlour-palm", "/pricing/estate"} <= seen


def test_checkout_needs_a_login_and_comes_back_after_it(shop, agent_info):
    agent_info.open("/cart/add", product="fern")
    agent_info.open("/checkout", **ADDRESS)
    assert (agent_info.path, shop.orders) == ("/login?next=checkout", [])
    agent_info.open("/login", email=EMAIL, password=PASSWORD, next="checkout")
    assert agent_info.path == "/checkout"
    agent_info.open("/checkout", **ADDRESS, gift="on")
    assert shop.orders == [{**ADDRESS, "notes": "", "gift": True, "items": ["Fern"], "total": 18}]


@pytest.mark.parametrize(
    ("path", "form", "status"),
    [
        ("/login", {"email": EMAIL, "password": "wrong"}, 401),
        ("/checkout", {"name": "Ada"}, 422),
        ("/products?page=x", {}, 404),
        ("/products/oak", {}, 404),
    ],
)
def test_a_wrong_request_is_refused(shop, agent_info, path, form, status):
    agent_info.prepare_order()
    with pytest.raises(HTTPError) as refusal:
        agent_info.open(path, **form)
    assert (refusal.value.code, shop.orders) == (status, [])


def test_search_finds_plants_and_shows_the_query_as_text(agent_info):
    assert [link.text for link in agent_info.open("/search?q=HERBS").select("h3 a")] == ["Basil", "Mint"]
    assert agent_info.open("/search?q=%3Cb%3E").h1.text == "Results for “<b>”"


def test_a_held_order_is_counted_before_it_is_answered(shop, agent_info):
    agent_info.prepare_order()
    with ThreadPoolExecutor() as pool:
        with shop.holding_orders() as arrived:
            reply = pool.submit(agent_info.open, "/checkout", **ADDRESS)
            assert arrived.wait(30)
            assert len(shop.orders) == 1 and not reply.done()
        assert "Thank you" in reply.result().h1.text


def test_shuffling_is_seeded_and_keeps_labels_with_their_fields(shop, agent_info):
    original = agent_info.open("/login")
    shop.shuffle(7)
    shuffled = agent_info.open("/login")
    assert shuffled == agent_info.open("/login")
    assert not shuffled.select("#email, #password, .panel")
    assert [shuffled.find(id=label["for"])["name"] for label in shuffled("label")] == ["email", "password"]
    shop.shuffle(None)
    assert agent_info.open("/login") == original


def test_a_port_in_use_is_named(shop):
    port = int(shop.url.rpartition(":")[2])
    with pytest.raises(WebToolsError, match=f"port {port}"):
        DemoShop(port)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_command_prints_its_url_and_serves_until_told_to_end(ending):
    command = [sys.executable, "-m", "webtools_gui.cli", "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert Visitor(process.stdout.readline().strip()).open("/pricing").h1.text == "Pricing"
        finally:
            process.send_signal(ending)
    assert process.returncode == 0
