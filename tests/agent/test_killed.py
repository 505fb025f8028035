import json
import os
import signal

import pytest

import webtools_gui as w
from tests.support.forking import fork_server
from tests.support.scripted import statuses

POINTS = [
    "deciding 1",
    "persisted 1",
    "sunk 1",
    "persisted 2",
    "recorded 3",
    "persisted 4",
    "while the server has the order",
    "recorded 7",
]


@pytest.mark.timeout(600)
async def test_a_run_killed_at_each_point_loses_and_doubles_nothing(
    stall, site, cdp_url, durable_store_url, tmp_path
):
    sink = tmp_path / "records.jsonl"

    def take_order(request):
        os.kill(runs.pid, signal.SIGKILL)
        site.closing.wait()
        return 200, {}, ""

    site.route("/order", take_order)
    site.route("/orders", lambda request: (200, {}, str(len(site.received("/order")))))
    async with fork_server("tests.agent.doomed_run", site.url, cdp_url, durable_store_url, sink) as runs:
        for point in POINTS:
            assert await runs.run(point) == -signal.SIGKILL, point

    engine = await w.AgentEngineBuilder.resume("doomed").with_run_store(durable_store_url).build()
    result = await engine.run()

    assert [request.form for request in site.received("/order")] == [{"name": "Ada"}]
    assert statuses(result.history) == ["done", "done", "done", "in_doubt", "in_doubt", "done", "done"]
    records = [{"n": 1}, {"n": 2}, {"n": 3}]
    assert result.records == [json.loads(line) for line in sink.read_text().splitlines()] == records
    assert (result.stop_reason, result.tokens) == ("stopped", 70)
