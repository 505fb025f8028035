import pytest
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel

import webtools_gui as w
from tests.support.scripted import Scripted, click, fill, statuses
from webtools_gui.agent.brain_identity import brain_of
from webtools_gui.stores.registry import open_store

BIRCH = {"name": "Birch"}


def crash(state):
    raise w.BrainError("The key is wrong")


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path}/runs.db"


@pytest.fixture
def builder(stall, cdp_url, store_url):
    def builder(brain, goal="buy a birch"):
        started = w.AgentEngineBuilder.start(stall, goal).with_brain(brain).with_cdp_url(cdp_url)
        return started.with_run_store(store_url).with_run_id("a run/with any name")

    return builder


async def run(builder):
    return await (await builder.build()).run()


async def test_a_run_goes_on_with_its_history_tokens_cookies_and_typed_values(builder, site):
    script = w.Follow(url="/welcome"), w.Extract(records=[BIRCH]), w.Follow(url="/form"), fill("Name", "Ada")
    first = Scripted(*script, crash, tokens=10)
    with pytest.raises(w.BrainError, match="key is wrong"):
        await run(builder(first))

    second = Scripted(click("Place order"), tokens=10)
    result = await run(builder(second))

    state = second.states[0]
    assert (state.step, len(state.history), state.records, state.last_outcome.ok) == (5, 4, [BIRCH], True)
    assert state.snapshot.notices == ()
    [order] = site.received("/order")
    assert (order.form, order.headers["Cookie"]) == ({"name": "Ada"}, "member=yes")
    assert (result.steps, result.records) == (6, [BIRCH])
    assert result.tokens == 70, "the decision that failed counts too"


async def test_what_interrupted_a_run_is_kept_until_it_goes_on(builder, store_url):
    with pytest.raises(w.BrainError):
        await run(builder(Scripted(crash)))
    store = await open_store(store_url)
    assert [run.error for run in await store.list_runs()] == ["The key is wrong"]
    await run(builder(Scripted()))
    assert [(run.error, run.stop_reason) for run in await store.list_runs()] == [(None, "stopped")]
    await store.close()


async def test_a_finished_run_returns_its_result_with_no_brain_or_browser(builder, site):
    result = await run(builder(Scripted(w.Extract(records=[BIRCH]), tokens=5)))
    brain, requests = Scripted(), len(site.requests)
    assert await run(builder(brain)) == result
    assert (brain.states, len(site.requests)) == ([], requests)


async def test_limits_count_across_resumes_and_can_be_raised(builder):
    def busy():
        return Scripted(*[w.Extract()] * 9, tokens=10)

    def summary(result):
        return result.stop_reason, result.steps, result.tokens

    assert summary(await run(builder(busy()).with_max_steps(2))) == ("max_steps", 2, 20)
    assert summary(await run(builder(busy()))) == ("max_steps", 2, 20)
    raised = builder(busy()).with_max_steps(9).with_max_budget_tokens(40)
    assert summary(await run(raised)) == ("max_budget_tokens", 4, 40)


async def test_allowed_hosts_still_hold_after_a_resume(builder, site):
    with pytest.raises(w.BrainError):
        await run(builder(Scripted(crash)).with_allowed_hosts("127.0.0.1"))
    result = await run(builder(Scripted(w.Follow(url=f"{site.other_origin}/prices"))))
    assert (statuses(result.history), site.received("/prices")) == (["failed", "done"], [])


async def test_an_id_with_another_goal_is_refused_and_stays_usable(builder):
    result = await run(builder(Scripted()))
    with pytest.raises(w.RunError, match="another goal"):
        await builder(Scripted(), goal="sell a birch").build()
    assert await run(builder(Scripted())) == result


async def test_two_engines_cannot_drive_one_run(builder):
    async with await builder(Scripted()).build():
        with pytest.raises(w.RunError):
            await builder(Scripted()).build()
    assert (await run(builder(Scripted()))).stop_reason == "stopped"


async def test_resuming_a_run_that_does_not_exist_is_refused(store_url):
    with pytest.raises(w.RunError, match="no run 'ghost'"):
        await w.AgentEngineBuilder.resume("ghost").with_run_store(store_url).build()


async def test_a_restored_page_that_differs_is_told_to_the_brain(builder, site):
    with pytest.raises(w.BrainError):
        await run(builder(Scripted(click("Prices"), crash)))
    site.page("<h1>Sold out</h1>", "/prices")
    brain = Scripted()
    await run(builder(brain))
    assert "The restored page differs from the recorded one." in brain.states[0].snapshot.notices


async def test_a_store_that_goes_down_stops_the_run_before_its_next_action(builder, site, store_servers):
    url, server = store_servers.new_url("redis"), store_servers.server("redis")

    def order_while_down(state):
        server.stop()
        return click("Place order")(state)

    try:
        with pytest.raises(w.StoreError):
            await run(builder(Scripted(click("Buy"), order_while_down)).with_run_store(url))
    finally:
        server.start()
    assert site.received("/order") == []


@pytest.mark.parametrize("name", ["gpt-4.1", "qwen3:8b", "mistral:7b"])
async def test_a_run_that_was_given_a_model_object_asks_for_it_again(builder, store_url, cdp_url, name):
    reply = ModelResponse(parts=[TextPart('{"kind": "follow", "url": "/form"}')])
    model = FunctionModel(lambda *_: reply, model_name=name)
    first = await run(builder(w.LlmBrain(model)).with_max_steps(1))

    resumed = w.AgentEngineBuilder.resume(first.run_id).with_run_store(store_url).with_cdp_url(cdp_url)
    with pytest.raises(w.RunError, match=f"{name}.* as a pydantic-ai Model.*with_llm_brain"):
        await resumed.with_max_steps(2).build()
    assert (await run(resumed.with_llm_brain(model))).steps == 2


@pytest.mark.parametrize(
    ("model", "url", "is_named"),
    [
        ("gpt-4.1", None, False),
        ("qwen3:8b", None, False),
        ("qwen3:8b", "http://localhost:8080/v1", True),
        ("openai:gpt-4.1", None, True),
        ("deepseek:deepseek-chat", None, True),
        ("test", None, True),
    ],
)
def test_the_first_release_stored_an_objects_name_like_any_other(model, url, is_named):
    assert (brain_of(w.Run(id="old", source="model", model=model, model_url=url)) is not None) == is_named
