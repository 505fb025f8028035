"""Pages on which a reader or a pointer is easily misled."""

import pytest

from webtools_gui.browser.observe.markdown import render
from webtools_gui.model.snapshot import ContentFormat
from webtools_gui.sequencer.expectations import expectations

CARD = """<div id=card onclick="document.title = 'opened'"
style="cursor: pointer; width: 200px; height: 100px; position: relative">Photo {}</div>"""
BIN = """<{0} class=bin style="position: absolute; left: 60px; top: 35px; width: 80px; height: 30px"
onclick="event.stopPropagation(); document.title = 'binned'">Bin</{0}>"""


@pytest.mark.parametrize(
    "page",
    [
        "<style>.bin { display: none } :hover > .bin { display: block }</style>"
        + CARD.format(BIN.format("button")),
        "<style>.bin { opacity: 0 } :hover > .bin { opacity: 1 }</style>" + CARD.format(BIN.format("button")),
        CARD.format(f"<template>{BIN.format('span')}</template>")
        + "<script>card.onmouseenter = () => card.append(card.firstElementChild.content)</script>",
    ],
    ids=["shown", "transparent", "added"],
)
async def test_a_click_misses_the_button_that_comes_under_the_pointer(user, page):
    await user.open(page)
    assert (await user.do("Click", "Photo")).title == "opened"


async def test_raised_and_struck_digits_are_told_apart_in_a_name(user):
    await user.open("<button>Pay <s>$25</s> $19<sup>99</sup></button>")
    assert user.names == ["Pay ~~$25~~ $19^99"]


async def test_links_in_boxes_of_their_own_are_not_one_number(user):
    await user.open("<style>a { display: inline-block }</style>Page <a href=/1>1</a><a href=/2>2</a>")
    assert render(user.page.html, ContentFormat.PLAIN_TEXT) == "Page 1 2"


async def test_a_raised_letter_is_a_power_unless_it_begins_a_word(user):
    await user.open("<button>2<sup>n</sup> on the 1<sup>st</sup>, 5<b>k</b></button>")
    assert user.names == ["2^n on the 1st, 5k"]


async def test_a_part_of_a_number_is_not_offered_as_a_check(user):
    await user.open("<p>Fee <b>$2</b>.50")
    offers = expectations(user.page, None, ["Fee $2.50", "$2"])
    assert [each.value for each in offers.values()] == ["Fee $2.50"]


async def test_a_message_that_came_and_went_is_reported(user):
    await user.open("""<p role=status>Ready</p><div id=box aria-live=polite></div><button onclick="
    box.textContent = 'Quota exceeded';
    setTimeout(() => (box.textContent = 'Try later'), 50)">Save</button>""")
    assert (await user.do("Click", "Save")).notices == ('A message came and went: "Quota exceeded"',)


async def test_a_pane_that_scrolls_sideways_is_listed_and_moves(user):
    await user.open("""<div aria-label=Rota style="width: 400px; overflow: auto"
    onscroll="document.title = this.scrollLeft">
    <div style="width: 3000px">Week 1</div></div>""")
    assert "scrollable sideways" in user.page.elements[0].describe()
    assert (await user.do("ScrollDown", "Rota")).title == "400"
    await user.do("ScrollUp", "Rota")
    assert (await user.do("ScrollUp", "Rota")).notices == (
        "Nothing moved: this is the start of what scrolls there",
    )


async def test_fields_are_named_by_a_split_header_a_picture_or_a_style(user):
    await user.open("""<style>th, td { width: 200px }
    .code::before { content: "Door code" } p { margin: 80px 0 }</style>
    <table><thead><tr><th>Rank<th>Note</table>
    <div style="height: 60px; overflow: auto"><table><tr><td><input><td><input></table></div>
    <p><img alt=Phone width=20 height=20
    src="data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="><input>
    <p><span class=code></span><input>""")
    assert user.names == ["Rank", "Note", "Phone", "Door code"]


async def test_a_pane_is_not_offered_as_the_words_in_it(user):
    await user.open(
        "<main style='height: 50px; overflow: auto'><p>Published.<p style='height: 900px'></main>"
    )
    offers = expectations(user.page, user.page.elements[0], ["Published."])
    assert [each.checks for each in offers.values()] == ["Text"]


async def test_a_button_that_comes_over_a_whole_card_is_named_as_its_cover(user):
    style = """<style>.bin { display: none; inset: 0 !important; min-width: 100%; min-height: 100% }
    :hover > .bin { display: block }</style>"""
    await user.open(style + CARD.format(BIN.format("button")))
    page = await user.attempt("Click", "Photo", timeout_ms=1500)
    assert '"Bin", which appears under the pointer' in page.error
    assert page.title != "binned"


@pytest.mark.parametrize(
    "button",
    ["<button>{}</button>", "<p id=price>{}</p><button aria-labelledby=price>→</button>"],
    ids=["own words", "labelled by"],
)
async def test_digits_that_a_font_raises_or_a_drawn_line_strikes_are_told_apart(user, button):
    style = """<style>span { position: relative } i { font-variant-position: super }
    span::after { content: ""; position: absolute; left: 0; right: 0; border-top: 1px solid }
    .old::after { top: 50% } .underlined::after { bottom: 0 }</style>"""
    words = "<s>$30</s> <span class=old>$25</span> <span class=underlined>$19</span><i>99</i> 10<sup>6</sup>"
    await user.open(style + button.format(words))
    assert user.names == ["~~$30~~ ~~$25~~ $19^99 10^6"]


@pytest.mark.parametrize("away", ["opacity: 0", "transform: translateX(200%)"])
@pytest.mark.parametrize("transition", ["none", "all 50ms"])
async def test_a_toast_that_waits_in_the_page_is_reported_once_it_was_shown(user, away, transition):
    await user.open(f"""<style>div {{ position: fixed; right: 0; transition: {transition} }}
    div:not(.on) {{ {away} }}</style><div id=toast role=status>Paid $19<sup>99</sup></div>
    <button onclick="toast.className = 'on'; setTimeout(() => (toast.className = ''), 400)">Pay</button>
    <button onclick="document.body.className = 'dark'">Theme</button>""")
    assert (await user.do("Click", "Theme")).notices == ()
    assert (await user.do("Click", "Pay")).notices == ('A message came and went: "Paid $19^99"',)


async def test_a_message_is_reported_though_its_words_stand_elsewhere(user):
    await user.open("""<h1>Saved searches</h1><p id=box role=status></p><button onclick="
    box.textContent = 'Saved'; setTimeout(() => (box.textContent = ''), 50)">Keep</button>""")
    assert (await user.do("Click", "Keep")).notices == ('A message came and went: "Saved"',)


async def test_fields_are_named_by_an_icon_or_a_heading_that_has_no_text(user):
    await user.open("""<style>th::before { content: attr(data-title) } p { margin: 80px 0 }</style>
    <table><tr><th data-title=Width><th data-title=Height><tr><td><input><td><input></table>
    <p><svg width=16 height=16 aria-label=Fax></svg><input>
    <p><img id=icon alt=Phone width=20 height=20><p><input aria-labelledby=icon>""")
    assert user.names == ["Width", "Height", "Fax", "Phone"]


async def test_a_pointed_sentence_is_offered_with_its_raised_and_struck_digits(user):
    await user.open("<p>Fee <s>$3</s> $2<sup>50</sup>")
    assert render(user.page.html, ContentFormat.PLAIN_TEXT) == "Fee ~~$3~~ $2^50"
    first, *_ = expectations(user.page, None, ["Fee $3 $250", "Fee"]).values()
    assert first.value == "Fee ~~$3~~ $2^50"
