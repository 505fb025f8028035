"""Failure groups, the map and Diff, on made-up runs of an agent that never takes one route twice."""

import random
from collections import Counter

import pytest

import webtools_gui as w
from tests.support.made_up_runs import MadeUpRun, page
from webtools_gui.batches.failures.explaining import explain, main_difference
from webtools_gui.model.model_call import ModelCall, Prompt, PromptPart

FIELDS = ("Name", "Town", "Nights")
MENU = ("a:Help", "a:Book")
BLAME = {"full": "page", "left out": "decision", "wrong list": "decision"}


def booking(number, cause, chance):
    def shown(path, *lines, controls=MENU):
        banner = [f"Offer: {chance.choice('ABCDEFGHIJKLMNOPQRSTUVWXYZ')} rooms"] * (chance.random() < 0.04)
        return page(path, "The Inn", *banner, *lines, f"Visitor {chance.randrange(999)}", controls=controls)

    boxes = ("button:Newsletter 2025", "button:Newsletter 2026", "button:Send")
    controls = (*MENU, *(f"input:{each}" for each in (*FIELDS, "Wishes")), *boxes)
    run = MadeUpRun(f"b/t/{number}", home := shown("/", "Welcome"), failed=cause is not None)
    for _ in range(chance.randrange(3)):
        topic = "".join(chance.choices("abcdef", k=2))
        run.follow(shown(f"/help/{topic}", f"All about {topic}")).act("Back", to=home)
    form = shown("/book", "Book a room", controls=controls)
    run.act("Click", "Book", to=form) if chance.random() < 0.6 else run.follow(form)
    todo = [("Fill", each, "Ada") for each in FIELDS if (cause, each) != ("left out", "Town")]
    todo += [("Click", "Newsletter 2025" if cause == "wrong list" else "Newsletter 2026")]
    todo += [("Fill", "Wishes", chance.choice(["Quiet", "A view", "Tea", str(number)]))] * chance.randrange(2)
    todo += [("ScrollDown",)] * chance.randrange(3)
    for each in chance.sample(todo, len(todo)):
        run.act(*each)
    refusal = {"full": "No room is left", "left out": "Town is required"}.get(cause)
    end = (
        shown("/book", "Book a room", "Sorry", refusal, controls=controls)
        if refusal
        else shown("/done", "Bye")
    )
    return run.act("Click", "Send", to=end, posts="/book").stop().view()


async def explained(causes, seed=0):
    chance = random.Random(seed)
    views = [booking(number, cause, chance) for number, cause in enumerate(causes)]
    passed = [view for view, cause in zip(views, causes, strict=True) if not cause]
    return await explain(passed, [view for view in views if view not in passed])


async def test_each_cause_is_one_group_with_its_evidence():
    groups, routes = await explained([*BLAME] * 8 + [None] * 36)
    assert {(each.count, each.title, each.differed) for each in groups} == {
        (8, 'The page showed "No room is left"', "page"),
        (8, 'It left out Fill "Town" with "Ada"', "decision"),
        (8, 'It chose Click "Newsletter 2025", where passing runs chose Click "Newsletter 2026"', "decision"),
    }
    assert {each.evidence for each in groups} == {"in 8 of 24 failed runs, and 0 of 36 that passed"}
    red = Counter()
    for edge in routes.edges.values():
        red[edge.described] += edge.divergences
    assert (red['Click "Newsletter 2025"'], red['Click "Newsletter 2026"']) == (8, 0)


async def test_chance_seldom_moves_a_run_to_another_group():
    causes, right = [*BLAME] * 8 + [None] * 36, 0
    for seed in range(1, 11):
        largest = Counter()
        for group in (await explained(causes, seed))[0]:
            held = Counter(causes[int(each.rpartition("/")[2])] for each in group.run_ids)
            assert {BLAME[cause] for cause in held} == {group.differed}, (seed, group)
            largest |= Counter(dict(held.most_common(1)))
        right += largest.total()
    assert right >= 0.98 * 240


@pytest.mark.parametrize(
    ("rows", "paths"),
    [
        (("Oban 14:00", "Oban 09:00"), ("/book?1", "/book?2")),
        (("2027-01-02", "2027-01-09"), ("/book?2027-01-02", "/book?2027-01-09")),
        (("Cabin $40", "Cabin $90"), ("/book?1", "/book?2")),
        (("Oban", "Mull"), ("/book/3fa85f64c2", "/book/9b1deb4d3b")),
        (None, ("/book?2027-01-02", "/book?2027-01-09")),
    ],
)
async def test_a_wrong_time_date_price_or_id_is_the_agents_choice(rows, paths):
    def run_of(number, choice):
        links = [{"tag": "a", "text": "Book", "context": f'row "{each}"'} for each in rows or ()]
        run = MadeUpRun(str(number), page("/", "Sailings", controls=links), failed=bool(choice))
        opened = page(paths[choice], ("Outward", "Homeward")[choice])
        if not rows:
            return run.follow(opened).stop().view()
        mark = {"tag": "a", "text": "Book", "context": rows[choice], "twins": 1, "telling": 1}
        click = {"Type": "Click", "ElementIndex": choice + 1, "Target": {"Fingerprint": mark}}
        return run.add(w.Act(operation=click), opened).stop().view()

    views = [run_of(*each) for each in enumerate([0] * 6 + [1] * 3)]
    [group], _ = await explain(views[:6], views[6:])
    assert (group.differed, group.step) == ("decision", 1)
    assert all(each in group.title for each in rows or paths)


async def test_a_box_too_many_and_a_wizard_that_is_left_early_are_the_agents():
    def wizard(number, cause):
        pages = [
            page(f"/{each}", each, controls=["input:Gift", "button:Send"]) for each in ("who", "how", "end")
        ]
        run = MadeUpRun(str(number), pages[0], failed=bool(cause))
        if cause == "gift":
            run.act("Check", "Gift")
        run.act("Click", "Send", to=pages[1], posts="/who")
        if cause != "early":
            end = page("/end", "Gifts cannot be sent") if cause else pages[2]
            run.act("Click", "Send", to=end, posts="/how")
        return run.stop().view()

    views = [wizard(*each) for each in enumerate([None] * 6 + ["gift", "early"] * 2)]
    groups, _ = await explain(views[:6], views[6:])
    assert [(each.count, each.differed, each.title) for each in groups] == [
        (2, "decision", 'It chose Check "Gift"'),
        (2, "decision", "It never sent POST /how from /how"),
    ]


async def test_an_id_in_the_prompt_is_no_cause_and_a_missing_button_is_the_pages():
    def run_of(number, tab, *controls):
        call = ModelCall(prompt=Prompt(parts=[PromptPart(name="user", text=f"Book\nTab {tab}", tokens=1)]))
        run = MadeUpRun(str(number), page("/book?list", "Rooms"), failed=len(controls) < 2)
        run.add(w.Follow(url="/book?new"), page("/book?new", "Rooms", controls=controls), calls=[call])
        if len(controls) == 2:
            run.act("Fill", "Name", "Ada").act("Click", "Send", to=page("/done", "Bye"), posts="/book")
        return run.stop().view()

    passed = [run_of(at, tab, "input:Name", "button:Send") for at, tab in enumerate("ABCDEF")]
    (group,), _ = await explain(passed, [run_of(at, tab, "input:Name") for at, tab in enumerate("XXY", 6)])
    assert (group.count, group.title) == (3, 'The page lacked "Send"')


async def test_a_field_that_an_outage_kept_it_from_filling_was_not_left_out():
    form = page("/book", "Book", controls=["input:Name", "button:Send"])
    passed = [MadeUpRun(str(at), form, failed=False).act("Fill", "Name", "Ada") for at in range(6)]
    passed = [each.act("Click", "Send", to=page("/done", "Bye"), posts="/book").view() for each in passed]
    early = MadeUpRun("6", form, failed=True)
    early.act("Click", "Send", to=page("/book", "Down"), posts="/book", http_status=503)
    (group,), _ = await explain(passed, [early.view()])
    assert group.title == "POST /book gave HTTP 503"


async def test_too_few_runs_and_no_difference_are_said():
    (group,), _ = await explained(["full", None, None])
    assert (group.is_sure, group.evidence.endswith("too few runs to be sure")) == (False, True)
    (group,), _ = await explained(["unseen"] * 6 + [None] * 30, seed=3)
    assert (group.count, group.differed) == (6, None)
    assert group.evidence == "nothing that was recorded sets these apart from the 30 that passed"
    groups, _ = await explained(["full", "left out"] * 3)
    assert [(each.count, "no run passed" in each.evidence) for each in groups] == [(3, True)] * 2


@pytest.mark.parametrize(
    ("cause", "words"),
    [("full", "No room is left"), ("left out", 'left out Fill "Town"'), ("wrong list", "Newsletter 2025")],
)
async def test_diff_leads_with_what_matters_and_not_with_a_detour(cause, words):
    for seed in range(8):
        chance = random.Random(seed)
        good, bad = booking(1, None, chance), booking(2, cause, chance)
        found = await main_difference(bad, good)
        assert (found.side, found.cause, words in found.title) == ("A", BLAME[cause], True), (seed, found)
        assert (await w.diff_runs(bad, good)).first_difference <= found.step
