"""Stored runs that are written step by step, with no browser."""

import webtools_gui as w
from webtools_gui.exchange.importers.common import ImportedRun
from webtools_gui.matching.pages import signature_of
from webtools_gui.model.activity import Activity, RequestEntry
from webtools_gui.model.snapshot import Element
from webtools_gui.model.verdict import Verdict

SITE = "https://inn.example"


def page(path, *lines, controls=(), **more):
    """A control is an `Element`'s fields, or such as `button:Send`."""
    given = [
        dict(zip(("tag", "text"), c.split(":"), strict=True)) if isinstance(c, str) else c for c in controls
    ]
    elements = [Element(index=at, **{"form": 1} | each) for at, each in enumerate(given, 1)]
    elements = [each.model_copy(update={"submits": each.text == "Send"}) for each in elements]
    html = "\n".join(f"<p>{line}</p>" for line in lines)
    return w.Snapshot(url=SITE + path, content="\n\n".join(lines), html=html, elements=elements, **more)


class MadeUpRun:
    def __init__(self, run_id, start, *, failed=None, **header):
        verdict = Verdict(judgement="failed" if failed else "passed", reason="No booking" if failed else "")
        self.stored = ImportedRun(w.Run(id=run_id, verdict=None if failed is None else verdict, **header))
        self.page = start

    def follow(self, to):
        return self.add(w.Follow(url=to.url), to, effects=["Navigated"])

    def act(self, kind, words=None, value=None, **more):
        element = next((each for each in self.page.elements if each.text == words), None)
        mark = element and {"tag": element.tag, "text": words, "type": "submit" if element.submits else ""}
        named = {"ElementIndex": element.index, "Target": {"Fingerprint": mark}} if element else {}
        return self.add(w.Act(operation={"Type": kind, "Value": value, **named}), **more)

    def stop(self, reason="", **more):
        return self.add(w.Stop(reason=reason), **more)

    def add(self, decision, to=None, *, posts=None, http_status=200, calls=(), program=None, **outcome):
        blobs, before, self.page = self.stored.blobs, self.page, to or self.page
        request = posts and RequestEntry(method="POST", url=SITE + posts, kind="document", status=http_status)
        pages = [
            blobs.add_page(each).model_copy(update={"signature": signature_of(each)})
            for each in (before, self.page)
        ]
        step = w.Step(
            number=len(self.stored.steps) + 1,
            source="model",
            decision=decision,
            before=pages[0],
            after=pages[1],
            outcome=w.Outcome(**{"effects": ["SentData"] if posts else []} | outcome),
            activity=request and blobs.add_value(Activity(requests=[request])),
            calls=[blobs.add_value(each) for each in calls],
            program=program and blobs.add_value(program),
        )
        self.stored.steps.append(step)
        return self

    def view(self):
        self.stored.run = self.stored.run.model_copy(update={"steps": len(self.stored.steps)})
        return w.RunView(self.stored, self.stored.run)
