// Rotates pairs of columns of G until all are orthogonal. They are then the eigenvectors of G G',
// and their squared lengths are its eigenvalues. Rotations act within rows, so scaling the rows
// (the features' units) costs no accuracy (Demmel and Veselić, 1992).
#include "logcov/simd/matrix_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using namespace matrix;

constexpr int kMaxSweeps = 60;
// Both are squares. Past a sweep with no cosine or angle above them, what is left is their product.
constexpr double kSmallCosine = 1e-15;
constexpr double kSmallAngle = 1e-12;

/// Calls `work(size)`. The thesis's two descriptors get code of their own.
template <class Work>
inline void with_size(int size, Work work) {
  if constexpr (kWidth > 1) {
    if (size == 12) return work(Fixed<12>{});
    if (size == 13) return work(Fixed<13>{});
  }
  work(size);
}

template <class Size>
inline Doubles dot(const Doubles* x, const Doubles* y, Size d) {
  Doubles even{}, odd{};
  int i = 0;
  for (; i + 1 < d; i += 2) {
    even += x[i] * y[i];
    odd += x[i + 1] * y[i + 1];
  }
  if (i < d) even += x[i] * y[i];
  return even + odd;
}

template <class Size>
class Jacobi {
 public:
  Jacobi(Size size, const MatrixBatch& batch, int first, WhitenerView whitener)
      : d(size),
        columns(reinterpret_cast<Doubles*>(batch.workspace)),
        packed(columns + d * d),
        lengths(packed + packed_length(d)),
        weights(lengths + d),
        steps(weights + d) {
    gather(batch, first, packed);
    for (int i = 0; i < d * d; ++i) columns[i] = Doubles{};
    whiten(packed, d, whitener, columns);
    normalise();
    Mask active = Doubles{} == 0;
    for (int i = 0; i < kMaxSweeps && any(active); ++i) {
      active = sweep(active);
      apply_weights();
    }
  }

  Doubles log_eigenvalue(int j) const { return log(lengths[j]) + log_scale; }

  const Doubles* packed_logarithm() {
    for (int k = 0; k < d; ++k) weights[k] = log_eigenvalue(k) / lengths[k];
    return weighted_outer_products();
  }

  const Doubles* packed_inverse_root() {
    for (int k = 0; k < d; ++k) weights[k] = 1 / (scale * root(lengths[k]) * lengths[k]);
    return weighted_outer_products();
  }

 private:
  const Doubles* weighted_outer_products() {
    for (int i = 0; i < d; ++i) {
      for (int k = 0; k < i; ++k) {
        const Doubles entry = columns[i * d + k];
        columns[i * d + k] = columns[k * d + i];
        columns[k * d + i] = entry;
      }
    }
    Doubles* entry = packed;
    for (int j = 0; j < d; ++j) {
      for (int k = 0; k < d; ++k) steps[k] = weights[k] * columns[j * d + k];
      for (int i = j; i < d; ++i) *entry++ = dot(steps, columns + i * d, d);
    }
    return packed;
  }

  /// Keeps the fourth powers in `sweep` within range.
  void normalise() {
    for (int i = 0; i < d * d; ++i) scale = max(scale, abs(columns[i]));
    log_scale = 2 * log(scale);
    const Doubles reciprocal = 1 / scale;
    for (int i = 0; i < d * d; ++i) columns[i] *= reciprocal;
    for (int j = 0; j < d; ++j) weights[j] = splat(1.0);
    apply_weights();
  }

  /// Within a sweep, column j stands for sqrt(weights[j]) times itself, which halves the products.
  void apply_weights() {
    for (int j = 0; j < d; ++j) {
      Doubles* column = columns + j * d;
      const Doubles weight = root(weights[j]);
      for (int i = 0; i < d; ++i) column[i] *= weight;
      weights[j] = splat(1.0);
      lengths[j] = dot(column, column, d);
    }
  }

  /// Visits every pair once, in rounds of disjoint pairs whose square roots overlap in time.
  /// Returns the lanes that need another sweep.
  Mask sweep(Mask active) {
    Mask unfinished{};
    for (int round = 1; round <= d; ++round) {
      pause_if_large(d);
      each_pair(round, [&](int p, int q) { steps[p] = dot(columns + p * d, columns + q * d, d); });
      each_pair(round, [&](int p, int q) { unfinished |= choose_rotation(p, q, active); });
      each_pair(round, [&](int p, int q) { rotate(p, q); });
    }
    return unfinished;
  }

  /// The pairs whose sum is `round`, modulo d.
  template <class Work>
  void each_pair(int round, Work work) const {
    for (int p = round == d, q = round - p; p < q; ++p, --q) work(p, q);
    for (int p = round + 1, q = d - 1; p < q; ++p, --q) work(p, q);
  }

  /// Turns the pair's product, in steps[p], into what each column takes of the other.
  Mask choose_rotation(int p, int q, Mask active) {
    const Doubles product = steps[p], gap = lengths[q] - lengths[p];
    const Doubles square = product * product * weights[p] * weights[q];
    const Doubles both = lengths[p] * lengths[q];
    const Mask turns = active & (square > (d * 1e-31) * both);
    const Doubles radius = root(gap * gap + 4 * square), reach = radius + abs(gap);
    const Doubles rate = turns ? (gap < 0 ? splat(-2.0) : splat(2.0)) / reach : Doubles{};
    const Doubles cosine_squared = turns ? reach / (2 * radius) : splat(1.0);
    steps[p] = rate * product * weights[q];
    steps[q] = rate * product * weights[p];
    lengths[p] -= rate * square;
    lengths[q] += rate * square;
    weights[p] *= cosine_squared;
    weights[q] *= cosine_squared;
    return turns & ((square > kSmallCosine * both) | (cosine_squared < 1 - kSmallAngle));
  }

  void rotate(int p, int q) {
    Doubles *x = columns + p * d, *y = columns + q * d;
    const Doubles of_y = steps[p], of_x = steps[q];
    for (int i = 0; i < d; ++i) {
      const Doubles old_x = x[i], old_y = y[i];
      x[i] = old_x - of_y * old_y;
      y[i] = old_y + of_x * old_x;
    }
  }

  const Size d;
  Doubles* const columns;
  Doubles* const packed;
  Doubles* const lengths;  ///< Squared.
  Doubles* const weights;
  Doubles* const steps;
  Doubles scale{};  ///< What G was divided by.
  Doubles log_scale{};
};

void logarithms(const MatrixBatch& batch, WhitenerView whitener) {
  with_size(batch.size, [&](auto d) {
    for (int first = 0; first < batch.count; first += kWidth) {
      Jacobi jacobi(d, batch, first, whitener);
      scatter(batch, first, jacobi.packed_logarithm(), packed_length(d));
    }
  });
}

void log_norms(const MatrixBatch& batch, WhitenerView whitener) {
  for (int first = 0; first < batch.count; first += kWidth) {
    const Jacobi jacobi(batch.size, batch, first, whitener);
    Doubles total{};
    for (int j = 0; j < batch.size; ++j) {
      const Doubles value = jacobi.log_eigenvalue(j);
      total += value * value;
    }
    total = root(total);
    scatter(batch, first, &total, 1);
  }
}

void inverse_roots(const MatrixBatch& batch, WhitenerView whitener) {
  for (int first = 0; first < batch.count; first += kWidth) {
    Jacobi jacobi(batch.size, batch, first, whitener);
    scatter(batch, first, jacobi.packed_inverse_root(), packed_length(batch.size));
  }
}

}  // namespace

const JacobiKernels jacobi_kernels{logarithms, log_norms, inverse_roots};

}  // namespace logcov::simd::LOGCOV_ISA
