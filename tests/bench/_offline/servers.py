"""Installs each application under build/, and serves it with fresh data."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import connect

from tests.bench._wandering.servers import ROUNDUP, running

FOLDER = Path(__file__).parents[3] / "build" / "offline"
PASSWORD = "Tulip-bulb-77"
_BIN, _NODE = FOLDER / "python" / "bin", FOLDER / "node_modules" / ".bin"
_ENV = os.environ | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD, "GRADIO_ANALYTICS_ENABLED": "False"}
_FLASK_ADMIN = Path(__file__).parents[1] / "_versions" / "flask_site.py"
_STREAMLIT_FLAGS = "--server.address=127.0.0.1", "--server.headless=true", "--browser.gatherUsageStats=false"
_NODE_RED_FLAGS = "-u . --no-telemetry -D uiHost=127.0.0.1 -D editorTheme.tours=false"
_NO_TIPS = '{"_": {"editor": {"view": {"view-show-tips": false}}}}'
"""Node-RED's tips change by a timer, so no two runs end on the same page."""
_GRADIO = """import sys, gradio as gr
def count(text):
    for at, word in enumerate(text.split(), 1):
        yield f"{at} words, the last is {word}"
with gr.Blocks() as app:
    with gr.Tab("Count"):
        text, said = gr.Textbox(label="Text"), gr.Markdown()
        gr.Button("Count them").click(count, text, said)
    with gr.Tab("Price"):
        plant, many = gr.Radio(["Fern", "Oak"], label="Plant"), gr.Number(label="How many")
        gift, total = gr.Checkbox(label="Gift"), gr.Markdown()
        gr.Button("Add up").click(lambda p, n, g: f"{n} of {p}: {n * 4 + g}", [plant, many, gift], total)
app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
"""
_NICEGUI = """import sys
from nicegui import ui
@ui.page("/")
def tasks():
    def add():
        with listed:
            ui.checkbox(f"{name.value} ({day.value})", on_change=count)
        name.value = ""
        count()
    def count():
        said.text = f"{sum(each.value for each in listed)} of {len(list(listed))} done"
    name, day = ui.input("Task"), ui.toggle(["Today", "Later"], value="Today")
    ui.button("Add", on_click=add)
    said, listed = ui.label(), ui.column()
ui.run(host="127.0.0.1", port=int(sys.argv[1]), reload=False, show=False)
"""
_STREAMLIT = """import streamlit as st
orders = st.session_state.setdefault("orders", [])
with st.form("order", clear_on_submit=True):
    name, size = st.text_input("Plant"), st.radio("Size", ["Small", "Large"])
    if st.form_submit_button("Order"):
        orders.append({"plant": name, "size": size})
        st.success(f"Ordered {name}")
if st.toggle("Show all"):
    st.table(orders)
    st.metric("Orders", f"{len(orders)} in all")
"""


def install():
    if (FOLDER / "installed").exists():
        return
    uv, python = Path(sys.executable).with_name("uv"), FOLDER / "python"
    packages = "django~=5.2", "roundup~=2.6", "datasette~=0.65", "gradio~=6.34", "nicegui~=3.0"
    packages += "streamlit~=1.50", "flask-admin~=2.2", "flask-sqlalchemy"
    npm = "npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", FOLDER
    subprocess.run([uv, "venv", "-q", "--allow-existing", "--python", sys.executable, python], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", python, *packages], check=True)
    subprocess.run([*npm, "tiddlywiki@~5.4", "node-red@~4.1"], check=True)
    (FOLDER / "installed").touch()


def _commands(name, port, folder):
    """The last is the server."""
    manage = _BIN / "python", "manage.py"
    tracker = _BIN / "roundup-admin", "-i", "tracker"
    if name == "datasette":
        with closing(connect(folder / "garden.db")) as garden, garden:
            garden.execute("create table plants (id integer primary key, name, kind, height)")
            rows = [(f"Plant {n}", ("tree", "herb", "fern")[n % 3], n * 7 % 90) for n in range(300)]
            garden.executemany("insert into plants values (null, ?, ?, ?)", rows)
    (folder / "app.py").write_text(_STREAMLIT if name == "streamlit" else _NICEGUI)
    (folder / ".config.users.json").write_text(_NO_TIPS)
    web = f"tracker_web=http://127.0.0.1:{port}/tracker/,mail_domain=example.com,mail_host=127.0.0.1"
    return {
        "django": [
            [_BIN / "django-admin", "startproject", "garden", "."],
            [*manage, "migrate"],
            [*manage, "createsuperuser", "--noinput", "--username=ada", "--email=ada@example.com"],
            [*manage, "runserver", f"127.0.0.1:{port}", "--noreload"],
        ],
        "roundup": [
            [*tracker, "install", "classic", "sqlite", f"{web},mail_debug=mail.log"],
            [*tracker, "initialise", PASSWORD],
            [_BIN / "python", "-c", ROUNDUP, port],
        ],
        "datasette": [[_BIN / "datasette", "garden.db", "-p", port]],
        "gradio": [[_BIN / "python", "-c", _GRADIO, port]],
        "nicegui": [[_BIN / "python", "app.py", port]],
        "flask-admin": [[_BIN / "python", _FLASK_ADMIN, port]],
        "streamlit": [[_BIN / "streamlit", "run", "app.py", f"--server.port={port}", *_STREAMLIT_FLAGS]],
        "tiddlywiki": [
            [_NODE / "tiddlywiki", "wiki", "--init", "server"],
            [_NODE / "tiddlywiki", "wiki", "--listen", f"port={port}"],
        ],
        "node-red": [[_NODE / "node-red", "-p", port, *_NODE_RED_FLAGS.split()]],
    }[name]


@contextmanager
def serving(name, port):
    install()
    with tempfile.TemporaryDirectory() as folder:
        how = {"cwd": folder, "env": _ENV, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        *preparing, command = _commands(name, str(port), Path(folder))
        for each in preparing:
            subprocess.run(each, check=True, **how)
        with running(command, port, _ENV, folder):
            yield
