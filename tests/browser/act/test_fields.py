"""Fill, FillForm, Select, Submit and Upload."""

import pytest

import webtools_gui as w
from tests.support.user import User

FILLED = {
    "prefilled": ("<input value=Oslo NAME>", "Lima"),
    "emptied": ("<input value=Oslo NAME>", ""),
    "any script": ("<input NAME>", "Zoë 東京 🌳 <b>\"'"),
    "lines": ("<textarea NAME>old</textarea>", "one two"),
    "number": ("<input type=number value=1 NAME>", "-2.5"),
    "date": ("<input type=date NAME>", "2027-03-09"),
    "range": ("<input type=range NAME>", "70"),
    "rich text": ("<div contenteditable NAME><p>old</p><p>draft</p></div>", "Hello there"),
    "controlled": ("<input id=f NAME oninput='kept = value; setTimeout(() => f.value = kept)'>", "a"),
    "slider": (
        """<div role=slider tabindex=0 aria-valuenow=2 NAME
        onkeydown="ariaValueNow = +ariaValueNow + (event.key == 'ArrowRight' ? 1 : -1)">o</div>""",
        "5",
    ),
}
REFUSED = {
    "read-only": ("<input readonly NAME>", "x", "is read-only"),
    "disabled": ("<input disabled NAME>", "x", "is disabled"),
    "no field": ("<button NAME>x</button>", "x", "is not a field"),
    "too long": ("<input maxlength=2 NAME>", "abc", "at most 2 characters"),
    "no number": ("<input type=number NAME>", "ten", "takes a number"),
    "no date": ("<input type=date NAME>", "9 March", "such as 2027-03-09"),
    "out of range": ("<input type=range max=5 NAME>", "9", "from 0 to 5"),
    "filtered": ("<input NAME oninput=\"value = value.replace(/\\D/g, '')\">", "a1", 'it holds "1"'),
    "reverted": ("<input NAME oninput=\"queueMicrotask(() => value = 'old')\">", "new", 'it holds "old"'),
}
LIST_BOX = """<div id=box role=combobox tabindex=0 aria-label=Fruit aria-expanded=false aria-controls=list
  onclick="setTimeout(() => list.hidden = false, 100)" onkeydown="list.hidden = true">Choose</div>
<ul id=list role=listbox hidden onclick="box.textContent = event.target.textContent; hidden = true">
<li role=option>Fig<li role=option>Plum<li role=option aria-disabled=true>Pear</ul>"""
FORM = """<form method=post action=/sent><input name=name aria-label=Name required>
<input type=checkbox name=gift aria-label=Gift><select name=size aria-label=Size>
        <option>S<option value=m>Medium</select>
<button name=via value=button>Send</button></form>"""


@pytest.mark.parametrize("kind", FILLED)
async def test_fill_replaces_the_value(user, kind):
    markup, value = FILLED[kind]
    await user.open(markup.replace("NAME", "aria-label=Field"))
    await user.do("Fill", "Field", value)
    assert (user.find("Field").value or "") == value


@pytest.mark.parametrize("kind", REFUSED)
async def test_fill_says_why_a_value_did_not_take(user, kind):
    markup, value, cause = REFUSED[kind]
    await user.open(markup.replace("NAME", "aria-label=Field"))
    assert cause in await user.failure("Fill", "Field", value)


async def test_fill_sends_keys_and_accepts_a_mask(user):
    await user.open("""<input aria-label=Card onkeyup="value = value.replace(/(\\d{4})(?=\\d)/g, '$1 ')">""")
    page = await user.do("Fill", "Card", "12345678")
    assert page.notices == ('The field shows the value as "1234 5678"',)


async def test_a_line_break_is_not_enter(user):
    await user.open(
        """<textarea id=t aria-label=Note onkeydown="event.key == 'Enter' && say('sent')"></textarea>"""
    )
    await user.do("Fill", "Note", "one\ntwo")
    assert await user.script("[t.value, said.textContent]") == ["one\ntwo", ""]


async def test_select_goes_by_text_and_then_by_value(user):
    await user.open(
        "<select aria-label=Rooms><option value=2>1<option value=3>2<option value=x>Suite</select>"
    )
    for asked, chosen in [("2", "2"), ("x", "Suite")]:
        await user.do("Select", "Rooms", asked)
        assert user.find("Rooms").value == chosen
    assert 'The options are "1", "2", "Suite"' in await user.failure("Select", "Rooms", "9")


async def test_select_works_a_list_box(user):
    await user.open(LIST_BOX)
    assert 'The options are "Fig", "Plum", "Pear"' in await user.failure("Select", "Fruit", "Kiwi")
    assert user.names == ["Fruit"]
    await user.do("Select", "Fruit", "Plum")
    assert user.find("Fruit").value == "Plum"
    assert "it is disabled" in await user.failure("Select", "Fruit", "Pear")


def form_of(user, **values):
    return [{"ElementIndex": user.find(name).index, "Value": value} for name, value in values.items()]


async def test_a_form_is_filled_and_sent_by_its_button(user, site):
    site.page("Thanks", "/sent")
    await user.open(FORM)
    await user.do("FillForm", fields=form_of(user, Name="Ines", Gift="true", Size="Medium"))
    page = await user.do("Submit", "Name")
    assert site.received("/sent")[0].form == {"name": "Ines", "gift": "on", "size": "m", "via": "button"}
    assert (page.content, set(page.effects)) == ("Thanks", {"SentData", "Navigated"})


@pytest.mark.parametrize("wrong", [{"Size": "Huge"}, {"Gift": "perhaps"}, {"Send": "x"}, None])
async def test_fill_form_changes_nothing_if_a_field_is_wrong(user, wrong):
    await user.open(FORM)
    lines = user.lines
    last = form_of(user, **wrong) if wrong else [{"ElementIndex": 99, "Value": "x"}]
    assert "Element" in await user.failure("FillForm", fields=form_of(user, Name="Ines") + last)
    assert user.lines == lines


@pytest.mark.parametrize(("kind", "words"), [("Submit", "Name"), ("Click", "Send")])
async def test_validation_stops_a_form_with_the_browsers_message(user, site, kind, words):
    await user.open(FORM)
    assert await user.failure(kind, words) == 'The form was not sent. "Name": Please fill out this field.'
    assert not site.received("/sent")


async def test_submit_respects_a_disabled_button_and_runs_handlers(user):
    await user.open("""<form><input aria-label=A><button disabled>Pay</button></form><input aria-label=B>
        <form onsubmit="say('handled'); return false"><input aria-label=C></form>""")
    assert 'the button "Pay" is disabled' in await user.failure("Submit", "A")
    assert "is not in a form" in await user.failure("Submit", "B")
    assert "handled" in (await user.do("Submit", "C")).content


@pytest.mark.parametrize(
    "control",
    [
        "<input id=f type=file aria-label=Attach>",
        "<label>Attach<input id=f type=file hidden></label>",
        "<input id=f type=file hidden><button onclick=f.click()>Attach</button>",
    ],
)
async def test_upload_reaches_a_field_however_it_is_dressed(user, tmp_path, control):
    (path := tmp_path / "note.txt").write_text("the words")
    await user.open(f"{control}<script>f.onchange = () => f.files[0].text().then(say)</script>")
    assert "There is no file" in await user.failure("Upload", "Attach", str(tmp_path / "other.txt"))
    assert "the words" in (await user.do("Upload", "Attach", str(path))).content


async def test_uploads_stay_inside_their_folder(browser, site, tmp_path):
    (folder := tmp_path / "uploads").mkdir()
    (tmp_path / "private.txt").write_text("no")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")
    async with w.BrowserSession(browser, w.BrowserSessionOptions(upload_folder=folder)) as session:
        user = User(session, site)
        await user.open("<input type=file aria-label=Attach>")
        for name in ("../private.txt", "link.txt", str(tmp_path / "private.txt")):
            assert "Uploads may come only from" in await user.failure("Upload", "Attach", name)
