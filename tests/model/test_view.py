import pytest
from hypothesis import given
from hypothesis import strategies as st

import webtools_gui as w
from webtools_gui.model.prompting.view import view_of


def long_page(count=2_000, **more):
    lines = [f"Paragraph {n} is about nothing much." for n in range(count)]
    names = [f"Item {n}" for n in range(count)]
    lines[count * 3 // 4] = "## Warranty\n\nIt lasts seven years."
    names[count * 3 // 4] = "Claim on the warranty"
    elements = tuple(w.Element(index=n, tag="a", text=name) for n, name in enumerate(names, 1))
    return w.Snapshot(content="\n\n".join(lines), elements=elements, **more)


def test_a_page_that_fits_is_described_whole():
    page = long_page(10)
    view = view_of(page, 5_000, goal="anything")
    assert view.describe() == page.describe()
    assert not view.omitted_content + view.omitted_elements


def test_what_has_to_do_with_the_goal_is_kept_and_the_rest_is_accounted_for():
    page = long_page()
    view = view_of(page, 3_000, goal="how long is the warranty?")

    assert "It lasts seven years." in view.content
    assert "Paragraph 0 " in view.content
    shown = [element.index for element in page.elements if element.describe() in view.elements]
    assert 1_501 in shown
    assert sorted([*shown, *view.omitted_elements]) == list(range(1, 2_001))
    assert f"{len(view.omitted_elements):,} of 2,000 elements" in view.note
    marked = page.content
    for start, end in reversed(view.omitted_content):
        marked = f"{marked[:start]}[…]\n{marked[end:]}"
    assert marked.strip() == view.content


def test_a_links_address_stands_once_and_what_is_left_out_is_still_placed_in_the_content():
    content = "".join(f"See [item [{n}]](http://a.test/{n}%28x%29) now.\n" for n in range(300))
    elements = [w.Element(index=n + 1, tag="a", href=f"http://a.test/{n}(x)") for n in range(300)]
    page = w.Snapshot(content=content + "[Unlisted](http://b.test/)", elements=elements)
    whole = view_of(page, 100_000)
    assert whole.describe() == page.describe()
    assert whole.content.endswith("See item [299] now.\n[Unlisted](http://b.test/)")

    part = view_of(page, 2_000, page=2)
    (_, start), (end, last) = part.omitted_content
    assert last == len(page.content)
    shown = page.model_copy(update={"content": page.content[start:end]}).lean_content().text
    assert part.content == f"[…]\n{shown}[…]"


def test_a_matching_row_keeps_its_tables_header():
    rows = [f"| Town {n} | {n} |" for n in range(900)]
    content = "\n".join(["Words.\n" * 300, "| Name | People |", "|---|---|", *rows, "| Zurich | 9 |"])
    view = view_of(w.Snapshot(content=content), 1_500, goal="Zurich")
    assert "| Name | People |" in view.content
    assert "| Zurich | 9 |" in view.content


def test_scrolling_brings_the_part_on_the_screen_into_view():
    content = "\n".join(f"[Item {n}](/{n}) costs {n} pence" for n in range(900))
    elements = [
        w.Element(index=n + 1, tag="a", text=f"Item {n}", box=(0, 50 * (n - 600), 9, 9)) for n in range(900)
    ]
    view = view_of(w.Snapshot(content=content, elements=elements, viewport=(800, 600)), 3_000, goal="look")
    assert "costs 605 pence" in view.content
    assert '"Item 605"' in view.elements


def test_the_pages_together_hold_everything_once():
    page = long_page(300)
    views = [view_of(page, 2_000, page=n) for n in range(1, view_of(page, 2_000).pages + 1)]
    assert " ".join(view.content for view in views).replace("[…]", "").split() == page.content.split()
    lines = [line for view in views for line in view.elements.splitlines() if line != "(none)"]
    assert lines == [element.describe() for element in page.elements]
    assert f"The last page is {len(views)}" in view_of(page, 2_000, page=len(views) + 1).note


def test_a_search_shows_only_its_matches():
    view = view_of(long_page(), 2_000, search="WARRANTY")
    assert "It lasts seven years." in view.content
    assert "Paragraph 0 " not in view.content
    assert view.elements == '[1501] a: "Claim on the warranty"'
    assert 'Nothing matches "zebra"' in view_of(long_page(), 2_000, search="zebra").note


long_text = st.builds(
    lambda text, times: text * times, st.text("ab 語\n|#", max_size=30), st.integers(0, 400)
)


@pytest.mark.parametrize("size", [len, lambda text: len(text.encode())])
@given(
    long_text, long_text, long_text, st.integers(1_000, 6_000), st.sampled_from(["goal", "search"]), long_text
)
def test_no_page_passes_the_limit(size, content, title, name, limit, way, words):
    elements = [w.Element(index=n, tag="a", text=name[: n * 100]) for n in range(1, 40)]
    page = w.Snapshot(content=content, title=title, error=title, notices=[name] * 9, elements=elements)
    assert size(view_of(page, limit, size=size, **{way: words[:200]}).describe()) <= limit
