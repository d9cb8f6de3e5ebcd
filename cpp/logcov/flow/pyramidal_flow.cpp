#include "logcov/flow/pyramidal_flow.hpp"

#include <algorithm>
#include <utility>

namespace logcov::flow {
namespace {

constexpr int kSweeps = 3;
/// The pull towards the neighbours' mean, over the mean texture of the level's patches.
constexpr float kStiffness = 0.2f;
/// A neighbour's shift is tried if it differs by this, squared, and taken if it cuts the error so.
constexpr float kAlike = 0.5f;
constexpr float kBetter = 0.9f;

/// A corner whose flow is being solved for.
struct Unknown {
  Unknown(const simd::FlowKernels& kernels, const Plane& from, const Plane& to, Place place,
          FlowField& field)
      : patch(kernels, from, to, kCell * place.column, kCell * place.row),
        corner(&field(place.column, place.row)) {}

  Patch patch;
  Corner* corner;
  simd::Mismatch error{};
};

/// Bilinear interpolation: corner (i, j) of a level is corner (2i, 2j) of the level below.
Shift inherit(const FlowField& coarse, Place place) {
  const int left = place.column / 2, right = (place.column + 1) / 2;
  const int top = place.row / 2, bottom = (place.row + 1) / 2;
  return (coarse(left, top).shift + coarse(right, top).shift + coarse(left, bottom).shift +
          coarse(right, bottom).shift) /
         2;
}

/// Takes over a neighbour's shift if it fits better. That carries a match along a thin limb.
void try_shift(const Shift& shift, Unknown& unknown) {
  if ((shift - unknown.corner->shift).squaredNorm() < kAlike) return;
  const simd::Mismatch error = unknown.patch.mismatch(shift);
  if (error.squares >= kBetter * unknown.error.squares) return;
  unknown.corner->shift = shift;
  unknown.error = error;
}

/// `last` has only just been solved for, so it is added last.
Shift mean_of(const Corner& a, const Corner& b, const Corner& c, const Corner& last) {
  // Each corner of a cell has at least two neighbours with weight, and the others' shift is zero.
  const float share = 1 / (a.weight + b.weight + c.weight + last.weight);
  return (a.shift + b.shift + c.shift + last.shift) * share;
}

void measure(std::vector<Unknown>& unknowns, std::ptrdiff_t stride) {
  constexpr std::size_t kLot = 64;
  simd::Match matches[kLot];
  simd::Mismatch errors[kLot];
  for (std::size_t first = 0; first < unknowns.size(); first += kLot) {
    Unknown* const lot = &unknowns[first];
    const int count = static_cast<int>(std::min(kLot, unknowns.size() - first));
    for (int k = 0; k < count; ++k) matches[k] = lot[k].patch.match(lot[k].corner->shift);
    simd::flow_kernels().mismatches(matches, count, stride, errors);
    for (int k = 0; k < count; ++k) lot[k].error = errors[k];
  }
}

/// The rows of corners lie `pitch` apart, and those of pixels `stride`.
void refine(std::vector<Unknown>& unknowns, std::ptrdiff_t pitch, std::ptrdiff_t stride) {
  // The pull between neighbours follows the texture, so that contrast does not matter.
  float texture = 0;
  for (const Unknown& unknown : unknowns) texture += unknown.patch.texture();
  const float stiffness = kStiffness * texture / unknowns.size() + 1;

  const int count = static_cast<int>(unknowns.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    measure(unknowns, stride);
    const int ahead = sweep % 2 == 0 ? 1 : -1;
    for (int k = ahead > 0 ? 0 : count - 1; k >= 0 && k < count; k += ahead) {
      Unknown& unknown = unknowns[k];
      Corner* const corner = unknown.corner;
      const Corner &beside = corner[-ahead], &above = corner[-ahead * pitch];
      if (sweep < kSweeps - 1) {
        try_shift(beside.shift, unknown);
        // Two neighbours with no weight have the same shift.
        if (beside.weight + above.weight > 0) try_shift(above.shift, unknown);
      }
      const Shift mean = mean_of(corner[ahead], corner[ahead * pitch], above, beside);
      corner->error = unknown.error.squares;
      corner->shift = unknown.patch.step(corner->shift, unknown.error, mean, stiffness);
    }
  }
}

}  // namespace

FlowField estimate_flow(const Pyramid& from, const Pyramid& to, int finest,
                        const std::vector<Place>& cells) {
  if (cells.empty()) return {};
  Place low = cells[0], high = low;
  for (const auto& [i, j] : cells) {
    low = {std::min(low.column, i), std::min(low.row, j)};
    high = {std::max(high.column, i), std::max(high.row, j)};
  }
  const simd::FlowKernels& kernels = simd::flow_kernels();
  const int coarsest = from.size() - 1;
  FlowField coarse;
  std::vector<Unknown> unknowns;
  unknowns.reserve(2 * cells.size() + 2);
  // In each row of corners, the columns from `first` up to `second` hold all those in use.
  std::vector<std::pair<int, int>> ranges;
  ranges.reserve(high.row - low.row + 2);
  for (int level = coarsest; level >= finest; --level) {
    const Plane &a = from[level], &b = to[level];
    const auto above = [by = level - finest](Place cell) {
      return Place{cell.column >> by, cell.row >> by};
    };
    const Place first = above(low), last = above(high);
    FlowField field(last.column - first.column + 2, last.row - first.row + 2, first);
    ranges.assign(field.rows(), {last.column, 0});
    for (const Place& cell : cells) {
      const auto [i, j] = above(cell);
      for (const int row : {j, j + 1}) {
        field(i, row).weight = field(i + 1, row).weight = 1;
        auto& [left, right] = ranges[row - first.row];
        left = std::min(left, i), right = std::max(right, i + 2);
      }
    }
    unknowns.clear();
    for (int j = first.row; j <= last.row + 1; ++j) {
      for (auto [i, end] = ranges[j - first.row]; i < end; ++i) {
        if (field(i, j).weight == 0) continue;
        if (level < coarsest) field(i, j).shift = inherit(coarse, {i, j});
        unknowns.emplace_back(kernels, a, b, Place{i, j}, field);
      }
    }
    refine(unknowns, &field(first.column, first.row + 1) - &field(first.column, first.row),
           b.stride());
    coarse = std::move(field);
  }
  return coarse;
}

}  // namespace logcov::flow
