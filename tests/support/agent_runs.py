"""Runs of real frameworks on Django's admin, with a scripted model. Their own instructions are left out."""

import json
from pathlib import Path

import webtools_gui as w
from webtools_gui.exchange.importers.common import ImportedRun
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart
from webtools_gui.model.run import Outcome, Run, Source, Step
from webtools_gui.model.snapshot import Snapshot

SAMPLES = Path(__file__).parents[1] / "turns" / "samples"
FRAMEWORKS = ("browser-use", "stagehand", "playwright-mcp", "chrome-devtools-mcp")


def prompt_of(*messages):
    return Prompt(parts=tuple(PromptPart(name=name, text=text, tokens=len(text)) for name, text in messages))


def agent_run(framework, screenshot=None):
    stored = json.loads((SAMPLES / f"{framework}.json").read_text())
    run = ImportedRun(Run(id=framework, source=Source.OUTSIDE, steps=len(stored), command=("agent",)))
    pages = [run.blobs.add_page(Snapshot(**each["before"], screenshot=screenshot)) for each in stored]
    for at, each in enumerate(stored):
        calls = [run.blobs.add(ModelCall(**call).model_dump_json().encode()) for call in each["calls"]]
        around = {"before": pages[at], "after": pages[min(at + 1, len(pages) - 1)]}
        run.steps.append(
            Step(
                number=at + 1,
                source=Source.OUTSIDE,
                decision=each["decision"],
                calls=calls,
                outcome=Outcome(),
                **around,
            )
        )
    return w.RunView(run, run.run)
