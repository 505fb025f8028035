import threading
from urllib.parse import urlsplit

import pytest

from tests.support import files
from tests.support.mutations import ADMIN_PAGE, measure
from tests.support.shopping import build_checkout, do, sequence_so_far
from webtools_gui import RunError
from webtools_gui.exchange.sequences import read_sequence
from webtools_gui.sequencer.cleanup import clean_up
from webtools_gui.sequencer.replay import Replay

FORM = "<form action=/sent><label>Name <input name=name></label><button>Send</button></form>"


async def play(bench, sequence, positions=None, **settings):
    replay = Replay(bench, sequence, positions, **settings)
    await replay.start()
    await replay.run()
    assert len(replay.played) > 0
    return replay


def errors_of(replay):
    return [step.outcome.error for step in replay.failures.values()]


def table(*names):
    cells = "<tr><td>{}<td><form action=/remove><button>Remove</button></form>"
    return f"<table>{''.join(map(cells.format, names))}</table>"


@pytest.fixture
async def form(bench, site):
    """A sequence that opens a form, fills it and sends it."""
    site.page("Sent", "/sent")
    await do(bench, "Navigate", value=site.page(FORM))
    await do(bench, "Fill", "Name", "Ada")
    await do(bench, "Click", "Send")
    site.requests.clear()
    return await sequence_so_far(bench)


async def test_the_checkout_replays_after_a_shuffle_and_its_healed_form_needs_no_healing(bench, shop):
    sequence = await build_checkout(bench, shop)
    shop.shuffle(4)
    replay = await play(bench, sequence)
    assert errors_of(replay) == [] and replay.succeeded
    assert 'Healed "Place order": matched' in replay.healings[8].outcome.notices[0]
    again = await play(bench, replay.healed_sequence())
    assert again.succeeded and not again.healings
    assert shop.orders == [shop.orders[0]] * 3
    assert shop.orders[0]["items"] == ["Birch", "Maple"]


async def test_a_removed_row_stops_the_replay_before_it_clicks(bench, site):
    site.page("Removed", "/remove")
    await do(bench, "Navigate", value=site.page(table("Item 1", "Item 2", "Item 11")))
    await do(bench, "Click", "Remove", context='"Item 1"')
    await do(bench, "Navigate", value=site.page("End", "/end"))
    sequence = await sequence_so_far(bench)
    site.requests.clear()
    site.page(table("Item 11", "Item 2"))

    replay = await play(bench, sequence, wait_ms=100)
    assert list(replay.played) == [0, 1] and "Item 11" in errors_of(replay)[0]
    assert not site.received("/end")
    replay = await play(bench, sequence, wait_ms=100, keep_going=True)
    assert site.received("/end") and not replay.succeeded
    assert not site.received("/remove")


async def test_a_target_is_waited_for(bench, site, form):
    # The page ticks from the start, so that no operation takes the timer for its own work.
    site.page(
        f"<script>n = 0; setInterval(() => ++n == 15 && (document.body.innerHTML = `{FORM}`), 100)</script>"
    )
    assert (await play(bench, form)).succeeded
    assert site.received("/sent")[0].query == {"name": "Ada"}


async def test_indexes_alone_run_and_gain_targets(bench, site):
    operations = [
        {"Type": "Navigate", "Value": site.page(FORM)},
        {"Type": "Fill", "ElementIndex": 1, "Value": "x"},
    ]
    assert (await play(bench, read_sequence(operations))).succeeded
    assert (await sequence_so_far(bench)).steps[1].operation.target.fingerprint.text == "Name"


async def test_a_target_that_no_snapshot_lists_is_left_to_the_session(bench, site):
    heading = {"Locators": [{"Kind": "Role", "Value": "heading", "Name": "Hello"}]}
    operations = [
        {"Type": "Navigate", "Value": site.page("<h1>Hello</h1>")},
        {"Type": "Expect", "Target": heading},
    ]
    assert (await play(bench, read_sequence(operations))).succeeded


async def test_a_link_heals_to_a_button_only_if_that_is_new(bench, site):
    url = site.page("<a href=#out>Log out</a> <a href=#in>Join</a> <button>Join</button>")
    await do(bench, "Navigate", value=url)
    await do(bench, "Click", "Log out")
    await do(bench, "Click", "Join", tag="a")
    site.page("<button>Log out</button> <button>Join</button>", urlsplit(url).path)
    assert list((await play(bench, await sequence_so_far(bench), wait_ms=100)).failures) == [2]


async def test_a_dialog_and_a_frame_replay(bench, site):
    site.page("Gone", "/gone")
    site.page("<button onclick=\"confirm('Sure?') && fetch('/gone')\">Drop</button>", "/inner")
    await do(bench, "Navigate", value=site.page("<iframe src=/inner></iframe>"))
    await do(bench, "Click", "Drop")
    await do(bench, "Click", "OK")
    await do(bench, "Snapshot")
    assert errors_of(await play(bench, await sequence_so_far(bench))) == []
    assert len(site.received("/gone")) == 2


async def test_run_to_here_then_one_then_from_here(bench, site, form):
    replay = Replay(bench, form)
    await replay.start()
    await replay.run(until=1)
    assert (replay.position, bench.pending.decision.describe()) == (1, 'Fill "Name" with "Ada"')
    assert list((await play(bench, form, [1])).played) == [1]
    assert not site.received("/sent")
    await play(bench, form, range(2, 3))
    assert site.received("/sent")[0].query == {"name": "Ada"}


async def test_a_step_of_the_person_does_not_shift_the_replay(bench, site, form):
    replay = Replay(bench, form)
    await replay.start()
    await replay.run(until=2)
    await do(bench, "Fill", "Name", "Bo")
    await replay.run()
    assert replay.succeeded and site.received("/sent")[0].query == {"name": "Bo"}


@pytest.mark.parametrize(
    ("value", "cause"), [("{{city}}", "--set city="), ("{{secret:PIN}}", "WEBTOOLS_SECRET_PIN")]
)
async def test_a_missing_value_stops_it_before_the_first_step(bench, site, value, cause):
    operations = [
        {"Type": "Navigate", "Value": site.url},
        {"Type": "Fill", "ElementIndex": 1, "Value": value},
    ]
    with pytest.raises(RunError, match=cause):
        await play(bench, read_sequence(operations))
    assert not site.requests


async def test_mutated_pages_never_lead_to_a_wrong_element(session, site):
    tally = await measure(session, site, ADMIN_PAGE, seeds=range(3), sample=12)
    healing = tally["healing"]
    assert healing["wrong"] == 0 < tally["XPath"]["wrong"] + tally["CSS"]["wrong"]
    assert healing["gone"] and healing["found"] >= 0.9 * healing["survivors"]


async def test_clean_up_drops_failures_detours_and_overwritten_text(bench, shop):
    await do(bench, "Navigate", value=shop.url)
    await bench.perform(read_sequence({"Type": "Click", "ElementIndex": 999}).steps[0].operation)
    await do(bench, "Click", "Pricing")
    await do(bench, "Back")
    await do(bench, "Fill", "Search plants", "fren")
    await do(bench, "Fill", "Search plants", "fern")
    await do(bench, "Click", "Search")
    result = await clean_up(bench, bench.view)
    assert result.dropped == (2, 3, 4, 5), result.message
    assert [step.describe() for step in result.sequence.steps[1:]] == [
        'Fill "Search plants" with "fern"',
        'Click "Search"',
    ]
    assert len(await (await bench.store()).list_runs()) == 1


async def test_a_detour_that_mattered_is_not_offered(bench, site):
    site.page("Key taken", "/key", headers={"Set-Cookie": "key=1"})
    site.route("/door", lambda request: (200, {}, "Open" if "Cookie" in request.headers else "Shut"))
    await do(bench, "Navigate", value=site.page("<a href=/key>Key</a> <a href=/door>Door</a>"))
    await do(bench, "Click", "Key")
    await do(bench, "Back")
    await do(bench, "Click", "Door")
    result = await clean_up(bench, bench.view)
    assert result.sequence is None and "differs" in result.message


async def test_clean_up_sends_no_data_again_unasked(bench, shop):
    await do(bench, "Navigate", value=f"{shop.url}/cart/sample")
    await do(bench, "Snapshot")
    await do(bench, "Click", "Remove", context="Fern")
    assert (await clean_up(bench, bench.view)).sequence is None

    async def agree(steps):
        return [step.number for step in steps] == [3]

    assert (await clean_up(bench, bench.view, agree)).dropped == (2,)


async def test_the_keyring_is_asked_off_the_loop(bench, monkeypatch):
    threads = []
    monkeypatch.setattr(
        "keyring.get_password", lambda *_: threads.append(threading.current_thread()) or "2468"
    )
    await Replay(bench, files.sequence({"Type": "Press", "Value": "{{secret:PIN}}"})).check()
    assert threads
    assert threading.current_thread() not in threads


async def test_another_tools_selector_that_matches_several_is_in_doubt(bench, site):
    several = {"Locators": [{"Kind": "XPath", "Value": "//button"}], "Imported": True}
    url = site.page("<button>Ash</button><button>Elm</button><button>Oak</button>")
    steps = [{"Type": "Navigate", "Value": url}, {"Type": "Click", "Target": several, "TimeoutMs": 100}]
    replay = Replay(bench, read_sequence(steps))
    await replay.start()
    await replay.run()
    outcome = replay.failures[1].outcome
    assert (outcome.error_kind, "matches 3 elements" in outcome.error) == ("ambiguous", True)


async def test_a_replay_is_the_sequences_device_until_the_next_run(bench, site):
    facts = "[innerWidth, navigator.language, devicePixelRatio, navigator.maxTouchPoints].join()"
    url = site.page(
        f'<meta name=viewport content="width=device-width"><button onclick="innerText = {facts}">Go'
    )
    phone = files.sequence(
        {"Type": "Resize", "Size": [400, 700]},
        {"Type": "Unrepeatable", "Value": "It added a cookie"},
        {"Type": "Navigate", "Value": url},
        {"Type": "Click", "Target": files.target("Go"), "Touch": True},
        Viewport={"Width": 390, "Height": 700},
        Emulation={"IsMobile": True, "Locale": "de-DE", "DeviceScaleFactor": 2},
    )
    replay = await play(bench, phone)
    assert replay.succeeded and "400,de-DE,2,1" in bench.snapshot.content
    assert "passed over: It added a cookie" in replay.played[1].outcome.notices[0]
    again = await sequence_so_far(bench)
    assert (again.viewport, again.emulation) == ((390, 700), phone.needed_emulation)
    assert again.steps[1].is_unrepeatable

    session = await bench.session()
    assert (await session.restore_state(await session.capture_state())).viewport == (400, 700)
    await bench.new_run()
    assert (await bench.session()).options == bench.options
