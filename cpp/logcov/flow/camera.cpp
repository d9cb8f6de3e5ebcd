#include "logcov/flow/camera.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "logcov/flow/grid.hpp"

namespace logcov::flow {
namespace {

constexpr int kSweeps = 2;
constexpr int kProbesAcross = 8;
/// A patch whose squared gradient averages less than this says nothing about the camera.
constexpr float kLeastTexture = 0.25f * kPatch * kPatch;
/// How many probes must agree, to how many pixels, and over what share of the view.
constexpr int kQuorum = kProbesAcross * kProbesAcross / 4;
constexpr float kAgreement = 0.5f;
constexpr float kLeastWidth = 0.7f;
constexpr float kLeastArea = 0.3f;
/// Less than this many pixels, anywhere in the view, is a still camera.
constexpr float kStill = 0.04f;
/// A judgement: 0.1 grey levels, as if one pixel in 14 had changed by one level before the blur.
constexpr float kUnchanged = 0.01f * kPatch * kPatch;

constexpr int kProbes = kProbesAcross * kProbesAcross;
using Column = Eigen::Array<float, kProbes, 1>;

/// Each probe's offset (x, y) from the view's centre, and its shift (u, v).
struct Probes {
  int count;  ///< The rest of each column is unused.
  Column x = Column::Zero(), y = x, u = x, v = x;

  /// How far each shift is from the camera's, across and down.
  std::pair<Column, Column> misses(const CameraMotion& camera) const {
    return {u - (camera.pan.x() + camera.zoom * x - camera.roll * y),
            v - (camera.pan.y() + camera.zoom * y + camera.roll * x)};
  }
};

Shift centre_of(const Plane& plane) { return Shift(plane.width(), plane.height()) / 2; }

/// The pixel after the middle of the k-th probe.
Place place_of(int k, const Plane& plane) {
  const auto position = [](int index, int size) {
    return kCell + (2 * index + 1) * (size - kPatch) / (2 * kProbesAcross);
  };
  return {position(k % kProbesAcross, plane.width()), position(k / kProbesAcross, plane.height())};
}

/// Tracks a lattice of patches, each from where `guess` puts it. Returns none if too few have
/// texture.
std::optional<Probes> track_probes(const Plane& from, const Plane& to, const CameraMotion& guess) {
  const simd::FlowKernels& kernels = simd::flow_kernels();
  std::vector<Patch> patches;
  patches.reserve(kProbes);
  for (int k = 0; k < kProbes; ++k) {
    const auto [x, y] = place_of(k, from);
    patches.emplace_back(kernels, from, to, x, y);
  }
  const auto is_plain = [](const Patch& patch) { return patch.texture() < kLeastTexture; };
  patches.erase(std::remove_if(patches.begin(), patches.end(), is_plain), patches.end());
  const int count = static_cast<int>(patches.size());
  if (count < kQuorum) return std::nullopt;

  Probes probes{count};
  const auto set_shift = [&](int k, const Shift& shift) {
    probes.u[k] = shift.x();
    probes.v[k] = shift.y();
  };
  for (int k = 0; k < count; ++k) {
    const Shift offset = patches[k].corner() - centre_of(from);
    probes.x[k] = offset.x();
    probes.y[k] = offset.y();
    set_shift(k, guess.at(offset));
  }
  // Measuring and stepping are loops of their own, so that no patch waits for the one before.
  simd::Match matches[kProbes];
  simd::Mismatch errors[kProbes];
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (int k = 0; k < count; ++k) matches[k] = patches[k].match({probes.u[k], probes.v[k]});
    kernels.mismatches(matches, count, to.stride(), errors);
    for (int k = 0; k < count; ++k) {
      const Shift shift(probes.u[k], probes.v[k]);
      set_shift(k, patches[k].step(shift, errors[k], shift, patches[k].texture() / 50));
    }
  }
  return probes;
}

/// Narrows two bounds by counting, which vectorises as sorting does not.
float median(const Column& values, int count) {
  float low = -HUGE_VALF, high = HUGE_VALF;
  for (const float value : values.head(count)) {
    if (std::min(value - low, high - value) <= 0) continue;
    int below = 0;
    for (int k = 0; k < count; ++k) below += values[k] < value;
    (below > count / 2 ? high : low) = value;
  }
  return low;
}

/// Starts from the median pan, and refits with ever less weight on the probes that disagree.
CameraMotion fit(const Probes& probes, CameraMotion camera) {
  const auto& [count, x, y, u, v] = probes;
  const auto [across, down] = probes.misses(camera);
  camera.pan += Shift(median(across, count), median(down, count));
  const Column far = x * x + y * y, outward = x * u + y * v, around = x * v - y * u;
  for (const float tolerance : {0.4f, 0.2f, 0.1f, 0.1f}) {
    const auto [du, dv] = probes.misses(camera);
    Column weight = (1 + (du * du + dv * dv) / (tolerance * tolerance)).square().inverse();
    weight.tail(kProbes - count) = 0;
    const auto mean = [&, total = weight.sum()](const Column& of) {
      return (weight * of).sum() / total;
    };
    const Shift offset(mean(x), mean(y)), shift(mean(u), mean(v));
    // The added patch of spread keeps the fit finite when a single probe has all the weight.
    const float spread = mean(far) - offset.squaredNorm() + kPatch;
    camera.zoom = (mean(outward) - offset.dot(shift)) / spread;
    camera.roll = (mean(around) - (offset.x() * shift.y() - offset.y() * shift.x())) / spread;
    camera.pan += shift - camera.at(offset);
  }
  return camera;
}

/// Enough probes agree, across enough of the view. On a plain background the actor has the only
/// texture, and its probes agree too, but they lie together.
bool is_the_scene(const Probes& probes, const CameraMotion& camera, const Shift& centre) {
  const auto [du, dv] = probes.misses(camera);
  int count = 0;
  Shift low = centre, high = -centre;
  for (int k = 0; k < probes.count; ++k) {
    if (!(Shift(du[k], dv[k]).squaredNorm() < kAgreement * kAgreement)) continue;
    const Shift offset(probes.x[k], probes.y[k]);
    ++count;
    low = low.cwiseMin(offset);
    high = high.cwiseMax(offset);
  }
  const Shift span = (high - low).cwiseQuotient(2 * centre - Shift::Constant(kPatch));
  return count >= kQuorum && span.x() > kLeastWidth && span.prod() > kLeastArea;
}

}  // namespace

bool changes_widely(const Plane& from, const Plane& to) {
  const std::ptrdiff_t stride = from.stride();
  const auto squares = [stride, kernel = simd::flow_kernels().patch_squares](auto* a, auto* b) {
    return kernel(a, b, stride) / (16.f * 16.f);
  };
  const Sixteenths* patches[kProbes];
  bool changed[kProbes];
  int count = 0;
  for (int k = 0; k < kProbes; ++k) {
    const auto [x, y] = place_of(k, from);
    patches[k] = from.frame()->at(x - kCell, y - kCell);
    count += changed[k] = squares(patches[k], to.frame()->at(x - kCell, y - kCell)) > kUnchanged;
    if (count + kProbes - 1 - k < kQuorum) return false;
  }
  // The fit starts from the median probe, which finds no motion if it has not changed.
  int lead = 0;
  for (int k = 0; k < kProbes && count < kProbes; ++k) {
    const Sixteenths* at = patches[k];
    const float texture = (squares(at + 1, at - 1) + squares(at + stride, at - stride)) / 4;
    if (texture >= kLeastTexture) lead += changed[k] ? 1 : -1;
  }
  return lead >= 0;
}

std::optional<CameraMotion> estimate_camera(const Pyramid& from, const Pyramid& to) {
  if (from.size() < 2) return std::nullopt;
  CameraMotion camera;
  bool supported = false;
  // The coarsest level is left out: there every patch overlaps the actor.
  for (int level = from.size() - 2; level >= 0; --level) {
    camera.pan *= 2;
    const std::optional<Probes> probes = track_probes(from[level], to[level], camera);
    if (!probes) continue;
    camera = fit(*probes, camera);
    supported = supported || (level <= 1 && is_the_scene(*probes, camera, centre_of(from[level])));
  }
  const float largest =
      camera.pan.norm() + std::hypot(camera.zoom, camera.roll) * centre_of(from[0]).norm();
  if (!supported || largest < kStill) return std::nullopt;
  return camera;
}

Plane stabilise(const Plane& from, const Plane& to, const CameraMotion& camera) {
  const auto resample = simd::flow_kernels().resample;
  const int width = to.width(), height = to.height();
  Raster<float> steady(width, height);
  for (int y = 0; y < height; y += kPatch) {
    for (int x = 0; x < width; x += kPatch) {
      const Shift shift = camera.at(Shift(x + kCell, y + kCell) - centre_of(to));
      const Subpixel source = locate(to, x, y, shift);
      resample(source.pixel, to.stride(), source.right, source.down, steady.at(x, y));
      // One more pixel than has left the view: the blur spread the edge's repeats that far.
      const int left = std::ceil(1 - shift.x()), right = std::floor(width - 1 - shift.x());
      const int top = std::ceil(1 - shift.y()), bottom = std::floor(height - 1 - shift.y());
      if (x >= left && x + kPatch <= right && y >= top && y + kPatch <= bottom) continue;
      const float* old = from.at(x, y);
      for (int row = y; row < y + kPatch; ++row, old += from.stride()) {
        float* out = steady.at(x, row);
        if (row < top || row >= bottom) {
          std::copy_n(old, kPatch, out);
        } else if (x < left || x + kPatch > right) {
          for (int k = 0; k < kPatch; ++k)
            out[k] = x + k >= left && x + k < right ? out[k] : old[k];
        }
      }
    }
  }
  return Plane(std::move(steady));
}

}  // namespace logcov::flow
