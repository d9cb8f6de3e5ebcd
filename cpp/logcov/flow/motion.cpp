#include "logcov/flow/motion.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/flow/camera.hpp"
#include "logcov/flow/peaks.hpp"

namespace logcov::flow {
namespace {

constexpr float kThesisThreshold = 10;

/// A shift explains a change if it is this fast, in pixels a tick, and leaves this of the error.
constexpr float kSlowest = 0.1f;
constexpr float kExplained = 0.5f;
/// With more changed cells the next level is used, if it has this many pixels.
constexpr std::size_t kMostCells = 150;
constexpr int kSmallestView = 12000;

/// A judgement: a leap changes more pixels than a clock's digits, by more than a codec's noise.
constexpr float kLeastLeap = 12;
constexpr std::size_t kPixelsOfLeap = 100;

void drop_others(const Window& window, int level, std::vector<Place>& cells) {
  const float side = kCell << level;
  const auto others = [&](const Place& cell) {
    return !window.is_the_actors(side * (cell.column + 0.5f), side * (cell.row + 0.5f));
  };
  cells.erase(std::remove_if(cells.begin(), cells.end(), others), cells.end());
}

/// Whether any of the cells, which come row by row, is more than a speck.
bool has_cluster(const std::vector<Place>& cells) {
  auto first = cells.begin();
  for (const Place& cell : cells) {
    while (first->row < cell.row - 1) ++first;
    int near = 0;
    for (auto other = first; other != cells.end() && other->row <= cell.row + 1; ++other)
      near += std::abs(other->column - cell.column) <= 1;
    if (near >= kCluster) return true;
  }
  return false;
}

/// Noise, flicker and a codec's refreshed blocks change pixels too, but no shift accounts for them.
void drop_unexplained(const Plane& from, const Plane& to, const FlowField& flow, float ticks,
                      std::vector<Place>& cells) {
  const auto mismatch = simd::flow_kernels().mismatch;
  const auto explained = [&](int i, int j) {
    const Corner& corner = flow(i, j);
    if (corner.shift.norm() < kSlowest * ticks) return false;
    const int x = kCell * (i - 1), y = kCell * (j - 1);
    return corner.error <
           kExplained * mismatch(from.at(x, y), to.at(x, y), from.stride(), 0, 0).squares;
  };
  const auto unexplained = [&](const Place& cell) {
    const auto [i, j] = cell;
    return !(explained(i, j) || explained(i + 1, j) || explained(i, j + 1) ||
             explained(i + 1, j + 1));
  };
  cells.erase(std::remove_if(cells.begin(), cells.end(), unexplained), cells.end());
}

/// Returns the motion of the pixels in `cells` that change by more than `threshold`.
Motion motion_of(const Plane& from, const Plane& to, const std::vector<Place>& cells,
                 float threshold, float ticks, int level, FlowField flow) {
  std::vector<Pixel> pixels(cells.size() * kCell * kCell);
  Grid<std::uint8_t> counts;
  if (!cells.empty()) counts = {flow.columns(), flow.rows(), flow.first()};
  const int width = from.width(), height = from.height();
  const std::ptrdiff_t stride = from.stride();
  std::size_t count = 0;
  for (const Place& cell : cells) {
    const std::size_t before = count;
    const int left = kCell * cell.column, top = kCell * cell.row;
    const float *a = from.at(left, top), *b = to.at(left, top);
    for (int y = top; y < std::min(top + kCell, height); ++y, a += stride, b += stride) {
      for (int k = 0; k < kCell; ++k) {
        // Always written and sometimes kept: a branch here would be a coin toss.
        const float change = b[k] - a[k];
        pixels[count] = {left + k, y, change};
        count += (std::abs(change) > threshold) & (left + k < width);
      }
    }
    counts(cell.column, cell.row) = static_cast<std::uint8_t>(count - before);
  }
  pixels.resize(count);
  return {ticks, level, std::move(pixels), std::move(counts), std::move(flow), Shift::Zero()};
}

Motion thesis_motion(const Pyramid& from, const Pyramid& to, float ticks, const Window& window) {
  // An edge changes a pixel by its contrast at most, however long it has to pass.
  const float threshold = kThesisThreshold * std::min(ticks, 2.f);
  std::vector<Place> cells = Peaks(from[0], to[0], threshold).cells_above(threshold);
  drop_others(window, 0, cells);
  return motion_of(from[0], to[0], cells, threshold, ticks, 0, estimate_flow(from, to, 0, cells));
}

/// `steady` is `to` without the camera's motion.
Motion extended_motion(const Pyramid& from, const Pyramid& to, const Pyramid& steady, float ticks,
                       const Window& window, bool leaps, Version version, int level = 0) {
  const Plane &a = from[level], &b = steady[level];
  const Peaks peaks(a, b, Peaks::kCalm, &steady == &to ? nullptr : &to[level]);
  const float threshold = std::max(peaks.adaptive_threshold(), leaps ? kLeastLeap : 0);
  std::vector<Place> cells = peaks.cells_above(threshold);
  drop_others(window, level, cells);
  // A large actor is followed at half size: quicker, and more like the same actor further away.
  const bool can_halve = a.width() * a.height() >= 4 * kSmallestView && level + 1 < from.size();
  if (can_halve && cells.size() > kMostCells)
    return extended_motion(from, to, steady, ticks, window, leaps, version, level + 1);

  // Specks alone never count as lasting motion, so they are not worth following.
  if (version != Version::k1 && !leaps && !has_cluster(cells)) cells.clear();
  FlowField flow = estimate_flow(from, steady, level, cells);
  if (!leaps) drop_unexplained(a, b, flow, ticks, cells);
  return motion_of(a, b, cells, threshold, ticks, level, std::move(flow));
}

Motion steadied_motion(const Pyramid& from, const Pyramid& to, float ticks, const Window& window,
                       bool leaps, Version version = Version::k2) {
  const bool may_move = version == Version::k1 || changes_widely(from[0], to[0]);
  const auto camera = may_move ? estimate_camera(from, to) : std::nullopt;
  if (!camera) return extended_motion(from, to, to, ticks, window, leaps, version);
  Motion motion = extended_motion(from, to, Pyramid(stabilise(from[0], to[0], *camera)), ticks,
                                  window, leaps, version);
  motion.pan = camera->pan;
  return motion;
}

}  // namespace

Extent extent_of(const std::vector<Pixel>& pixels) {
  std::int64_t x = 0, y = 0, squares = 0;
  for (const Pixel& pixel : pixels) {
    x += pixel.x;
    y += pixel.y;
    squares += pixel.x * pixel.x + pixel.y * pixel.y;
  }
  const double count = static_cast<double>(pixels.size());
  const Eigen::Vector2d centroid(x / count, y / count);
  // The added 1 is a pixel's own size: a lone pixel has a radius too.
  return {centroid, float(std::sqrt(squares / count - centroid.squaredNorm() + 1))};
}

Pyramid prepare(const ImageView& image, Method method) {
  return Pyramid(method == Method::kExtended ? Plane::blurred(image) : Plane(image));
}

Motion find_motion(const Pyramid& from, const Pyramid& to, float ticks, Method method,
                   const Window& window, Version version) {
  if (method == Method::kThesis) return thesis_motion(from, to, ticks, window);
  return steadied_motion(from, to, ticks, window, false, version);
}

Motion find_leap(const Pyramid& from, const Pyramid& to, float ticks, const Window& window) {
  Motion motion = steadied_motion(from, to, ticks, window, true);
  if (motion.pixels.size() * motion.scale() * motion.scale() < kPixelsOfLeap) motion.pixels.clear();
  return motion;
}

}  // namespace logcov::flow
