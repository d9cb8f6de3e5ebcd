// Grey images in floating point, and their pyramids.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "logcov/flow/raster.hpp"
#include "logcov/image.hpp"

namespace logcov::flow {

using simd::Sixteenths;

/// A frame is kept in sixteenths of a grey level, which hold its blur exactly and are quick to
/// compare. Its floats are made a tile at a time, by any thread, and only where they are read.
class Plane {
 public:
  /// Each raster comes without its border.
  explicit Plane(Raster<float> floats);
  explicit Plane(Raster<Sixteenths> frame);
  explicit Plane(const ImageView& image);
  /// With a 3x3 binomial blur.
  static Plane blurred(const ImageView& image);

  int width() const { return floats_.width(); }
  int height() const { return floats_.height(); }
  std::ptrdiff_t stride() const { return floats_.stride(); }

  /// The patch from (x, y) on may be read, and one pixel more on each side.
  const float* at(int x, int y) const {
    if (frame_) {
      const int i = tile_of(x - 1), j = tile_of(y - 1);
      if (tile(i, j).load(std::memory_order_acquire) != kReady) make(i, j, i + 2, j + 2);
    }
    return floats_.at(x, y);
  }
  const Raster<float>& whole() const;
  /// There is none if the plane was made of floats.
  const std::optional<Raster<Sixteenths>>& frame() const { return frame_; }

  Plane halved() const;
  /// A copy with `other` laid over it, whose top left corner is at (x, y). Both must be frames.
  Plane overlaid(const Plane& other, int x, int y) const;

 private:
  /// A tile is ready once it is made, and so are the three to its right and below it.
  enum State : std::uint8_t { kUnmade, kMade, kReady };

  static int tile_of(int position) { return std::max(position + kBorder, 0) / simd::kTile; }
  int columns() const { return static_cast<int>(std::size_t(stride()) / simd::kTile); }
  int rows() const { return tile_of(height() + kBorder - 1) + 1; }
  std::atomic<State>& tile(int i, int j) const { return tiles_[j * columns() + i]; }
  /// Makes these tiles, as far as there are any, and so the first of them ready.
  void make(int left, int top, int right, int bottom) const;

  mutable Raster<float> floats_;
  std::optional<Raster<Sixteenths>> frame_;
  mutable std::vector<std::atomic<State>> tiles_;  ///< One more at the end locks the making.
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
    std::mutex lock = {};
  };
  std::unique_ptr<Levels> levels_;
};

}  // namespace logcov::flow
