#include "logcov/windows/change_finder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "logcov/error.hpp"
#include "logcov/flow/frame_picker.hpp"
#include "logcov/flow/motion.hpp"
#include "logcov/flow/peaks.hpp"

namespace logcov {
namespace {

using flow::kCell;

/// Seconds within which a change goes on. A judgement: over a slow camera's interval, and under a
/// clock's second.
constexpr double kGoesOn = 0.6;
/// The share of the changed cells on each side that may be strays. A judgement.
constexpr float kStrays = 0.04f;

bool is_near(const flow::Grid<char>& cells, flow::Place place) {
  for (int k = 0; k < 9; ++k) {
    if (cells(place.column + k % 3 - 1, place.row + k / 3 - 1)) return true;
  }
  return false;
}

/// Returns the first pixel and the length of the cells that are no strays.
std::pair<float, float> range_of(const std::vector<int>& counts) {
  const float strays = kStrays * std::accumulate(counts.begin(), counts.end(), 0);
  int first = 0, last = static_cast<int>(counts.size()) - 1;
  for (int passed = counts[first]; passed <= strays;) passed += counts[++first];
  for (int passed = counts[last]; passed <= strays;) passed += counts[--last];
  return {float(kCell * first), float(kCell * (last + 1 - first))};
}

}  // namespace

std::optional<Box> ChangeFinder::push(const Frame& frame) {
  const int width = frame.image.width, height = frame.image.height;
  std::vector<flow::Place> cells;
  if (!previous_.empty()) {
    require(width_ == width && height_ == height, "the frames differ in size");
    const flow::Peaks peaks({previous_.data(), width, height, width}, frame.image);
    const float least = flow::FramePicker::kTouchUp;
    cells = peaks.cells_above(std::max(peaks.adaptive_threshold(), least));
  }
  width_ = width, height_ = height;
  previous_.resize(std::size_t(width) * height);
  for (int y = 0; y < height; ++y) std::copy_n(frame.image.row(y), width, &previous_[y * width]);
  if (cells.empty()) return std::nullopt;

  const bool recent = changed_.rows() > 0 && frame.time - changed_at_ <= kGoesOn;
  flow::Grid<char> changed(flow::cells_across(width), flow::cells_across(height));
  std::vector<int> columns(changed.columns()), rows(changed.rows());
  bool goes_on = false;
  for (const flow::Place& cell : cells) {
    changed(cell.column, cell.row) = true;
    if (!recent || !is_near(changed_, cell)) continue;
    ++columns[cell.column];
    ++rows[cell.row];
    goes_on = true;
  }
  changed_ = std::move(changed);
  changed_at_ = frame.time;
  if (!goes_on) return std::nullopt;
  const auto [x, across] = range_of(columns);
  const auto [y, down] = range_of(rows);
  return Box{x, y, across, down};
}

}  // namespace logcov
