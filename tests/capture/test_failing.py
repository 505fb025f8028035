"""Calls that fail, programs that die, and what a program keeps of its own behaviour."""

import asyncio
import os
import pty
import signal
import sys

import psutil
import pytest

import webtools_gui as w
from tests.support.outside import until
from tests.support.programs import DEBUG, PLAYWRIGHT
from webtools_gui.analysis.diagnosis import diagnose
from webtools_gui.stores.registry import default_store_url, open_store

TRICKY = """<button id=buy-now>Buy now</button> <button>Remove</button> <button>Remove</button>
<p style="position: relative"><button>Pay</button><span class=veil style="position: absolute; inset: -9px"></span></p>
<button onclick="setTimeout(() => this.after(Object.assign(document.createElement('button'), {textContent: 'Late'})), 400)">More</button>
<button onclick="this.textContent = confirm('Sure?')">Ask</button> <a href=/echo?text=Other target=_blank>Away</a>"""


async def test_a_call_that_fails_is_a_failed_step_with_its_cause(programs, site):
    source = """\
        for call in (
            lambda: page.get_by_role("button", name="Buy it").click(timeout=700),
            lambda: page.click("#buynow", timeout=700),
            lambda: page.get_by_text("Remove").click(),
            lambda: page.get_by_text("Pay").click(timeout=700),
            lambda: expect(page.locator("#buy-now")).to_have_text("Sold", timeout=300),
        ):
            try:
                call()
            except Exception as error:
                print(str(error).splitlines()[0][:50])
        page.get_by_text("Missing").inner_text(timeout=300)
    """
    ended = await programs.run(programs.python(PLAYWRIGHT, source), URL=site.page(TRICKY, "/tricky"))
    steps = (await ended.view.steps())[1:]
    kinds = [step.outcome.error_kind for step in steps]
    assert kinds == ["not_found", "not_found", "ambiguous", "refused", "other", "not_found"]
    assert ended.stdout.splitlines()[0] == "Locator.click: Timeout 700ms exceeded."
    assert steps[0].outcome.duration_ms >= 650
    assert "Call log:\n  - waiting for" in (await ended.view.program_call(steps[0])).error
    assert (ended.status, ended.view.run.error) == (1, "The program ended with exit status 1")
    assert "Traceback" in (await ended.view.program_call(steps[-1])).output
    findings = [finding.message for finding in await w.diagnose(ended.view)]
    assert findings[:2] == [
        'get_by_role("button", name="Buy it"), in line 8, matched nothing. The nearest element is [1] button: "Buy now".',
        'locator("#buynow"), in line 9, matched nothing. The nearest element is [1] button: "Buy now".',
    ]
    assert "matched several elements: [2]" in findings[2] and 'covered by <span class="veil">' in findings[3]
    assert findings[-1].startswith("The program ended with exit status 1. Its last error: playwright.")
    assert findings[-1].endswith("Locator.inner_text: Timeout 300ms exceeded.")


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("throw new RangeError('too far\\nby a mile')", "error: RangeError: too far"),
        ("console.log('one\\nI give up'); process.exitCode = 1", "words: I give up"),
    ],
)
async def test_a_bad_ending_is_told_by_its_error_or_its_last_line(programs, source, told):
    ended = await programs.run(programs.node(source))
    assert (await w.diagnose(ended.view))[-1].message.endswith(f"Its last {told}")


async def test_late_elements_dialogs_and_tabs(programs, site):
    source = """\
        page.get_by_text("More").click()
        page.get_by_text("Late").click()
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_text("Ask").click()
        with page.expect_popup():
            page.get_by_text("Away").click()
        page.get_by_text("true").hover()
        browser.close()
    """
    ended = await programs.run(programs.python(PLAYWRIGHT, source), URL=site.page(TRICKY, "/tricky"))
    clicks = [f'Click "{name}"' for name in ("More", "Late", "Ask", "OK", "Away")]
    assert (ended.status, (await ended.steps())[1:]) == (0, [*clicks, 'SwitchTab "Test"', 'Hover "true"'])
    steps = await ended.view.steps()
    assert (steps[2].outcome.ok, steps[2].decision.operation.target.locators[0].words) == (True, "Late")
    assert ["Dialog" in steps[3].outcome.effects, "OpenedTab" in steps[5].outcome.effects] == [True, True]


@pytest.mark.parametrize(
    ("going_on", "later"),
    [
        ('page.get_by_text("Stay").hover()', ['SwitchTab "Test"', 'Hover "Stay"']),
        ('page.context.wait_for_event("page").get_by_text("Other").hover()', ['Hover "Other"']),
    ],
)
@pytest.mark.parametrize("opener", ["href='{}' target=_blank", "onclick=\"window.open('{}')\""])
async def test_a_slow_pop_up_belongs_to_the_click_that_opened_it(programs, site, opener, going_on, later):
    other = site.page("<button>Other</button>", "/other", title="Help")
    url = site.page(f"<a {opener.format(other + '?delay=900')}>Away</a> <button>Stay</button>", "/opener")
    source = f'page.get_by_text("Away").click()\n{going_on}\nbrowser.close()'
    ended = await programs.run(programs.python(PLAYWRIGHT, source), URL=url)
    assert (ended.status, (await ended.steps())[1:]) == (0, ['Click "Away"', *later])
    opened = ["OpenedTab" in step.outcome.effects for step in (await ended.view.steps())[1:]]
    assert opened == [True, *[False] * len(later)]


@pytest.mark.parametrize(
    "link", ["href=/file", "href=/file target=_blank", "onclick=\"window.open('/file')\""]
)
async def test_a_download_belongs_to_its_click_and_is_no_tab(programs, site, link):
    site.route("/file", lambda _: (200, {"Content-Disposition": "attachment; filename=a.csv"}, "a,b"))
    source = """\
        with page.expect_download() as download:
            page.get_by_text("Get").click()
        print(download.value.path().read_text())
        page.get_by_text("Stay").hover()
        browser.close()
    """
    url = site.page(f"<a {link}>Get</a> <button>Stay</button>", "/files")
    ended = await programs.run(programs.python(PLAYWRIGHT, source), URL=url)
    assert (ended.stdout, (await ended.steps())[1:]) == ("a,b\n", ['Click "Get"', 'Hover "Stay"'])
    outcome = (await ended.view.step(2)).outcome
    assert (outcome.effects, outcome.notices) == (("Download",), ("Download: a.csv",))


async def test_a_pop_up_that_never_comes_is_told_with_its_click(programs, site):
    url = site.page("<a href=/hang target=_blank>Away</a> <button>Stay</button>", "/opener")
    source = 'page.get_by_text("Away").click()\npage.get_by_text("Stay").hover()\nbrowser.close()'
    ended = await programs.run(programs.python(PLAYWRIGHT, source), URL=url)
    assert (ended.status, (await ended.steps())[1:]) == (0, ['Click "Away"', 'Hover "Stay"'])
    assert "A pop-up was asked for" in " ".join((await ended.view.step(2)).outcome.notices)
    assert "changed nothing" not in " ".join(each.message for each in await diagnose(ended.view))


async def test_a_pop_up_that_is_still_blank_is_a_tab_to_leave_and_return_to(programs, site):
    url = site.page("<button onclick='window.open()'>Away</button> <button>Stay</button>", "/opener")
    source = """\
        with page.expect_popup() as popup:
            page.get_by_text("Away").click()
        page.get_by_text("Stay").hover()
        popup.value.goto(os.environ["URL"])
        browser.close()
    """
    ended = await programs.run(programs.python(PLAYWRIGHT, source), URL=url)
    steps = ['Click "Away"', 'SwitchTab "Test"', 'Hover "Stay"', 'SwitchTab "2"', f"Navigate {url}"]
    assert (ended.status, (await ended.steps())[1:]) == (0, steps)


async def test_the_last_page_is_read_though_the_program_never_closes_its_browser(programs):
    ended = await programs.run(programs.python(PLAYWRIGHT, "page.click('#send')\nplaywright.stop()"))
    last = await ended.view.step(2)
    assert ((await ended.view.snapshot(last.after)).title, last.outcome.notices) == ("Thanks", ())


async def test_input_output_and_status_are_the_programs_own(programs):
    source = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); print('é', file=sys.stderr); sys.exit(7)"
    process = await programs.start(
        [sys.executable, "-c", source], "--no-window", stdin=asyncio.subprocess.PIPE
    )
    ended = await programs.ended(process, given=b"one\r\n\x1b[1mtwo")
    assert (ended.status, ended.stdout, ended.view.run.exit_status) == (7, "one\r\n\x1b[1mtwo", 7)
    assert (
        ended.stderr.startswith("é\n")
        and "No browser was seen" in ended.stderr
        and "--listen" in ended.stderr
    )


async def test_a_terminal_stays_a_terminal(programs):
    ours, theirs = pty.openpty()
    source = "import sys; print(sys.stdin.isatty(), sys.stdout.isatty(), sys.stderr.isatty())"
    command = [*DEBUG, "--no-window", "--", sys.executable, "-c", source]
    process = await asyncio.create_subprocess_exec(*command, stdin=theirs, stdout=theirs, stderr=theirs)
    assert await process.wait() == 0 and os.read(ours, 4000).startswith(b"True True True\r\n")
    for end in (ours, theirs):
        os.close(end)


async def test_a_command_that_cannot_start(programs):
    ended = await programs.run(["no-such-program"])
    assert (ended.status, "no-such-program cannot be started" in ended.stderr) == (127, True)


WAITS = "print('ready', flush=True)\nimport time; time.sleep(600)\n"


async def family_of(process):
    assert await process.stdout.readline() == b"ready\n"
    return psutil.Process(process.pid).children(recursive=True)


async def all_gone(family):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    await until(lambda: not any(map(lives, family)))


@pytest.mark.parametrize("victim", ["us", "the program", "a signal"])
async def test_whatever_dies_nothing_is_left_and_the_steps_are_kept(programs, victim):
    process = await programs.start(
        programs.python(PLAYWRIGHT, "page.fill('#name', 'Ada')\n", WAITS), "--no-window"
    )
    family = await family_of(process)
    if victim == "us":  # The program does not wait for the store.
        store = await open_store(default_store_url())
        while len(await store.load_steps("run1")) < 2:
            await asyncio.wait([asyncio.ensure_future(process.wait())], timeout=0.05)
        await store.close()
    if victim == "the program":
        next(each for each in family if "agent.py" in each.cmdline()).kill()
    else:
        process.send_signal(signal.SIGKILL if victim == "us" else signal.SIGTERM)
    await all_gone(family)
    ended = await programs.ended(process)
    assert (await ended.view.step(1)).outcome.ok and len(ended.view) == 2
    if victim != "us":
        name = "SIGKILL" if victim == "the program" else "SIGTERM"
        assert (ended.status, ended.view.run.error) == (
            -getattr(signal, name),
            f"The program was ended by {name}",
        )
        assert (await ended.view.step(2)).outcome.ok


async def test_a_program_that_handles_a_signal_gets_it_once(programs):
    source = """\
        import signal, sys
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        print('ready', flush=True)
        signal.sigwait([signal.SIGINT])
        sys.exit(3)
    """
    process = await programs.start(programs.python(source), "--no-window")
    await family_of(process)
    process.send_signal(signal.SIGINT)
    assert (await programs.ended(process)).status == 3
