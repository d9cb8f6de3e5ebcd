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
  Unknown(const simd::FlowKernels& kernels, const Plane& from, const Plane& to, Place corner)
      : place(corner), patch(kernels, from, to, kCell * corner.column, kCell * corner.row) {}

  Place place;
  Patch patch;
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
void try_shift(const Shift& shift, Unknown& unknown, Corner& corner) {
  if ((shift - corner.shift).squaredNorm() < kAlike) return;
  const simd::Mismatch error = unknown.patch.mismatch(shift);
  if (error.squares >= kBetter * unknown.error.squares) return;
  corner.shift = shift;
  unknown.error = error;
}

Shift neighbours_mean(const FlowField& field, Place place) {
  const auto [i, j] = place;
  const Corner &a = field(i - 1, j), &b = field(i + 1, j), &c = field(i, j - 1),
               &d = field(i, j + 1);
  // Each corner of a cell has at least two neighbours with weight, and the others' shift is zero.
  const float share = 1 / (a.weight + b.weight + c.weight + d.weight);
  return (a.shift + b.shift + c.shift + d.shift) * share;
}

void refine(std::vector<Unknown>& unknowns, FlowField& field) {
  // The pull between neighbours follows the texture, so that contrast does not matter.
  float texture = 0;
  for (const Unknown& unknown : unknowns) texture += unknown.patch.texture();
  const float stiffness = kStiffness * texture / unknowns.size() + 1;

  const int count = static_cast<int>(unknowns.size());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (Unknown& unknown : unknowns) {
      unknown.error = unknown.patch.mismatch(field(unknown.place.column, unknown.place.row).shift);
    }
    const int direction = sweep % 2 == 0 ? 1 : -1;
    for (int k = direction > 0 ? 0 : count - 1; k >= 0 && k < count; k += direction) {
      Unknown& unknown = unknowns[k];
      const auto [i, j] = unknown.place;
      Corner& corner = field(i, j);
      if (sweep < kSweeps - 1) {
        try_shift(field(i - direction, j).shift, unknown, corner);
        try_shift(field(i, j - direction).shift, unknown, corner);
      }
      corner.error = unknown.error.squares;
      corner.shift = unknown.patch.step(corner.shift, unknown.error,
                                        neighbours_mean(field, unknown.place), stiffness);
    }
  }
}

}  // namespace

FlowField estimate_flow(const Pyramid& from, const Pyramid& to, int finest,
                        const std::vector<Place>& cells) {
  const simd::FlowKernels& kernels = simd::flow_kernels();
  const int coarsest = cells.empty() ? finest : from.size() - 1;
  FlowField coarse(0, 0);
  std::vector<Unknown> unknowns;
  unknowns.reserve(2 * cells.size());
  for (int level = coarsest; level >= finest; --level) {
    const Plane &a = from[level], &b = to[level];
    FlowField field(cells_across(a.width()) + 1, cells_across(a.height()) + 1);
    // In each row of corners, the columns from `first` up to `second` hold all those in use.
    std::vector<std::pair<int, int>> ranges(field.rows(), {field.columns(), 0});
    for (const Place& cell : cells) {
      const int i = cell.column >> (level - finest), j = cell.row >> (level - finest);
      for (const int row : {j, j + 1}) {
        field(i, row).weight = field(i + 1, row).weight = 1;
        ranges[row] = {std::min(ranges[row].first, i), std::max(ranges[row].second, i + 2)};
      }
    }
    unknowns.clear();
    for (int j = 0; j < field.rows(); ++j) {
      for (int i = ranges[j].first; i < ranges[j].second; ++i) {
        if (field(i, j).weight == 0) continue;
        if (level < coarsest) field(i, j).shift = inherit(coarse, {i, j});
        unknowns.emplace_back(kernels, a, b, Place{i, j});
      }
    }
    if (!unknowns.empty()) refine(unknowns, field);
    coarse = std::move(field);
  }
  return coarse;
}

}  // namespace logcov::flow
