import random
from itertools import combinations, product

import pytest

from grader.evaluation.statistics import chance_of_increase, mean_interval, proportion_interval, sign_test, t_quantile


@pytest.mark.parametrize(
    ("freedom", "tabled"), [(1, 12.706), (2, 4.303), (3, 3.182), (9, 2.262), (30, 2.042), (1000, 1.962)]
)
def test_students_quantiles_are_those_of_the_tables(freedom, tabled):
    assert t_quantile(freedom) == pytest.approx(tabled, abs=5e-4)


def test_a_perfect_result_on_few_documents_is_not_certain():
    assert proportion_interval([(3, 3)] * 10, 1.0, 10) == pytest.approx((0.7225, 1), abs=1e-4)


def test_things_that_go_together_in_a_document_widen_the_interval():
    together = proportion_interval([(10, 10), (0, 10)] * 2, 0.5, 40)
    apart = proportion_interval([(5, 10)] * 4, 0.5, 40)
    assert apart == pytest.approx((0.3520, 0.6480), abs=1e-4)  # Wilson's for 20 of 40
    assert together == pytest.approx((0.1253, 0.8747), abs=1e-4)  # and for 1.5 of 3


def test_the_interval_of_a_mean():
    # The mean is 5 and the standard error 1.291, with 3 degrees of freedom.
    assert mean_interval([(6, 3), (12, 3), (18, 3), (24, 3)], 5) == pytest.approx((0.891, 9.109), abs=1e-3)


def test_the_sign_test():
    assert (sign_test(9, 1), sign_test(0, 6), sign_test(0, 0)) == (22 / 1024, 2 / 64, 1)


@pytest.mark.parametrize("seed", range(5))
def test_the_permutation_test_agrees_with_listing_every_permutation(seed):
    draw = random.Random(seed)
    cases = [([draw.randrange(3) for _ in range(3)], [draw.randrange(4) for _ in range(2)]) for _ in range(4)]
    totals = [sum(map(sum, picks)) for picks in product(*(combinations(a + b, 2) for a, b in cases))]
    observed = sum(sum(later) for _, later in cases)
    assert chance_of_increase(cases) == pytest.approx(sum(total >= observed for total in totals) / len(totals))
