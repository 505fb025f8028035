"""What a field with no label is called."""

import pytest

BOX, RADIO = "<input type=checkbox>", "<input type=radio>"
FLOAT = """<style>div{position:relative;margin:9px}input{height:40px}
    span{position:absolute;left:6px;top:%dpx}</style>"""
GRID = "<div style='display:grid;gap:8px;justify-items:start;grid-template-columns:repeat(%d,190px)'>"

NAMES = {
    "before it": ("Town <input> Zip <input>", ["Town", "Zip"]),
    "above it": ("<p>Town</p><input><p>Zip</p><input>", ["Town", "Zip"]),
    "unit after it": ("Weight <input> kg<br>Height <input> cm", ["Weight", "Height"]),
    "sign before it": ("<div>Price</div><div>$ <input></div>", ["Price"]),
    "help under it": (
        "<div>Town<br><input><br>As on your card</div><div><input></div><div>Zip<br><input></div>",
        ["Town", "", "Zip"],
    ),
    "second line of an address": ("Street<br><input><br><input>", ["Street", ""]),
    "row above": (f"{GRID % 2}<b>First</b><b>Last</b><input><input></div>", ["First", "Last"]),
    "row above in a table": ("<table><tr><td>Day<td>Year<tr><td><input><td><input></table>", ["Day", "Year"]),
    "floating in it": (
        FLOAT % 14
        + "<div><input placeholder=' '><span>Mail</span></div><div><input><span>Phone</span></div>",
        ["Mail", "Phone"],
    ),
    "floating on its edge": (
        FLOAT % -8 + "<div><input><span>Mail</span></div><div><input><span>Phone</span></div>",
        ["Mail", "Phone"],
    ),
    "under it": ("<div><input><br>First</div><div><input><br>Last</div>", ["First", "Last"]),
    "boxes after their words": (f"Gift wrap {BOX} Express {BOX}", ["Gift wrap", "Express"]),
    "boxes before their words": (f"{BOX} Gift wrap {BOX} Express", ["Gift wrap", "Express"]),
    "choices after a question": (f"Size: {RADIO} Small {RADIO} Large", ["Small", "Large"]),
    "boxes in a column": (f"Oak {BOX}<br>Elm {BOX}<br>{BOX} Ash", ["Oak", "Elm", "Ash"]),
    "link in its words": (f"{BOX} I accept the <a href=/t>terms</a>", ["I accept the terms"]),
    "right to left": ("<p dir=rtl>שם <input> עיר <input>", ["שם", "עיר"]),
    "column headings": (
        f"<table><thead><tr><th>Title<th>Rank<th>Delete?<tbody><tr><td><input><td><input><td>{BOX}</table>",
        ["Title", "Rank", "Delete?"],
    ),
    "filter row": (
        """<table><thead><tr><th>Id<th>Name<th>Town<tr><th><th><input placeholder=Filter><th><input>
        <tbody><tr><td>1<td>Ada<td>Oslo</table>""",
        ["Name", "Town"],
    ),
    "two rows of headings": (
        """<table><tr><th colspan=2>Mon<th colspan=2>Tue<tr><th>From<th>To<th>From<th>To
        <tr><td><input><td><input><td><input><td><input></table>""",
        ["Mon From", "Mon To", "Tue From", "Tue To"],
    ),
    "heading of a section": (
        "<table><tr><th colspan=2>Address<tr><th>Town<td><input><tr><th>Zip<td><input></table>",
        ["Town", "Zip"],
    ),
    "another field's label": ("<label for=a>Town</label><input id=a><input>", ["Town", ""]),
    "a button's words": ("<button>Save</button><input>", [""]),
    "a title over a placeholder": ("<h2>Sign in</h2><input placeholder=Mail>", [""]),
    "indented under it": ("<dl><dt>Id<dd><input></dl>", ["Id"]),
    "help between": ("<div><b>Mail</b><div>We never share it.</div><input></div>", ["Mail"]),
    "a sentence above it": ("<p>Type a word and press enter.</p><input>", [""]),
    "after it in each line": ("<input> Street<br><input> Town", ["Street", "Town"]),
    "a scale with words below": (
        f"<table><tr><td>{RADIO}<td>{RADIO}<tr><td>Low<td>High</table>",
        ["Low", "High"],
    ),
    "select all": (f"<table><thead><tr><th>{BOX}<th>Name<tbody><tr><td>{BOX}<td>Ada</table>", ["", "Ada"]),
    "a panel beside it": (
        "<div><input></div><div style='position:absolute;left:220px;top:16px'>News</div>",
        [""],
    ),
    "under it, below a sentence": (
        "<p>Look for a film.</p><div><input><br>Genre</div><div><input><br>Year</div>",
        ["Genre", "Year"],
    ),
    "under it, below a group's title": (
        "<h3>Address</h3><div><input><br>Street</div><div><input><br>Town</div>",
        ["Street", "Town"],
    ),
    "help under it, below its own title": (
        "<h3>Mail</h3><div><input><br>Work only</div><h3>Fax</h3><div><input><br>If any</div>",
        ["Mail", "Fax"],
    ),
    "fine print above it": (
        "<div>Phone<br><small>With its code</small><br><input></div>",
        ["Phone (With its code)"],
    ),
    "fine print beside it": (
        f"<div style='display:flex'><div>Digest<div style='color:gray'>A mail a week</div></div>{BOX}</div>",
        ["Digest"],
    ),
    "the ends of a scale": ("<div>Volume</div><div>0 <input type=range> 100</div>", ["Volume"]),
    "the state of a switch": (f"<div><span>Sound</span> {BOX} <span>Off</span></div>", ["Sound"]),
    "a prefix": (
        "<div>Site</div><div><span style='background:#eee'>https://</span><input></div>"
        "<div><span style='background:#eee'>Town</span><input></div>",
        ["Site", "Town"],
    ),
    "only a prefix": ("<div><span style='background:#eee'>ZIP</span><input></div>", ["ZIP"]),
    "far away": ("<p>Welcome</p><input style='margin-top:200px'>", [""]),
    "a bar that is fixed over it": ("<input><div style='position:fixed;top:16px;left:12px'>Menu</div>", [""]),
}


def fields(user):
    return [element for element in user.page.elements if element.is_field]


async def test_a_field_is_called_what_a_person_would_call_it_or_nothing(user):
    names = {}
    for kind, (markup, _) in NAMES.items():
        await user.open(markup)
        names[kind] = [field.text for field in fields(user)]
    assert names == {kind: wanted for kind, (_, wanted) in NAMES.items()}


@pytest.mark.parametrize(
    "markup",
    [
        f"""<table><tr><td><th>Poor<th>Good<tr><th>Food<td>{RADIO}<td>{RADIO}
        <tr><th>Service<td>{RADIO}<td>{RADIO}</table>""",
        f"{GRID % 3}<i></i><b>Poor</b><b>Good</b><b>Food</b>{RADIO * 2}<b>Service</b>{RADIO * 2}</div>",
    ],
    ids=["table", "grid"],
)
async def test_a_cell_has_its_column_and_its_row(user, markup):
    await user.open(markup)
    assert [(field.text, field.context) for field in fields(user)] == [
        (column, f'row "{row}"') for row in ("Food", "Service") for column in ("Poor", "Good")
    ]
