"""Steps to put into a store, and a disk with no room for them."""

import contextlib
import resource

import webtools_gui as w
from webtools_gui.stores.blobs import Blobs


def decided(number, reason=""):
    decision = w.Follow(url=f"https://shop.example/{number}", reason=reason)
    return w.Step(number=number, source="rules", decision=decision)


def finished(step, *records):
    return step.model_copy(update={"outcome": w.Outcome(records=records)})


def blobs_of(*contents):
    blobs = Blobs()
    for data in contents:
        blobs.add(data)
    return blobs


async def save_steps(store, run, count):
    steps = [decided(number) for number in range(1, count + 1)]
    for step in steps:
        await store.save_step(run, step, {})
    return steps


@contextlib.contextmanager
def files_limited_to(size):
    """Make this process's writes fail part of the way through, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


async def check_format_3(reader):
    """The run that the samples of format 3 hold."""
    view = await w.RunView.open(reader, "phone")
    steps = await view.steps()
    (first,), (second,) = [await view.calls(step) for step in steps]
    assert [step.decision.describe() for step in steps] == [
        "Wheel by (0, -200)",
        "Unrepeatable: It added cookies",
    ]
    assert (first.request.count("Row"), second.prompt.parts[0].text.count("Row"), second.ending) == (
        220,
        440,
        "dropped",
    )
    assert (view.run.emulation.locale, len(view.run.warnings), all(step.pieces for step in steps)) == (
        "de-DE",
        1,
        True,
    )
