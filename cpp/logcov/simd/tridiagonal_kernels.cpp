// Reflections make G G' = Q T Q' with a tridiagonal T. Then log(G G') is Q log(T) Q'.
//
// A logarithm reflects G itself, so its error grows only as the root of the eigenvalues' spread. A
// distance reflects G G', which takes a third fewer products, and its error grows as the spread.
#include "logcov/simd/reflections.hpp"
#include "logcov/simd/tridiagonal_log.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using namespace matrix;

/// The matrices that share one vector's lanes.
struct Group {
  int first;
  Doubles* matrix;  ///< Each column ends up holding its reflection.
  Doubles *betas, *w, *u;
  Doubles along, gamma;
  Tridiagonal t;
};

/// The groups take each step in turn, so that one's square root runs while another waits for its
/// own.
struct Groups {
  Groups(const MatrixBatch& batch, int matrix_length) : d(batch.size) {
    Doubles* next = reinterpret_cast<Doubles*>(batch.workspace);
    const auto take = [&](int length) { return (next += length) - length; };
    for (int first = 0; first < batch.count; first += kWidth) {
      Group& g = all[count++];
      g.first = first;
      g.matrix = take(matrix_length);
      g.betas = take(d);
      g.w = take(d);
      g.u = take(d);
      g.t.pivots = take(d);
      g.t.couplings = take(d + 1) + 1;
      g.t.passed = take(d + 1) + 1;
      g.t.couplings[-1] = g.t.couplings[d - 1] = g.t.passed[-1] = g.t.passed[d - 1] = Doubles{};
      for (int i = 0; i < d; ++i) g.w[i] = Doubles{};
    }
    scratch = take(16 * d);
    square = next;
  }

  Group* begin() { return all; }
  Group* end() { return all + count; }

  const int d;
  int count = 0;
  Group all[kMatrixBatch / kWidth];
  Doubles* scratch;
  Doubles* square;  ///< Room for one whole matrix.
};

/// Writes the packed G G'.
void multiply_out(const Doubles* columns, int d, bool is_lower, Doubles* packed) {
  for (int j = 0; j < d; ++j) {
    pause_if_large(d);
    in_blocks<8>(j, d, [&](int i, auto rows) {
      Doubles sums[decltype(rows)::value] = {};
      const Doubles* end = columns + (is_lower ? j + 1 : d) * d;
      for (const Doubles* column = columns; column != end; column += d) {
        add_multiple(sums, column + i, column[j]);
      }
      for (int r = 0; r < rows; ++r) *packed++ = sums[r];
    });
  }
}

/// Finds T from the packed G G'.
void tridiagonalise(Groups& groups) {
  const int d = groups.d;
  for (int k = 0; k < d; ++k) {
    pause_if_large(d);
    const int column = column_start(k, d), top = k + 1;
    for (Group& g : groups) {
      if (k > 0 && top < d) {
        finish_reflection(g.matrix, k, d, g.matrix + column_start(k - 1, d), g.betas[k - 1],
                          g.along, g.w);
      }
      Doubles* v = g.matrix + column;
      g.t.pivots[k] = v[k] - g.t.passed[k - 1];
      if (top == d) continue;
      g.t.couplings[k] = top + 1 < d ? choose_reflection(v, top, d, g.betas[k]) : v[top];
      g.t.passed[k] = g.t.couplings[k] * g.t.couplings[k] / g.t.pivots[k];
    }
    if (top + 1 >= d) continue;
    for (Group& g : groups) g.along = prepare_reflection(g.matrix, top, d, g.matrix + column, g.w);
  }
}

/// Finds T = B B' from the whole G, where B = Q' G P is lower bidiagonal (Golub and Kahan).
void bidiagonalise(Groups& groups, bool is_lower) {
  const int d = groups.d;
  for (Group& g : groups) {
    for (int j = 0; j < d; ++j) g.u[j] = g.matrix[j * d];
    g.t.pivots[0] = is_lower ? g.u[0] : choose_reflection(g.u, 0, d, g.gamma);
  }
  for (int k = 0; k + 1 < d; ++k) {
    pause_if_large(d);
    for (Group& g : groups) {
      Doubles* v = g.matrix + k * d;
      // At first only the columns are mixed, for which the zeros in `w` stand in as v and y.
      if (k > 0 || !is_lower)
        finish_two_reflections(g.matrix, k, d, k ? v - d : g.w, g.w, g.u, g.gamma);
      g.t.passed[k] = choose_reflection(v, k + 1, d, g.betas[k]);
    }
    for (Group& g : groups) {
      prepare_two_reflections(g.matrix, k + 1, d, g.matrix + k * d, g.betas[k], g.w, g.u);
      g.t.pivots[k + 1] = choose_reflection(g.u, k + 1, d, g.gamma);
    }
  }
  for (Group& g : groups) {
    for (int i = 0; i < d; ++i) {  // So far these hold B's entries.
      g.t.couplings[i] = g.t.pivots[i] * g.t.passed[i];
      g.t.pivots[i] *= g.t.pivots[i];
      g.t.passed[i] *= g.t.passed[i];
      g.w[i] = Doubles{};
    }
  }
}

/// Turns the packed log(T) into Q log(T) Q'.
void reflect_back(const Group& g, int d, Doubles* packed) {
  for (int k = d - 2; k >= 0; --k) {
    pause_if_large(d);
    const Doubles* v = g.matrix + k * d;
    const Doubles along = prepare_reflection(packed, k + 1, d, v, g.w);
    reflect_columns(packed, k + 1, d, v, g.betas[k]);
    finish_reflection(packed, k + 1, d, v, g.betas[k], along, g.w);
  }
}

/// Has `solve(group)` write `length` values to `square`, and gives them to the resolved matrices.
template <class Solve>
std::uint32_t solve_each(const MatrixBatch& batch, Groups& groups, int length, Solve solve) {
  std::uint32_t unresolved = 0;
  for (Group& g : groups) centre(g.t, groups.d, groups.scratch);
  for (const Group& g : groups) {
    for (int lane = 0; lane < kWidth; ++lane)
      unresolved |= (g.t.unresolved[lane] & 1) << (g.first + lane);
    if (!any(~g.t.unresolved)) continue;
    solve(g);
    scatter(batch, g.first, groups.square, length, g.t.unresolved);
  }
  return unresolved & ((1 << batch.count) - 1);
}

std::uint32_t logarithms(const MatrixBatch& batch, WhitenerView whitener) {
  const int d = batch.size;
  Groups groups(batch, d * d);
  for (Group& g : groups) {
    gather(batch, g.first, groups.square);
    for (int i = 0; whitener.is_lower && i < d * d; ++i) g.matrix[i] = Doubles{};
    whiten(groups.square, d, whitener, g.matrix);
  }
  bidiagonalise(groups, whitener.is_lower);
  return solve_each(batch, groups, packed_length(d), [&](const Group& g) {
    write_logarithm(g.t, d, groups.scratch, groups.square);
    reflect_back(g, d, groups.square);
  });
}

std::uint32_t log_norms(const MatrixBatch& batch, WhitenerView whitener) {
  const int d = batch.size;
  Groups groups(batch, packed_length(d));
  for (Group& g : groups) {
    gather(batch, g.first, g.matrix);
    whiten(g.matrix, d, whitener, groups.square);
    multiply_out(groups.square, d, whitener.is_lower, g.matrix);
  }
  tridiagonalise(groups);
  return solve_each(batch, groups, 1, [&](const Group& g) {
    Doubles total = squared_log_norm(g.t, d, groups.scratch);
    // A root would magnify the error of a small total, so that is summed again from the entries.
    const Mask small = ~g.t.unresolved & (total < d / 64.0);
    if (any(small)) {
      write_logarithm(g.t, d, groups.scratch, groups.square);
      Doubles squares{};
      const Doubles* entry = groups.square;
      for (int j = 0; j < d; ++j) {
        for (int i = j; i < d; ++i, ++entry) squares += (i == j ? 1.0 : 2.0) * *entry * *entry;
      }
      total = small ? squares : total;
    }
    *groups.square = root(total);
  });
}

}  // namespace

const TridiagonalKernels tridiagonal_kernels{logarithms, log_norms};

}  // namespace logcov::simd::LOGCOV_ISA
