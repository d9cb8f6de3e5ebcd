#include "logcov/figure/ghosts.hpp"

namespace logcov::figure {
namespace {

// Judgements, tried on a fall in a cluttered room.
/// A pixel's surroundings reach so many rows up and down, and so far beyond the piece's sides.
constexpr int kRows = 4, kColumns = 14;
constexpr int kLevelsInABin = 16, kBins = 256 / kLevelsInABin;
/// A pixel votes from -1 to 1. It is a ghost's if the mean vote within reach is below this.
constexpr float kGhostly = -0.25f;
constexpr int kReach = 4;

/// The grey levels of the unchanged pixels around a row of a box.
class Surroundings {
 public:
  Surroundings(const Bounds& box, const Picture& scene, const Picture& signs)
      : zone_(padded(box, kColumns, scene)),
        sums_(Eigen::ArrayXXi::Zero(kBins + 2, zone_.bottom - zone_.top + 1)) {
    for (int y = zone_.top, row = 1; y < zone_.bottom; ++y, ++row) {
      sums_.col(row) = sums_.col(row - 1);
      for (int x = zone_.left; x < zone_.right; ++x)
        sums_(1 + scene(y, x) / kLevelsInABin, row) += !signs(y, x);
    }
  }

  float likeness(int y, int level) const {
    const int top = std::max(y - kRows, zone_.top) - zone_.top;
    const int bottom = std::min(y + kRows + 1, zone_.bottom) - zone_.top;
    const auto count = [&](int bin) { return sums_(bin, bottom) - sums_(bin, top); };
    const int bin = 1 + level / kLevelsInABin;
    return count(bin - 1) + 2 * count(bin) + count(bin + 1) + kColumns;
  }

 private:
  Bounds zone_;
  Eigen::ArrayXXi sums_;  ///< For each bin, over the rows so far.
};

}  // namespace

void Outline::add(const actors::Piece& piece, const Picture& picture, const Picture& scene,
                  const Picture& signs) {
  const Bounds view = bounds_of(picture);
  const auto cross = [&](int x, int y, int u, int v) {
    if (!holds(view, x + 2 * u, y + 2 * v) || signs(y + v, x + u)) return;
    const auto step = [&](const Picture& in) {
      return difference(in(y, x), in(y + 2 * v, x + 2 * u));
    };
    const float now = step(picture), then = step(scene);
    ++length, evidence += (now - then) / (std::max(now, then) + 1);
  };
  for (const actors::Run& run : piece.runs) {
    cross(run.left, run.y, -1, 0), cross(run.right - 1, run.y, 1, 0);
    for (int x = run.left; x < run.right; ++x) cross(x, run.y, 0, -1), cross(x, run.y, 0, 1);
  }
}

Outline outline_of(const actors::Body& body, const Picture& picture, const Picture& scene,
                   const Picture& signs) {
  Outline outline;
  for (const actors::Piece* piece : body.pieces) outline.add(*piece, picture, scene, signs);
  return outline;
}

std::vector<actors::Run> ghosts_in(const actors::Piece& piece, const Picture& picture,
                                   const Picture& scene, const Picture& signs) {
  const Bounds& box = piece.box;
  const Surroundings around(box, scene, signs);
  constexpr int kSide = 2 * kReach + 1;
  Eigen::ArrayXXi sums =
      Eigen::ArrayXXi::Zero(box.right - box.left + kSide, box.bottom - box.top + kSide);
  each_pixel(piece, [&](int x, int y) {
    const float now = around.likeness(y, picture(y, x)), then = around.likeness(y, scene(y, x));
    sums(x - box.left + kReach + 1, y - box.top + kReach + 1) =
        256 * ((then - now) / (then + now) - kGhostly);
  });
  for (int y = 1; y < sums.cols(); ++y) {
    for (int x = 1, row = 0; x < sums.rows(); ++x)
      sums(x, y) = (row += sums(x, y)) + sums(x, y - 1);
  }
  std::vector<actors::Run> found;
  each_pixel(piece, [&](int x, int y) {
    const int u = x - box.left, v = y - box.top;
    if (sums(u + kSide, v + kSide) + sums(u, v) < sums(u + kSide, v) + sums(u, v + kSide))
      found.push_back({y, x, x + 1});
  });
  return found;
}

}  // namespace logcov::figure
