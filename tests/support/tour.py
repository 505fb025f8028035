"""A site with one of everything that a script must cope with, and a run that uses all of it."""

import webtools_gui as w
from tests.support.boards import KANBAN, PAD, TREES
from tests.support.scripted import Scripted, act, click, index_of
from webtools_gui.exchange.sequences import sequence_of
from webtools_gui.workbench import Workbench

PASSWORD = 'p@ss "wörd"&1'
NOTE = 'Say "hi" \\ {{not a parameter}}\nand wave 👋'
UNREPEATABLE = "It ran a script that says {{secret:NONE}}"
EMULATION = w.Emulation(locale="en-GB", timezone_id="Asia/Tokyo")
PLANS = [{"plan": "Seed", "price": 5}, {"plan": "Grove", "price": 1200}]

_TELL = "<script>const did = (text) => fetch('/did', { method: 'POST', body: text })</script>"
_PAGES = {
    "/": """
        <form action=/home method=post>
          <label>User <input name=user></label>
          <label>Password <input name=password type=password></label>
          <button>Sign in</button>
        </form>""",
    "/home": """
        <a href=/plans>Plans</a> <a href=/order>Order</a> <a href=/help target=_blank>Help</a>
        <a href=/list.csv download>Price list</a>
        <table>
          <tr><td>Oak<td><button onclick="did('remove oak')">Remove</button>
          <tr><td>Birch<td><button onclick="did('remove birch')">Remove</button>
          <tr><td>Birch bark<td><button onclick="did('remove bark')">Remove</button>
        </table>
        <button onmouseenter="more.hidden = false">Account</button>
        <button id=more hidden onclick="did('hovered')">Settings</button>
        <button onclick="did('confirm ' + confirm('Sure?'))">Empty</button>
        <button onclick="did('prompt ' + prompt('Name?', 'Untitled'))">Rename</button>
        <button onclick="alert('Saved'); did('alert')">Save</button>
        <input aria-label=Search onkeydown="if (event.key === 'Enter') did('search ' + value)">
        <div id=host></div>
        <iframe title=Payment src="OTHER_ORIGIN/outer"></iframe>
        <script>
          host.attachShadow({ mode: 'open' }).innerHTML = `<button onclick="did('shadow')">Like</button>`;
          onkeydown = (event) => { if (event.ctrlKey && event.key === 'k') did('chord') };
        </script>""",
    "/outer": "<iframe src=/inner></iframe>",
    "/inner": """
        <input id=card placeholder=Card>
        <button onclick="did('pay ' + card.value); this.after('Paid')">Pay</button>""",
    "/help": """
        <button onclick="did('helpful')">Helpful</button> <button onclick="window.close()">Done</button>""",
    "/order": """
        <form action=/ordered method=post>
          <label>Town <input name=town value=Old></label>
          <label>Note <textarea name=note></textarea></label>
          <label><input type=checkbox name=gift> Gift</label>
          <label><input type=checkbox name=news checked> News</label>
          <label><input type=radio name=speed value=slow checked> Slow</label>
          <label><input type=radio name=speed value=fast> Fast</label>
          <label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
          <label>Pot <select name=pot><option value=c>Clay<option value=t>Tin</select></label>
          <label>Day <input type=date name=day></label>
          <button name=how value=button>Send</button>
        </form>
        <div role=combobox aria-label=Soil aria-expanded=false tabindex=0
          onclick="soils.hidden = false; ariaExpanded = true">Choose</div>
        <ul id=soils role=listbox hidden onclick="did('soil ' + event.target.textContent); hidden = true">
          <li role=option>Loam</li><li role=option>Sandy loam</li>
        </ul>
        <div role=slider aria-label=Water aria-valuemin=0 aria-valuemax=9 aria-valuenow=1 tabindex=0
          onkeydown="if (/Right|Up/.test(event.key)) ariaValueNow++"
          onblur="did('water ' + ariaValueNow)">~</div>
        <div contenteditable aria-label=Story onblur="did('story ' + textContent)">Once</div>
        <label>Photo <input type=file onchange="files[0].text().then((text) => did('photo ' + text))"></label>
        <input id=plan type=file hidden onchange="did('attached ' + files[0].name)">
        <button onclick="plan.click()">Attach</button>""",
    "/ordered": """
        <h1>Thank you</h1> <a href=/plans>Plans</a>
        <script>fetch('/echo?delay=300').then(() => document.body.append(Object.assign(
          document.createElement('p'), { id: 'receipt', textContent: 'Receipt 7' })))</script>""",
    "/board": f"""<script>const say = did</script>{PAD}<div style="margin-top: 300px">{KANBAN}</div>{TREES}
        <input aria-label=Shell value=ls onkeydown="if (event.key === 'Enter') did('ran ' + value)">
        <p style="position: absolute; left: 600px; top: 100px; margin: 0; width: 200px">Margin</p>
        <script>onauxclick = ({{ target }}) => target.localName === 'p' && did('margin')</script>""",
    "/input": """
        <label><input type=checkbox onchange="did('ticked ' + checked)"> Tick</label>
        <input type=checkbox aria-label=Kept checked onchange="did('kept')">
        <button style="width: 300px" onclick="did(`track ${event.offsetX} ${event.ctrlKey}`)">Track</button>
        <button onpointerdown="this.at = event.timeStamp"
          onclick="did(`${event.pointerType} long ${event.timeStamp - this.at > 250}`)">Hold</button>
        <select aria-label=Rank onchange="did('rank ' + value)"><option>a<option>b<option>c</select>
        <input type=file multiple aria-label=Scans onchange="did('scans ' + files.length)">
        <input aria-label=First><input aria-label=Second onchange="did('second ' + value)">
        <div id=weeks style="width: 300px; overflow: auto" onwheel="did('wheel ' + event.altKey)">
          <p style="width: 3000px">Weeks</p></div>
        <button onclick="const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
          did([weeks.scrollLeft, innerWidth, navigator.language, zone].join())">Tell</button>
        <p id=gone hidden>Gone</p>""",
    "/plans": """
        <table>
          <tr><th>plan<th>price</tr> <tr><td>Seed<td>$5</tr> <tr><td>Grove<td>$1,200</tr>
        </table>
        <div style="height: 5000px"></div>
        <script>onscrollend = () => did('at screen ' + Math.round(scrollY / innerHeight))</script>""",
}


def serve(site):
    for path, body in _PAGES.items():
        site.page(_TELL + body.replace("OTHER_ORIGIN", site.other_origin), path, title=f"Page {path[1:]}")
    site.file("/list.csv", "plan,price")
    site.page("", "/did")


def effects_on(site):
    """All that the server learned. Requests that pages send side by side arrive in any order."""
    return {
        "forms": [
            request.form for path in ("/home", "/ordered") for request in site.received(path) if request.body
        ],
        "events": sorted(request.body.decode() for request in site.received("/did")),
        "downloads": len(site.received("/list.csv")),
    }


def expected_effects(user):
    order = {"town": "Leeds", "note": NOTE.replace("\n", "\r\n"), "gift": "on", "speed": "fast", "size": "l"}
    events = [
        *("remove birch", "hovered", "confirm true", "confirm false", "prompt Mine", "alert", "search fern"),
        *("chord", "shadow", "pay 4242", "helpful", "soil Loam", "water 3", "story Twice", "photo leaf"),
        *("attached leaf.txt", "at screen 1", "at screen 0"),
        *("drew 10,20 round 200,20", "button 2 at 30,40 with Shift", "dropped Prune", "chose Elm,Oak"),
        *("ran ls -l", "margin", "twice at 5,5", "button 0 at 5,5", "button 0 at 5,5"),
        *("ticked true", "ticked false", "track 20 true", "mouse long true", "touch long false", "rank c"),
        *("scans 2", "scans 0", "second b", "wheel false", "wheel true", "300,900,en-GB,Asia/Tokyo"),
    ]
    return {
        "forms": [
            {"user": user, "password": PASSWORD},
            order | {"pot": "t", "day": "2031-04-05", "how": "button"},
        ],
        "events": sorted(events),
        "downloads": 1,
    }


def steps(file):
    return [
        act("Fill", "User", "ada", reason="Sign in, as the shop is for members."),
        act("Fill", "Password", PASSWORD),
        click("Sign in"),
        _expect("Url", None, "/home"),
        click('in row "Birch"', reason="Only the birch should go."),
        act("Hover", "Account"),
        click("Settings"),
        *(click("Empty"), click('"OK"'), click("Empty"), click('"Cancel"')),
        *(click("Rename"), act("Fill", "input", "Mine"), click('"OK"'), click('"Save"')),
        *(act("Fill", "Search", "fern"), act("Press", "Search", "Enter"), act("Press", value="ctrl+k")),
        click("Like", reason="This one is in a shadow root."),
        *(act("Fill", "Card", "4242"), click('"Pay"'), act("Expect", value="Paid")),
        click("Price list"),
        click('"Help"', reason="Help opens in a new tab."),
        *(click("Helpful"), act("SwitchTab", value="1"), _expect("Element", "Account")),
        *(act("SwitchTab", value="Page help"), click("Done")),
        act("Snapshot"),
        w.Follow(url="order", reason="Now the order."),
        *(act("Select", "Soil", "Loam"), act("Fill", "Water", "3"), act("Fill", "Story", "Twice")),
        _fill_form(Town="Leeds", Note=NOTE, Gift="true", News="false", Fast="true", Size="large"),
        *(act("Select", "Pot", "t"), act("Fill", "Day", "2031-04-05")),
        *(act("Upload", "Photo", str(file)), act("Upload", "Attach", str(file))),
        *(
            _expect("Value", "Town", "Leeds"),
            _expect("Value", "Gift", "true"),
            _expect("Value", "Pot", "Tin"),
        ),
        _expect("Text", "Send", "Send"),
        act("Submit", "Town"),
        act("WaitFor", value="#receipt"),
        act("Navigate", value="help"),
        w.Follow(url="/plans"),
        w.Extract(records=PLANS, reason="These are the plans."),
        *(act("ScrollDown"), act("ScrollUp"), act("Back"), act("Forward"), act("Reload")),
        act("NewTab", value="/board"),
        _do("Drag", X=115, Y=125, Via=[{"X": 165, "Y": 255}], To={"X": 305, "Y": 125}),
        _do("Click", X=135, Y=145, Button="right", Modifiers=["Shift"]),
        _do("Click", X=110, Y=110, Clicks=2),
        _do("Click", X=700, Y=108, Button="middle"),
        lambda state: _do(
            "Drag",
            ElementIndex=index_of(state.snapshot, '"Prune"'),
            To={"ElementIndex": index_of(state.snapshot, '"Done"')},
        ),
        lambda state: _do("Select", ElementIndex=index_of(state.snapshot, "Trees"), Values=["oak", "Elm"]),
        *(
            act("Type", "Shell", " -"),
            act("Type", value="l\n"),
            *_other_input(file),
            act("CloseTab"),
            _expect("Url", None, "/plans"),
        ),
    ]


def _other_input(file):
    def on(words, kind, **keys):
        return lambda state: _do(kind, ElementIndex=index_of(state.snapshot, words), **keys)

    def css(selector):
        return {"Locators": [{"Kind": "Css", "Value": selector}]}

    return [
        act("Navigate", value="/input"),
        *(on("Tick", "Check"), on("Kept", "Check"), on("Tick", "Uncheck")),
        *(_do("KeyDown", Value="ctrl"), on("Track", "Click", Offset=[20, 5]), _do("KeyUp", Value="ctrl")),
        *(on("Hold", "Click", HoldMs=300), on("Hold", "Click", Touch=True)),
        on("Rank", "Select", Positions=[2]),
        *(on("Scans", "Upload", Values=[str(file), __file__]), on("Scans", "Upload", Values=[])),
        *(on("First", "Type", Value="a\tb"), _do("Type", Value="\t"), _do("Press", Value="Shift", HoldMs=20)),
        _do("Unrepeatable", Value=UNREPEATABLE),
        _do("Wheel", Target=css("#weeks"), Delta=[500, 0]),
        *(_do("KeyDown", Value="Alt"), _do("Wheel", Delta=[-200, 0]), _do("KeyUp", Value="Alt")),
        _do("SetHeaders", Value="X-Shop: north\nX-Floor: 2"),
        *(_do("Resize", Size=[900, 600]), click("Tell"), _do("SetHeaders")),
        _do("Expect", Check="Hidden", Target=css("#gone")),
        _do("Expect", Check="Count", Target=css("button"), Value=3),
        *(_expect("NoText", None, "Gone"), _expect("Title", None, "Page input")),
    ]


async def record(url, script, options, cdp_url, goal="Take the tour"):
    """The sequence of a run that an agent really made."""
    async with Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
        await bench.start_agent(goal, Scripted(*script), url=url, max_steps=200)
        await bench.run()
        taken = await bench.view.steps()
        failures = [(step.decision.describe(), step.outcome.error) for step in taken if not step.outcome.ok]
        assert not failures, failures
        assert len(taken) == len(script) + 1, bench.view.run.error
        return sequence_of(bench.view.run, taken)


def _do(kind, **keys):
    return w.Act(operation=w.BrowserOperation.model_validate({"Type": kind, **keys}))


def _expect(check, words, value=None):
    def decide(state):
        index = index_of(state.snapshot, words) if words else None
        return w.Act(
            operation=w.BrowserOperation(type="Expect", check=check, element_index=index, value=value)
        )

    return decide


def _fill_form(**values):
    def decide(state):
        fields = [
            {"ElementIndex": index_of(state.snapshot, label), "Value": value}
            for label, value in values.items()
        ]
        return w.Act(operation=w.BrowserOperation(type="FillForm", fields=fields))

    return decide
