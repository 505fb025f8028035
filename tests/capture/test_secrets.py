"""What a program types, prints, opens and sends to a model, in all that is kept of its run."""

import asyncio
import io
import json
import os
import zipfile

from PIL import Image

from tests.capture.test_clients import QUIET, says
from tests.support.programs import OTHER_PYTHON, PLAYWRIGHT
from webtools_gui.exchange.exporting import export_file
from webtools_gui.pictures.sent import images_in

CHECKOUT = """<style>.dots { -webkit-text-security: disc }</style><form method=post action=/order>
<label>Nummer <input id=a name=a autocomplete=cc-number
  oninput="value = value.replace(/\\D/g, '').replace(/(.{4})(?=.)/g, '$1 ')"></label>
<label>CVC <input id=b name=b></label> <input id=c name=c autocomplete=one-time-code>
<input id=d name=d class=dots> <label>Note <input id=e name=e></label>
<label>Product code <input id=f name=f></label> <label>Street <input id=g name=g></label>
<input id=h type=password hidden><button id=send>Pay</button></form>"""
TYPED = {
    "a": "4000056655665556",
    "b": "737",
    "c": "481516",
    "d": "90210447",
    "e": "plain-note-from-env",
    "f": "SKU-737-XL",
    "g": "737 Main Street",
}


def text_of(recording):
    with zipfile.ZipFile(recording) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    return b"".join(part for part in parts if not part.startswith(b"\xff\xd8")).decode()


async def test_what_a_program_types_opens_and_prints_is_masked_and_its_export_runs(programs, site):
    site.route("/callback", lambda request: (302, {"Location": "/pay#access_token=at-Zq81-kkvv"}, ""))
    site.page(CHECKOUT, "/pay")
    site.page("<a href='/callback?code=Xk29fLq07BnM'>Sign in</a>", "/shop")
    source = f"""\
        import json
        page.goto("{site.url}/shop?code=DE&token=" + "tk-7Hq2" + "-ppww")
        page.get_by_text("Sign in").click()
        for name, value in json.load(open("typed.json")).items():
            page.fill("#" + name, value)
        print("using", os.environ["GITHUB_TOKEN"], "in", os.environ["TOKENIZERS_PARALLELISM"])
        page.click("#send")
        page.go_back()
        try:
            page.fill("#h", "sword" + "fish", timeout=400)
        except Exception as error:
            print(error)
        page.locator("#gone").fill("lost-" + "3Edc", timeout=400)
        page.get_by_label("Password").fill("never-typed-9")
    """
    (programs.folder / "typed.json").write_text(json.dumps(TYPED))
    variables = {
        "APP_PASSWORD": TYPED["e"],
        "GITHUB_TOKEN": "gh-5Tgb-mmnn",
        "TOKENIZERS_PARALLELISM": "false",
    }
    ended = await programs.run(programs.python(PLAYWRIGHT, source), "--record", "run.webtools", **variables)

    recording = programs.folder / "run.webtools"
    report, script = [await export_file(recording, name) for name in ("html", "playwright-python")]
    hidden = [TYPED[name] for name in "acde"] + ["4000 0566", '"737"', "gh-5Tgb", "at-Zq81", "Xk29fLq07BnM"]
    hidden += ["tk-7Hq2-ppww", "swordfish", "lost-3Edc", "never-typed-9"]
    for text in (await ended.stored_text(), text_of(recording), report.text, script.text):
        assert [each for each in hidden if each in text] == []
        assert all(each in text for each in ("code=DE", TYPED["f"], TYPED["g"]))
    assert "using {{secret:GITHUB_TOKEN}} in false" in text_of(recording)

    names = {"CARD_NUMBER": "a", "CARD_CODE": "b", "PIN": "c", "PIN_2": "d", "APP_PASSWORD": "e"}
    given = {f"WEBTOOLS_SECRET_{name}": TYPED[field] for name, field in names.items()}
    given |= {"WEBTOOLS_SECRET_TOKEN": "another-1", "WEBTOOLS_BROWSER": programs.env["BROWSER"]}
    running = await asyncio.create_subprocess_exec(
        *programs.python(script.text), cwd=programs.folder, env=os.environ | given
    )
    assert await running.wait() == 0
    first, second = site.received("/order")
    assert (second.form, site.received("/shop")[1].query["token"]) == (first.form, "another-1")


async def test_browser_uses_sensitive_data_is_masked_in_text_and_in_its_pictures(programs, site, model):
    style = "position: fixed; left: 0; top: 0; width: 400px; height: 80px"
    url = site.page(f"<input id=member style='{style}'><p style='margin-top: 200px'>Members", "/club")
    source = f"""\
        import asyncio, os
        from browser_use import Agent, Browser, ChatOpenAI

        API_KEY = "only-for-the-model-1"

        async def main():
            browser = Browser(executable_path=os.environ["BROWSER"], headless=True, chromium_sandbox=False, enable_default_extensions=False)
            data = {{"http://127.0.0.1": {{"member": "Wombat" + "Quartz"}}, "who": "Ada" + "Lovelace"}}
            await Agent(task=f"Join at {url} with {{API_KEY}}", llm=ChatOpenAI(model="gpt-4.1"), browser=browser, sensitive_data=data, use_judge=False).run(max_steps=3)
            print(data)

        asyncio.run(main())
    """
    typing = ("input", {"index": "member", "text": "<secret>who</secret>"})
    model.script += [says(typing), says(("done", {"text": "Joined", "success": True}))]
    ended = await programs.run([OTHER_PYTHON, programs.write("agent.py", source)], **QUIET)

    assert "{{secret:WHO}}" in (await ended.steps())[1]
    stored = await ended.stored_text()
    assert [each for each in ("WombatQuartz", "AdaLovelace", "only-for-the-model") if each in stored] == []
    calls = [call for step in await ended.view.steps() for call in await ended.view.calls(step)]
    sent = [request.body.decode() for request in model.requests]

    def is_painted(request):
        picture = Image.open(io.BytesIO(images_in(request)[-1])).convert("L")
        return picture.crop((20, 20, 200, 40)).getextrema()[1] < 30

    assert [is_painted(call.request) for call in calls] == [False, True]
    assert (images_in(calls[0].request), is_painted(sent[1])) == (images_in(sent[0]), False)
