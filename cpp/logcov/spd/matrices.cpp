#include "logcov/spd/matrices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "logcov/error.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace logcov::spd {
namespace {

constexpr double kMaxEntry = 1e150;  // Its square is finite.

constexpr auto kNaturalOrder = [] {
  std::array<int, kMaxSize> order{};
  for (int i = 0; i < kMaxSize; ++i) order[i] = i;
  return order;
}();

std::uint64_t bits_of(double value) {
  std::uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// Allows for a matrix that was computed in single precision, in any units.
bool is_symmetric(RowsView matrix, double noise) {
  double spreads[kMaxSize];
  for (Index i = 0; i < matrix.rows(); ++i) {
    spreads[i] = 1e-3 * std::sqrt(std::abs(matrix(i, i)));
    for (Index j = 0; j < i; ++j) {
      if (!(std::abs(matrix(i, j) - matrix(j, i)) <= spreads[i] * spreads[j] + noise)) return false;
    }
  }
  return true;
}

}  // namespace

Matrices::Matrices(const double* data, Index count, Index size, std::string name)
    : data_(data), count_(count), size_(static_cast<int>(size)), name_(std::move(name)) {
  require(size >= 1 && size <= kMaxSize, "matrices must be from 1x1 to 512x512");
}

void Matrices::pack(Index index, double* packed, const int* order) const {
  const RowsView matrix = (*this)[index];
  if (!order) order = kNaturalOrder.data();
  // The bits of a magnitude are in its order, with NaN last, and integers compare faster.
  std::uint64_t differences = 0, largest = 0;
  for (int i = 0; i < size_; ++i) {
    const double *row = matrix.data() + order[i] * size_, *column = matrix.data() + order[i];
    for (Index j = i, size = size_; j < size; ++j) {
      const double upper = row[order[j]], lower = column[order[j] * size];
      differences |= bits_of(upper) ^ bits_of(lower);
      largest = std::max(largest, bits_of(upper) << 1);
      *packed++ = (upper + lower) / 2;
    }
  }
  if (largest <= bits_of(kMaxEntry) << 1 && (!differences || is_symmetric(matrix, 0))) return;
  if (!matrix.allFinite()) refuse(index, "holds NaN or infinity");
  const double magnitude = matrix.cwiseAbs().maxCoeff();
  if (magnitude > kMaxEntry) refuse(index, "has an entry beyond 1e150");
  if (!is_symmetric(matrix, 1e-14 * magnitude)) refuse(index, "is not symmetric");
}

void Matrices::order_by_variance(Index index, int* order) const {
  const int size = size_;
  // Each key is a variance's leading bits, and then its index, so that no two are equal.
  std::int32_t keys[kMaxSize];
  for (int i = 0; i < size; ++i) {
    const std::uint64_t bits = bits_of((*this)[index](i, i));
    keys[i] = static_cast<std::int32_t>(bits >> 42) * kMaxSize + (kMaxSize - 1 - i);
  }
  for (int i = 0; i < size; ++i) {
    int rank = 0;
    for (int j = 0; j < size; ++j) rank += keys[j] > keys[i];
    order[rank] = i;
  }
}

void Matrices::refuse(Index i, const std::string& cause) const {
  throw Error(name_ + " " + std::to_string(i) + " " + cause);
}

void unpack_symmetric(const double* packed, int size, double* matrix, const int* order) {
  if (!order) order = kNaturalOrder.data();
  for (int i = 0; i < size; ++i) {
    double *row = matrix + order[i] * size, *column = matrix + order[i];
    for (Index j = i; j < size; ++j) row[order[j]] = column[Index{order[j]} * size] = *packed++;
  }
}

Rows unpack_symmetric(const double* packed, int size) {
  Rows matrix(size, size);
  unpack_symmetric(packed, size, matrix.data());
  return matrix;
}

Rows unpack_lower(const double* packed, int size) {
  Rows matrix = Rows::Zero(size, size);
  for (int j = 0; j < size; ++j) {
    for (int i = j; i < size; ++i) matrix(i, j) = *packed++;
  }
  return matrix;
}

void weight_off_diagonal(double* packed, int size) {
  for (int length = size; length > 0; packed += length--) {
    for (int j = 1; j < length; ++j) packed[j] *= std::sqrt(2.0);
  }
}

Rows large_rows(Index count, Index length) {
  Rows rows(count, length);
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kHugePage = 2 << 20;
  const auto first = reinterpret_cast<std::uintptr_t>(rows.data());
  const std::uintptr_t begin = (first + kHugePage - 1) / kHugePage * kHugePage;
  const std::uintptr_t end = (first + rows.size() * sizeof(double)) / kHugePage * kHugePage;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_HUGEPAGE);
#endif
  return rows;
}

Index grain_for(int size) { return size <= 32 ? 64 : size <= 128 ? 16 : 4; }

}  // namespace logcov::spd
