"""Diagnosis both ways: its findings in healthy runs, and how often it names a planted fault first."""

import os
from collections import Counter

import webtools_gui as w
from tests.bench._wandering.recording import STORE, fault_of, record
from webtools_gui.stores.registry import open_store

SETS = os.environ.get("SETS", "wagtail:built-in:48 roundup:browser-use:40").split()
NAMED_BY = {
    "refused": {"refused_form"},
    "left out": {"refused_form"},
    "down": {"failed_request"},
    "logged out": {"login_wall", "refused_form"},
    "no button": {"no_button", "no_match"},
    "not sent": {"unsent_form"},
    "loop": {"loop"},
}
"""A wrong value that the site accepts is not here: only other runs can show it to be wrong."""


async def main():
    total = Counter()
    for name in SETS:
        report, counts = await record(name), Counter()
        store = await open_store(STORE)
        for attempt in report.having("passed", "failed"):
            view, fault = await w.RunView.open(store, attempt.run_id), fault_of(attempt.run_id)
            view.run = view.run.model_copy(update={"verdict": None})
            found = await w.diagnose(view)
            if fault is None and attempt.judgement == "passed":
                counts.update(healthy=1, false=len(found))
                is_right = not found
            elif fault in NAMED_BY and attempt.judgement == "failed":
                is_right = bool(found) and found[0].kind in NAMED_BY[fault]
                counts.update(faults=1, named=is_right)
            else:
                continue
            if not is_right:
                print(f"    {attempt.run_id} ({fault}): {[each.message[:160] for each in found[:2]]}")
        await store.close()
        total += counts
        _print(name, counts)
    _print("all", total)


def _print(name, counts):
    print(
        f"{name}: {counts['false']} findings in {counts['healthy']} healthy runs; "
        f"{counts['named']} of {counts['faults']} faults named first"
    )
