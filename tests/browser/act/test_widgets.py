"""The habits of widget libraries, each in its smallest form."""

import pytest

AWAY = "style='position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)'"
LINES = {
    "a list that replaces a select": (
        f"""<label for=s>Fruit</label><select id=s {AWAY}><option>Fig<option selected>Plum</select>
        <span><span role=combobox aria-expanded=false><span role=textbox
        aria-readonly=true>Plum</span></span></span>""",
        ['span: "Fruit" role=combobox value="Plum" options=["Fig", "Plum"] collapsed'],
    ),
    "a choice drawn over a transparent input": (
        """<div style="position:relative;height:30px" onclick=1><span>Plum</span>
        <div style="position:absolute;top:0;opacity:0"><input role=combobox aria-label=Fruit readonly
        autocomplete=new-password></div></div>""",
        ['input[text]: "Fruit" role=combobox value="Plum"'],
    ),
    "a label that listens for its widget": (
        "<div id=l onclick=1>Fruit</div><div role=combobox aria-labelledby=l>Plum</div>",
        ['div: "Fruit" role=combobox value="Plum"'],
    ),
    "a picker that renames its field": (
        "<label>Arrival <input aria-label='Use the arrow keys'></label>",
        ['input[text]: "Arrival (Use the arrow keys)"'],
    ),
    "an editor in a frame": (
        """<label for=t>Message</label><textarea id=t hidden></textarea>
        <div><iframe srcdoc="<body contenteditable>draft"></iframe></div>""",
        ['body: "Message" value="draft" editable'],
    ),
    "a role given by ElementInternals": (
        """<x-radio style="display:block">&nbsp;</x-radio><script>customElements.define('x-radio',
        class extends HTMLElement {
        inner = Object.assign(this.attachInternals(), {role: 'radio', ariaChecked: 'true',
        ariaLabel: 'Large'}) })</script>""",
        ['x-radio: "Large" role=radio checked'],
    ),
    "a framework's root": (
        """<div id=r>Some words <button>Go</button></div><script>for (const type of ['click', 'dblclick',
        'mousedown',
        'mouseup', 'mouseover', 'pointerdown', 'pointerup']) r.addEventListener(type, say)</script>""",
        ['button: "Go"'],
    ),
    "an icon with no name, a spacer and a handle to drag": (
        """<span class=prev-month style="cursor:pointer"><svg width=9 height=9></svg></span>
        <div onclick=1 style="height:9px"></div><div onmousedown=1
        style="cursor:grab;border:2px solid"></div>""",
        ['span: "prev-month"', "div: draggable"],
    ),
    "a backdrop that closes its menu": (
        "<button>Behind</button><div onclick=1 style='position:fixed;inset:0'></div>",
        ['div: "backdrop"'],
    ),
}


@pytest.mark.parametrize("habit", LINES)
async def test_a_widget_is_one_well_named_element(user, habit):
    markup, lines = LINES[habit]
    await user.open(markup)
    assert user.lines == lines


async def test_select_scrolls_through_a_virtual_list_whose_options_have_no_role(user):
    await user.open("""<div id=box role=combobox aria-label=Kind onclick="pane.hidden = false;
        draw()">Choose</div>
        <div id=pane hidden style="position:absolute;height:90px;width:200px;overflow:hidden"
        onscroll="draw()"></div>
        <script>const draw = () => { const first = Math.floor(pane.scrollTop / 30);
          pane.innerHTML = `<div style="height:900px;box-sizing:border-box;padding-top:${first * 30}px">` +
            [0, 1, 2, 3].map((row) => `<div style="height:30px;cursor:pointer"
            onclick="box.textContent = textContent;
        pane.hidden = true">Kind ${first + row}</div>`).join('') }</script>""")
    await user.do("Select", "Kind", "Kind 20")
    assert user.find("Kind").value == "Kind 20"


async def test_select_searches_a_list_that_holds_back_its_options(user):
    await user.open("""<input id=box role=combobox aria-label=Town aria-controls=towns oninput="ask(value,
        100).then(
        (text) => towns.innerHTML = text ? `<li role=option>${text.replace('Nowhere', 'Ulm')}` : '')">
        <ul id=towns role=listbox onclick="say('took ' + event.target.textContent); innerHTML = ''"></ul>""")
    assert 'The options are "Ulm"' in await user.failure("Select", "Town", "Nowhere")
    assert user.find("Town").value is None
    assert "took Utrecht" in (await user.do("Select", "Town", "Utrecht")).content


async def test_a_mask_with_its_own_prefix_takes_a_whole_value(user):
    await user.open("""<input aria-label=Phone onkeydown="if (!value && event.key == '+') value = '+1 '">""")
    await user.do("Fill", "Phone", "+1 555")
    assert user.find("Phone").value == "+1 555"
