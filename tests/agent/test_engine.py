import asyncio
import json

import pytest
from pydantic import BaseModel

import webtools_gui as w
from tests.support.model_server import Failure, ModelServer, extract, follow, stop
from tests.support.scripted import Scripted, act, click, statuses
from webtools_gui.agent.events import Noticed, StepSaved
from webtools_gui.brains.brain import BudgetSpentError
from webtools_gui.stores.registry import open_store

BIRCH, MAPLE = {"name": "Birch", "price": "$9"}, {"name": "Maple", "price": "$12"}


@pytest.fixture
def builder(stall, session):
    return w.AgentEngineBuilder.start(stall, "list the prices").with_session(session)


async def run(builder, brain):
    return await (await builder.with_brain(brain).build()).run()


async def test_run_agent_takes_all_four_decisions(stall, cdp_url):
    brain = Scripted(w.Follow(url="basket"), act("Back"), click("Prices"), w.Extract(records=[BIRCH, MAPLE]))
    result = await w.run_agent(stall, "list the prices", brain, cdp_url=cdp_url)

    assert (result.records, result.steps, result.tokens) == ([BIRCH, MAPLE], 5, 0)
    assert result.stop_reason == "stopped"
    assert [step.decision.kind for step in result.history] == ["follow", "act", "act", "extract", "stop"]
    assert [(state.step, state.snapshot.title, len(state.history)) for state in brain.states] == [
        (1, "Stall", 0),
        (2, "Basket", 1),
        (3, "Stall", 2),
        (4, "Prices", 3),
        (5, "Prices", 4),
    ]
    assert (brain.states[0].last_outcome, brain.states[3].records) == (None, [])
    assert brain.states[4].records == [BIRCH, MAPLE]


async def test_run_llm_agent_counts_a_models_tokens(stall, cdp_url):
    with ModelServer(follow("/prices"), extract(BIRCH), stop()) as server:
        result = await w.run_llm_agent(stall, "prices", "small", model_url=server.model_url, cdp_url=cdp_url)
    assert (result.records, result.tokens) == ([BIRCH], 360)
    assert [len(step.calls) for step in result.history] == [1, 1, 1]


async def test_a_model_call_that_fails_is_reported_before_it_is_retried(builder):
    events = []
    with ModelServer(Failure(503, "Overloaded")) as server:
        builder.with_llm_brain("small", model_url=server.model_url, backoff=0).with_listener(events.append)
        await (await builder.build()).run()
    [notice] = [event.message for event in events if isinstance(event, Noticed)]
    assert notice.startswith("Step 1, model call 1")
    assert "Overloaded" in notice


async def test_a_failure_goes_to_the_brain_and_the_run_goes_on(builder):
    brain = Scripted(w.Act(operation={"Type": "Click", "ElementIndex": 99}), w.Follow(url="/gone"))
    result = await run(builder, brain)
    assert statuses(result.history) == ["failed", "failed", "done"]
    assert "99 not found" in brain.states[1].last_outcome.error
    assert "404" in brain.states[2].last_outcome.error


async def test_the_decision_is_stored_before_the_server_receives_it(builder, site):
    seen = []
    builder.with_listener(
        lambda event: (
            isinstance(event, StepSaved)
            and seen.append((event.step.outcome is not None, len(site.received("/prices"))))
        )
    )
    await run(builder.with_max_steps(1), Scripted(click("Prices")))
    assert seen == [(False, 0), (True, 1)]


async def test_a_run_ends_at_fifty_steps_by_default(builder):
    brain = Scripted(*[w.Extract()] * 60)
    result = await run(builder, brain)
    assert (result.stop_reason, result.steps, len(brain.states)) == ("max_steps", 50, 50)


async def test_the_brain_is_not_asked_once_the_tokens_are_spent(builder):
    brain = Scripted(*[w.Extract(records=[BIRCH])] * 9, tokens=100)
    result = await run(builder.with_max_budget_tokens(250), brain)
    assert (result.stop_reason, result.steps, result.tokens) == ("max_budget_tokens", 3, 300)
    assert [state.tokens_left for state in brain.states] == [250, 150, 50]


async def test_a_budget_that_runs_out_inside_a_decision_ends_the_run(builder):
    def give_up(state):
        raise BudgetSpentError("Spent")

    result = await run(builder.with_max_budget_tokens(50), Scripted(give_up, tokens=100))
    assert (result.stop_reason, result.steps, result.tokens) == ("max_budget_tokens", 0, 100)


@pytest.mark.parametrize("limit", [0, -1])
def test_a_limit_below_one_is_refused(limit):
    with pytest.raises(ValueError, match="max_steps must be 1 or more"):
        w.AgentEngineBuilder.start("about:blank", "").with_max_steps(limit)


async def test_going_round_in_circles_is_told_to_the_brain(builder):
    brain = Scripted(click("Prices"), click("Home"), click("Prices"))
    await run(builder, brain)
    assert ["loop" in str(state.last_outcome) for state in brain.states] == [False, False, False, True]
    assert "repeats step 1 " in str(brain.states[3].last_outcome)


async def test_scrolling_is_a_loop_only_once_the_page_stops_moving(site, session):
    url = site.page("<a href=/a>Top</a><div style='height:2000px'></div>")
    brain = Scripted(*[act("ScrollDown")] * 5)
    await run(w.AgentEngineBuilder.start(url, "scroll").with_session(session), brain)
    told = ["loop" in str(state.last_outcome) for state in brain.states]
    assert told[:3] == [False] * 3
    assert told[-1]


async def test_records_pass_the_schema_and_processors_on_their_way_to_sinks(builder, tmp_path):
    class Plant(BaseModel):
        name: str
        price: str

    got, path = [], tmp_path / "plants.jsonl"
    builder.with_schema(Plant).with_sink(got.append).with_sink(path)
    builder.with_processor(lambda record: None if record == MAPLE else record | {"seen": True})
    brain = Scripted(click("Prices"), w.Extract(records=[{"name": "Oak"}]), w.Extract(records=[BIRCH, MAPLE]))
    result = await run(builder, brain)

    assert brain.states[0].schema["required"] == ["name", "price"]
    assert "price" in brain.states[2].last_outcome.error
    assert result.records == [BIRCH, MAPLE]
    assert got == [json.loads(line) for line in path.read_text().splitlines()] == [BIRCH | {"seen": True}]


async def test_allowed_hosts_and_local_files_are_out_of_reach(stall, site, cdp_url, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private words")
    brain = Scripted(w.Follow(url=f"{site.other_origin}/prices"), w.Follow(url=private.as_uri()))
    builder = (
        w.AgentEngineBuilder.start(stall, "wander").with_cdp_url(cdp_url).with_allowed_hosts("127.0.0.1")
    )
    result = await run(builder, brain)
    assert statuses(result.history) == ["failed", "failed", "done"]
    assert site.received("/prices") == []
    assert not any("private words" in state.snapshot.content for state in brain.states)


async def test_a_callers_session_stays_open(builder, session):
    await run(builder, Scripted(click("Prices")))
    assert (await session.observe()).title == "Prices"


async def test_a_session_at_its_limit_ends_the_run_before_more_is_spent(stall, cdp_url):
    brain = Scripted(*[act("Snapshot")] * 9)
    with pytest.raises(w.RunError, match="limit reached"):
        await w.run_agent(
            stall, "", brain, options=w.BrowserSessionOptions(max_operations=2), cdp_url=cdp_url
        )
    assert len(brain.states) == 3


async def test_a_start_page_that_cannot_be_opened_costs_no_decision(session):
    brain = Scripted()
    with pytest.raises(w.RunError, match="cannot be opened"):
        await run(w.AgentEngineBuilder.start("ftp://localhost/", "").with_session(session), brain)
    assert brain.states == []


async def test_a_brain_that_returns_no_decision_is_named(builder):
    with pytest.raises(w.BrainError, match="not NoneType"):
        await run(builder, Scripted(lambda state: None))


async def test_cancelling_a_run_raises_cancellation_and_frees_its_lease(builder, site):
    store = await open_store("memory:")
    builder.with_run_store(store).with_run_id("slow")
    task = asyncio.create_task(run(builder, Scripted(w.Follow(url="/hang"))))
    await asyncio.to_thread(site.wait_for, "/hang")
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not await store.is_leased("slow")


async def test_a_breakpoint_returns_from_run_with_the_decision_pending(builder, site):
    builder.with_brain(Scripted(click("Prices"))).with_breakpoints(w.Breakpoint(on="action", value="click"))
    async with await builder.build() as engine:
        assert (await engine.run()).stop_reason is None
        assert (engine.pending.elements[0].text, site.received("/prices")) == ("Prices", [])
        await engine.edit(w.Follow(url="/basket"))
        result = await engine.run()
    assert (result.stop_reason, result.history[0].after.title) == ("stopped", "Basket")


async def test_an_error_that_only_reads_like_a_limit_does_not_end_the_run(bench, finished_run, site):
    url = site.page("<input aria-label=Code>")
    failed = w.Outcome(status="failed", error="Daily limit reached")

    def gives_up(state):
        state.report_outcome(failed)
        return w.Follow(url=url)

    view = await finished_run(
        url, Scripted(gives_up, w.Act(operation=w.BrowserOperation(type="Click", element_index=9)))
    )
    assert [step.outcome.error_kind for step in await view.steps()] == [None, "missing_index", None]
