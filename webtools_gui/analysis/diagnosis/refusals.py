"""The errors with which pages answered a run's actions, and which it never got past."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

from webtools_gui.analysis.diagnosis.cache import remembered
from webtools_gui.analysis.diagnosis.messages import may_be_refusal, reads_as_error
from webtools_gui.model.decision import Act
from webtools_gui.model.doings import sends_form
from webtools_gui.model.operation import OperationType
from webtools_gui.model.run import PageRef, Step
from webtools_gui.model.snapshot import Effect, Element, Snapshot
from webtools_gui.model.text import quote, shorten
from webtools_gui.runs.view import RunView

_PRESSES = (OperationType.CLICK, OperationType.PRESS, OperationType.SUBMIT, OperationType.TYPE)
_MARKUP = re.compile(r"\]\([^()\s]*\)|[\[\]*`\\]|^[#>|\- ]+")
_SEARCH = re.compile(r"\b(search|filter|find)\b", re.IGNORECASE)
_NAMED = 3


@dataclass(frozen=True)
class Refusal:
    step: int
    action: str
    lines: tuple[str, ...]
    """The page's own words."""
    fields: tuple[Element, ...]
    """Those that the page marked as invalid, or that the browser would not send empty."""
    is_form: bool

    def describe(self) -> str:
        said = ", ".join(quote(shorten(line, 160)) for line in self.lines[:_NAMED])
        names = ", ".join(quote(each.text or each.name or each.tag) for each in self.fields[:_NAMED])
        return "; ".join(
            filter(None, [said and f"the page said {said}", names and f"it did not accept {names}"])
        )


@dataclass(frozen=True)
class _Answer:
    """What a page made of one press."""

    is_form: bool
    old: frozenset[str]
    """Those of `errors` that the page showed before too."""
    errors: tuple[str, ...]
    """All that the page showed afterwards, new or not."""
    fields: tuple[Element, ...]


async def standing_refusals(view: RunView, steps: Sequence[Step]) -> list[Refusal]:
    """Return the refusals that no later try overcame, and that no assertion of the run expected."""
    standing: dict[tuple[str, str], Refusal] = {}
    for step, following in zip(steps, [*steps[1:], None][: len(steps)], strict=True):
        if not (isinstance(step.decision, Act) and step.before and step.after and step.outcome):
            continue
        operation, path = step.decision.operation, urlsplit(step.before.url).path
        if operation.type is OperationType.EXPECT and step.outcome.ok:
            standing = {key: each for key, each in standing.items() if key[0] != path}
        if operation.type not in _PRESSES:
            continue
        after = following.before if following and following.before else step.after
        key = (step.number, step.decision.describe(), step.before, after, step.activity, step.outcome.effects)
        answer = await remembered(view, key, partial(_answer_to, view, step, step.before, after))
        what = "" if answer.is_form else step.decision.describe()
        earlier = standing.pop((path, what), None)
        lines = tuple(
            each for each in answer.errors if each not in answer.old or (earlier and each in earlier.lines)
        )
        if lines or answer.fields:
            refusal = Refusal(step.number, step.decision.describe(), lines, answer.fields, answer.is_form)
            standing[urlsplit(after.url).path, what] = refusal
        elif answer.is_form and Effect.SENT_DATA in step.outcome.effects:
            standing = {key: each for key, each in standing.items() if key[0] != path}
    return sorted(standing.values(), key=lambda each: each.step)


async def _answer_to(view: RunView, step: Step, found: PageRef, left: PageRef) -> _Answer:
    assert step.outcome is not None
    before, after = await view.snapshot(found), await view.snapshot(left)
    has_sent, submits = Effect.SENT_DATA in step.outcome.effects, sends_form(step.decision, before)
    old, lines = frozenset(_lines_of(before)), _lines_of(after)
    used = before.element(step.decision.operation.element_index) if isinstance(step.decision, Act) else None
    own = [each for each in before.elements if each.is_field and (not used or used.form in (None, each.form))]
    names = {_name_of(each) for each in own}
    fields = [each for each in after.elements if each.is_field and _name_of(each) in names]
    is_form, is_back = submits or (has_sent and bool(own)), 2 * len(fields) > len(own)
    is_same_page = urlsplit(found.url).path == urlsplit(left.url).path
    has_left = Effect.NAVIGATED in step.outcome.effects or not is_same_page
    # A page that a link or a search opens may well be about errors.
    is_search = bool(_SEARCH.search(step.decision.describe()))
    if has_sent and not is_search:
        is_answer = is_back or is_same_page or _is_brief(lines, old)
    else:
        is_answer = not (has_left or is_search) and _is_brief(lines, old)
    if not is_answer or (after.status_code or 0) >= 500:
        return _Answer(is_form, frozenset(), (), ())
    typed = [each.value for each in before.elements if each.value and len(each.value) > 3]
    echoes = {line for line in lines if any(value in line and reads_as_error(value) for value in typed)}
    errors = [line for line in lines if reads_as_error(line) and line not in echoes]
    alerts = [
        each for each in step.outcome.notices if Effect.ALERT in step.outcome.effects and reads_as_error(each)
    ]
    is_kept = any(each.takes_text and each.value for each in fields)
    if is_form and is_back and not any(line not in old for line in errors) and _is_brief(lines, old):
        own_words = (line for line in lines if not any(value in line for value in typed))
        errors += [line for line in own_words if may_be_refusal(line, is_kept=is_kept)]
    invalid = [each for each in fields if each.invalid] if is_form and is_back else []
    if submits and not (has_sent or has_left or invalid or step.outcome.error):
        invalid = [each for each in fields if each.required and each.takes_text and not each.value]
    return _Answer(is_form, old & set(errors), tuple(dict.fromkeys([*errors, *alerts])), tuple(invalid))


def _is_brief(lines: list[str], old: frozenset[str]) -> bool:
    return sum(line not in old for line in lines) <= 8


def _name_of(field: Element) -> str:
    return field.name or field.text or field.placeholder or ""


def _lines_of(page: Snapshot) -> list[str]:
    return [words for line in page.content.splitlines() if (words := _MARKUP.sub("", line).strip(" |"))]
