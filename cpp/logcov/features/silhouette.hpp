// The foreground of one mask, as runs of pixels and as bits.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <vector>

#include "logcov/image.hpp"
#include "logcov/simd/silhouette_kernels.hpp"

namespace logcov {

class Silhouette {
 public:
  using Word = std::uint64_t;
  using Shared = std::shared_ptr<const Silhouette>;
  /// Measured: memory gives four distant streams 1.6 times as fast as one, prefetched or not.
  static constexpr int kStreams = 4;

  Silhouette() = default;
  /// Non-zero pixels are foreground.
  explicit Silhouette(const ImageView& mask);
  /// The same for many masks, kStreams at a time.
  static void trace(const Frame* masks, std::ptrdiff_t count, Shared* silhouettes);

  simd::Spans spans() const { return {spans_.data(), spans_.data() + spans_.size(), area_}; }
  std::ptrdiff_t area() const { return area_; }
  /// The bounding box's top left corner and its size, as (x, y). Both are zero if it is empty.
  const Eigen::Array2i& corner() const { return corner_; }
  const Eigen::Array2i& size() const { return size_; }
  /// Zero if it is empty.
  Eigen::Array2d centroid() const;

  /// Bit i says whether the pixel (x + i, y) is foreground. Any x and y will do.
  Word bits(int x, int y) const {
    const int row = y - corner_.y(), column = x - corner_.x(), k = column >> 6;
    if (row < 0 || row >= size_.y()) return 0;
    const auto word = [&](int i) { return i >= 0 && i < pitch_ ? bits_[row * pitch_ + i] : 0; };
    return from_bit(word(k), word(k + 1), column & 63);
  }

 private:
  static Word from_bit(Word low, Word high, int bit) {
    return low >> bit | high << 1 << (63 - bit);
  }
  void read(const simd::Packing& mask);

  std::vector<simd::Span> spans_;
  std::vector<Word> bits_;  ///< Of the bounding box, in rows of `pitch_` words.
  int pitch_ = 0;
  std::ptrdiff_t area_ = 0;
  Eigen::Array2i corner_{0, 0}, size_{0, 0};
};

}  // namespace logcov
