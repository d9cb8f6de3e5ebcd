"""Writes log_rules.hpp: `python log_rules.py | clang-format > log_rules.hpp`. It needs mpmath.

Each rule interpolates log(x) / (x - 1) by a rational function at Zolotarev's points for its range.
"""

import mpmath as mp

mp.mp.dps = 250  # The moments of points that span seven decades cancel by many digits.

HEADER = """\
// Written by log_rules.py. Quadrature rules for the logarithm, as a sum over nodes (t, u):
//
//     log x = sum of u (x / (x + t) - 1 / (1 + t))
//
// A rule holds for x from 1 / sqrt(spread) to sqrt(spread), with a relative error below 2e-15.
// Each node listed has a partner (1 / t, u).
#pragma once

namespace logcov::simd {

struct LogRule {
  double spread;
  int count;  ///< Even. The nodes past it are (0, 0).
  struct {
    double shift, weight;
  } nodes[16];
};

constexpr LogRule kLogRules[] = {"""


def nodes(spread: mp.mpf, count: int) -> list[tuple[float, float]]:
    """Return the nodes with t > 1, of the rule that has `count` in all."""
    m = 1 - 1 / spread
    steps = [(2 * k + 1) * mp.ellipk(m) / (4 * count) for k in range(2 * count)]
    points = [mp.sqrt(spread) * mp.ellipfun("dn", step, m=m).real ** 2 for step in steps]
    values = [mp.log(x) / (x - 1) for x in points]
    # The poles are the eigenvalues of a pencil of divided differences.
    terms = [
        (x, value / mp.fprod(y - x for y in points if y != x))
        for x, value in zip(points, values, strict=True)
    ]
    moments = [mp.fsum(term * x**power for x, term in terms) for power in range(2 * count)]
    plain, raised = (mp.matrix([moments[i + k :][:count] for i in range(count)]) for k in (0, 1))
    whitener = mp.cholesky(plain) ** -1
    shifts = sorted(-mp.eigsy(whitener * raised * whitener.T, eigvals_only=True))
    fractions = mp.matrix([[t / (1 + t) / (x + t) for t in shifts] for x in points[::2]])
    weights = mp.lu_solve(fractions, values[::2])
    return [(float(t), float(u)) for t, u in zip(shifts, weights, strict=True) if t > 1]


if __name__ == "__main__":
    print(HEADER)
    for decade in range(7):
        rule = nodes(mp.mpf(4 * 10**decade), 8 + 4 * decade)
        listed = ", ".join(f"{{{t}, {u}}}" for t, u in rule)
        print(f"{{4e{decade}, {len(rule)}, {{{listed}}}}},")
    print("};\n\n}  // namespace logcov::simd")
