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

  /// Reads masks, kStreams at a time. Non-zero pixels are foreground. The silhouettes share their
  /// memory, which lasts as long as any of them.
  static void trace(const Frame* masks, std::ptrdiff_t count, Shared* silhouettes);

  simd::Spans spans() const {
    return {store_->spans.data() + first_span_, store_->spans.data() + last_span_, area_};
  }
  std::ptrdiff_t area() const { return area_; }
  /// The bounding box's top left corner and its size, as (x, y). Both are zero if it is empty.
  const Eigen::Array2i& corner() const { return corner_; }
  const Eigen::Array2i& size() const { return size_; }
  /// Zero if it is empty.
  Eigen::Array2d centroid() const;

  /// 64 columns from any x. For any y, bit i of `strip[y]` says whether (x + i, y) is foreground.
  class Strip {
   public:
    Strip(const Silhouette& silhouette, int x);
    Word operator[](int y) const {
      if (y < top_ || y >= bottom_) return 0;
      const int row = (y - top_) * pitch_;
      return (low_ ? low_[row] >> bit_ : 0) | (high_ ? high_[row] << (64 - bit_) : 0);
    }

   private:
    const Word *low_, *high_;  ///< The two columns of words that it straddles, if they exist.
    int top_, bottom_, pitch_, bit_;
  };

 private:
  struct Store {
    std::vector<simd::Span> spans;
    std::vector<Word> bits;
  };

  Silhouette(const simd::Bounding& mask, Store& store);

  const Store* store_;
  std::size_t first_span_, last_span_;
  std::size_t first_word_;  ///< Of the bounding box, in rows of `pitch_` words.
  int pitch_ = 0;
  std::ptrdiff_t area_ = 0;
  Eigen::Array2i corner_{0, 0}, size_{0, 0};
};

}  // namespace logcov
