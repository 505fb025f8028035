"""A program written against a release keeps working: its names may be added to, never taken or changed."""

import json
from inspect import Parameter
from pathlib import Path

import pytest

from tests.released.manual import as_shown, is_shown, signature_of
from tests.released.surface import surface

RELEASES = sorted((Path(__file__).parent / "released").glob("*.json"))


def calls_of(signature):
    """The fullest and the barest call, by position and by name. Each argument's value is its name."""
    everything = list(signature.parameters.values())
    for used in (everything, [each for each in everything if each.default is each.empty]):
        for by_name in ({Parameter.KEYWORD_ONLY}, {Parameter.KEYWORD_ONLY, Parameter.POSITIONAL_OR_KEYWORD}):
            named = [each for each in used if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
            yield (
                [each.name for each in named if each.kind not in by_name],
                {each.name: each.name for each in named if each.kind in by_name},
            )


def still_holds(old, new):
    """Whether all that could be done with the old shape means the same with the new one."""
    if old == "class":
        return new is not None
    if old == new or new is None or "(" not in old or "(" not in new:
        return old == new
    before, after = signature_of(old), signature_of(new)
    for positional, named in calls_of(before):
        try:
            bound = after.bind(*positional, **named).arguments
        except TypeError:
            return False
        if any(bound.get(name) != name for name in positional):
            return False
    for each in before.parameters.values():
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            if each.kind not in {other.kind for other in after.parameters.values()}:
                return False
        elif each.default not in (each.empty, ..., getattr(after.parameters.get(each.name), "default", ...)):
            return False
    return old.startswith("async") == new.startswith("async")


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_all_that_was_released_is_still_there(release):
    released, now = json.loads(release.read_text(encoding="utf-8")), surface()
    assert {"Workbench.run", "agent.events.StepSaved", "webtools agent --model", "mcp click"} <= set(released)
    broken = [
        f"{name}: was {shape}, is {now.get(name, 'gone')}"
        for name, shape in released.items()
        if not still_holds(shape, now.get(name))
    ]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_a_release_promises_only_what_the_manual_shows(release):
    released = json.loads(release.read_text(encoding="utf-8"))
    assert [name for name in released if not is_shown(name)] == []
    assert {name: as_shown(name, shape) for name, shape in released.items()} == released


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ("(a, b=1)", "(a, b=1, c=2, *, d=3)", True),
        ("(a, *, b)", "(a=None, b=None)", True),
        ("(*, a, b=...)", "(*, b=2, a)", True),
        ("(a, **rest)", "(a, *, b=1, **rest)", True),
        ("(a, b=1)", "(a)", False),
        ("(a, b=1)", "(a, b)", False),
        ("(a, b=1)", "(a, b=2)", False),
        ("(a, b=1)", "(a, c=0, b=1)", False),
        ("(a, b=1)", "(a, *, b=1)", False),
        ("(a, b)", "(b, a)", False),
        ("(a)", "(renamed)", False),
        ("(a)", "(a, *, needed)", False),
        ("(a, **rest)", "(a)", False),
        ("(a)", "async (a)", False),
        ("attribute", "()", False),
        ("flag", "option", False),
        ("flag", None, False),
    ],
)
def test_an_addition_is_told_from_a_break(old, new, holds):
    assert still_holds(old, new) is holds
