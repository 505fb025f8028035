import re

import pytest

from webtools_gui.matching import volatile


@pytest.mark.parametrize(
    ("text", "ids_and_times_gone", "numbers_gone"),
    [
        ("Order 3f2b8c1e-0000-4000-8000-0123456789AB", "Order #", "Order #"),
        ("Ref AB12CD34 at 9:41 PM", "Ref # at #", "Ref # at #"),
        ("Sent 2026-03-01T10:00:00+01:00, due 2026-03-08", "Sent #, due #", "Sent #, due #"),
        ("2 items, $123456789, on Monday", "2 items, $123456789, on Monday", "# item, $#, on #"),
    ],
)
def test_what_varies_is_taken_out(text, ids_and_times_gone, numbers_gone):
    assert volatile.without_ids_and_times(text) == ids_and_times_gone
    assert volatile.without_numbers(text) == numbers_gone


def test_a_date_alone_is_neither_a_time_nor_an_id():
    varying = re.compile(f"{volatile.LOCAL_PORT}|{volatile.ID}|{volatile.TIME}")
    assert varying.findall("Flights on 2026-03-01, asked at 2026-02-01 08:30 of localhost:8000") == [
        "2026-02-01 08:30",
        "localhost:8000",
    ]
