import pytest

import webtools_gui as w
from webtools_gui.matching.elements import LostElementError, carry_over, follow


def page(*labels):
    """A label is a button's words, and perhaps `/` and its row."""
    parts = (label.partition("/") for label in labels)
    elements = [
        w.Element(index=n, tag="button", text=t, context=c or None) for n, (t, _, c) in enumerate(parts, 1)
    ]
    return w.Snapshot(elements=elements)


@pytest.mark.parametrize(
    ("index", "earlier", "later", "expected"),
    [
        (1, ["Buy"], ["Help", "Buy"], 2),
        (2, ["Remove/Oak", "Remove/Elm"], ["Remove/Elm", "Remove/Oak"], 1),
        (2, ["Remove/Oak", "Remove/Elm"], ["Remove"], None),
        (1, ["Remove/Item 1", "Remove/Item 2"], ["Remove/Item 2"], None),
        (1, ["Buy"], ["Buy", "Buy"], None),
        (2, ["Go", "Go"], ["Help", "Go", "Go"], 3),
        (2, ["Go", "Go"], ["Help", "Go"], None),
        (3, ["Go"], ["Go"], None),
    ],
)
def test_an_element_is_followed_unless_it_is_in_doubt(index, earlier, later, expected):
    assert follow(index, page(*earlier), page(*later)) == expected


def test_every_element_of_an_operation_is_carried_over():
    form = w.BrowserOperation(type="FillForm", fields=[{"element_index": n, "value": "x"} for n in (1, 2)])
    moved = carry_over(form, page("A", "B"), page("B", "C", "A"))
    assert [holder.element_index for holder in moved.holders] == [3, 1]
    with pytest.raises(LostElementError, match='"B"'):
        carry_over(form, page("A", "B"), page("A"))
