"""The formulas against scipy and statsmodels, and the simulation at a size that is quick."""

from dataclasses import replace
from math import comb
from random import Random

import numpy
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from anek.analysis.analyse import analyse
from anek.analysis.statistics.paired import bootstrap_win_rate, paired_difference
from anek.analysis.statistics.proportions import fisher, pass_k, sign_test, wilson
from anek.analysis.statistics.student import t_critical
from benchmarks.false_alarms import LEAST_POWER, MOST_FALSE_ALARMS, TESTS, alarm_rate
from tests.support.runs import make_run


def ends(interval):
    return interval.low, interval.high


@pytest.mark.parametrize(("passes", "total"), [(0, 1), (1, 1), (2, 3), (0, 50), (9, 10), (77, 999)])
def test_wilson(passes, total):
    expected = proportion_confint(passes, total, method="wilson")
    assert ends(wilson(passes, total)) == pytest.approx(expected)


@pytest.mark.parametrize(("passes", "total"), [(0, 3), (2, 3), (5, 5), (17, 40)])
def test_pass_k(passes, total):
    expected = [comb(passes, k) / comb(total, k) for k in range(1, total + 1)]
    assert pass_k(passes, total) == pytest.approx(expected)


def test_fisher():
    random = Random(0)
    for _ in range(50):
        n, m = random.randint(1, 40), random.randint(1, 400)
        a, b = random.randint(0, n), random.randint(0, m)
        expected = stats.fisher_exact([[a, n - a], [b, m - b]], alternative="greater").pvalue
        assert fisher(a, n, b, m) == pytest.approx(expected)


@pytest.mark.parametrize(("losses", "wins"), [(1, 0), (0, 4), (14, 3), (2600, 2400)])
def test_sign_test(losses, wins):
    expected = stats.binomtest(losses, losses + wins, alternative="greater").pvalue
    assert sign_test(losses, wins) == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [0.05, 0.0125, 0.0001])
def test_t(alpha):
    for degrees in (1, 2, 3, 4, 11, 40, 199, 200, 201, 10_000):
        assert t_critical(alpha, degrees) == pytest.approx(stats.t.isf(alpha / 2, degrees))


@pytest.mark.parametrize("tests", [1, 4])
def test_the_gap_is_a_t_interval_with_two_made_up_scenarios(tests):
    random = Random(1)
    pairs = [(random.randint(1, 3) / 3, random.randint(0, 3) / 3) for _ in range(25)]
    differences = [value - reference for reference, value in pairs]
    weighted = DescrStatsW([*differences, -1, 0, 1], weights=[1] * 25 + [0.5, 1, 0.5])
    found = paired_difference("p", pairs, tests=tests)
    assert found.difference == pytest.approx(numpy.mean(differences))
    assert ends(found.interval) == pytest.approx(weighted.tconfint_mean(alpha=0.05 / tests))


def test_scenarios_that_all_agree_still_leave_doubt():
    assert paired_difference("p", [(1, 0)] * 3).finding == "no_difference"
    assert paired_difference("p", [(1, 0)] * 10).finding == "worse"
    assert paired_difference("p", [(1, 1)] * 10).interval.low < -0.15
    assert bootstrap_win_rate([1] * 3).low < 0.5 < bootstrap_win_rate([1] * 10).low


def test_the_bootstrap_agrees_with_scipy_once_there_are_many_scenarios():
    shares = numpy.random.default_rng(2).integers(1, 7, 400) / 6
    expected = stats.bootstrap((shares,), numpy.mean, method="percentile", rng=0)
    found = bootstrap_win_rate(shares.tolist())
    assert ends(found) == pytest.approx(tuple(expected.confidence_interval), abs=0.003)


def test_a_pass_rate_s_interval_is_widened_by_the_clustered_error():
    results = analyse(make_run(30, repeat=3, seed=3))
    passed = numpy.array([trial.status == "passed" for trial in results.trials], dtype=float)
    _, groups = numpy.unique([trial.scenario_id for trial in results.trials], return_inverse=True)
    fit = OLS(passed, numpy.ones(len(passed))).fit(cov_type="cluster", cov_kwds={"groups": groups})
    size = passed.var() / fit.bse[0] ** 2
    assert size < len(passed) / 2
    expected = proportion_confint(passed.mean() * size, size, method="wilson")
    assert ends(results.agents[0].rate.interval) == pytest.approx(expected)


def test_scores_and_latency_agree_with_numpy():
    results = analyse(make_run(scores=True, repeat=3))
    (agent,) = results.agents
    by_trial = [
        numpy.mean([score.value for score in trial.scores if score.metric == "helpfulness"])
        for trial in results.trials
        if trial.scores
    ]
    row = next(row for row in agent.scores if row.name == "helpfulness")
    assert (row.mean, row.deviation) == pytest.approx((numpy.mean(by_trial), stats.tstd(by_trial)))
    assert row.share == pytest.approx((row.mean - 1) / 4)
    times = [turn.latency_ms for trial in results.trials for turn in trial.turns if turn.complete]
    expected = numpy.percentile(times, [50, 95])
    assert [agent.latency.p50_ms, agent.latency.p95_ms] == pytest.approx(expected)


@pytest.mark.parametrize("test", TESTS)
def test_false_alarms_are_rare(test):
    worlds = [
        replace(TESTS[test], scenarios=size, repeats=repeats, knack=1)
        for size, repeats in ((10, 1), (10, 3), (20, 1), (20, 3), (100, 1))
    ]
    assert numpy.mean([alarm_rate(world, runs=80) for world in worlds]) <= MOST_FALSE_ALARMS


@pytest.mark.parametrize("test", TESTS)
def test_a_twenty_point_drop_is_found(test):
    world = replace(TESTS[test], scenarios=40, pass_rate=0.9, drop=0.2)
    assert alarm_rate(world, runs=80) >= LEAST_POWER
