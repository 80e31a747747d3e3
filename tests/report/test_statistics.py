from itertools import product
from math import isnan, nan

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from benchmarks.significance import clustered_results, real_structures, rejections
from inquiry_eval.report.stats.statistics import (
    clustered_variance,
    degrees_of_freedom,
    difference,
    holm,
    mean_and_sem,
    proportion,
    sign_flip_p,
)


@pytest.fixture(scope="module")
def structures():
    return real_structures()


@pytest.mark.parametrize("solved", [0, 1, 20, 57, 58])
def test_without_clusters_the_interval_is_wilsons_at_the_t_quantile(solved):
    found = proportion([1] * solved + [0] * (58 - solved), range(58))
    # The unbiased variance costs one equation, except where there is no variance.
    size = 58 if solved in (0, 58) else 57
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, 57))
    assert found[1:] == pytest.approx(proportion_confint(size * solved / 58, size, alpha, "wilson"), abs=1e-9)


def test_variance_agrees_with_statsmodels_for_clusters_of_one_size():
    values, groups = np.random.default_rng(0).random(60), np.repeat(np.arange(15), 4)
    fit = sm.OLS(values, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert clustered_variance(values, groups) == pytest.approx(fit.bse[0] ** 2)
    assert degrees_of_freedom(groups) == pytest.approx(14)


def test_uneven_clusters_agree_with_the_matrix_form_of_cr2(structures):
    groups = structures["three"]
    values, size = np.random.default_rng(0).random(len(groups)), len(groups)
    residual_maker, columns = np.eye(size) - 1 / size, []
    for group in np.unique(groups):
        inside = groups == group
        scales, vectors = np.linalg.eigh(residual_maker[np.ix_(inside, inside)])
        columns.append(residual_maker[:, inside] @ (vectors / np.sqrt(scales) @ vectors.T).sum(axis=1) / size)
    matrix = np.array(columns)
    eigenvalues = np.linalg.eigvalsh(matrix @ matrix.T)
    assert clustered_variance(values, groups) == pytest.approx(((matrix @ values) ** 2).sum())
    assert degrees_of_freedom(groups) == pytest.approx(eigenvalues.sum() ** 2 / (eigenvalues**2).sum())


def test_without_clusters_the_difference_is_a_t_interval_on_the_padded_changes():
    changes = [1] * 12 + [-1] * 4 + [0] * 42
    padded = [*changes, 1, -1]
    expected = stats.t.interval(0.95, 57, np.mean(padded), stats.sem(padded))
    assert difference(changes, range(58)) == pytest.approx((8 / 58, *expected))


@pytest.mark.parametrize(("gained", "lost"), [(0, 0), (1, 0), (5, 5), (0, 12), (30, 14), (400, 460)])
def test_without_clusters_the_test_is_mcnemars(gained, lost):
    changes = [1] * gained + [-1] * lost + [0] * 9
    expected = reference_mcnemar([[9, gained], [lost, 9]], exact=True).pvalue
    assert sign_flip_p(changes, range(len(changes))) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_with_clusters_it_counts_every_way_to_flip_them(seed):
    changes, groups = np.random.default_rng(seed).choice([-1, 0, 1, 1], 30), np.arange(30) % 10
    totals = np.array(list(product([-1, 1], repeat=10))) @ np.bincount(groups, changes)
    assert sign_flip_p(changes, groups) == pytest.approx(np.mean(abs(totals) >= abs(changes.sum()) - 1e-9))


@pytest.mark.parametrize("equations", ["core", "three"])
@pytest.mark.parametrize(("correlations", "epochs"), [((0.6, 0.6), 1), ((0.6, 0.001), 1), ((0.6, 0.001), 5)])
def test_with_no_true_difference_it_rejects_at_most_6_percent(structures, equations, correlations, epochs):
    assert 0.02 <= rejections(structures[equations], 0.3, correlations, epochs, runs=1000) <= 0.06


def test_holm_agrees_with_statsmodels():
    values = [0.04, 0.001, 0.03, 0.03, 1.0, 0.2, 0.012]
    assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])


def test_a_missing_value_is_not_zero():
    assert mean_and_sem([1, nan, 0, 0.5]) == pytest.approx((0.5, stats.sem([1, 0, 0.5]), 3))
    assert isnan(mean_and_sem([1]).sem)
    assert isnan(mean_and_sem([nan]).value)


def test_intervals_have_a_width_at_the_extremes(structures):
    groups = structures["three"]
    none, every = proportion(np.zeros(58), groups), proportion(np.ones(58), groups)
    assert (none.value, none.low, every.value, every.high) == (0, 0, 1, 1)
    assert 0.05 < none.high < 0.1
    assert every.low == pytest.approx(1 - none.high)
    same, all_gained = difference(np.zeros(58), groups), difference(np.ones(58), groups)
    assert same.low < -0.04 and same.high > 0.04
    assert all_gained.low < all_gained.value == all_gained.high == 1


def test_one_cluster_says_nothing():
    assert proportion([1, 0, 1, 1], list("aaaa")) == (0.75, 0, 1)
    assert difference([1], ["a"]) == (1, -1, 1)
    assert isnan(proportion([], []).value) and isnan(difference([], []).value)


@pytest.mark.parametrize("equations", ["core", "three"])
@pytest.mark.parametrize(
    ("accuracy", "correlation", "epochs"), [(0.05, 0.001, 1), (0.2, 0.3, 1), (0.5, 0.6, 1), (0.2, 0.3, 5)]
)
def test_a_95_percent_interval_covers_about_95_percent(structures, equations, accuracy, correlation, epochs):
    groups, random, trials, gain = structures[equations], np.random.default_rng(1), 1000, 0.1

    covered = np.zeros(2)
    for _ in range(trials):
        first, second = (
            clustered_results(random, groups, mean, correlation, epochs)
            for mean in (accuracy, accuracy + gain)
        )
        one, change = proportion(first, groups), difference(second - first, groups)
        covered += one.low <= accuracy <= one.high, change.low <= gain <= change.high
    assert all(0.93 <= share <= 0.985 for share in covered / trials)
