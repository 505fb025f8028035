"""Pages on which a reader or a pointer is easily misled."""

import pytest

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
