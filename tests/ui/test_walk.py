import pytest

from tests.support.walk import Walk


@pytest.mark.timeout(600)
async def test_a_short_random_walk_meets_no_exception_and_no_stuck_state(window, tmp_path):
    async with window() as person:
        walk = Walk(person.context, tmp_path, seed=0)
        failures = await walk.take(150)
    assert not failures, "\n".join(failures)
    assert len(walk.used) > 50
