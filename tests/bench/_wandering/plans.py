"""What an agent means to do in each application: the task, harmless detours, and the planted fault."""

import random
from dataclasses import dataclass
from typing import NamedTuple

SITE_FAULTS = ("refused", "down", "no button", "logged out")
AGENT_FAULTS = ("left out", "wrong value", "not sent", "loop")


class Action(NamedTuple):
    kind: str
    """open, click, fill, select, scroll or back."""
    words: str = ""
    css: str = ""
    value: str = ""
    name: str = ""


def link(words):
    return Action("click", words)


def field(kind, words, name, value):
    return Action(kind, words, f'[name="{name}"]:not([type=hidden])', value, name)


@dataclass(frozen=True)
class App:
    goal: str
    home: str
    asides: tuple[str, ...]
    to_form: tuple[Action, ...]
    form: str
    fields: tuple[Action, ...]
    """The first has the year, and the last is the one that is left out."""
    optional: Action
    send: Action
    expect: dict
    spoil: tuple[bytes, bytes]
    """A change to the form's data for which the application refuses it in its own words."""
    button: str
    """A pattern for the HTML of the buttons that send the form."""


APPS = {
    "django": App(
        "Add a flat page /news/ with the title Newsletter 2026",
        "/admin/",
        ("/admin/auth/user/", "/admin/auth/group/", "/admin/sites/site/", "/admin/password_change/"),
        (link("Flat pages"), link("Add flat page")),
        "/admin/flatpages/flatpage/add/",
        (
            field("fill", "Title", "title", "Newsletter 2026"),
            field("select", "Sites", "sites", "example.com"),
            field("fill", "URL", "url", "/news/"),
        ),
        field("fill", "Content", "content", "Coming soon"),
        Action("click", "Save", "[name=_save]", name="_save"),
        {"text": "Newsletter 2026” was added"},
        (rb"sites=1", b"sites=77"),
        r'<input type="submit" value="Save[^>]*>',
    ),
    "wagtail": App(
        "Add a redirect from /newsletter-2026 to https://example.com/news",
        "/cms/redirects/",
        ("/cms/", "/cms/users/", "/cms/documents/", "/cms/sites/"),
        (link("Add redirect"),),
        "/cms/redirects/add/",
        (field("fill", "Redirect from", "old_path", "/newsletter-2026"),),
        field("fill", "Redirect to any URL", "redirect_link", "https://example.com/news"),
        Action("click", "Create", "main form button[type=submit]"),
        {"text": "newsletter-2026' added"},
        (rb"site=&", b"site=77&"),
        r'(?s)<button\s+type="submit"(?:(?!</button>).)*Create.*?</button>',
    ),
    "roundup": App(
        "Report an urgent issue with the note Newsletter 2026",
        "/tracker/",
        (
            "/tracker/user",
            "/tracker/issue?@template=search",
            "/tracker/user1",
            "/tracker/keyword?@template=item",
        ),
        (link("Create New"),),
        "/tracker/issue?@template=item",
        (
            field("fill", "Change Note", "@note", "Newsletter 2026"),
            field("fill", "Title", "title", "Not sent"),
            field("select", "Priority", "priority", "urgent"),
        ),
        field("select", "Status", "status", "chatting"),
        Action("click", "Submit New Entry", "#submit_button"),
        {"text": "Newsletter 2026", "url": "ok_message"},
        (rb'(name="priority"\r\n\r\n)\d', rb"\1none"),
        r'<input[^>]*value="Submit New Entry"[^>]*>',
    ),
}


def plan_of(app: App, fault: str | None, seed: str) -> list[Action]:
    chance, plan = random.Random(seed), []
    for aside in chance.sample(app.asides, chance.choice((0, 0, 1, 1, 2))):
        plan += [Action("open", value=aside), Action("back")]
    plan += app.to_form if chance.random() < 0.6 else [Action("open", value=app.form)]
    fields = list(app.fields[:-1] if fault == "left out" else app.fields)
    if fault == "wrong value":
        fields[0] = fields[0]._replace(value=fields[0].value.replace("2026", "2025"))
    if chance.random() < 0.15:  # It sends the form too early, and goes on from the errors.
        plan.append(app.send)
    if chance.random() < 0.15 and fields:  # It mends a slip.
        plan.append(app.fields[0]._replace(value="Newsleter"))
    fields += [app.optional] if chance.random() < 0.5 or not fields else []
    fields += [Action("scroll")] if chance.random() < 0.3 else []
    plan += chance.sample(fields, len(fields))
    if fault == "loop":
        return plan + [Action("open", value=app.asides[0]), Action("open", value=app.form)] * 4
    return plan if fault == "not sent" else [*plan, app.send]
