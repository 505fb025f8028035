"""A run behind HTTP credentials and extra headers passes again as a replay and as a script."""

import asyncio
import base64
import json

import pytest

import webtools_gui as w
from tests.support import scripts
from tests.support.files import sequence
from tests.support.scripted import Scripted, click
from tests.support.site import Site
from webtools_gui.exchange.exporters import FORMATS, export
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.recording_file import save_recording
from webtools_gui.exchange.sequences import dump_sequence, parse_sequence, read_sequence
from webtools_gui.model.errors import FileFormatError, RunError
from webtools_gui.sequencer.replay import Replay

PASSWORD, TOKEN = "tulip@9:anvil", "t0k3n-of-the-day"
BASIC = "Basic " + base64.b64encode(f"ines:{PASSWORD}".encode()).decode()


def guard(site, path, body):
    refusal = 401, {"WWW-Authenticate": 'Basic realm="staging"'}, "Who are you?"
    site.route(path, lambda r: (200, {}, body) if r.headers.get("Authorization") == BASIC else refusal)


@pytest.fixture(scope="module")
def staging():
    with Site() as site, Site() as second:
        guard(site, "/", "<a href=/away>Away</a>")
        site.route("/away", lambda _: (302, {"Location": f"{site.other_origin}/landed"}, ""))
        site.page("Landed", "/landed")
        guard(
            second,
            "/",
            "<body><script>fetch('/data').then(r => r.text()).then(t => document.body.append(t))</script>",
        )
        guard(second, "/data", "Fetched")
        site.second = second.url.replace("//", "//ines:tulip%409%3Aanvil@")
        yield site


@pytest.fixture(scope="module")
def recorded(staging, cdp_url, tmp_path_factory):
    """The sequence of a recording, and the variables that it needs."""
    options = w.BrowserSessionOptions(
        http_credentials={staging.url: f"ines:{PASSWORD}", "https://unvisited.example": "a:unused"},
        extra_headers={staging.url: {"X-Key": f"Bearer {TOKEN}"}},
    )
    file = tmp_path_factory.mktemp("recorded") / "run.webtools"
    operations = [{"Type": "Navigate", "Value": staging.second}, {"Type": "Expect", "Value": "Fetched"}]
    acts = [w.Act(operation=w.BrowserOperation.model_validate(each)) for each in operations]

    async def record():
        async with w.Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
            await bench.start_agent("Look", Scripted(click("Away"), *acts), url=staging.url)
            await bench.run()
            assert [step.outcome.error for step in await bench.view.steps() if not step.outcome.ok] == []
            await save_recording(bench.view.reader, bench.view.run.id, file)
        with await open_file(file) as opened:
            return await opened.sequence()

    secrets = {name: value for name, value in options.secrets.items() if value != "unused"}
    secrets["PASSWORD"] = "tulip%409%3Aanvil"
    return asyncio.run(record()), {f"WEBTOOLS_SECRET_{name}": value for name, value in secrets.items()}


def assert_let_in(staging):
    [away], [landed] = staging.received("/away")[-1:], staging.received("/landed")
    assert (away.headers["Authorization"], away.headers["X-Key"]) == (BASIC, f"Bearer {TOKEN}")
    assert not {"Authorization", "X-Key"} & landed.headers.keys()


@pytest.mark.parametrize("name", ["playwright-python", "playwright-ts", "webtools-python"])
def test_a_script_gives_them_to_their_origin_and_to_no_other(staging, recorded, name, tmp_path):
    taken, variables = recorded
    staging.requests.clear()
    assert len(taken.steps) == 4 and not export(taken, name).problems
    scripts.succeeded(scripts.run_script(taken, name, tmp_path, variables))
    assert_let_in(staging)
    (scripts.check_with_tsc if name == "playwright-ts" else scripts.check_with_ruff)(tmp_path)


async def test_a_replay_of_the_saved_sequence_needs_only_the_variables(
    staging, recorded, cdp_url, monkeypatch
):
    taken, variables = recorded
    staging.requests.clear()
    saved = dump_sequence(taken)
    assert json.loads(saved)["Version"] == 2
    async with w.Workbench(store="memory:", cdp_url=cdp_url) as bench:
        replay = Replay(bench, parse_sequence(saved))
        with pytest.raises(RunError, match=r"set WEBTOOLS_SECRET_PASSWORD, .*_PASSWORD, .*_X_KEY"):
            await replay.start()
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        await replay.start()
        await replay.run()
        assert replay.succeeded and bench.view.run.access == taken.access
    assert_let_in(staging)


@pytest.mark.parametrize("name", FORMATS)
def test_no_export_holds_their_values_even_if_a_file_spells_them_out(recorded, name):
    by_hand = sequence(
        {"Type": "Navigate", "Value": "https://ines:tulip@b.example/"},
        HttpCredentials={"https://a.example": f"ines:{PASSWORD}"},
        ExtraHeaders={"https://a.example": {"X-Key": TOKEN}},
    )
    for each in (recorded[0], by_hand):
        result = export(each, name)
        assert not any(word in result.text for word in ("tulip", TOKEN, "unvisited"))
        assert ("lacks the HTTP credentials" in str(result.problems)) == (name == "webtools-csharp")


def test_a_file_with_what_cannot_be_sent_is_refused():
    with pytest.raises(FileFormatError, match="Only the browser may set the header Host"):
        read_sequence({"ExtraHeaders": {"https://a.example": {"Host": "b"}}, "Operations": []})
