"""Diagnosis says what the record shows, and no more."""

import pytest

import webtools_gui as w
from tests.support.made_up_runs import MadeUpRun, page
from webtools_gui.exchange.importers.browser_use import read_browser_use_history
from webtools_gui.exchange.importers.chrome_selectors import target_of
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.model.program import ProgramCall

CONTROLS = ({"tag": "input", "text": "Name", "value": "Ada"}, "input:Town", "button:Send")
FORM, THANKS = page("/book", "Book a room", controls=CONTROLS), page("/done", "Thank you")


def filled(**header):
    return MadeUpRun("r", FORM, **{"source": "model", "stop_reason": "stopped"} | header).act(
        "Fill", "Name", "Ada"
    )


def sent(*lines, run=None):
    answer = page("/book", "Book a room", *lines, controls=CONTROLS)
    return (run or filled()).act("Click", "Send", to=answer, posts="/book")


async def kinds(run):
    return [each.kind for each in await w.diagnose(run.view())]


@pytest.mark.parametrize(
    "error",
    ["No room is left", "Town is required", "Guests must be 18 or over", "We can't check your session"],
)
async def test_a_refused_form_and_the_claim_that_it_contradicts(error):
    refused, claim = await w.diagnose(sent(error).stop("The room was booked.").view())
    assert refused.message == f'The form was refused after Click "Send": the page said "{error}".'
    assert (claim.kind, claim.steps) == ("false_claim", (3,))
    assert await kinds(sent(error, run=sent(error)).stop()) == ["refused_form"]


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("You must accept the conditions.", ["refused_form"]),
        ("Please choose a room", ["refused_form"]),
        ("Wrong name or town", ["refused_form"]),
        ("Your booking must be approved first", []),
        ("No further action is needed", []),
    ],
)
async def test_a_form_that_comes_back_empty(line, found):
    empty = page("/book", "Book a room", line, controls=["input:Name", *CONTROLS[1:]])
    assert await kinds(filled().act("Click", "Send", to=empty, posts="/book").stop()) == found


async def test_a_form_that_was_accepted_in_the_end_is_healthy():
    assert not await kinds(
        sent("Town is required").act("Click", "Send", to=THANKS, posts="/book").stop("Done")
    )
    assert not await kinds(sent("Saved. No further action is needed").stop("Done"))
    failing_once = filled().act("Click", "Send", posts="/book", http_status=503)
    assert not await kinds(failing_once.act("Click", "Send", to=THANKS, posts="/book").stop("Done"))


async def test_a_form_that_was_never_sent():
    assert await kinds(filled().stop("Done")) == ["unsent_form", "false_claim"]
    assert not await kinds(filled(goal="Fill it in, but do not send it").stop("Done"))


@pytest.mark.parametrize(
    ("shown", "first"), [("Book a room", "unseen_error"), ("No room\\nis left", "refused_form")]
)
async def test_an_error_that_the_model_was_never_shown(shown, first):
    call = ModelCall(prompt=Prompt(parts=[PromptPart(name="user", text=shown, tokens=1)]))
    assert (await kinds(sent("No room is left").stop(calls=[call])))[0] == first


async def test_a_command_is_no_goal():
    rows = [{"tag": "input", "type": "checkbox", "context": f'row "{name}"'} for name in ("cedar", "root")]
    target = {"Fingerprint": {"tag": "input", "twins": 1, "context": "cedar"}}

    async def found(**header):
        run = MadeUpRun("r", page("/", "Users", controls=rows), **header)
        run.add(w.Act(operation={"Type": "Check", "ElementIndex": 1, "Target": target}))
        return [each.message[:46] for each in await w.diagnose(run.view())]

    assert not await found(goal="python agent.py --as root", command=["python", "agent.py", "--as", "root"])
    assert not await found(goal="Open /root/users and tick one")
    assert await found(goal="Tick root") == ['Wrong row: the checkbox was used in row "cedar']


async def test_a_page_that_changed_by_the_next_step_did_change():
    run = MadeUpRun("r", page("/", "Shut", controls=["button:Open"])).act("Click", "Open")
    assert await kinds(run) == ["no_change"]
    run.page = page("/", "Open")
    assert not await kinds(run.stop())


async def test_an_invisible_badge_is_no_captcha():
    field = {"tag": "textarea", "name": "g-recaptcha-response"}
    badge = page("/contact", "protected by **reCAPTCHA**", "hCaptcha", controls=[field])
    assert not await kinds(MadeUpRun("r", THANKS).follow(badge))


@pytest.mark.parametrize(("logged", "is_named"), [("<button>Send</button>", True), ("<td>40</td>", False)])
async def test_a_locator_is_said_to_match_only_what_its_log_has(logged, is_named):
    call = ProgramCall(
        locator='getByTestId("40")', nearest=[3], error=f"Call log:\n locator resolved to {logged}"
    )
    run = MadeUpRun("r", FORM).act("Click", "Name", program=call, status="failed", error="Timeout")
    (finding,) = await w.diagnose(run.view())
    assert ("matched" in finding.message, finding.element == 3) == (is_named, is_named)


async def test_an_unfinished_step_and_a_run_with_no_browser():
    run = MadeUpRun("r", FORM).act("Click", "Send")
    run.stored.steps[0] = run.stored.steps[0].model_copy(update={"outcome": None, "after": None})
    assert await kinds(run) == ["unfinished"]
    assert await kinds(MadeUpRun("r", FORM, command=["true"], exit_status=0)) == ["no_browser"]


def history(*items):
    imported = read_browser_use_history({"history": list(items)}, "r")[0]
    return w.RunView(imported, imported.run)


def clicking(number, result="", message="", **element):
    element = {"node_name": "a", "x_path": f"html/body/{'div/' * 30}a[{number}]"} | element
    state = {"url": "https://inn.example", "interacted_element": [element], "screenshot": "QUJD"}
    output = {"action": [{"click": {"index": number}}]}
    return {
        "model_output": output,
        "result": [{"extracted_content": result}],
        "state": state,
        "state_message": message,
    }


def done(said, result):
    output = {"action": [{"done": {"text": "Ended", **said}}]}
    return clicking(0) | {"model_output": output, "result": [result]}


async def test_a_history_is_judged_by_its_whole_paths_and_its_own_result():
    async def found(*items):
        return [each.kind for each in await w.diagnose(history(*items))]

    success = done({"success": True}, {"success": True})
    assert not await found(*map(clicking, (1, 2, 3)), success)
    assert not await found(*(clicking(number, ax_name="Remove") for number in (1, 2, 3)), success)
    assert await found(*map(clicking, (1, 1, 1)), success) == ["loop"]
    assert await found(done({"success": False}, {"success": False})) == ["gave_up"]
    assert await found(done({}, {"success": False})) == await found(clicking(1)) == ["unfinished"]


async def test_an_imported_step_is_named_by_its_elements_words():
    view = history(
        clicking(1, "🖱️  Clicked button with index 1: Prices"),
        clicking(2, 'Clicked a "Rooms" id=rooms'),
        clicking(3, message="[3]<a />\n\tContact us\n[4]<a />\n\tHelp"),
        clicking(4, node_name="input", attributes={"type": "submit", "value": "Book", "name": "go"}),
    )
    assert [step.decision.describe() for step in await view.steps()] == [
        f'Click "{words}"' for words in ("Prices", "Rooms", "Contact us", "Book")
    ]
    assert target_of([["#a > div"], ["text/Rooms"]], [], is_field=False).describe() == '"Rooms"'
