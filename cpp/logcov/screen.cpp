#include "logcov/screen.hpp"

#include <cmath>
#include <cstring>

#include "logcov/simd/product_kernels.hpp"

namespace logcov {
namespace {

using simd::kPanel;

constexpr double kFullLength = 32767;

/// Writes the vector's direction, at full length and in whole numbers. Returns its own length.
double quantise(const double* vector, int length, std::int16_t* entries) {
  const double norm = Eigen::VectorXd::Map(vector, length).norm();
  const double scale =
      norm > 1e-150 ? kFullLength / norm : 0;  // Below that, the squares underflow.
  for (int i = 0; i < length; ++i) {
    // The shift makes every value positive, so that truncating it rounds it.
    entries[i] = static_cast<std::int16_t>(static_cast<int>(scale * vector[i] + 32768.5) - 32768);
  }
  return norm;
}

}  // namespace

Screen::Screen(RowsView vectors, double radius)
    : scales_(Eigen::ArrayXf::Zero((vectors.rows() + kPanel - 1) / kPanel * kPanel)),
      length_(static_cast<int>(vectors.cols())),
      pairs_((length_ + 1) / 2) {
  panels_.resize(stride() * pairs_ * 2 * sizeof(std::int16_t) / sizeof(CacheLine));
  auto* panels = reinterpret_cast<std::int16_t*>(panels_.data());
  std::vector<std::int16_t> entries(2 * pairs_);
  Eigen::RowVectorXd scaled(length_);
  for (Index i = 0; i < vectors.rows(); ++i) {
    scaled = vectors.row(i) * (1 / radius);
    const double norm = quantise(scaled.data(), length_, entries.data());
    scales_[i] = static_cast<float>(norm / (kFullLength * kFullLength));
    std::int16_t* first = panels + 2 * (i / kPanel * kPanel * pairs_ + i % kPanel);
    for (Index j = 0; j < pairs_; ++j) {
      std::memcpy(first + 2 * j * kPanel, &entries[2 * j], 2 * sizeof(std::int16_t));
    }
  }
}

// Each entry is off by a half at most. The margin covers single precision, here and in the callers.
float Screen::tolerance() const {
  const double error = std::sqrt(length_) / 2 / kFullLength;
  return static_cast<float>(error * (2 + error) + 1e-6);
}

void Screen::multiply(const double* queries, int count, float* products) const {
  std::vector<std::int16_t> entries(2 * pairs_ * count);
  for (Index q = 0; q < count; ++q)
    quantise(queries + q * length_, length_, &entries[2 * pairs_ * q]);
  simd::product_kernels().panel_products(reinterpret_cast<const std::int16_t*>(panels_.data()),
                                         scales_.data(), stride(), pairs_, entries.data(), count,
                                         products);
}

}  // namespace logcov
