"""Icons, players, and what is dragged, dropped on, scrolled or pointed at."""

import io
import wave

DOT = "url(\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='14' height='14'/>\")"
ICON = "<svg width=16 height=16></svg>"
AT = "position:absolute;left:10px;top:20px"
LISTEN = "<script>for (const type of '%s'.split(' ')) t.addEventListener(type, () => {})</script>"

LINES = {
    f"<button data-bs-title='New ticket'>{ICON}</button>": ['button: "New ticket"'],
    f"<button data-tippy-content=Copy data-tooltip=top>{ICON}</button>": ['button: "Copy"'],
    f"<button aria-describedby=d>{ICON}</button><div id=d hidden>Archive</div>": ['button: "Archive"'],
    f"<span data-tooltip=Undo><button>{ICON}</button></span>": ['button: "Undo"'],
    f"<div><button>{ICON}</button><span hidden>Redo</span></div>": ['button: "Redo"'],
    f"<div><button id=more>{ICON}</button><div hidden><a href=/>Help</a></div></div>": ['button: "more"'],
    f"<button aria-description=Pin>{ICON}</button>": ['button: "Pin"'],
    "<style>i::before{content:url(/flag.png)}</style><button><i></i></button>": ['button: "flag.png"'],
    """<svg width=0 height=0><symbol id=s><title>Print</title></symbol></svg>
    <button class=tool><svg class=icon-x width=9 height=9><use href=#s /></svg></button>""": [
        'button: "Print"'
    ],
    f"<style>.like{{content:{DOT}}}</style><span class='icon like' id=t></span>{LISTEN % 'click'}": [
        'span: "like"'
    ],
    f"<p id=t>Row</p>{LISTEN % 'contextmenu'}": ['p: "Row"'],
    "<select multiple aria-label=Wood><option>Oak</select>": ['select: "Wood" options=["Oak"] multiple'],
    f"<p draggable=true>Card</p><div id=t>Bin</div>{LISTEN % 'dragover drop'}": [
        'p: "Card" draggable',
        'div: "Bin" drop-target',
    ],
    """<section><h3>To do</h3><div class=cards><p draggable=true>Paint</div></section>
    <section><h3>Done</h3><div class=cards style="height:40px"></div></section>""": [
        'div: "To do" drop-target',
        'p: "Paint" draggable',
        'div: "Done" drop-target',
    ],
    f"<div id=t><p>Oak<p>Elm</div>{LISTEN % 'pointerdown dragover'}": [
        "div: drop-target",
        'p: "Oak" draggable',
        'p: "Elm" draggable',
    ],
    "<li><b style='cursor:grab'>≡</b> Oak<li><b style='cursor:grab'>≡</b> Elm": [
        'b: "≡" draggable in item "Oak"',
        'b: "≡" draggable in item "Elm"',
    ],
    f"<div class=corner style='{AT};width:8px;height:8px;cursor:se-resize'></div>": [
        'div: "corner" draggable at x=10 y=20 width=8 height=8'
    ],
    "<div style='height:50px;overflow:auto'>Terms<p style='height:300px'><button>Agree</button></div>": [
        'div: "Terms" scrollable',
        'button: "Agree"',
    ],
    f"<canvas aria-label=Map style='{AT}'></canvas>": ['canvas: "Map" at x=10 y=20 width=300 height=150'],
    f"<svg><circle id=t cx=20 cy=20 r=9 fill=red /><rect width=5 height=5 /></svg>{LISTEN % 'click'}": [
        'circle: "red"'
    ],
}


async def test_each_is_listed_with_what_can_be_done_to_it(user):
    lines = {}
    for markup in LINES:
        await user.open(markup)
        lines[markup] = user.lines
    assert lines == LINES


async def test_a_listed_pane_is_the_one_that_scrolls(user):
    pane = """<div style="height:60px;overflow:auto" onscroll="say('{0} moved')">{0}
        <p style="height:900px"></div>"""
    await user.open(pane.format("Inbox") + pane.format("Outbox"))
    assert "Outbox moved" in (await user.do("ScrollDown", "Outbox")).content


async def test_an_icon_that_loads_another_picture_under_the_pointer_is_clicked_once(user, site):
    site.file("/lit.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='14' height='14'/>")
    await user.open(f"""<style>.like {{content: {DOT}}} .like:hover {{content: url(/lit.svg)}}</style>
        <p>Frost <span class=like onclick="said.append('liked')"></span>""")
    assert (await user.do("Click", "like")).content.count("liked") == 1


async def test_an_audio_player_is_played_and_paused(user, site):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * 60)
    await user.open(f"<audio id=a controls src={site.file('/song.wav', sound.getvalue())}></audio>")
    await user.script("new Promise(ready => a.readyState ? ready() : a.oncanplay = ready)")
    await user.do("Click", "Play song.wav")
    assert user.names == ["Pause song.wav"]
    await user.do("Click", "Pause song.wav")
    assert user.names == ["Play song.wav"]
