// Householder reflections H = I - beta v v' of the matrix in each lane. Several columns at a
// time keep the multipliers busy. A vector counts as zero before its entry `top`.
#pragma once

#include "logcov/simd/matrix_lanes.hpp"

namespace logcov::simd::LOGCOV_ISA::matrix {

/// Turns the entries of `v` from `top` on into the reflection that clears all but the first.
/// Returns what the first becomes.
inline Doubles choose_reflection(Doubles* v, int top, int d, Doubles& beta) {
  Doubles square{}, other{};
  int i = top;
  for (; i + 1 < d; i += 2) {
    square += v[i] * v[i];
    other += v[i + 1] * v[i + 1];
  }
  square += i < d ? other + v[i] * v[i] : other;
  const Doubles norm = v[top] < 0 ? -root(square) : root(square);
  v[top] += norm;
  beta = square > 0 ? 1 / (norm * v[top]) : Doubles{};
  return -norm;
}

/// The first half of H A H, for a packed A, from row and column `top` on. Adds A v to `w`, which
/// must start as zeros, and returns v' A v.
inline Doubles prepare_reflection(const Doubles* packed, int top, int d, const Doubles* v,
                                  Doubles* w) {
  Doubles along{};
  in_blocks<4>(top, d, [&](int j, auto width) {
    constexpr int kColumns = decltype(width)::value;
    const Doubles* column[kColumns];
    Doubles vj[kColumns], totals[kColumns];
    for (int b = 0; b < kColumns; ++b) {
      column[b] = packed + column_start(j + b, d);
      vj[b] = v[j + b];
      totals[b] = w[j + b] + column[b][j + b] * vj[b];
    }
#pragma GCC unroll 4
    for (int b = 0; b < kColumns; ++b) {
      for (int r = b + 1; r < kColumns; ++r) {
        totals[b] += column[b][j + r] * vj[r];
        totals[r] += column[b][j + r] * vj[b];
      }
    }
    for (int i = j + kColumns; kColumns == 4 && i < d; ++i) {
      Doubles wi = w[i];
      for (int b = 0; b < kColumns; ++b) {
        totals[b] += column[b][i] * v[i];
        wi += column[b][i] * vj[b];
      }
      w[i] = wi;
    }
    Doubles part{};
    for (int b = 0; b < kColumns; ++b) {
      w[j + b] = totals[b];
      part += totals[b] * vj[b];
    }
    along += part;
  });
  return along;
}

/// The second half, which subtracts v w' + w v' for a corrected w. It leaves zeros in `w`.
inline void finish_reflection(Doubles* packed, int top, int d, const Doubles* v, Doubles beta,
                              Doubles along, Doubles* w) {
  along = along * beta * (beta / 2);
  for (int i = top; i < d; ++i) w[i] = beta * w[i] - along * v[i];
  in_blocks<4>(top, d, [&](int j, auto width) {
    constexpr int kColumns = decltype(width)::value;
    Doubles *column[kColumns], vj[kColumns], wj[kColumns];
    for (int b = 0; b < kColumns; ++b) {
      column[b] = packed + column_start(j + b, d);
      vj[b] = v[j + b];
      wj[b] = w[j + b];
      w[j + b] = Doubles{};
    }
#pragma GCC unroll 4
    for (int b = 0; b < kColumns; ++b) {
      for (int r = b; r < kColumns; ++r) {
        column[b][j + r] = column[b][j + r] - vj[r] * wj[b] - wj[r] * vj[b];
      }
    }
    for (int i = j + kColumns; kColumns == 4 && i < d; ++i) {
      const Doubles vi = v[i], wi = w[i];
      for (int b = 0; b < kColumns; ++b) column[b][i] = column[b][i] - vi * wj[b] - wi * vj[b];
    }
  });
}

/// Finds beta v' times each column from `begin` up to `end`, and hands a few at a time to `use`.
template <class Column, class Use>
inline void multiply_columns(Column column_at, int begin, int end, int top, int d, const Doubles* v,
                             Doubles beta, Use use) {
  in_blocks<6>(begin, end, [&](int j, auto width) {
    constexpr int kColumns = decltype(width)::value;
    Doubles *column[kColumns], along[kColumns] = {};
    for (int b = 0; b < kColumns; ++b) column[b] = column_at(j + b);
    for (int i = top; i < d; ++i) {
      for (int b = 0; b < kColumns; ++b) along[b] += column[b][i] * v[i];
    }
    for (int b = 0; b < kColumns; ++b) along[b] *= beta;
    use(j, width, column, along);
  });
}

/// The rest of H A H: H times the columns before `top`.
inline void reflect_columns(Doubles* packed, int top, int d, const Doubles* v, Doubles beta) {
  multiply_columns([&](int j) { return packed + column_start(j, d); }, 0, top, top, d, v, beta,
                   [&](int, auto width, Doubles** column, const Doubles* along) {
                     for (int i = top; i < d; ++i) {
                       const Doubles vi = v[i];
                       for (int b = 0; b < width; ++b) column[b][i] -= along[b] * vi;
                     }
                   });
}

/// The first half of H G K for a whole matrix G, from row and column `top` on. It finds
/// H G = G - v y', and writes that matrix's row `top`.
inline void prepare_two_reflections(Doubles* columns, int top, int d, const Doubles* v,
                                    Doubles beta, Doubles* y, Doubles* row) {
  multiply_columns([&](int j) { return columns + j * d; }, top, d, top, d, v, beta,
                   [&](int j, auto width, Doubles** column, const Doubles* along) {
                     for (int b = 0; b < width; ++b) {
                       y[j + b] = along[b];
                       row[j + b] = column[b][top] - v[top] * along[b];
                     }
                   });
}

/// The second half, for the rows after `top` and K = I - gamma u u'.
inline void finish_two_reflections(Doubles* columns, int top, int d, const Doubles* v,
                                   const Doubles* y, const Doubles* u, Doubles gamma) {
  Doubles overlap{};
  for (int j = top; j < d; ++j) overlap += y[j] * u[j];
  in_blocks<6>(top + 1, d, [&](int i, auto rows) {
    constexpr int kRows = decltype(rows)::value;
    Doubles z[kRows] = {}, vi[kRows];
    for (int j = top; j < d; ++j) add_multiple(z, columns + j * d + i, u[j]);
    for (int r = 0; r < kRows; ++r) {
      vi[r] = v[i + r];
      z[r] = gamma * (z[r] - vi[r] * overlap);
    }
    for (int j = top; j < d; ++j) {
      Doubles* column = columns + j * d + i;
      const Doubles yj = y[j], uj = u[j];
      for (int r = 0; r < kRows; ++r) column[r] = column[r] - vi[r] * yj - z[r] * uj;
    }
  });
}

}  // namespace logcov::simd::LOGCOV_ISA::matrix
