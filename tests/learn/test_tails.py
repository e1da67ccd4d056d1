"""The tails of the chi-square and F distributions, against SciPy and against closed forms."""

import numpy as np
import pytest
from scipy import special, stats

from treeviz.learn.tails import log_chi_square, log_f


@pytest.mark.parametrize("df", [1, 2, 3, 4, 7, 30, 501, 20_000])
def test_chi_square(df):
    x = np.concatenate([np.geomspace(1e-9, 1200, 80), df + np.linspace(-0.9, 9, 40) * df**0.5])
    assert np.exp(log_chi_square(x, np.full(len(x), df))) == pytest.approx(stats.chi2.sf(x, df), rel=1e-9, abs=0)


@pytest.mark.parametrize("df", [1, 2, 9, 300])
@pytest.mark.parametrize("residual", [0.5, 1, 12.3, 998, 200_000])
def test_f(df, residual):
    x = np.concatenate([np.geomspace(1e-6, 3, 60), np.linspace(0.5, 4, 60)])
    found = log_f(x, np.full(len(x), df), np.full(len(x), float(residual)))
    assert np.exp(found) == pytest.approx(stats.f.sf(x, df, residual), rel=1e-8, abs=0)


def test_tails_too_thin_for_a_float():
    x = np.array([1249.0, 1251.0, 1e4, 1e7])
    assert log_chi_square(x, np.ones(4)) == pytest.approx(np.log(2) + special.log_ndtr(-np.sqrt(x)), rel=1e-13)
    assert log_chi_square(x, np.full(4, 4)) == pytest.approx(np.log1p(x / 2) - x / 2, rel=1e-13)
    assert log_f(x, np.full(4, 2), np.full(4, 5e4)) == pytest.approx(-2.5e4 * np.log1p(x / 2.5e4), rel=1e-11)


def test_no_evidence_is_a_p_value_of_one():
    assert not log_chi_square(np.array([0.0, 3.0]), np.array([2, 0])).any()
    assert not log_f(np.array([0.0, 3.0, 3.0]), np.array([1, 0, 1]), np.array([5.0, 5.0, 0.0])).any()
