import asyncio
import json
import subprocess
import sys
import zipfile
from urllib.parse import quote, quote_plus

import pytest

from tests.support.shopping import build_checkout
from webtools_gui.demo import PASSWORD, DemoShop
from webtools_gui.exchange.exporters import FORMATS, export_report, export_sequence
from webtools_gui.exchange.opening import open_file
from webtools_gui.exchange.sequences import save_sequence
from webtools_gui.workbench import Workbench

FORM = "<form action=/sent><label>Name <input id=name name=name></label><button>Send</button></form>"
SEND = [
    {"Type": "Navigate", "Value": "/"},
    {"Type": "Fill", "ElementIndex": 1, "Value": "{{name}}"},
    {"Type": "Click", "ElementIndex": 2},
]


@pytest.fixture
def run(cdp_url, tmp_path):
    def run(file, *arguments):
        if not isinstance(file, str):
            (tmp_path / "in.json").write_text(json.dumps(file))
            file = "in.json"
        command = [sys.executable, "-m", "webtools_gui.cli", "run", file, *arguments, "--cdp-url", cdp_url]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture
def names(site):
    """What the form's server was sent."""
    site.page(FORM)
    site.route(
        "/sent", lambda request: (500 if request.query["name"] == "bad" else 200, {}, "<h1>Thanks</h1>")
    )
    return lambda: [request.query["name"] for request in site.received("/sent")]


async def test_a_shuffled_shop_on_another_port_heals_and_says_so(
    run, options, cdp_url, tmp_path, monkeypatch
):
    with DemoShop() as shop, DemoShop() as other:
        async with Workbench(options, store="memory:", cdp_url=cdp_url) as bench:
            sequence = await build_checkout(bench, shop)
        save_sequence(sequence, tmp_path / "checkout.json")
        other.shuffle(11)
        monkeypatch.setenv(f"WEBTOOLS_SECRET_{sequence.secrets[0].upper()}", PASSWORD)
        arguments = ("--base-url", other.url, "--save-healed", "healed.json")
        result = await asyncio.to_thread(run, "checkout.json", *arguments)
    assert result.returncode == 0, result.stderr
    assert other.orders == shop.orders
    assert "Thank you" in result.stdout and 'Healed "Place order"' in result.stderr
    assert '"Place order"' not in (tmp_path / "healed.json").read_text()


async def test_rows_run_in_turn_and_a_failed_one_is_recorded_and_ends_it(run, site, names, tmp_path):
    (tmp_path / "rows.csv").write_text("Name\nAda\nbad\nCy\n")
    result = run(SEND, "--base-url", site.url, "--csv", "rows.csv", "--record", "out.webtools")
    assert (result.returncode, names()) == (1, ["Ada", "bad"])
    assert "step 3 failed: HTTP 500" in result.stderr and "rows failed: 2" in result.stderr
    assert "The rows after row 2 did not run" in result.stderr
    with await open_file(tmp_path / "out-2.webtools") as opened:
        assert (await opened.reader.load_steps(opened.run_id))[-1].outcome.error == "HTTP 500"

    site.page(f"<a href=/>Home</a>{FORM}")
    assert run("out-1.webtools").returncode == 0
    assert names()[2:] == ["Ada"]


def test_chrome_and_browser_use_files_replay(run, site, names):
    chrome = [
        {"type": "navigate", "url": site.url},
        {"type": "change", "value": "Chrome", "selectors": [["aria/Name"], ["#name"]]},
        {"type": "waitForExpression", "expression": "true"},
        {"type": "click", "selectors": [["aria/Send"], ["button"]], "offsetX": 1, "offsetY": 1},
    ]
    result = run({"title": "Send", "steps": chrome}, "--json")
    assert "waitForExpression" in result.stderr and json.loads(result.stdout)["content"].endswith("Thanks")
    assert "Step 3 (waitForExpression)" in result.stderr and '4. Click "Send"' in result.stderr

    actions = [{"input": {"index": 7, "text": "Use"}}, {"click": {"index": 9}}]
    elements = [
        {"node_name": "INPUT", "attributes": {"name": "name"}, "x_path": "html/body/form/label/input"},
        {"node_name": "BUTTON", "attributes": {}, "x_path": "html/body/form/button"},
    ]
    turn = {"model_output": {"action": actions}, "result": [{}, {}]}
    result = run({"history": [turn | {"state": {"url": site.url, "interacted_element": elements}}]})
    assert (result.returncode, names()) == (0, ["Chrome", "Use"]), result.stderr
    assert result.stderr.splitlines()[-1].endswith("(step 1 of the file)")


@pytest.mark.parametrize(
    ("file", "arguments", "cause"),
    [
        ("absent.json", (), "absent.json"),
        ([*SEND, {"Type": "Click"}], (), "Operation 4"),
        (SEND, (), "--set name="),
        (SEND, ("--set", "name={{secret:PIN}}"), "WEBTOOLS_SECRET_PIN"),
        (SEND, ("--set", "name=x", "--record", "no/out.webtools"), "Cannot write"),
    ],
)
def test_a_wrong_call_runs_nothing(run, site, file, arguments, cause):
    result = run(file, "--base-url", site.url, *arguments)
    assert (result.returncode, site.requests) == (2, [])
    assert cause in result.stderr


ECHOING_LOGIN = """
<form action=/welcome><label>Password <input type=password name=word></label><button>Enter</button></form>
<script>
  document.querySelector("input").oninput = ({target}) => {
    console.log("typed", target.value);
    fetch("/echo?text=" + encodeURIComponent(target.value));
  };
</script>"""
ECHO = """<p>Your password is <b></b></p><a>Again</a><input aria-label=Hint>
<script>
  const word = new URLSearchParams(location.search).get("word");
  document.title = document.querySelector("b").textContent = document.querySelector("input").value = word;
  document.querySelector("a").href = "/again/" + encodeURI(word);
  setTimeout(() => { throw new Error("wrong: " + word); });
</script>"""


@pytest.mark.parametrize("given_as", ["secret", "text"])
async def test_a_password_is_in_no_byte_that_is_written(run, site, tmp_path, monkeypatch, given_as):
    password = 'Zq9xv &"é/+%<Wk7jm'
    monkeypatch.setenv("WEBTOOLS_SECRET_WORD", password if given_as == "secret" else "")
    site.page(ECHO, "/welcome")
    operations = [
        {"Type": "Navigate", "Value": site.page(ECHOING_LOGIN)},
        {"Type": "Fill", "ElementIndex": 1, "Value": "{{secret:WORD}}" if given_as == "secret" else password},
        {"Type": "Click", "ElementIndex": 2},
        {"Type": "Click", "ElementIndex": 1},
    ]
    out = tmp_path / "out"
    out.mkdir()
    files = ("--record", "out/run.webtools", "--save-healed", "out/saved.json")
    result = run(operations, *files, "--store", f"sqlite:///{out}/runs.db")
    assert site.received("/welcome")[0].query == {"word": password}
    assert "Your password is" in json.dumps(_unzipped(out / "run.webtools"), default=repr)

    written = {"output": (result.stdout + result.stderr).encode(), **_unzipped(out / "run.webtools")}
    written |= {path.name: path.read_bytes() for path in out.iterdir()}
    with await open_file(out / "run.webtools") as opened:
        sequence = await opened.sequence()
        written |= {name: export_sequence(sequence, name).encode() for name in FORMATS if name != "html"}
        written["html"] = (await export_report(opened.reader, opened.run_id)).encode()
    # Its two ends are plain letters, so they show through any escaping.
    spellings = [password, quote(password), quote_plus(password), "Zq9xv", "Wk7jm"]
    assert [name for name, data in written.items() if any(text.encode() in data for text in spellings)] == []


def _unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_password_sent_by_get_and_then_put_into_a_link_is_kept_nowhere(run, site, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBTOOLS_SECRET_PW", password := 'Zq7kk p@ss&w/ö"+!~*vv9Xw')
    site.page("<form action=/in><input name=pw type=password aria-label=Password><button>Go</button></form>")
    linking = "<a id=on>On</a><script>on.href = '/in?next=' + encodeURIComponent(location.href)</script>"
    site.page(linking + "<script>console.log(on.href)</script>", "/in")
    steps = [
        {"Type": "Navigate", "Value": site.url},
        {"Type": "Fill", "ElementIndex": 1, "Value": "{{secret:PW}}"},
        *({"Type": "Click", "ElementIndex": index} for index in (2, 1, 1)),
    ]
    result = run(steps, "--record", "out.webtools", "--store", (tmp_path / "runs").as_uri())
    assert result.returncode == 0 and site.received("/in")[0].query == {"pw": password}
    export = ["export", "out.webtools", "--to", "html"]
    kept = [subprocess.check_output([sys.executable, "-m", "webtools_gui.cli", *export], cwd=tmp_path)]
    kept += [b"".join(path.read_bytes() for path in (tmp_path / "runs").rglob("*") if path.is_file())]
    with zipfile.ZipFile(tmp_path / "out.webtools") as recording:
        kept += [b"".join(map(recording.read, recording.namelist()))]
    assert all(b"next=" in each for each in kept)
    for each in (*kept, (result.stdout + result.stderr).encode()):
        assert b"Zq7kk" not in each and b"vv9Xw" not in each
