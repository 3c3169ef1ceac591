"""Prints the SciPy values that the tests hold us to: python3 reference.py > reference.json"""

import json
from typing import Any

import numpy as np
import scipy
from scipy import stats

rng = np.random.default_rng(0)


def sixths(n: int, p: float) -> Any:
    return rng.binomial(6, p, n) / 6


def wilcoxon(a: Any, b: Any) -> dict[str, Any]:
    d = np.round(a - b, 9)
    nonzero = d[d != 0]
    method: Any = "asymptotic"
    if len(nonzero) <= 50:
        # SciPy's "exact" ignores ties, so tied cases go through every permutation.
        tied = len(set(abs(nonzero))) < len(nonzero)
        method = stats.PermutationMethod(n_resamples=2**20) if tied else "exact"
    return {"a": list(a), "b": list(b), "p": stats.wilcoxon(nonzero, method=method).pvalue}


def binomial(k: int, n: int) -> dict[str, Any]:
    interval = stats.binomtest(k, n).proportion_ci(method="exact")
    return {"a": [1] * k + [0] * (n - k), "low": interval.low, "high": interval.high}


def gaffke(a: Any, floor: float = 0, ceiling: float = 1) -> dict[str, Any]:
    weights = stats.dirichlet(np.ones(len(a) + 1)).rvs(200_000, random_state=rng)
    low = np.quantile(weights @ np.append(a, floor), 0.025)
    high = np.quantile(weights @ np.append(a, ceiling), 0.975)
    return {"a": list(a), "low": low, "high": high}


def difference(d: Any) -> dict[str, Any]:
    out = min(1, 5 / (len(d) - stats.mode(d).count))
    return gaffke(d, d.min() + out * (-1 - d.min()), d.max() + out * (1 - d.max()))


def sign_flip(d: Any) -> dict[str, Any]:
    result = stats.permutation_test(
        (d,), lambda x, axis: x.sum(axis).round(4), permutation_type="samples", n_resamples=200_000, rng=rng
    )
    return {"a": list(d), "p": result.pvalue}


def correlation(a: Any, b: Any) -> dict[str, Any]:
    r = stats.pearsonr(a, b)
    low, high = r.confidence_interval()
    spearman = stats.spearmanr(a, b).statistic
    return {"a": list(a), "b": list(b), "r": r.statistic, "low": low, "high": high, "rho": spearman}


def spread(a: Any) -> dict[str, Any]:
    return {"a": list(a), "b": list(np.quantile(a, [0, 0.25, 0.5, 0.75, 1])), "sd": a.std()}


def uniform(n: int) -> Any:
    return rng.random(n).round(6)


cases = {
    "wilcoxon": [wilcoxon(sixths(n, 0.75), sixths(n, 0.6)) for n in (6, 10, 14, 18, 20, 90, 200)]
    + [wilcoxon(uniform(n), 0.8 * uniform(n)) for n in (2, 5, 20, 50, 51)],
    "binomial": [binomial(k, n) for k, n in ((0, 1), (0, 20), (1, 20), (11, 20), (20, 20), (3, 90))],
    "gaffke": [gaffke(sixths(20, 0.9)), gaffke(sixths(10, 0.5)), gaffke(uniform(30) ** 3)],
    "difference": [difference((sixths(n, 0.8) - sixths(n, 0.6)).round(6)) for n in (20, 60, 320)],
    "correlation": [correlation(a, (a + 2 * sixths(len(a), 0.3)).round(6)) for a in (sixths(20, 0.5), uniform(9))],
    "sign_flip": [sign_flip(sixths(n, 0.75) - sixths(n, 0.65)) for n in (5, 12, 40, 120)],
    "spread": [spread(uniform(n)) for n in (1, 2, 10, 21)],
}
print(json.dumps({"scipy": scipy.__version__, "cases": cases}, separators=(",", ":")))
