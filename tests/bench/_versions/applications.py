"""Real applications, each in an old and a new major version with the same content."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.bench._wandering.servers import free_port, running

FOLDER = Path(__file__).parents[3] / "build" / "versions"
_HERE = Path(__file__).parent
_DJANGO = f"python {_HERE.parent / '_wandering' / 'django_site.py'}"
_DJANGO_SETUP = (f"{_DJANGO} migrate -v0 --skip-checks", f"{_DJANGO} shell < content.py")
_DJANGO_SERVER = f"{_DJANGO} runserver 127.0.0.1:$PORT --noreload"
_FILE_SERVER = "python -m http.server -b 127.0.0.1 $PORT -d"

_USERS = """from django.contrib.auth.models import Group, User
User.objects.create(username="admin", is_staff=True, is_superuser=True)
User.objects.create(username="ann", email="ann@example.com", first_name="Ann", last_name="Lee")
User.objects.create(username="bob", email="bob@example.com", first_name="Bob", last_name="Ray")
Group.objects.create(name="Growers")
"""
_PAGES = """from wagtail.contrib.redirects.models import Redirect
from wagtail.models import Page
Page.objects.get(id=2).add_child(instance=Page(title="Team", slug="team"))
Page.objects.get(id=2).add_child(instance=Page(title="Prices", slug="prices"))
Redirect.objects.create(old_path="/staff", redirect_link="/team/")
"""
_MKDOCS = """site_name: Nursery
theme: {name: material, font: false, features: [navigation.tabs, navigation.footer]}
markdown_extensions: [{toc: {permalink: true}}, pymdownx.details, footnotes]
nav: [index.md, {Plants: [trees.md, ferns.md]}, {Orders: [prices.md]}]
"""
_ARTICLE = """# {}
See the [price list](prices.md).[^1]
## Sowing
??? note "In a cold frame"
    Wait until March.
## Watering
```
water --daily
```
[^1]: It changes each spring.
"""
_SPHINX = 'project, html_theme, extensions = "Nursery", "sphinx_book_theme", ["myst_parser"]'
_TABLES = """import sqlite3
sqlite3.connect("nursery.db").executescript('''
create table growers (id integer primary key, name text);
create table plants (id integer primary key, name text, kind text, grower integer references growers (id));
insert into growers values (1, "Hill Farm"), (2, "Moor Farm");
insert into plants values (1, "Birch", "tree", 1), (2, "Fern", "herb", 2), (3, "Maple", "tree", 1);
''')
"""
_JUPYTER = {
    "ServerApp": {"token": "", "root_dir": "work"},
    "LabApp": {
        "news_url": None,
        "extension_manager": "readonly",
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    },
}
_PLANT = {"$ref": "#/components/schemas/Plant"}
_ANSWERS = {"200": {"description": "Done", "content": {"application/json": {"schema": _PLANT}}}}
_ID = [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}]
_QUERY = [
    {"name": "name", "in": "query", "schema": {"type": "string"}},
    {"name": "hardy", "in": "query", "schema": {"type": "boolean"}},
]
_API = {
    "openapi": "3.0.0",
    "info": {"title": "Nursery", "version": "1"},
    "servers": [{"url": "/v1"}, {"url": "/v2"}],
    "paths": {
        path: {
            method: {"tags": [tag], "summary": summary, "parameters": parameters, "responses": _ANSWERS}
            for method, summary in methods.items()
        }
        for path, tag, parameters, methods in (
            ("/plants", "plants", _QUERY, {"get": "List plants", "post": "Add a plant"}),
            ("/plants/{id}", "plants", _ID, {"get": "Read a plant", "delete": "Remove a plant"}),
            ("/orders", "orders", [], {"get": "List orders"}),
        )
    },
    "components": {
        "schemas": {"Plant": {"type": "object", "properties": {"name": {"type": "string"}}}},
        "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
    },
}
_SWAGGER = """<!doctype html><meta charset=utf-8><div id=ui></div>
<link rel=stylesheet href=node_modules/swagger-ui-dist/swagger-ui.css>
<script src=node_modules/swagger-ui-dist/swagger-ui-bundle.js></script>
<script>SwaggerUIBundle({url: "api.json", dom_id: "#ui", deepLinking: true, filter: true})</script>"""


@dataclass(frozen=True)
class Application:
    old: str
    new: str
    """Each is the command that installs that version."""
    server: str
    pages: tuple[str, ...]
    setup: tuple[str, ...] = ()
    files: dict[str, str] = field(default_factory=dict)
    ready: str = "body"
    """A selector that matches once a page has started."""


APPLICATIONS = {
    "django": Application(
        "uv pip install -q django==3.2.25",
        "uv pip install -q django==5.2.20",
        _DJANGO_SERVER,
        tuple(
            f"/admin/{page}"
            for page in (
                *("", "auth/user/", "auth/user/add/", "auth/user/2/change/", "auth/user/2/delete/"),
                *("auth/group/1/change/", "flatpages/flatpage/add/", "password_change/"),
            )
        ),
        _DJANGO_SETUP,
        {"content.py": _USERS},
    ),
    "wagtail": Application(
        "uv pip install -q wagtail==4.2.4 setuptools",
        "uv pip install -q wagtail==8.1.1",
        f"{_DJANGO_SERVER} --skip-checks",
        tuple(
            f"/cms/{page}"
            for page in (
                *("", "pages/2/", "pages/3/edit/", "pages/3/copy/", "pages/3/delete/", "users/", "account/"),
                *("redirects/", "redirects/add/", "sites/", "collections/add/", "images/"),
            )
        ),
        _DJANGO_SETUP,
        {"content.py": _USERS + _PAGES},
    ),
    "flask-admin": Application(
        "uv pip install -q flask-admin==1.6.1 wtforms==3.1.2 flask-sqlalchemy",
        "uv pip install -q flask-admin==2.2.1 flask-sqlalchemy",
        f"python {_HERE / 'flask_site.py'} $PORT",
        tuple(f"/admin/plant/{page}" for page in ("", "?search=M", "new/", "edit/?id=2", "details/?id=2")),
    ),
    "mkdocs-material": Application(
        "uv pip install -q mkdocs-material==7.3.6 'setuptools<80'",
        "uv pip install -q mkdocs-material==9.8.3",
        f"{_FILE_SERVER} site",
        ("/", "/trees/", "/prices/"),
        ("mkdocs build -q",),
        {"mkdocs.yml": _MKDOCS}
        | {
            f"docs/{name}.md": _ARTICLE.format(name.title()) for name in ("index", "trees", "ferns", "prices")
        },
    ),
    "swagger-ui": Application(
        "npm install --ignore-scripts --prefix . swagger-ui-dist@3.25.0",
        "npm install --ignore-scripts --prefix . swagger-ui-dist@5.36.0",
        f"{_FILE_SERVER} .",
        ("/", "/?open#/plants/get_plants"),
        files={"index.html": _SWAGGER, "api.json": json.dumps(_API)},
    ),
    "jupyterlab": Application(
        "uv pip install -q jupyterlab==3.0.18 'setuptools<80'",
        "uv pip install -q jupyterlab==4.7.0",
        "env HOME=$PWD jupyter lab --allow-root --no-browser --ip 127.0.0.1 --port $PORT --config lab.json",
        ("/lab?reset",),
        files={
            "lab.json": json.dumps(_JUPYTER),
            "work/notes.txt": "Sow",
            "work/plants-of-the-northern-nursery/trees.csv": "name",
        },
        ready="body:not(:has(#jupyterlab-splash)):has(.jp-LauncherCard) .jp-DirListing-item",
    ),
    "datasette": Application(
        "uv pip install -q datasette==0.61.1 'setuptools<80'",
        "uv pip install -q datasette==1.0a19",
        "datasette nursery.db -p $PORT",
        ("/", "/nursery", "/nursery/plants", "/nursery/plants/2", "/nursery?sql=select+*+from+plants"),
        ("python content.py",),
        {"content.py": _TABLES},
    ),
    "sphinx-book-theme": Application(
        "uv pip install -q sphinx-book-theme==0.3.3 myst-parser 'sphinxcontrib-applehelp<1.0.5' "
        "'sphinxcontrib-devhelp<1.0.3' 'sphinxcontrib-htmlhelp<2.0.2' 'sphinxcontrib-qthelp<1.0.4' "
        "'sphinxcontrib-serializinghtml<1.1.6' 'setuptools<80'",
        "uv pip install -q sphinx-book-theme==1.1.4 myst-parser",
        f"{_FILE_SERVER} site",
        ("/", "/trees.html", "/search.html", "/genindex.html"),
        ("sphinx-build -Q docs site",),
        {f"docs/{name}.md": _ARTICLE.format(name.title()) for name in ("trees", "ferns", "prices")}
        | {"docs/conf.py": _SPHINX, "docs/index.md": "# Nursery\n```{toctree}\ntrees\nferns\nprices\n```"},
    ),
}


@contextmanager
def serving(name, version):
    """Install the `old` or the `new` version if need be, start it, and give its address."""
    application, folder, port = APPLICATIONS[name], FOLDER / f"{name}-{version}", free_port()
    path = os.pathsep.join(
        (str(folder / ".venv" / "bin"), str(Path(sys.executable).parent), os.environ["PATH"])
    )
    env = os.environ | {"PATH": path, "PORT": str(port), "DATABASE": str(folder / "django.db")}
    env["VIRTUAL_ENV"] = str(folder / ".venv")
    if not (folder / "installed").exists():
        (folder / "django.db").unlink(missing_ok=True)
        for file, text in application.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        folder.mkdir(parents=True, exist_ok=True)
        new_python = f"uv venv -q --clear --no-project --python {sys.executable}"
        for command in (new_python, getattr(application, version), *application.setup, "touch installed"):
            subprocess.run(command, shell=True, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
    with running(["sh", "-c", f"exec {application.server}"], port, env, folder):
        yield f"http://127.0.0.1:{port}"
