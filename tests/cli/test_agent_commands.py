# ruff: noqa: F811
import json
import re
import signal
import subprocess
import sys
import threading

import pytest
from typer.testing import CliRunner

from tests.support import model_server as model
from tests.support.benches import stall  # noqa: F401
from tests.support.model_server import ModelServer
from tests.support.stores import store_servers  # noqa: F401
from webtools_gui.cli import app
from webtools_gui.cli.common import opened_store, run_command
from webtools_gui.demo import EMAIL, PASSWORD, DemoShop
from webtools_gui.model.batch import BatchHeader
from webtools_gui.model.run import Run

COMMAND = [sys.executable, "-m", "webtools_gui.cli"]


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def webtools(*arguments, status=0):
    """Run a command in this process, which has already loaded the model's SDK."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, prog_name="webtools")
    assert (result.exit_code, "Traceback" in result.stderr) == (status, False), result.stderr
    return result.stdout, result.stderr


def using(server, cdp_url):
    return "--model", "small", "--model-url", server.model_url, "--cdp-url", cdp_url


def on(words, kind="Click", value=None):
    """A scripted reply that finds its element in the prompt."""

    def reply(prompt):
        return model.act(kind, int(re.findall(rf'\[(\d+)\] \S+: "{words}"', prompt)[-1]), value)

    return reply


def test_help_loads_no_heavy_library():
    code = "import sys, webtools_gui.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"PySide6", "playwright", "pydantic_ai", "openai", "redis"} & set(loaded.split())
    assert "resume" in webtools("--help")[0]


def test_help_cuts_no_summary_short_and_the_version_is_told():
    assert "...\n" not in webtools("--help")[0].partition("Commands:")[2]
    assert re.fullmatch(r"WebTools \d+\.\d+\S*\n", webtools("--version")[0])


def test_a_batch_is_shown_as_its_report_and_is_not_diffed(tmp_path):
    url = f"sqlite:///{tmp_path}/runs.db"

    async def save():
        async with opened_store(url, create=True) as store:
            await store.save_run(BatchHeader(id="b", tasks=[{"name": "buy", "times": 1}]))
            await store.save_run(Run(id="b/buy/1", verdict={"judgement": "failed"}))

    run_command(save())
    assert "buy: 0 of 1 passed" in webtools("show", "b", "--store", url)[0]
    assert "use `webtools compare`" in webtools("diff", "b/buy/1", "b", "--store", url, status=2)[1]


def test_the_demo_says_when_its_usual_port_is_taken():
    code = "from webtools_gui import cli, demo; demo.server.USUAL_PORT = {}; cli.app(['demo'])"
    with DemoShop() as other:
        port = other.url.rpartition(":")[2]
        command = [sys.executable, "-c", code.format(port)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as demo:
            said = demo.stderr.readline()
            demo.terminate()
    assert said.startswith(f"Port {port} is in use")


def test_redirected_output_is_utf_8_whatever_the_code_page(site, cdp_url, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [*COMMAND, "snapshot", site.page("<a href=/>Björk 白樺</a>"), "--cdp-url", cdp_url]
    assert '"Björk 白樺" → /' in subprocess.check_output(command).decode()


def test_snapshot_prints_a_page_and_fails_with_it(stall, site, cdp_url):
    out, _ = webtools("snapshot", stall, "--cdp-url", cdp_url)
    assert "# The stall" in out
    assert '[1] a: "Prices" → /prices' in out

    out, err = webtools(
        "snapshot", f"{site.url}/gone", "--json", "--format", "plaintext", "--cdp-url", cdp_url, status=1
    )
    page = json.loads(out)
    assert (page["status_code"], page["content"].strip(), "HTTP 404" in err) == (404, "No such page", True)


def test_a_header_is_sent_and_never_printed(site, cdp_url):
    url = site.route("/", lambda request: (200, {}, f"Key {request.headers['X-Key']}"))
    out, _ = webtools("snapshot", url, "--cdp-url", cdp_url, "--header", f"{site.url}=X-Key: tulip=9")
    assert site.received("/")[0].headers["X-Key"] == "tulip=9"
    assert "Key {{secret:" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mcp", "--http-credentials", "ines:tulip"], "ORIGIN=USER:PASSWORD"),
        (["run", "any.json", "--header", "a.example=X-Key: 1"], "An origin is"),
        (["snapshot", "about:blank", "--format", "pdf"], "not a format"),
        (["agent", "about:blank", "goal", "--max-steps", "0"], "--max-steps"),
        (["agent", "about:blank", "goal", "--out", "records.xls"], ".jsonl or .csv"),
        (["agent", "about:blank", "goal", "--schema", "missing.json"], "missing.json"),
        (["agent", "about:blank", "goal", "--screenshot"], "--screenshot needs --model"),
        (["agent", "about:blank", "goal", "--model", "m", "--system-prompt", "gone.txt"], "gone.txt"),
        (["agent", "about:blank", "goal", "--model", "m", "--model-url", "nowhere"], "must be like"),
        (["runs", "--store", "postgres://localhost"], "not a store"),
        (["label", "ghost"], "Give --name or --verdict"),
        (["label", "ghost", "--verdict", "fine"], "passed, failed or none"),
        (["resume", "ghost"], "no run 'ghost'"),
        (["diff", "ghost", "missing.webtools"], "'ghost' is neither"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, cause):
    out, err = webtools(*arguments, status=2)
    assert (out, cause in err) == ("", True)


def test_the_rules_run_with_no_model_and_the_run_is_listed(cdp_url, tmp_path):
    path = tmp_path / "plans.csv"
    with DemoShop() as shop:
        goal = "find the pricing page and extract the plans"
        out, _ = webtools("agent", shop.url, goal, "--run-id", "plans", "--out", path, "--cdp-url", cdp_url)
    assert "Seedling" in json.loads(out.splitlines()[0]).values()
    assert "Seedling" in path.read_text()
    again, err = webtools("resume", "plans", "--out", tmp_path / "again.csv")
    assert (again, "already finished" in err) == (out, True)
    assert (tmp_path / "again.csv").read_text() == path.read_text()
    assert re.search(r"^plans +stopped .*pricing page", webtools("runs")[0], re.MULTILINE)


def test_a_wrong_key_fails_plainly_and_the_run_resumes(stall, cdp_url):
    with ModelServer(model.follow("/prices"), model.Failure(401), model.extract({"name": "Birch"})) as server:
        _, err = webtools("agent", stall, "prices", "--run-id", "r", *using(server, cdp_url), status=1)
        assert ("120 tokens" in err, "webtools resume r" in err, "key" in err) == (True, True, True)
        assert json.loads(webtools("runs", "--json")[0])[0]["state"] == "failed"
        out, err = webtools("resume", "r", "--cdp-url", cdp_url)
    assert (json.loads(out), "360 tokens" in err) == ({"name": "Birch"}, True)


def test_a_run_keeps_its_system_prompt_and_screenshots_until_they_are_changed(stall, cdp_url, tmp_path):
    first, second = tmp_path / "first.txt", tmp_path / "second.txt"
    first.write_bytes("\ufeffBe brief.\r\nBe kind.\r\n".encode())
    second.write_text("Be bold.")
    with ModelServer(*[model.act("Snapshot")] * 4) as server:
        flags = "--system-prompt", first, "--screenshot", "--max-steps", 1, "--max-answer-tokens", 321
        webtools("agent", stall, "look", "--run-id", "r", *flags, *using(server, cdp_url))
        webtools("resume", "r", "--max-steps", 2, "--cdp-url", cdp_url)
        webtools("resume", "r", "--max-steps", 3, "--no-screenshot", "--cdp-url", cdp_url)
        webtools("resume", "r", "--max-steps", 4, "--system-prompt", second, *using(server, cdp_url))
    assert server.bodies[0]["max_tokens"] == 321
    systems = [body["messages"][0]["content"] for body in server.bodies]
    assert systems == [*["Be brief.\nBe kind."] * 3, "Be bold."]
    assert ["data:image/jpeg" in prompt for prompt in server.prompts] == [True, True, False, False]


def test_sigterm_ends_a_run_cleanly(stall, site, cdp_url):
    with ModelServer(model.follow("/hang")) as server:
        process = start("agent", stall, "wait", *using(server, cdp_url))
        site.wait_for("/hang")
        assert json.loads(webtools("runs", "--json")[0])[0]["state"] == "running"
        process.send_signal(signal.SIGTERM)
        _, err = process.communicate()
    assert (process.returncode, "Traceback" in err, "webtools resume" in err) == (130, False, True)


def test_diff_compares_stored_runs(stall, cdp_url):
    for run_id, words in (("a", "Prices"), ("b", "Basket")):
        with ModelServer(model.act("Snapshot"), on(words)) as server:
            webtools("agent", stall, "look", "--run-id", run_id, *using(server, cdp_url))
    assert "No difference" in webtools("diff", "a", "a")[0]
    assert "First difference at step 2" in webtools("diff", "a", "b", status=1)[0]
    found = json.loads(webtools("diff", "a", "b", "--json", status=1)[0])
    assert (found["first_difference"], found["cause"]) == (2, "decision")

    webtools("label", "a", "--name", "The old prompt", "--verdict", "failed", "--reason", "Wrong page")
    assert re.search(r"^a +failed .* - +The old prompt$", webtools("runs", "--findings")[0], re.MULTILINE)
    found = json.loads(webtools("diff", "a", "b", "--json", status=1)[0])
    verdicts = {"a": "Failed, by your word: Wrong page", "b": "Finished, not judged"}
    assert found["outcomes"]["verdict"] == verdicts
    assert "no run 'ghost'" in webtools("label", "ghost", "--name", "Any", status=1)[1]


def test_diff_compares_recordings_and_refuses_a_sequence(stall, site, tmp_path):
    sequence, a, b = tmp_path / "open.json", tmp_path / "a.webtools", tmp_path / "b.webtools"
    sequence.write_text(json.dumps([{"Type": "Navigate", "Value": stall}]))
    webtools("run", sequence, "--record", a)
    site.page("<h1>Closed</h1>")
    webtools("run", sequence, "--record", b)
    found = json.loads(webtools("diff", a, b, "--json", status=1)[0])
    assert (found["first_difference"], found["cause"]) == (1, "page")
    assert "has no run" in webtools("diff", a, sequence, status=2)[1]


@pytest.mark.timeout(900)
def test_kill_in_a_checkout_then_resume_places_one_order(cdp_url):
    def order_again_unless_told(prompt):
        return model.stop("It may have gone through.") if "in doubt" in prompt else on("Place order")(prompt)

    script = [
        *(on("Email", "Fill", EMAIL), on("Password", "Fill", "{{secret:password}}")),
        *(on("Password", "Submit"), model.follow("/cart/sample"), model.follow("/checkout")),
        *(
            on("Full name", "Fill", "Ada"),
            on("Address", "Fill", "1 Elm Row"),
            on("Country", "Select", "Japan"),
        ),
        *(on("Place order"), order_again_unless_told),
    ]
    with DemoShop() as shop, ModelServer(*script) as server:
        with shop.holding_orders() as arrived:
            goal = f"Sign in with the password {PASSWORD} and order the sample cart"
            process = start("agent", f"{shop.url}/login", goal, "--run-id", "buy", *using(server, cdp_url))
            assert arrived.wait(600), process.kill() or process.communicate()
            process.kill()
            process.communicate()
        _, err = webtools("resume", "buy", "--cdp-url", cdp_url)
        assert [order["name"] for order in shop.orders] == ["Ada"]
    assert "in doubt" in err
    assert not any(PASSWORD in prompt for prompt in server.prompts)


def test_four_workers_share_a_store_and_a_remote_browser(stall, cdp_url, store_servers):
    store, together = store_servers.new_url("redis"), threading.Barrier(4)

    def work(prompt):
        name = re.search(r"worker-\d", prompt)[0]
        if "Extract 1 record" in prompt:
            return model.stop()
        together.wait(150)
        return model.extract({"by": name})

    with ModelServer(*[work] * 8) as server:
        names = [f"worker-{number}" for number in range(4)]
        workers = [
            start("agent", stall, n, "--run-id", n, "--store", store, *using(server, cdp_url)) for n in names
        ]
        assert [json.loads(worker.communicate()[0]) for worker in workers] == [{"by": name} for name in names]
    listed = json.loads(webtools("runs", "--json", "--store", store)[0])
    assert sorted((run["id"], run["state"], run["records"]) for run in listed) == [
        (n, "stopped", 1) for n in names
    ]


def test_a_model_may_upload_what_is_in_the_upload_folder_and_nothing_else(site, cdp_url, tmp_path):
    folder = tmp_path / "offered"
    folder.mkdir()
    (folder / "cv.txt").write_text("offered")
    (tmp_path / "cv.txt").write_text("private")
    url = site.page(
        "<form method=post action=/sent enctype=multipart/form-data>"
        "<input type=file name=cv aria-label=CV><button>Send</button></form>"
    )
    with ModelServer() as server:
        server.script.extend([model.act("Upload", 1, "cv.txt"), model.act("Upload", 1, "../cv.txt")])
        server.script.extend([model.act("Click", 2), model.stop()])
        _, told = webtools("agent", url, "Apply", "--upload-folder", folder, *using(server, cdp_url))
    assert "Uploads may come only from" in told
    assert b"\r\n\r\noffered\r\n" in site.received("/sent")[0].body


@pytest.mark.parametrize("flag", ["--allowed-hosts", "--allowed-host"])
def test_the_allowed_hosts_are_given_as_to_mcp(flag, site, cdp_url):
    call = "agent", site.page("<h1>Closed</h1>"), "read it", "--store", "memory:", "--cdp-url", cdp_url
    assert "a.test, b.test" in webtools(*call, flag, "a.test,b.test", status=1)[1]
    assert site.requests == []
    assert "names no host" in webtools(*call, flag, ",", status=2)[1]
