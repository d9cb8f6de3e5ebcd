#include "logcov/features/tunnel.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "logcov/simd/tunnel_kernels.hpp"

namespace logcov {
namespace {

using simd::Row;
using std::ptrdiff_t;

/// Values after a slice's own, which the kernels may overwrite.
constexpr ptrdiff_t kSpill = simd::kWidestVector;

/// Sums of products of the packed rows and, after them, of t. Only the lower triangle is kept.
constexpr int kT = Row::kCount;
using Moments = Eigen::Matrix<double, kT + 1, kT + 1, Eigen::RowMajor>;

double product(const Moments& sums, int i, int j) { return sums(std::max(i, j), std::min(i, j)); }

/// Adds `offset` to the x and y of every pixel, on the columns' side of the rows `first` to `last`.
void shift_columns(Moments& sums, const Eigen::Array2d& offset, int first, int last) {
  for (int i = first; i <= last; ++i) {
    sums(i, Row::kX) += offset.x() * sums(i, Row::kOne);
    sums(i, Row::kY) += offset.y() * sums(i, Row::kOne);
  }
}

/// The same, on both sides of the spatial products.
void shift_spatial(Moments& sums, const Eigen::Array2d& offset) {
  const Eigen::RowVector3d plain = sums.col(Row::kOne).head<3>();
  sums.block<2, 3>(Row::kX, Row::kOne) += offset.matrix() * plain;
  shift_columns(sums, offset, Row::kX, Row::kNW);
}

/// Along each run of pixels, the counts backwards are those forwards in reverse. So six products of
/// each backward row follow from the sums of 0, 1, 2 ... and of their squares.
void derive_backward(Moments& sums) {
  constexpr int kAxes[][4] = {{Row::kE, 1, 0, 0},
                              {Row::kN, 0, -1, 0},
                              {Row::kNE, 1, -1, 0},
                              {Row::kSE, 1, 1, 0},
                              {Row::kLater, 0, 0, 1}};
  for (const auto& [forward, dx, dy, dt] : kAxes) {
    const int backward = forward + 1;
    const double sum = sums(forward, Row::kOne), squares = sums(forward, forward);
    const double spread = (squares + sum) / 2;
    sums(backward, Row::kOne) = sum;
    sums(backward, backward) = squares;
    sums(backward, forward) = (squares - sum) / 2;
    sums(backward, Row::kX) = sums(forward, Row::kX) + dx * spread;
    sums(backward, Row::kY) = sums(forward, Row::kY) + dy * spread;
    sums(kT, backward) = sums(kT, forward) + dt * spread;
  }
}

/// Equation 3.1, with the spatial features divided by the root of the pixel count.
Segment to_segment(const Moments& sums, std::int64_t start, int length) {
  constexpr int kOrder[] = {Row::kX,  Row::kY,     kT,           Row::kE,  Row::kW,
                            Row::kN,  Row::kS,     Row::kNE,     Row::kSW, Row::kSE,
                            Row::kNW, Row::kLater, Row::kEarlier};
  const double count = sums(Row::kOne, Row::kOne);
  if (count <= kTooFewPixels) return {start, count, 0, {}, {}};
  const double side = 1 / std::sqrt(count), diagonal = std::sqrt(2.0) * side;
  const double unit[] = {side,     side,     1,        side,     side, side, side,
                         diagonal, diagonal, diagonal, diagonal, 1,    1};
  // In an unchanging tunnel, every pixel lasts through all the other slices.
  const double lasting = sums(Row::kLater, Row::kOne) + sums(Row::kEarlier, Row::kOne);
  Segment segment{start, count, 1 - lasting / (count * (length - 1)),
                  Eigen::VectorXd(kTunnelFeatures),
                  Eigen::MatrixXd(kTunnelFeatures, kTunnelFeatures)};
  // Unrolled, every place in `sums` is a constant.
  Eigen::Map<Eigen::Matrix<double, kTunnelFeatures, kTunnelFeatures>> covariance(
      segment.covariance.data());
#pragma GCC unroll 13
  for (int i = 0; i < kTunnelFeatures; ++i) {
    const double mean = sums(kOrder[i], Row::kOne) / count, scale = unit[i] / (count - 1);
    segment.mean[i] = mean * unit[i];
#pragma GCC unroll 13
    for (int j = 0; j <= i; ++j) {
      const double scatter =
          product(sums, kOrder[i], kOrder[j]) - mean * sums(kOrder[j], Row::kOne);
      covariance(i, j) = covariance(j, i) = scatter * scale * unit[j];
    }
  }
  return segment;
}

/// Counts, for each pixel of each slice in turn, the slices just before it that also hold it.
/// Two canvases, used in turn, cover the whole tunnel, so the work follows the foreground alone.
template <class Count>
class TimeSweep {
 public:
  using Canvas = simd::Canvas<Count>;

  /// It counts up to `length` - 1.
  TimeSweep(const simd::TunnelKernels::Of<Count>& kernels, const std::vector<TunnelSlice>& slices,
            int length)
      : kernels_(kernels), step_(length) {
    Eigen::Array2i low = Eigen::Array2i::Constant(2 * kMaxFrameSide), high = -low;
    for (const auto& [silhouette, offset] : slices) {
      if (silhouette->area() == 0) continue;
      low = low.min(silhouette->corner() + offset);
      high = high.max(silhouette->corner() + offset + silhouette->size());
    }
    const Eigen::Array2i size = (high - low).max(0);
    stride_ = size.x() + 1;
    const ptrdiff_t margin = stride_ + kSpill;
    origin_ = margin - low.y() * stride_ - low.x();
    marks_.resize(2 * (size.y() * stride_ + 2 * margin), Canvas::kLowest);
    current_ = marks_.data();
    before_ = current_ + marks_.size() / 2;
  }

  /// Packs the counts of `slice`, and returns the canvas with it as the current slice.
  Canvas step(const TunnelSlice& slice, Count* counts) {
    raise_floor();
    std::swap(current_, before_);
    const Canvas canvas{current_, origin_ + slice.shift.y() * stride_ + slice.shift.x(), stride_,
                        floor_, step_};
    kernels_.carry(slice.silhouette->spans(), before_, canvas, counts);
    return canvas;
  }

  /// Forgets the slices so far, as an empty one would.
  void restart() { raise_floor(); }

 private:
  using Mark = typename Canvas::Mark;

  void raise_floor() {
    if (floor_ + 2 * step_ - 1 > Canvas::kHighest) {
      const auto floor = static_cast<Mark>(std::exchange(floor_, Canvas::kLowest));
      for (Mark& mark : marks_) mark = std::max(mark, floor) - floor + Canvas::kLowest;
    }
    floor_ += step_;
  }

  const simd::TunnelKernels::Of<Count>& kernels_;
  std::vector<Mark> marks_;
  Mark *current_, *before_;
  ptrdiff_t stride_, origin_;
  int step_, floor_ = Canvas::kLowest;
};

template <class Count>
std::vector<Segment> describe(const simd::TunnelKernels::Of<Count>& kernels,
                              const std::vector<TunnelSlice>& slices, SegmentGrid grid) {
  const int ticks = static_cast<int>(slices.size());
  ptrdiff_t volume = 0, largest_area = 0;
  for (const TunnelSlice& slice : slices) {
    volume += slice.silhouette->area() + kSpill;
    largest_area = std::max(largest_area, slice.silhouette->area());
  }

  TimeSweep<Count> sweep(kernels, slices, grid.length);
  const std::unique_ptr<Count[]> all_later(new Count[volume]);
  Count* later = all_later.get() + volume;
  for (int tick = ticks - 1; tick >= 0; --tick) {
    later -= slices[tick].silhouette->area() + kSpill;
    sweep.step(slices[tick], later);
  }
  sweep.restart();

  // An odd number of cache lines keeps the rows out of each other's cache sets.
  constexpr ptrdiff_t kLine = 64 / sizeof(Count);
  const ptrdiff_t pitch = ((largest_area / kLine + 2) | 1) * kLine;
  const std::unique_ptr<Count[]> storage(new Count[(Row::kLater + 1) * pitch + 2 * kLine]);
  static_assert(simd::kLinePitch >= kMaxFrameSide + 2 * kSpill);
  const std::unique_ptr<Count[]> scratch(new Count[12 * simd::kLinePitch]);
  const auto misalignment = reinterpret_cast<std::uintptr_t>(storage.get()) / sizeof(Count) % kLine;
  const simd::TunnelRows<Count> rows{storage.get() + 2 * kLine - misalignment, pitch};
  std::fill_n(rows.values, pitch, 1);
  Count* const earlier = rows.values + Row::kLater * pitch;

  const int count = (ticks - grid.length) / grid.step + 1;
  const int most_open = (grid.length + grid.step - 1) / grid.step;
  std::vector<Moments> open(most_open, Moments::Zero());
  std::vector<Segment> segments;
  segments.reserve(count);
  Moments sums = Moments::Zero();  // Of one slice.
  const auto table = reinterpret_cast<simd::Sums>(sums.data());
  for (int tick = 0; tick < ticks; ++tick) {
    const Silhouette& silhouette = *slices[tick].silhouette;
    const ptrdiff_t area = silhouette.area();
    const int largest = std::max(silhouette.size().maxCoeff(), grid.length) - 1;
    const Eigen::Array2i corner = silhouette.corner();
    kernels.measure(silhouette.spans(), sweep.step(slices[tick], earlier), corner.x(), corner.y(),
                    scratch.get(), rows);
    const Eigen::Array2d offset = (corner + slices[tick].shift).cast<double>();
    sums(Row::kOne, Row::kOne) = static_cast<double>(area);
    kernels.spatial_products(rows, area, largest, table);
    shift_spatial(sums, offset);

    // Only t, dT+ and dT- depend on which segment the slice is in.
    for (int k = static_cast<int>(segments.size()); k < count && k * grid.step <= tick; ++k) {
      const int before = tick - k * grid.step, after = grid.length - 1 - before;
      kernels.later_products(rows, area, largest, later, after, table);
      kernels.earlier_products(rows, area, largest, earlier, before, table);
      shift_columns(sums, offset, Row::kLater, Row::kLater);
      Moments& total = open[k % most_open];
#pragma GCC unroll 13
      for (int i = 0; i < kT; ++i) {
        for (int j = 0; j <= (i | 1); ++j) total(i, j) += sums(i, j);  // In pairs.
      }
      total.row(kT).head<kT>() += before * sums.col(Row::kOne).head<kT>().transpose();
      total(kT, kT) += before * before * sums(Row::kOne, Row::kOne);
      if (after == 0) {
        derive_backward(total);
        segments.push_back(to_segment(total, k * grid.step, grid.length));
        total.setZero();
      }
    }
    later += area + kSpill;
  }
  return segments;
}

}  // namespace

std::vector<Segment> describe_tunnel(const std::vector<TunnelSlice>& slices, SegmentGrid grid) {
  // Where bytes will do, they take a tenth off the time.
  // A judgement: with longer segments, a canvas of bytes would be lowered every few slices.
  constexpr int kLongestInBytes = 32;
  const auto is_small = [](const TunnelSlice& it) {
    return it.silhouette->size().maxCoeff() <= INT8_MAX + 1;
  };
  const simd::TunnelKernels& kernels = simd::tunnel_kernels();
  return grid.length <= kLongestInBytes && std::all_of(slices.begin(), slices.end(), is_small)
             ? describe(kernels.bytes, slices, grid)
             : describe(kernels.words, slices, grid);
}

}  // namespace logcov
