"""Intervals and tests. Runs on one document are not independent evidence, so documents are the unit throughout."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist

ALPHA = 0.05
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
Share = tuple[float, float]  # a numerator and its denominator
Interval = tuple[float, float]


def ratio(shares: Sequence[Share]) -> float | None:
    total = sum(denominator for _, denominator in shares)
    return sum(numerator for numerator, _ in shares) / total if total else None


def _variance(by_document: Sequence[Share], value: float) -> float:
    """Of a ratio of sums over clusters, by linearisation."""
    count, total = len(by_document), sum(denominator for _, denominator in by_document)
    residuals = sum((numerator - value * denominator) ** 2 for numerator, denominator in by_document)
    return count / (count - 1) * residuals / total**2 if count > 1 else 0.0


def proportion_interval(by_document: Sequence[Share], value: float, items: float) -> Interval:
    """Wilson's, for `items` distinct things, or for fewer where the things in one document go together."""
    variance = _variance(by_document, value)
    size = min(items, value * (1 - value) / variance) if variance > 1e-15 else items
    centre = value + _Z**2 / (2 * size)
    reach = _Z * math.sqrt(value * (1 - value) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return max((centre - reach) / scale, 0.0), min((centre + reach) / scale, 1.0)


def mean_interval(by_document: Sequence[Share], value: float) -> Interval | None:
    """Student's, for a quantity that can't be negative. Documents that all give the same say nothing of its range."""
    variance = _variance(by_document, value)
    if variance <= 1e-15:
        return None
    reach = t_quantile(len(by_document) - 1) * math.sqrt(variance)
    return max(value - reach, 0.0), value + reach


@cache
def t_quantile(freedom: int) -> float:
    """Two-sided. With t = √freedom · tan θ, the density of θ is proportional to cos θ^(freedom-1)."""

    def area(angle: float) -> float:
        total = math.sin(angle) if freedom % 2 == 0 else angle
        for power in range(2 + (freedom - 1) % 2, freedom, 2):
            total = (math.cos(angle) ** (power - 1) * math.sin(angle) + (power - 1) * total) / power
        return total

    low, high, wanted = 0.0, math.pi / 2, (1 - ALPHA) * area(math.pi / 2)
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if area(middle) < wanted else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _sums_of_draws(values: Sequence[int], count: int) -> dict[int, float]:
    ways = Counter({(0, 0): 1})
    for value in values:
        ways += Counter({(taken + 1, total + value): n for (taken, total), n in ways.items() if taken < count})
    return {total: n / math.comb(len(values), count) for (taken, total), n in ways.items() if taken == count}


def chance_of_increase(cases: Sequence[tuple[Sequence[int], Sequence[int]]]) -> float:
    """How likely the later runs would count this much or more, if each case's earlier and later runs were alike.

    An exact permutation test, in which runs change sides only within their case.
    """
    chances = {0: 1.0}
    for earlier, later in cases:
        combined: defaultdict[int, float] = defaultdict(float)
        for extra, chance in _sums_of_draws([*earlier, *later], len(later)).items():
            for total, so_far in chances.items():
                combined[total + extra] += so_far * chance
        chances = combined
    observed = sum(sum(later) for _, later in cases)
    return min(sum(chance for total, chance in chances.items() if total >= observed), 1.0)


def sign_test(wins: int, losses: int) -> float:
    """How likely a split at least this uneven is between equals."""
    count = wins + losses
    tail: float = sum(math.comb(count, fewer) for fewer in range(min(wins, losses) + 1)) / 2**count
    return min(2 * tail, 1.0)
