"""What the Inspector says of an element: from the live page, or from what a past step recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

from webtools_gui.browser.live.inspector import Inspection, Node
from webtools_gui.model.decision import Act
from webtools_gui.model.model_call import ModelCall
from webtools_gui.model.run import Step
from webtools_gui.model.snapshot import Box, Element
from webtools_gui.model.target import Target
from webtools_gui.model.text import quote, shorten
from webtools_gui.ui.core.context import WindowContext


@dataclass(frozen=True)
class ElementReport:
    title: str
    index: int | None
    box: Box | None
    why: str
    words: str
    """What a prompt would hold of it."""
    facts: dict[str, str]
    target: Target | None
    no_target: str = ""
    """Why there is none."""
    obstacles: Sequence[str] = ()
    ancestors: Sequence[Node] = ()
    children: Sequence[Node] = ()


def live_report(found: Inspection, element: Element | None) -> ElementReport:
    states = dict.fromkeys([*found.states, *(element.states() if element else ())])
    facts = {"Tag": found.tag, "Role": found.role, "Name": found.name, "State": ", ".join(states)}
    facts |= {"Value": (element and element.value) or "", "Box": _box_words(found.node.box)}
    facts["Attributes"] = "\n".join(f"{key}={quote(shorten(value, 200))}" for key, value in found.attributes)
    return ElementReport(
        found.node.label,
        found.node.index,
        found.node.box,
        found.why,
        found.name or found.text,
        facts,
        found.target,
        obstacles=found.obstacles,
        ancestors=found.ancestors,
        children=found.children,
    )


def recorded_report(element: Element, step: Step | None, why: str) -> ElementReport:
    """Return an element's report from a past step.

    `step` is the one that was decided on this page. Only its own elements have their locators stored.
    """
    holders = step.decision.operation.holders if step and isinstance(step.decision, Act) else ()
    target = next((each.target for each in holders if each.element_index == element.index), None)
    mark = target and target.fingerprint
    attributes = {key: getattr(element, key) for key in ("type", "name", "href", "placeholder")}
    attributes |= {"id": mark.id, "data-testid": mark.test_id} if mark else {}
    facts = {
        "Tag": element.tag,
        "Role": element.role or "",
        "Name": element.text,
        "State": ", ".join(element.states()),
        "Value": element.value or "",
        "In": element.context or (mark and mark.context) or "",
        "Box": _box_words(element.box),
        "Attributes": "\n".join(
            f"{key}={quote(shorten(value, 200))}" for key, value in attributes.items() if value
        ),
    }
    title = f"<{element.tag}> {quote(shorten(element.text, 80)) if element.text else ''}".strip()
    lack = "Locators are recorded only for the element that a step used."
    return ElementReport(title, element.index, element.box, why, element.text, facts, target, lack)


def _box_words(box: Box | None) -> str:
    return f"{box.width} × {box.height} at {box.x}, {box.y}" if box else ""


async def step_decided_here(context: WindowContext) -> Step | None:
    """The past step whose decision was made on the shown page."""
    view, step = context.view, context.step
    if not (context.is_past and view and step):
        return None
    if context.is_before:
        return step
    following = await view.step(step.number + 1) if step.number < len(view) else None
    is_same = (
        following and following.before and step.after and following.before.snapshot == step.after.snapshot
    )
    return following if is_same else None


async def prompt_verdict(context: WindowContext, report: ElementReport) -> str:
    """Return whether the prompt that was made of the shown page had the element."""
    step = await step_decided_here(context)
    calls: Sequence[ModelCall]
    if step and context.view:
        number, calls = step.number, await context.view.calls(step)
    else:
        number, calls = context.step_in_focus, () if context.is_past else context.workbench.pending_calls
    if not calls:
        return "No model was asked about the page as it is shown."
    return _in_prompt(report, calls[-1], f"The prompt of step {number}")


def _in_prompt(report: ElementReport, call: ModelCall, prompt: str) -> str:
    words = " ".join(report.words.split())[:60]
    said = " ".join(" ".join(part.text for part in call.prompt.parts).replace("\\", "").split())
    has_words = bool(words) and words.replace("\\", "").casefold() in said.casefold()
    if call.api:  # Another program makes its own list, so only the words can be looked for.
        if not words:
            return f"{prompt} is the program's own, and this element has no words to look for in it."
        return (
            f"{prompt}, which is the program's own, {'has' if has_words else 'does not have'} {quote(words)}."
        )
    if report.index in call.prompt.omitted_elements:
        return f"{prompt} did not have it: it was left out to fit the prompt's size."
    if report.index:
        return f"{prompt} had it, as [{report.index}]."
    return f"{prompt} had {'its words, but ' if has_words else ''}no number by which to use it."
