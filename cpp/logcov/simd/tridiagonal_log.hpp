// The logarithm of a tridiagonal matrix T, and its norm, with no eigenvalues.
//
// A rule of log_rules.hpp writes log T as a sum over the inverses of T + t, and each of those takes
// one product for each entry. Nothing is iterated, so no lane waits for another to converge.
#pragma once

#include "logcov/simd/log_rules.hpp"
#include "logcov/simd/matrix_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA::matrix {

constexpr double kWidestSpread = kLogRules[sizeof kLogRules / sizeof(LogRule) - 1].spread;

/// T = L D L' in each lane. The factors keep small eigenvalues that T's entries would round away.
struct Tridiagonal {
  Doubles* pivots;     ///< D.
  Doubles* couplings;  ///< Entry i joins rows i and i + 1. Entries -1 and d - 1 are zero.
  Doubles* passed;     ///< Its square over the pivot. T's diagonal is pivots[i] + passed[i - 1].
  // What `centre` finds.
  Doubles log_scale;  ///< Of what T was divided by.
  Mask unresolved;
  const LogRule* rules[kWidth];
  int node_count;  ///< Of the longest rule. A shorter one adds exact zeros.
};

/// Bounds the eigenvalues by the largest row sums of T and of its inverse. Then scales them to lie
/// around 1, and picks the shortest rule that covers them. `scratch` has 2 d entries.
inline void centre(Tridiagonal& t, int d, Doubles* scratch) {
  // With negative couplings the inverse has no negative entry, so one solve gives its row sums.
  Doubles *ratios = scratch + d, ratio{}, row_sum{}, largest{}, largest_inverse{};
  Mask positive = Doubles{} == 0;
  for (int i = 0; i < d; ++i) {
    const Doubles reciprocal = 1 / t.pivots[i], below = abs(t.couplings[i]);
    row_sum = 1 + ratio * row_sum;
    scratch[i] = row_sum * reciprocal;
    ratios[i] = ratio = below * reciprocal;
    largest = max(largest, t.pivots[i] + t.passed[i - 1] + abs(t.couplings[i - 1]) + below);
    positive &= t.pivots[i] > 0;
  }
  for (int i = d - 1; i >= 0; --i) {
    row_sum = scratch[i] + ratios[i] * row_sum;
    largest_inverse = max(largest_inverse, row_sum);
  }
  const Doubles spread = largest * largest_inverse, scale = root(largest_inverse / largest);
  const Mask in_range = (largest > 1e-100) & (largest < 1e100);  // The reduction took squares.
  t.unresolved = ~(positive & in_range & (spread <= kWidestSpread));
  for (int i = 0; i < d; ++i) {
    t.pivots[i] *= scale;
    t.couplings[i] *= scale;
    t.passed[i] *= scale;
  }
  t.log_scale = -log(scale);
  t.node_count = 0;
  for (int lane = 0; lane < kWidth; ++lane) {
    t.rules[lane] = kLogRules;
    if (t.unresolved[lane]) continue;
    for (const LogRule& rule : kLogRules) t.rules[lane] += spread[lane] > rule.spread;
    t.node_count = max(t.node_count, t.rules[lane]->count);
  }
}

/// Two nodes of each lane's rule, and then their partners.
struct Nodes {
  Nodes(const Tridiagonal& t, int first) {
    for (int n = 0; n < 2; ++n) {
      Doubles shift{}, weight{};
      for (int lane = 0; lane < kWidth; ++lane) {
        shift[lane] = t.rules[lane]->nodes[first + n].shift;
        weight[lane] = t.rules[lane]->nodes[first + n].weight;
      }
      shifts[n] = max(shift, splat(1.0));
      shifts[n + 2] = 1 / shifts[n];
      weights[n] = weight;
    }
  }

  Doubles shifts[4], weights[2];
};

/// T + t = U D U' for four nodes, by the differential qd recurrence, which subtracts nothing. An
/// entry below the diagonal of its inverse is then a ratio times the entry above it.
class Shifted {
 public:
  /// `rows` has room for 8 d entries.
  Shifted(const Tridiagonal& t, int first, Doubles* rows) : nodes_(t, first), rows_(rows) {
    for (int n = 0; n < 4; ++n) {
      kept_[n] = splat(1.0);
      corner_[n] = Doubles{};
      weights_[n] = -nodes_.weights[n % 2] * nodes_.shifts[n];
    }
  }

  /// Takes the rows from the last to the first.
  void factorise_row(const Tridiagonal& t, int i) {
    const Doubles pivot = t.pivots[i], passed = t.passed[i - 1], above = -t.couplings[i - 1];
    for (int n = 0; n < 4; ++n) {
      const Doubles rest = pivot * kept_[n] + nodes_.shifts[n], reciprocal = 1 / (passed + rest);
      kept_[n] = rest * reciprocal;
      rows_[8 * i + n] = above * reciprocal;
      rows_[8 * i + 4 + n] = weights_[n] * reciprocal;
    }
  }

  /// Adds column j of u t (1 / (1 + t) - (T + t)^-1), from the first column to the last.
  void add_column(int j, int d, Doubles* column) {
    const Doubles *ratios = rows_ + 8 * j, *end = rows_ + 8 * d;
    Doubles entry[4];
    for (int n = 0; n < 4; ++n)
      entry[n] = corner_[n] = ratios[n] * ratios[n] * corner_[n] + ratios[4 + n];
    *column +=
        (nodes_.weights[0] + entry[0] + entry[2]) + (nodes_.weights[1] + entry[1] + entry[3]);
    while ((ratios += 8) != end) {
      for (int n = 0; n < 4; ++n) entry[n] *= ratios[n];
      *++column += (entry[0] + entry[1]) + (entry[2] + entry[3]);
    }
  }

 private:
  Nodes nodes_;
  Doubles weights_[4], kept_[4], corner_[4];
  Doubles* rows_;
};

/// `scratch` has 16 d entries.
inline void write_logarithm(const Tridiagonal& t, int d, Doubles* scratch, Doubles* packed) {
  for (int i = 0, length = packed_length(d); i < length; ++i) packed[i] = Doubles{};
  // The next nodes' divisions run beside these nodes' products.
  Shifted both[2] = {{t, 0, scratch}, {t, 2, scratch + 8 * d}};
  for (int i = d - 1; i >= 0; --i) both[0].factorise_row(t, i);
  for (int block = 1; block <= t.node_count / 2; ++block) {
    const bool more = block < t.node_count / 2;
    Shifted &ready = both[1 - block % 2], &next = both[block % 2];
    if (more) next = Shifted(t, 2 * block, scratch + block % 2 * 8 * d);
    for (int j = 0; j < d; ++j) {
      if (more) next.factorise_row(t, d - 1 - j);
      ready.add_column(j, d, packed + column_start(j, d) + j);
    }
  }
  for (int j = 0; j < d; packed += d - j++) {
    // A row that stands alone needs no rule, so the identity's logarithm is exactly zero.
    const Mask alone = (t.couplings[j - 1] == 0) & (t.couplings[j] == 0);
    if (any(alone)) *packed = alone ? log(t.pivots[j]) : *packed;
    *packed += t.log_scale;
  }
}

inline Doubles power(Doubles x, int exponent) {
  Doubles product = splat(1.0);
  for (; exponent; exponent /= 2, x *= x) {
    if (exponent % 2) product *= x;
  }
  return product;
}

/// The squared norm of the logarithm, with an error of some 1e-16 d however small it is.
///
/// Dividing the rule by x and integrating makes log(x)^2 / 2 the sum, over the pairs of nodes, of
/// u log((x + t) (x + 1 / t) / ((2 + t + 1 / t) x)). Over all eigenvalues, those are determinants.
inline Doubles squared_log_norm(const Tridiagonal& t, int d, Doubles* scratch) {
  Doubles *diagonal = scratch, *squares = scratch + d;
  for (int i = 0; i < d; ++i) {
    diagonal[i] = t.pivots[i] + t.passed[i - 1];
    squares[i] = t.couplings[i - 1] * t.couplings[i - 1];
  }
  constexpr int kRun = 16;  // A product of this many rows cannot overflow.
  constexpr int kMostNodes = sizeof(LogRule::nodes) / sizeof(LogRule::nodes[0]);
  Doubles total{}, carried[2 * kMostNodes], quotients[kMostNodes], weights[kMostNodes];
  for (int begin = 0; begin < d; begin += kRun) {
    const int end = min(d, begin + kRun);
    Doubles determinant = splat(1.0);
    for (int i = begin; i < end; ++i) determinant *= t.pivots[i];
    for (int first = 0; first < t.node_count; first += 2) {
      const Nodes nodes(t, first);
      Doubles minor[4],
          before[4];  // The determinants of the rows so far, with the last and without.
      for (int n = 0; n < 4; ++n) {
        minor[n] = splat(1.0);
        before[n] = begin > 0 ? carried[2 * first + n] : Doubles{};
      }
      for (int i = begin; i < end; ++i) {
        for (int n = 0; n < 4; ++n) {
          const Doubles taken = squares[i] * before[n];
          before[n] = minor[n];
          minor[n] = (diagonal[i] + nodes.shifts[n]) * minor[n] - taken;
        }
      }
      for (int n = 0; end < d && n < 4; ++n) carried[2 * first + n] = before[n] / minor[n];
      for (int n = 0; n < 2; ++n) {
        const Doubles at_one = power(2 + nodes.shifts[n] + nodes.shifts[n + 2], end - begin);
        quotients[first + n] = minor[n] * minor[n + 2] / (at_one * determinant);
        weights[first + n] = nodes.weights[n];
      }
    }
    total += t.log_scale * log(determinant);
    for (int n = 0; n < t.node_count; ++n) total += weights[n] * log(quotients[n]);
  }
  return 2 * total + double(d) * t.log_scale * t.log_scale;
}

}  // namespace logcov::simd::LOGCOV_ISA::matrix
