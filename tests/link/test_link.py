"""The link to a window: who may use it, and what happens when either end goes."""

import asyncio
import os
import signal
import stat
import threading

import pytest

import webtools_gui as w
from tests.support.outside import click, python_process, receiving, stored_runs, until, window_process
from tests.support.scripted import statuses
from webtools_gui.agent.events import Status
from webtools_gui.link import addresses, wire

AGENT = """
import asyncio, sys, webtools_gui as w
async def main():
    async with w.attach() as session:
        await session.start(sys.argv[1])
        print("started", flush=True)
        await session.execute(w.BrowserOperation(type="Click", element_index=1))
asyncio.run(main())
"""


async def test_agents_run_at_once_with_cookies_of_their_own(link_server, bench, site):
    url = site.page("<button>Go</button>", headers={"Set-Cookie": "who=ada"})
    async with w.attach(name="one") as one, w.attach(name="two") as two:
        await one.start(url)
        link_server.connections[0].bench.pause()
        held = asyncio.ensure_future(one.execute(click(1)))
        await until(lambda: one.waiting)
        await two.start(url)
        assert (await two.execute(click(1))).error is None and not held.done()
        held.cancel()
    assert ["Cookie" in request.headers for request in site.received("/")] == [False, False]
    assert [
        (connection.name, connection.bench, len(connection.view)) for connection in link_server.connections
    ] == [
        ("one", None, 1),
        ("two", None, 2),
    ]
    assert not await (await bench.store()).is_leased(one.run_id)


async def test_only_the_token_opens_the_link(link_server, session, site):
    (address,), (file,) = addresses.open_windows(), addresses.folder().iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    reader, writer = await asyncio.open_connection(addresses.HOST, address.port)
    wire.write(writer, wire.Message(kind="hello", id=wire.VERSION, body="a guess é"))
    assert await reader.read() == b""
    writer.close()
    request = f"fetch('http://127.0.0.1:{address.port}', {{method: 'POST', mode: 'no-cors', body: '{{}}'}})"
    await session.start(site.page(f"<script>{request}.catch(() => document.body.append('refused'))</script>"))
    assert (await session.execute(w.BrowserOperation(type="Expect", value="refused"))).error is None
    assert link_server.connections == []


async def test_a_message_over_the_limit_is_refused_and_the_session_goes_on(link_server, plants):
    async with w.attach() as session:
        await session.start(plants)
        with pytest.raises(w.WebToolsError, match="over the window's limit of 67,108,864"):
            await session.execute(w.BrowserOperation(type="Fill", element_index=3, value="x" * 2**26))
        assert (await session.execute(click(1))).error is None


async def test_the_window_last_used_is_chosen(link_server, cdp_url):
    async with w.Workbench(store="memory:", cdp_url=cdp_url) as other, receiving(other) as second:
        for expected in (link_server, second):
            for file in addresses.folder().iterdir():
                os.utime(file, (1, 1))
            expected.make_preferred()
            async with w.attach():
                assert len(expected.connections) == 1
    async with w.attach():
        assert len(link_server.connections) == 2


async def test_stale_and_damaged_addresses_are_passed_over(cdp_url):
    heard = []

    async def stranger(reader, writer):
        heard.append((await wire.read(reader)).kind)
        wire.write(writer, wire.Message(kind="hello", id=wire.VERSION, body="not the token"))
        heard.append(await reader.read())
        writer.close()

    async with await asyncio.start_server(stranger, addresses.HOST, 0) as server:
        addresses.publish(addresses.WindowAddress(port=server.sockets[0].getsockname()[1]))
        (addresses.folder() / "damaged.json").write_bytes(b"\xff{")
        async with w.attach(cdp_url=cdp_url) as session:
            assert not session.in_window
    assert heard == ["hello", b""]


async def test_an_agent_that_dies_at_a_breakpoint_leaves_a_whole_run(link_server, bench, plants, site):
    bench.breakpoints.put(w.Breakpoint(on="action", value="Click"))
    async with python_process("-c", AGENT, plants):
        (connection,) = link_server.connections
        await until(lambda: connection.bench.status is Status.PAUSED)
    await until(lambda: connection.bench is None)
    assert connection.view.run.error == "The agent disconnected without closing its session"
    assert statuses(await connection.view.steps()) == ["done"] and not site.received("/birch")


async def test_the_operation_of_an_agent_that_dies_still_gets_its_outcome(link_server, site):
    released = threading.Event()
    site.route("/slow", lambda request: released.wait(60) and (200, {}, "Arrived"))
    async with python_process("-c", AGENT, site.page("<a href=/slow>Slow</a>")):
        await asyncio.to_thread(site.wait_for, "/slow")
    released.set()
    (connection,) = link_server.connections
    await until(lambda: connection.bench is None)
    assert statuses(await connection.view.steps()) == ["done", "done"]


async def test_a_window_that_closes_tells_the_agent(link_server, bench, plants):
    async with w.attach() as session:
        await session.start(plants)
        call = asyncio.ensure_future(session.execute(w.BrowserOperation(type="WaitFor", value="#never")))
        await until(lambda: len(link_server.connections[0].view) == 2)
        await link_server.close()
        with pytest.raises(w.BrowserError, match="The WebTools window was closed"):
            await call
    assert not addresses.open_windows()
    view = await w.RunView.open(await bench.store(), session.run_id)
    assert (view.run.error, statuses(await view.steps())) == (
        "The WebTools window was closed",
        ["done", "failed"],
    )


@pytest.mark.parametrize(("how", "words"), [("SIGKILL", "has closed"), ("SIGSTOP", "has not answered")])
async def test_a_window_that_dies_or_freezes_is_an_error(cdp_url, plants, monkeypatch, how, words):
    async with window_process(cdp_url) as window, w.attach() as session:
        await session.start(plants)
        call = asyncio.ensure_future(session.execute(click(1)))
        await until(lambda: session.waiting)
        monkeypatch.setattr(wire, "SILENCE_SECONDS", 2 if how == "SIGSTOP" else 600)
        for inbox in session._link._inboxes.values():
            inbox.put_nowait(wire.Message(kind="beat", id=1))  # So that the new limit is read.
        window.send_signal(getattr(signal, how))
        for each in (call, session.observe()):
            with pytest.raises(w.BrowserError, match=f"The WebTools window {words}"):
                await each
    assert addresses.open_windows() == [] == list(addresses.folder().iterdir())
    assert [statuses(steps) for _, steps in await stored_runs()] == [["done"]]


async def test_paths_and_secrets_are_the_agents_own(cdp_url, site, tmp_path, monkeypatch):
    fields = "<input name=key aria-label=Key><input name=photo aria-label=Photo type=file>"
    url = site.page(f"<form method=post enctype=multipart/form-data action=/echo>{fields}</form>")
    (tmp_path / "photo.txt").write_text("a birch in spring")
    async with window_process(cdp_url):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("WEBTOOLS_SECRET_KEY", "open-sesame")
        async with w.attach() as session:
            await session.start(url)
            for kind, index, value in (
                ("Fill", 1, "{{secret:KEY}}"),
                ("Upload", 2, "photo.txt"),
                ("Submit", 1, None),
            ):
                page = await session.execute(w.BrowserOperation(type=kind, element_index=index, value=value))
                assert page.error is None and session.in_window
    body = site.received("/echo")[0].body
    assert b"open-sesame" in body and b"a birch in spring" in body
