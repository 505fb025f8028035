"""The page's content in its three formats."""

import base64

import pytest

import webtools_gui as w
from tests.support.user import User
from webtools_gui.browser.observe.markdown import render

MARKDOWN = {
    "<p>$19<sup>99</sup>, 10<sup>-6</sup>, 1<sup>st</sup>": "$19^99, 10^-6, 1st",
    "<p>1<b>2</b><small>3</small>": "1**2**3",
    "<p>$19<span style='position: relative; top: -.4em; font-size: 60%'>99</span>": "$19^99",
    "<p>$19<span style='vertical-align: super'>99</span>5": "$19^99 5",
    "<p><span style='text-decoration: line-through'>$<span>48</span></span> $36": "~~$48~~ $36",
    "<p><strike>$48</strike> <del>$4<b>0</b></del>": "~~$48~~ ~~$4**0**~~",
    "<h2>Trees</h2><p>An <b>oak</b>, a <i>yew</i>, snake_case": "## Trees\n\nAn **oak**, a *yew*, snake_case",
    "<a href='https://example.com/a b(1)'>Guide</a>": "[Guide](https://example.com/a%20b%281%29)",
    "<pre>if a &lt; b:\n    go()  # ```</pre>": "````\nif a < b:\n    go()  # ```\n````",
    "<ul><li>One<ul><li>Inner</ul><li>Two</ul>": "- One\n  - Inner\n- Two",
    "<ol start=4><li>Four<li>Five</ol>": "4. Four\n5. Five",
    "<table><tr><th>A<th>B<tr><td>x|y<td><p>1<p>2</table>": "| A | B |\n| --- | --- |\n| x\\|y | 1 2 |",
    "<table><tr><th colspan=2>A<th>B<tr><td rowspan=2>r<td>1<td>2<tr><td>3<td>4</table>": (
        "| A |  | B |\n| --- | --- | --- |\n| r | 1 | 2 |\n| r | 3 | 4 |"
    ),
    "<div role=grid><div role=row><b role=columnheader>A</b></div><div role=row><i role=cell>1": (
        "| A |\n| --- |\n| 1 |"
    ),
    "<p>&lt;script&gt; &amp;amp;</p>": "<script> &amp;",
    "<img alt=Logo src='data:image/png;base64,AAAA'>": "Logo",
    "<p>Shown<span hidden>a</span><style>b{}</style><script>1</script><template>c</template>": "Shown",
    "<p>One</p><x-a><b>Three</b><template shadowrootmode=open>Two <slot></slot></template></x-a>": (
        "One\n\nTwo **Three**"
    ),
}


async def test_markdown_keeps_the_structure(user):
    for markup, markdown in MARKDOWN.items():
        assert (await user.open(markup)).content == markdown


async def test_links_are_absolute(user, site):
    assert (await user.open("<a href=../x>X</a>", path="/a/b/c")).content == f"[X]({site.url}/a/x)"


async def test_a_model_reads_an_address_once(user):
    page = await user.open("See <a href=/guide>the guide</a>")
    assert page.describe().endswith('See the guide\n\nElements:\n[1] a: "the guide" → /guide')


@pytest.mark.parametrize("tag", ["div", "b", "blockquote", "ul"])
async def test_thousands_of_nested_tags_are_read(user, tag):
    page = await user.open(f"""<script>let inner = document.body;
        for (let depth = 0; depth < 2000; depth++) inner = inner.appendChild(document.createElement('{tag}'));
        inner.append('bedrock')</script>""")
    assert "bedrock" in page.content


async def test_the_other_formats_hold_the_same_words(user):
    page = await user.open("<h1 class=x>Oak &amp; yew</h1><table><tr><th>A<th>B<tr><td>1<td>2</table>")
    assert render(page.html, w.ContentFormat.PLAIN_TEXT) == "Oak & yew\n\nA\tB\n1\t2"
    assert render(page.html, w.ContentFormat.HTML).startswith("<h1>Oak &amp; yew</h1>\n<table>")


async def test_the_options_choose_the_format_and_a_screenshot(browser, site, user):
    assert (await user.open("Hi")).screenshot is None
    options = w.BrowserSessionOptions(default_format="plaintext", include_screenshot=True)
    async with w.BrowserSession(browser, options) as session:
        page = await User(session, site).open("<h1>Hi</h1>")
    assert page.content == "Hi"
    assert base64.b64decode(page.screenshot).startswith(b"\xff\xd8")


async def test_half_a_surrogate_pair_does_not_break_the_snapshot(user):
    page = await user.open(
        "<button id=b></button><script>document.title = b.textContent = 'a\\ud83d'</script>"
    )
    assert page.title == page.content == user.names[0] == "a\ufffd"


async def test_a_page_past_the_limit_is_cut_and_says_so(user, site):
    # Text that is not laid out is quick to load.
    url = site.page("""<div style="height:9000px"></div><p id=p style="content-visibility:auto"></p>
        <script>p.append('word '.repeat(2_100_000))</script>""")
    page = await user.do("Navigate", value=url, timeout_ms=120_000)
    assert len(page.content) <= 10_000_000
    assert "The page was cut" in page.notices[-1]
