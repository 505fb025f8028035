"""Reading the prompts and replies of real frameworks."""

import json

import pytest

from tests.support.agent_runs import FRAMEWORKS, SAMPLES, agent_run, prompt_of
from webtools_gui.analysis.diagnosis import diagnose
from webtools_gui.analysis.outcomes import ending_of
from webtools_gui.exchange.importers.browser_use import read_browser_use_history
from webtools_gui.matching.volatile import without_ids_and_times
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.model.snapshot import Element, Snapshot
from webtools_gui.runs.view import RunView
from webtools_gui.turns.agent_view import agent_view, lines_not_sent
from webtools_gui.turns.feedback import error_after
from webtools_gui.turns.numbers import with_numbers, without_numbering
from webtools_gui.turns.replies import said_in
from webtools_gui.turns.sent_page import page_in, sent_page
from webtools_gui.turns.transcript import read_transcript

AGENT_BROWSER = (SAMPLES / "agent-browser.txt").read_text()


async def seen_at(view, turn):
    step = await view.step(turn.step)
    page = await view.snapshot(step.before)
    return agent_view((await view.calls(step))[turn.position].prompt, page), page


def calling(name, arguments, text=""):
    return said_in(
        ModelCall(answer=json.dumps({"text": text, "tool_calls": [{"name": name, "arguments": arguments}]}))
    )


@pytest.mark.parametrize("framework", FRAMEWORKS)
async def test_a_replys_numbers_are_the_elements_that_its_steps_used(framework):
    view, checked = agent_run(framework), 0
    for turn in (await read_transcript(view)).turns:
        if turn.steps and turn.said.numbers:
            seen, _ = await seen_at(view, turn)
            used = {(await view.step(number)).decision.operation.element_index for number in turn.steps}
            assert {seen.indexes[number] for number in turn.said.numbers} == used
            checked += 1
    assert checked >= 3


@pytest.mark.parametrize(
    ("framework", "error", "claim"),
    [
        ("browser-use", "Element index 99999 not available", True),
        ("playwright-mcp", "Ref e9999 not found", None),
        ("chrome-devtools-mcp", 'Element uid "9_999" not found', None),
    ],
)
async def test_a_transcript_has_the_task_the_reply_that_came_to_nothing_and_the_answer(
    framework, error, claim
):
    transcript = await read_transcript(agent_run(framework))
    assert transcript.task.startswith("Log in as boss") and transcript.task.endswith("group Editors.")
    (lost,) = (turn for turn in transcript.turns if turn.problem)
    assert lost.came_to_nothing and error in lost.error and lost.unlisted == lost.said.numbers
    assert transcript.turn_of(3).steps == (2, 3, 4) and transcript.turn_of(3).said.reason.startswith("Log")
    assert (transcript.answer, transcript.claims_success) == ("The group Editors was added.", claim)


async def test_what_browser_use_left_out_of_a_real_page_is_found():
    view = agent_run("browser-use")
    seen, page = await seen_at(view, (await read_transcript(view)).turn_of(5))
    assert [page.element(index).text for index in seen.missing] == ["Groups"]


async def test_a_prompt_of_another_page_is_not_compared():
    view = agent_run("playwright-mcp")
    prompt = (await view.calls(await view.step(2)))[0].prompt
    seen = agent_view(prompt, await view.snapshot((await view.step(6)).before))
    assert (seen.is_other_page, seen.indexes, seen.missing) == (True, {}, ())


async def test_agent_browsers_snapshot_is_read_bare_in_json_and_cut():
    view = agent_run("stagehand")
    page = await view.snapshot((await view.step(2)).before)
    for text in (AGENT_BROWSER, json.dumps({"success": True, "data": {"snapshot": AGENT_BROWSER}})):
        seen = agent_view(prompt_of(("tool", text)), page)
        assert (page.element(seen.indexes["e5"]).text, seen.missing, seen.cuts) == ("Password:", (), ())
    cut = AGENT_BROWSER[:200] + "\n[truncated: showing 200 of 556 chars. Use --max-output to adjust]"
    seen = agent_view(prompt_of(("tool", cut)), page)
    assert [page.element(index).text for index in seen.missing] == ["Username:", "Password:", "Log in"]
    assert [each.why[:22] for each in seen.cuts] == ["truncated: showing 200"]
    assert "last 3 elements" in agent_view(prompt_of(("tool", AGENT_BROWSER[:200])), page).cuts[0].why
    said = calling("bash", {"command": "agent-browser fill @e4 ada@e5.org && agent-browser click @e6"})
    assert said.numbers == ("e4", "e6")
    assert (
        error_after(said, prompt_of(("assistant", "…"), ("tool", "✗ Unknown ref: e6"))) == "Unknown ref: e6"
    )


def test_twins_are_told_apart_by_their_neighbours_or_not_at_all():
    names = ["Oak", "Remove", "Elm", "Remove", "Ash", "Remove"]
    page = Snapshot(elements=[Element(index=at, tag="button", text=name) for at, name in enumerate(names, 1)])
    listed = "[7]<button />\n\tElm\n[8]<button />\n\tRemove\n[9]<button />\n\tAsh\n"
    seen = agent_view(prompt_of(("user", listed)), page)
    assert (seen.indexes, seen.missing) == ({"7": 3, "8": 4, "9": 5}, (1, 2, 6))
    assert agent_view(prompt_of(("user", "[8]<button />\n\tRemove")), page).indexes == {}


def test_browser_use_tells_where_it_cut():
    state = "<page_info>0.0 pages above, 2.5 pages below</page_info>\n"
    state += "Interactive elements (truncated to 40000 characters):\n[1]<a />"
    cuts = page_in(f"<browser_state>\n{state}\n</browser_state>").cuts
    assert [(cut.line, "2.5" in cut.why, "40000" in cut.why) for cut in cuts] == [
        (2, True, False),
        (2, False, True),
    ]


def test_an_example_in_the_system_prompt_is_no_page():
    assert sent_page(prompt_of(("system", "[33]<div />"), ("user", "Buy an elm"))) is None


@pytest.mark.parametrize(
    ("name", "arguments", "points", "is_on_grid"),
    [
        ("computer", {"action": "left_click", "coordinate": [10, 20]}, ((10, 20),), False),
        (
            "computer_call",
            {"actions": [{"type": "drag", "path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}]}]},
            ((1, 2), (3, 4)),
            False,
        ),
        ("click_at", {"x": 500, "y": 250}, ((500, 250),), True),
    ],
)
def test_points_of_computer_use(name, arguments, points, is_on_grid):
    said = calling(name, arguments)
    assert (said.points, said.is_on_grid) == (points, is_on_grid)


def test_only_an_elements_number_is_replaced():
    reply = json.dumps({"index": 3, "text": "3", "to_uid": "1_3", "command": "click @e3", "pages": 3})
    numbers = {"3": "40", "1_3": "2_9", "e3": "e7"}
    expected = {"index": 40, "text": "3", "to_uid": "2_9", "command": "click @e7", "pages": 3}
    assert json.loads(with_numbers(reply, numbers)) == expected
    assert json.loads(json.loads(with_numbers(json.dumps(reply), numbers))) == expected


def test_numbers_tabs_and_times_in_file_names_are_no_difference():
    one = 'Current tab: 0A1B\n*[12]<a />\n"index": 12\n[Snapshot](page-2026-12-29T17-44-55-287Z.yml)'
    other = 'Current tab: FFEE\n[907]<a />\n"index": 907\n[Snapshot](page-2027-01-02T09-01-02-003Z.yml)'
    assert len({without_ids_and_times(without_numbering(each)) for each in (one, other)}) == 1


async def test_an_imported_history_has_its_turns_and_keeps_no_password():
    sent = "<user_request>\nLog in with password hunter2-Zq\n</user_request>\n"
    sent += "<browser_state>\nInteractive elements:\n[4]<a />\n</browser_state>"
    gone = "Element index 9 not available - page may have changed."
    history = [
        {
            "model_output": {"next_goal": "Open it", "action": [{"click": {"index": 9}}]},
            "result": [{"extracted_content": gone}],
            "state_message": sent,
        },
        {
            "model_output": {"action": [{"done": {"text": "No luck", "success": False}}]},
            "result": [{}],
            "state_message": sent,
        },
    ]
    imported, _, _ = read_browser_use_history({"history": history}, "run")
    transcript = await read_transcript(RunView(imported, imported.run))
    assert (transcript.task, transcript.answer, transcript.claims_success) == (
        "Log in with password {{secret:PASSWORD}}",
        "No luck",
        False,
    )
    assert transcript.turns[0].unlisted == ("9",) and not imported.steps[0].outcome.ok
    assert ending_of(imported.run) == "Ended on failed step 1"
    assert not any(b"hunter2" in blob for blob in imported.blobs.values())


@pytest.mark.parametrize(("framework", "number"), [("browser-use", "99999"), ("playwright-mcp", "e9999")])
async def test_a_reply_that_led_to_no_action_is_a_finding(framework, number):
    view = agent_run(framework)
    (lost,) = [turn for turn in (await read_transcript(view)).turns if turn.came_to_nothing]
    (finding,) = [each for each in await diagnose(view) if "led to no action" in each.message]
    assert (finding.kind, finding.steps) == ("missing_index", (lost.step,)) and number in finding.message


def test_a_prompt_in_a_programs_own_form_lacks_lines_only_if_it_has_the_page():
    page = Snapshot(content="# Crew desk\n\nName Email Save\n\nEmail already exists")

    def lacking(text):
        return lines_not_sent(Prompt(parts=(PromptPart(name="user", text=text, tokens=1),)), page)

    assert lacking(json.dumps("Crew desk\nName\nEmail\nSave")) == ["Email already exists"]
    assert lacking("Make a plan for the task") == []
