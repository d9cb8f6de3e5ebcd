// The small grey pictures in which the figure is looked for.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>

#include "logcov/actors/pieces.hpp"
#include "logcov/image.hpp"

namespace logcov::figure {

using actors::Point;
/// Whole pixels, unlike a Window's Box.
using Bounds = actors::Box;
using Picture = Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline ImageView view_of(const Picture& picture) {
  return {picture.data(), int(picture.cols()), int(picture.rows()), picture.cols()};
}

/// In bytes, which compilers turn into vector code.
inline std::uint8_t difference(std::uint8_t a, std::uint8_t b) {
  return std::max(a, b) - std::min(a, b);
}

inline Bounds bounds_of(const Picture& picture) {
  return {0, 0, int(picture.cols()), int(picture.rows())};
}

inline int length_of(const Bounds& box) {
  return std::max(box.right - box.left, box.bottom - box.top);
}

inline bool holds(const Bounds& box, int x, int y) {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

/// The pixels between two boxes. It is negative if they overlap.
inline int gap_between(const Bounds& a, const Bounds& b) {
  return std::max({a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom});
}

/// The box with a margin, as far as it lies in the picture.
inline Bounds padded(const Bounds& box, int margin, const Picture& picture) {
  const int width = picture.cols(), height = picture.rows();
  return {std::clamp(box.left - margin, 0, width), std::clamp(box.top - margin, 0, height),
          std::clamp(box.right + margin, 0, width), std::clamp(box.bottom + margin, 0, height)};
}

inline bool reaches_edge(const Bounds& box, const Picture& picture) {
  return !box.left || !box.top || box.right == picture.cols() || box.bottom == picture.rows();
}

template <class Visit>
void each_pixel(const Bounds& box, Visit visit) {
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) visit(x, y);
  }
}

template <class Visit>
void each_pixel(const actors::Piece& piece, Visit visit) {
  for (const actors::Run& run : piece.runs)
    each_pixel({run.left, run.y, run.right, run.y + 1}, visit);
}

template <class Visit>
void each_pixel(const actors::Body& body, Visit visit) {
  for (const actors::Piece* piece : body.pieces) each_pixel(*piece, visit);
}

/// Counts grey levels.
class Histogram {
 public:
  void add(std::uint8_t level) { ++counts_[level], ++total_; }

  int quantile(float share) const {
    int level = 0;
    for (int below = counts_[0]; below < share * total_;) below += counts_[++level];
    return level;
  }

 private:
  int counts_[256] = {}, total_ = 0;
};

}  // namespace logcov::figure
