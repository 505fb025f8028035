import pytest

from webtools_gui.browser.site.matching import SentFrames, SiteMatcher
from webtools_gui.model.site import SiteExchange

SHOP = "https://shop.test"


def matcher_of(*recorded):
    """Each is a step, a method, a path and what was sent. Its status is its place."""
    exchanges = [
        SiteExchange(step=step, method=method, url=SHOP + path, sent="".join(sent), status=at)
        for at, (step, method, path, *sent) in enumerate(recorded)
    ]
    return SiteMatcher(exchanges, {})


def answers(matcher, *asked):
    found = [matcher.find(method, SHOP + path, "".join(sent), step) for step, method, path, *sent in asked]
    return [each and each.exchange.status for each in found]


def test_an_answer_changes_with_a_write_however_often_it_is_asked_for():
    read, write, later = (1, "GET", "/cart"), (2, "PUT", "/cart", "one"), (2, "GET", "/cart")
    assert answers(matcher_of(read, write, later), read, read, read, write, later, later) == [
        0,
        0,
        0,
        1,
        2,
        2,
    ]


def test_answers_that_were_not_asked_for_before_a_write_are_passed_over():
    read, write = (1, "GET", "/cart"), (5, "PUT", "/cart", "one")
    matcher = matcher_of(read, read, write, (5, "GET", "/cart"))
    assert answers(matcher, read, (2, *write[1:]), (2, "GET", "/cart")) == [0, 2, 3]


def test_a_poll_gets_its_answers_in_order():
    poll = (1, "GET", "/job")
    assert answers(matcher_of(poll, poll), poll, poll, poll) == [0, 1, 1]


@pytest.mark.parametrize(
    ("recorded", "asked", "fits"),
    [
        ("/a?_=1700000000000", "/a?_=1800000000123", True),
        ("/a?r=481", "/a?r=7", True),
        ("/a?x=0.123456789", "/a?x=0.98765432101", True),
        ("/a?at=2026-01-02T03%3A04%3A05Z", "/a?at=2027-02-03T04%3A05%3A06Z", True),
        ("/a?token={{secret:TOKEN}}&page=1", "/a?token=any&page=1", True),
        ("/a?token={{secret:TOKEN}}", "/a?token=any&page=2", False),
        ("/a?id=qWTg5d79l9LGGP9x", "/a?id=MRfacojvXnVoommo", True),
        ("/a?id=V1StGXR8_Z5jdHi6B-myT", "/a?id=Uakgb-J5m9g_0JDMbcJqL", True),
        ("/a?op=getUserOrders", "/a?op=getUserEmails", False),
        ("/a?p=blue-widget-2", "/a?p=blue-widget-3", False),
        ("/a?token={{secret:TOKEN}}&page=1", "/a?token=&page=1", False),
        ("/a?q=shoes", "/a?q=hats", False),
        ("/a?page=1", "/a?page=2", False),
        ("/a?day=2026-03-01", "/a?day=2026-04-01", False),
        ("/items/17", "/items/18", False),
    ],
)
def test_only_what_varies_for_no_reason_may_differ(recorded, asked, fits):
    assert answers(matcher_of((1, "GET", recorded)), (1, "GET", asked)) == [0 if fits else None]


@pytest.mark.parametrize(
    ("one", "other"),
    [("/items/ab12cd34ef", "/items/zz99yy88xx"), ("/watch?v=dQw4w9-gXcQ", "/watch?v=oHg5SJ_RHA0")],
)
def test_an_id_that_the_site_gave_out_names_one_thing(one, other):
    matcher = matcher_of((1, "GET", one))
    matcher.note_answer(f'<a href="{one}"><a href="{other}">')
    assert answers(matcher, (1, "GET", other)) == [None]


def test_jquerys_counter_does_not_choose_the_answer():
    matcher = matcher_of((1, "GET", "/nodes?_=1798697715558"), (1, "GET", "/nodes?_=1798697715563"))
    asked = (1, "GET", "/nodes?_=1798697715563"), (1, "GET", "/nodes?_=1798697715568")
    assert answers(matcher, *asked) == [0, 1]


def test_the_line_between_a_forms_parts_is_no_difference():
    def form(line, name):
        return (
            1,
            "POST",
            "/new",
            f"------WebKitFormBoundary{line}\r\n\r\n{name}\r\n------WebKitFormBoundary{line}--",
        )

    matcher = matcher_of(form("qqWTg5d79l9LGGP9", "Yew"))
    assert answers(matcher, form("MRfacojvXnVoommo", "Oak")) == [None]
    assert not matcher.find("POST", f"{SHOP}/new", form("MRfacojvXnVoommo", "Yew")[-1], 1).is_loose


def test_a_sockets_acknowledgements_may_come_more_often_or_not_at_all():
    recorded = {0: (1, '["ack",1]'), 1: (1, '["add","fern"]'), 3: (2, '["ack",5]'), 4: (2, '["add","oak"]')}
    sent = SentFrames(recorded, SiteMatcher((), {}))
    for text in ('["ack",2]', '["ack",3]'):
        sent.take(text, 1, awaited=0)
    assert [at for at in recorded if sent.has_come(at)] == [0]
    sent.take('["add","fern"]', 1, awaited=1)
    sent.take('["add","oak"]', 2, awaited=3)
    assert ([at for at in recorded if sent.has_come(at)], sent.furthest) == ([0, 1, 4], 4)
