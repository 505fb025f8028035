"""A plain Playwright program: `program.py APPLICATION URL [TRACE]`. It prints its last page's text."""

import os
import sys

from playwright.sync_api import sync_playwright


def link(name):
    return page.get_by_role("link", name=name, exact=True).first


def button(name):
    return page.get_by_role("button", name=name, exact=True).first


def shown(text):
    page.get_by_text(text).locator("visible=true").first.wait_for()


def django():
    page.goto(f"{url}/admin/")
    page.fill("#id_username", "ada")
    page.fill("#id_password", os.environ["APP_PASSWORD"])
    button("Log in").click()
    link("Groups").click()
    for name in ("Editors", "Readers", "Editors"):
        page.click(".object-tools .addlink")
        page.fill("#id_name", name)
        page.select_option("#id_permissions_from", index=len(name))
        page.click("#id_permissions_add")
        button("Save").click()
    shown("already exists")


def roundup():
    page.goto(f"{url}/tracker/")
    page.fill("[name=__login_name]", "admin")
    page.fill("[name=__login_password]", os.environ["APP_PASSWORD"])
    button("Login").click()
    for title in ("The fern is dry", "The gate sticks", "No seeds came"):
        link("Create New").click()
        page.fill("[name=title]", title)
        page.select_option("[name=priority]", label="bug")
        page.fill("[name='@note']", f"Seen today: {title}")
        button("Submit New Entry").click()
    link("Show All").click()
    shown("The gate sticks")


def datasette():
    page.goto(url)
    link("plants").click()
    link("kind").last.wait_for()
    page.click(".suggested-facets a:text('kind')")
    page.click(".facet-info a:text('fern')")
    page.click("th a:text('height')")
    for height in ("20", "40", "60"):
        page.locator("[name=_filter_column]").select_option("height")
        page.locator("[name=_filter_op]").select_option("gt")
        page.fill("[name=_filter_value]", height)
        button("Apply").click()
    page.click("text=View and edit SQL")
    button("Run SQL").click()
    page.go_back()
    shown("Custom SQL query")


def gradio():
    page.goto(url)
    for text in ("a dry fern", "the gate sticks again", "no seeds"):
        page.get_by_label("Text").fill(text)
        button("Count them").click()
        shown(f"{len(text.split())} words, the last is {text.split()[-1]}")
    page.get_by_role("tab", name="Price").click()
    for plant, many in (("Fern", 2), ("Oak", 3), ("Fern", 5)):
        page.get_by_label(plant, exact=True).check()
        page.get_by_label("How many").fill(str(many))
        page.get_by_label("Gift").click()
        button("Add up").click()
        shown(f"{many} of {plant}")


def nicegui():
    page.goto(url)
    for at, task in enumerate(("Water", "Weed", "Sow", "Prune", "Rake")):
        page.get_by_label("Task").fill(task)
        button("Later" if at % 2 else "Today").click()
        button("Add").click()
        page.get_by_role("checkbox", name=task).click()
        shown(f"{at + 1} of {at + 1} done")


def flask_admin():
    page.goto(f"{url}/admin/plant/")
    for plant in ("Yew", "Yarrow", "Yucca"):
        link("Create").click()
        page.fill("#name", plant)
        page.fill("#price", str(len(plant)))
        page.check("#hardy")
        button("Save").click()
    page.fill("[name=search]", "Y")
    page.press("[name=search]", "Enter")
    link("Price").click()
    shown("Yarrow")


def streamlit():
    page.goto(url)
    for at, plant in enumerate(("Yew", "Fern", "Oak", "Moss", "Birch", "Rose")):
        page.get_by_label("Plant").fill(plant)
        page.get_by_test_id("stRadio").get_by_text("Small" if at % 2 else "Large").click()
        button("Order").click()
        shown(f"Ordered {plant}")
    page.get_by_text("Show all").click()
    shown("6 in all")
    page.get_by_role("cell", name="Rose").wait_for()


def tiddlywiki():
    page.goto(url)
    for title in ("Ferns", "Gates", "Seeds", "Oaks"):
        button("new tiddler").click()
        page.fill("input.tc-titlebar", title)
        page.frame_locator("iframe.tc-edit-texteditor").locator("textarea").fill(f"All about ''{title}''")
        page.click(".tc-tiddler-edit-frame button[class*=save]")
        page.wait_for_selector(".tc-tiddler-edit-frame", state="detached")
    page.get_by_role("tab", name="Recent").click()
    page.fill("input[type=search]", "Gates")
    shown("1 match")
    page.wait_for_selector("body:not(.tc-dirty)")


def node_red():
    page.goto(url)
    for at, kind in enumerate(("inject", "debug", "comment", "catch", "status")):
        place = {"x": 200, "y": 60 + 60 * at}
        page.drag_and_drop(
            f"[data-palette-type={kind}]", "#red-ui-workspace-chart", target_position=place, steps=8
        )
        page.locator(".red-ui-flow-node-group").nth(at).dblclick()
        page.fill("#node-input-name", f"Part {at}")
        page.click("#node-dialog-ok")
        page.wait_for_selector(".red-ui-tray", state="detached")
    page.click("#red-ui-header-button-deploy")
    shown("Successfully deployed")


name, url, *trace = sys.argv[1:]
with sync_playwright() as playwright:
    only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    browser = playwright.chromium.launch(executable_path=os.environ["BROWSER"], args=[only_here])
    context = browser.new_context()
    if trace:
        context.tracing.start(screenshots=True, snapshots=True)
    page = context.new_page()
    globals()[name.replace("-", "_")]()
    page.wait_for_load_state()
    print(page.url, page.inner_text("body"))
    if trace:
        context.tracing.stop(path=trace[0])
    browser.close()
