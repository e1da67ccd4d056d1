import numpy as np
import pytest

from treeviz.analysis.axis import axis_of


def test_whole_numbers_get_half_a_step_at_each_end():
    assert axis_of(np.arange(1.0, 5.0)).position(np.array([1, 2.5, 4])).tolist() == [0.125, 0.5, 0.875]


def test_an_outlier_is_gathered_at_the_end():
    axis = axis_of(np.array([*np.linspace(20.001, 60, 200), 99_999]))
    assert axis.gathers == (False, True) and axis.high <= 60
    assert axis.position(99_999) == 1


def test_a_threshold_stays_on_the_axis():
    assert axis_of(np.array([*np.linspace(20.001, 60, 200), 999]), [500]).high == 500


def test_skewed_money_fills_its_axis():
    money = np.round(np.random.default_rng(0).lognormal(10, 2, 2000))
    lower, median, upper = axis_of(money).position(np.percentile(money, [25, 50, 75]))
    assert median == pytest.approx(0.4, abs=0.2) and upper - lower > 0.15
