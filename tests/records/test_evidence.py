import pytest

import webtools_gui as w
from webtools_gui.records.evidence import find_evidence

PAGE = w.Snapshot(
    url="http://shop.test/plans",
    html="""<h1>Products</h1><p>Ada’s <b>best</b>seller at $19.50, or 1,299 for 1.234,56 € &amp; -7 more.</p>
    <table><tr><td>Team</td><td>$99</td><td>45</td><td>100</td></tr></table><p>東京都の価格</p>""",
    elements=[
        w.Element(index=1, tag="a", text="Buy", href="http://shop.test/buy"),
        w.Element(index=2, tag="input", type="text", value="typed"),
    ],
)


@pytest.mark.parametrize(
    "value",
    [
        *["ada's  BESTSELLER", "$19.50", "€ & -7", "Team", "$99", "価格", "/buy", "typed", PAGE.url],
        *[19.5, 1299, 1234.56, -7, 45, 100],
    ],
)
def test_a_value_that_is_on_the_page(value):
    [evidence] = find_evidence([{"value": value}], PAGE)
    assert evidence.found
    assert evidence.passage


@pytest.mark.parametrize(
    "value",
    ["$9", "$19", "50", "Pro", "Enterprise", "/sell", "//[", 9, 19, 299, -99, 10**400],
    ids=lambda v: str(v)[:12],
)
def test_a_value_that_is_not(value):
    assert [evidence.found for evidence in find_evidence([{"value": value}], PAGE)] == [False]


def test_lists_are_looked_up_entry_by_entry_and_blanks_not_at_all():
    record = {"tags": ["Team", {"inner": "Solo"}], "sold": True, "note": None, "code": " "}
    assert [(e.field, e.found) for e in find_evidence([record], PAGE)] == [("tags", True), ("tags", False)]


def test_a_repeated_value_is_taken_from_its_own_record():
    html = "".join(f"<p>{name} costs $5</p><p>{'and so on ' * 20}</p>" for name in ("Ash", "Birch"))
    records = [{"name": "Birch", "price": "$5"}, {"name": "Ash", "price": "$5"}]
    passages = [e.passage for e in find_evidence(records, w.Snapshot(html=html)) if e.field == "price"]
    assert "Birch costs $5" in passages[0]
    assert "Ash costs $5" in passages[1]
