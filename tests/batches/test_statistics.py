from pytest import approx

from webtools_gui.batches.statistics import fisher, holm, wilson


def test_wilsons_interval():
    assert wilson(14, 20) == approx((0.481, 0.855), abs=0.001)
    assert (wilson(0, 10), wilson(0, 0)) == (approx((0, 0.278), abs=0.001), (0, 1))


def test_fishers_test_and_holms_correction():
    assert [fisher(3, 4, 1, 4), fisher(1, 10, 11, 14), fisher(5, 10, 5, 10)] == approx(
        [0.4857, 0.00276, 1], rel=0.001
    )
    assert holm([0.04, 0.01, 0.03]) == approx([0.06, 0.03, 0.06])
