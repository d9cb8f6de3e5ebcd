// Grey images in floating point, and their pyramids.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "logcov/image.hpp"

namespace logcov::flow {

/// An image with a border that repeats its edge, so that patches need no bounds checks.
/// Rows are aligned and padded to whole patches, so that a row's loop has no odd end.
class Plane {
 public:
  static constexpr int kBorder = 8;

  /// The pixels are not set: write them, then call `fill_border`.
  Plane(int width, int height);
  explicit Plane(const ImageView& image);
  /// With a 3x3 binomial blur.
  static Plane blurred(const ImageView& image);

  int width() const { return width_; }
  int height() const { return height_; }
  std::ptrdiff_t stride() const { return stride_; }
  float* at(int x, int y) { return origin_ + y * stride_ + x; }
  const float* at(int x, int y) const { return origin_ + y * stride_ + x; }

  void fill_border();
  Plane halved() const;
  /// A copy with `other` laid over it, whose top left corner is at (x, y).
  Plane overlaid(const Plane& other, int x, int y) const;

 private:
  int width_;
  int height_;
  std::ptrdiff_t stride_;
  std::unique_ptr<float[]> storage_;
  float* origin_;
};

/// An image, then its halves down to a few patches across. The halves are made when they are first
/// asked for, by any thread: where nothing moves, they never are.
class Pyramid {
 public:
  Pyramid() = default;
  explicit Pyramid(Plane base);

  int size() const { return levels_->count; }
  const Plane& operator[](int level) const;

 private:
  struct Levels {
    Plane base;
    int count = 1;
    std::vector<Plane> halves = {};
    std::once_flag made = {};
  };
  std::unique_ptr<Levels> levels_;
};

}  // namespace logcov::flow
