// The flow's kernels, its steps on one pair of frames, and the whole describer.
#include <benchmark/benchmark.h>

#include <cmath>
#include <vector>

#include "logcov/features/flow_describer.hpp"
#include "logcov/flow/camera.hpp"
#include "logcov/flow/peaks.hpp"
#include "logcov/simd/feature_kernels.hpp"

namespace {

using namespace logcov;
using benchmark::DoNotOptimize;
using benchmark::State;
using flow::Method;
using simd::feature_kernels;
using simd::flow_kernels;

constexpr int kWidth = 180, kHeight = 144;

/// A striped block, as large as a person in the Weizmann set, that crosses a textured scene.
struct Scene {
  explicit Scene(int t) : pixels(kWidth * kHeight) {
    for (int i = 0; i < kWidth * kHeight; ++i) {
      const int x = i % kWidth, y = i / kWidth, along = x - 2 * t;
      const bool actor = std::abs(along - 40) < 12 && std::abs(y - 80) < 32;
      pixels[i] =
          static_cast<std::uint8_t>(actor ? 60 + 40 * std::sin(0.4 * along + 0.2 * y)
                                          : 160 + 20 * std::sin(0.3 * x) * std::cos(0.2 * y));
    }
    pyramid = flow::prepare(view(), Method::kThesis);
  }
  ImageView view() const { return {pixels.data(), kWidth, kHeight, kWidth}; }
  const float* actor() const { return pyramid[0].at(36, 76); }

  std::vector<std::uint8_t> pixels;
  flow::Pyramid pyramid;
};

const Scene a(0), b(1);
const std::ptrdiff_t stride = a.pyramid[0].stride();
float out[10 * (kWidth + 32)];
simd::Row measurements[simd::measured::kCount], features[simd::kExtendedFeatures];
double mean[simd::kExtendedFeatures], scatter[simd::kExtendedFeatures * simd::kExtendedFeatures];

template <class Work>
void Flow(State& state, Work work) {
  for (auto _ : state) {
    work();
    benchmark::ClobberMemory();
  }
}

#define TIME(name, ...) BENCHMARK_CAPTURE(Flow, name, [] { __VA_ARGS__; })

TIME(count_changed, flow_kernels().count_changed(a.pixels.data(), b.pixels.data(), kWidth, 6));
TIME(widen, DoNotOptimize(flow::Plane(a.view())));
TIME(blur, DoNotOptimize(flow::Plane::blurred(a.view())));
TIME(halve, DoNotOptimize(a.pyramid[0].halved()));
TIME(peaks, DoNotOptimize(flow::Peaks(a.pyramid[0], b.pyramid[0], 10)));
TIME(structure, flow_kernels().structure(a.actor(), stride));
TIME(mismatch, flow_kernels().mismatch(a.actor(), b.actor(), stride, 0.3f, 0.6f));
TIME(resample, flow_kernels().resample(a.actor(), stride, 0.3f, 0.6f, out));
TIME(thesis_features, feature_kernels().thesis(measurements, simd::kBatch, features));
TIME(extended_features, feature_kernels().extended(measurements, simd::kBatch, 20, features));
TIME(moments, feature_kernels().moments(features, 24, simd::kBatch, mean, scatter));
TIME(pyramid, DoNotOptimize(flow::prepare(a.view(), Method::kThesis)));
TIME(camera, DoNotOptimize(flow::estimate_camera(a.pyramid, b.pyramid)));
TIME(motion, DoNotOptimize(flow::find_motion(a.pyramid, b.pyramid, 1, Method::kThesis)));

void FlowDescriberFrames(State& state) {
  std::vector<Scene> scenes;
  std::vector<Frame> frames;
  for (int t = 0; t < 50; ++t) scenes.emplace_back(t);
  for (const Scene& scene : scenes) frames.push_back({scene.view(), 0.04 * frames.size()});
  const Method method = state.range(0) ? Method::kExtended : Method::kThesis;
  for (auto _ : state) DoNotOptimize(FlowDescriber({8, 4}, method).push(frames));
  state.SetItemsProcessed(state.iterations() * frames.size());
}
BENCHMARK(FlowDescriberFrames)->ArgName("extended")->DenseRange(0, 1);

}  // namespace
