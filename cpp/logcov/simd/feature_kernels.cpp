#include "logcov/simd/feature_kernels.hpp"

#include "logcov/simd/lanes.hpp"

namespace logcov::simd::LOGCOV_ISA {
namespace {

using namespace measured;

void turn(Row* rows, int count, const float* axes) {
  constexpr int kPairs[][2] = {{kX, kY},   {kU, kV},   {kUt, kVt}, {kIx, kIy},
                               {kUx, kVx}, {kUy, kVy}, {kUx, kUy}, {kVx, kVy}};
  const float xx = axes[0], yx = axes[1], xy = axes[2], yy = axes[3];
  for (const auto& pair : kPairs) {
    for (int i = 0; i < count; i += kLanes<float>) {
      const Floats a = load(rows[pair[0]] + i), b = load(rows[pair[1]] + i);
      store(rows[pair[0]] + i, xx * a + xy * b);
      store(rows[pair[1]] + i, yx * a + yy * b);
    }
  }
}

void thesis(const Row* __restrict in, int count, Row* __restrict out) {
  for (int i = 0; i < count; i += kLanes<float>) {
    const auto get = [&](int row) { return load(in[row] + i); };
    const Floats ux = get(kUx), uy = get(kUy), vx = get(kVx), vy = get(kVy);
    const Floats divergence = ux + vy, vorticity = vx - uy;
    const Floats gten = ux * vy - uy * vx, sten = ux * vy - (uy + vx) * (uy + vx) / 4;
    const Floats features[kThesisFeatures] = {get(kX),    get(kY),   Floats{}, get(kIt),
                                              get(kU),    get(kV),   get(kUt), get(kVt),
                                              divergence, vorticity, gten,     sten};
    for (int k = 0; k < kThesisFeatures; ++k) store(out[k] + i, features[k]);
  }
}

inline Floats root(Floats a) {
  for (int i = 0; i < kLanes<float>; ++i) a[i] = __builtin_sqrtf(a[i]);
  return a;
}

/// A direction, as a vector that shrinks from unit length where it is too weak to trust.
struct Direction {
  Floats cos, sin;

  Direction doubled() const { return {cos * cos - sin * sin, 2 * cos * sin}; }
};

// None of these depends on the contrast or on its sign. Magnitudes enter by their square roots, so
// that a few fast pixels do not rule the covariance. python/logcov/learning/symmetry.py lists how
// each changes in a mirror and with the actor's size.
void extended(const Row* __restrict in, int count, float radius, Row* __restrict out) {
  for (int i = 0; i < count; i += kLanes<float>) {
    const auto get = [&](int row) { return load(in[row] + i); };
    const Floats x = get(kX), y = get(kY), u = get(kU), v = get(kV);
    const Floats speed = root(u * u + v * v + 0.01f), pace = root(speed);
    const Direction heading{u / speed, v / speed}, axis = heading.doubled();

    const Floats ux = get(kUx), uy = get(kUy), vx = get(kVx), vy = get(kVy);
    const Floats across = ux * ux + vx * vx, down = uy * uy + vy * vy;
    const Floats strain = across + down + 1e-4f, bend = root(root(strain));
    const Direction boundary{(across - down) / strain, 2 * (ux * uy + vx * vy) / strain};

    // Times the sign of the change, the gradient points away from where the edge is going.
    const Floats ix = get(kIx), iy = get(kIy), slope = root(ix * ix + iy * iy + 0.25f);
    const Floats signed_slope = get(kIt) > 0 ? slope : -slope;
    const Direction wake{ix / signed_slope, iy / signed_slope};
    const Direction edge = wake.doubled(), cross = edge.doubled();

    // clang-format off
    const Floats features[kExtendedFeatures] = {
        x, y, Floats{},
        heading.cos * pace, heading.sin * pace, pace, axis.cos, axis.sin,
        (ux + vy) / bend, (vx - uy) / bend, (ux - vy) / bend, (uy + vx) / bend,
        bend, boundary.cos, boundary.sin,
        wake.cos, wake.sin, edge.cos, edge.sin, cross.cos, cross.sin,
        abs(x) / radius, abs(y) / radius, x * y / (root(x * x + y * y + 1) * radius)};
    // clang-format on
    for (int k = 0; k < kExtendedFeatures; ++k) store(out[k] + i, features[k]);
  }
}

void moments(Row* rows, int size, int count, double* mean, double* scatter) {
  constexpr int kStep = kLanes<float>;
  const int padded = (count + kStep - 1) / kStep * kStep;
  for (int k = 0; k < size; ++k) {
    const auto clear_padding = [&] {
      for (int i = count; i < padded; ++i) rows[k][i] = 0;
    };
    clear_padding();
    Floats total{};
    for (int i = 0; i < padded; i += kStep) total += load(rows[k] + i);
    const float centre = sum(total) / count;
    for (int i = 0; i < padded; i += kStep) store(rows[k] + i, load(rows[k] + i) - centre);
    clear_padding();
    mean[k] = centre;
  }
  // Two rows against four at a time: eight independent sums keep the multipliers busy.
  static_assert(kThesisFeatures % 4 == 0 && kExtendedFeatures % 4 == 0);
  for (int a = 0; a < size; a += 2) {
    for (int b = 0; b <= a; b += 4) {
      Floats totals[2][4] = {};
      for (int i = 0; i < padded; i += kStep) {
        for (int k = 0; k < 8; ++k) {
          totals[k / 4][k % 4] += load(rows[a + k / 4] + i) * load(rows[b + k % 4] + i);
        }
      }
      for (int k = 0; k < 8; ++k) {
        const int p = a + k / 4, q = b + k % 4;
        scatter[p * size + q] = scatter[q * size + p] = sum(totals[k / 4][k % 4]);
      }
    }
  }
}

}  // namespace

const FeatureKernels feature_kernels{turn, thesis, extended, moments};

}  // namespace logcov::simd::LOGCOV_ISA
