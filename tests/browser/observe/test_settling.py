"""The snapshot after an operation shows its result, and waits for nothing else."""

import pytest

CAUSED = {
    "fetch": "ask('done', 600).then(say)",
    "two fetches": "ask('a', 200).then(() => ask('done', 200)).then(say)",
    "XMLHttpRequest": """const r = new XMLHttpRequest(); r.open('GET', '/echo?delay=300&text=done');
        r.onload = () => say(r.responseText); r.send()""",
    "route change": "history.pushState(0, '', '/a'); setTimeout(() => say('done'), 400)",
    "debounce": "setTimeout(() => ask('done', 100).then(say), 350)",
    "animation": "said.animate({marginLeft: '99px'}, 300).onfinish = () => say('done')",
    "frames": "let n = 0; (function next() { n++ < 4 ? requestAnimationFrame(next) : say('done') })()",
    "lazy script": "import('/late.js?delay=300')",
    "worker": "const w = new Worker('/worker.js'); w.onmessage = (e) => say(e.data); w.postMessage(1)",
    "redirect": "ask('a', 100).then(() => location = '/echo?delay=300&text=done')",
}
BACKGROUND = {
    "clock": "setInterval(() => document.title = Date.now(), 40)",
    "polling": "(function poll() { ask('x', 100).then(() => setTimeout(poll, 50)) })()",
    "request held open": "fetch('/hang')",
    "event stream": "new EventSource('/hang')",
    "drawing loop": "(function draw() { requestAnimationFrame(draw) })()",
    "spinner": "said.animate({rotate: '1turn'}, {duration: 500, iterations: Infinity})",
}


def is_capped(page):
    return any("still busy" in notice for notice in page.notices)


@pytest.mark.parametrize("kind", CAUSED)
async def test_what_a_click_caused_is_waited_for(user, site, kind):
    site.file("/late.js", "say('done')")
    site.file("/worker.js", "onmessage = () => postMessage('done')")
    await user.open(f"<button id=b>Go</button><script>b.onclick = () => {{ {CAUSED[kind]} }}</script>")
    page = await user.do("Click", "Go")
    assert "done" in page.content
    assert not is_capped(page)


@pytest.mark.parametrize("kind", BACKGROUND)
async def test_what_was_going_on_before_is_not_waited_for(user, kind):
    await user.open(f"<button onclick=\"say('done')\">Go</button><script>{BACKGROUND[kind]}</script>")
    page = await user.do("Click", "Go")
    assert "done" in page.content
    assert not is_capped(page)


@pytest.mark.parametrize("kind", ["clock", "polling", "drawing loop", "spinner"])
async def test_a_loop_that_the_click_starts_is_not_waited_out(user, kind):
    await user.open(f"<button id=b>Go</button><script>b.onclick = () => {{ {BACKGROUND[kind]} }}</script>")
    assert not is_capped(await user.do("Click", "Go"))


async def test_a_reply_that_never_comes_ends_at_the_cap_with_a_notice(user):
    await user.open("<button onclick=\"fetch('/hang')\">Go</button>")
    assert is_capped(await user.do("Click", "Go"))


async def test_what_a_page_fetches_as_it_loads_or_scrolls_is_shown(user):
    page = await user.open("""<div style="height:1200px"></div><p id=end>.</p><script>
        onload = () => ask('first', 200).then(say);
        new IntersectionObserver(([seen]) => seen.isIntersecting && ask('second',
        200).then(say)).observe(end)</script>""")
    assert "first" in page.content
    assert "second" in (await user.do("ScrollDown")).content


@pytest.mark.parametrize("trigger", ["b.onclick = spin", "b.onclick = () => setTimeout(spin)"])
async def test_a_script_loop_ends_in_a_timeout_and_the_session_goes_on(user, trigger):
    await user.open(f"""<button id=b>Spin</button><button onclick="say('alive')">Other</button>
        <script>const spin = () => {{ for (;;); }}; {trigger}</script>""")
    assert (await user.failure("Click", "Spin", timeout_ms=1000)).startswith("Timeout after 1000 ms")
    assert "alive" in (await user.do("Click", "Other")).content


async def test_a_page_that_loops_as_it_loads_can_be_left(user, site):
    stuck = site.page("<script>for (;;);</script>", "/stuck")
    assert "Timeout" in await user.failure("Navigate", value=stuck, timeout_ms=1000)
    assert (await user.open("Free")).content == "Free"


async def test_wait_for_and_expect_wait_and_say_what_they_saw(user):
    await user.open("""<button>Send</button><input aria-label=City value=Oslo>
        <script>setTimeout(() => said.outerHTML = '<p class=late>Came late</p>', 1500)</script>""")
    assert "Came late" in (await user.do("WaitFor", value=".late")).content
    await user.do("Expect", value="Came  late")
    await user.do("Expect", "City", "Oslo", check="Value")
    await user.do("Expect", "Send")
    assert 'the selector ".never"' in await user.failure("WaitFor", value=".never", timeout_ms=900)
    assert await user.failure("WaitFor", value="p[") == 'Invalid CSS selector "p["'
    assert (await user.failure("Expect", "Send", "Sent", timeout_ms=900)).endswith('but it is "Send"')
    assert "the URL to contain" in await user.failure("Expect", value="/else", check="Url", timeout_ms=900)
