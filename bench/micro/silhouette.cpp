// The silhouette kernels on one frame, and the whole describer. The argument scales the frame.
#include <benchmark/benchmark.h>

#include <cmath>
#include <vector>

#include "logcov/features/silhouette_describer.hpp"
#include "logcov/simd/tunnel_kernels.hpp"

namespace {

using namespace logcov;
using simd::Row;

const auto& kernels() { return simd::tunnel_kernels().words; }

/// A head, a trunk and two legs, about as large as a person in the Weizmann set's 180x144 view.
struct Figure {
  explicit Figure(int scale) : width(180 * scale), height(144 * scale), pixels(width * height) {
    for (int i = 0; i < width * height; ++i) {
      const double x = std::abs(i % width / double(scale) - 90), y = i / width / double(scale) - 40;
      const bool legs = y >= 38 && y < 68 && std::abs(x - 3 - (y - 38) / 3) < 3.5;
      pixels[i] = std::hypot(x, y - 5) < 5 || (x < 9 && y >= 10 && y < 38) || legs;
    }
  }
  ImageView view() const { return {pixels.data(), width, height, width}; }
  Silhouette::Shared traced() const {
    const Frame frame{view(), 0};
    Silhouette::Shared silhouette;
    Silhouette::trace(&frame, 1, &silhouette);
    return silhouette;
  }

  int width, height;
  std::vector<std::uint8_t> pixels;
};

/// The buffers that the kernels pass to one another.
struct Workbench {
  explicit Workbench(const benchmark::State& state) : figure(state.range(0)) {
    carry();
    measure();
  }
  void carry() { kernels().carry(spans, before.data(), painted, runs.data()); }
  void measure() { kernels().measure(spans, painted, 0, 0, scratch.data(), rows); }

  Figure figure;
  Silhouette::Shared silhouette = figure.traced();
  simd::Spans spans = silhouette->spans();
  std::ptrdiff_t pitch = (spans.pixels / 32 + 2) * 32;
  std::vector<std::int16_t> canvas = std::vector<std::int16_t>(figure.pixels.size());
  std::vector<std::int16_t> before = canvas;
  std::vector<std::uint16_t> packed = std::vector<std::uint16_t>(Row::kCount * pitch, 1);
  std::vector<std::uint16_t> runs = std::vector<std::uint16_t>(pitch);
  std::vector<std::uint16_t> scratch = std::vector<std::uint16_t>(12 * simd::kLinePitch);
  simd::Canvas<std::uint16_t> painted{canvas.data(), 0, figure.width, 8, 8};
  simd::TunnelRows<std::uint16_t> rows{packed.data(), pitch};
  double sums[Row::kCount][Row::kCount + 1];
};

void silhouette_find_spans(benchmark::State& state) {
  const Figure figure(state.range(0));
  for (auto _ : state) benchmark::DoNotOptimize(figure.traced());
}

void silhouette_carry(benchmark::State& state) {
  Workbench bench(state);
  for (auto _ : state) bench.carry();
}

void silhouette_measure(benchmark::State& state) {
  Workbench bench(state);
  for (auto _ : state) bench.measure();
}

void silhouette_spatial_products(benchmark::State& state) {
  Workbench bench(state);
  for (auto _ : state) {
    kernels().spatial_products(bench.rows, bench.spans.pixels, bench.figure.width, bench.sums);
  }
}

void silhouette_later_products(benchmark::State& state) {
  Workbench bench(state);
  for (auto _ : state) {
    kernels().later_products(bench.rows, bench.spans.pixels, bench.figure.width, bench.runs.data(),
                             3, bench.sums);
  }
}

void silhouette_describer(benchmark::State& state) {
  const Figure figure(state.range(0));
  std::vector<Frame> frames;
  for (int t = 0; t < 100; ++t) frames.push_back({figure.view(), t / 25.0});
  for (auto _ : state) benchmark::DoNotOptimize(SilhouetteDescriber({8, 4}).push(frames));
  state.SetItemsProcessed(state.iterations() * frames.size());
}

BENCHMARK(silhouette_find_spans)->Arg(1)->Arg(4);
BENCHMARK(silhouette_carry)->Arg(1)->Arg(4);
BENCHMARK(silhouette_measure)->Arg(1)->Arg(4);
BENCHMARK(silhouette_spatial_products)->Arg(1)->Arg(4);
BENCHMARK(silhouette_later_products)->Arg(1)->Arg(4);
BENCHMARK(silhouette_describer)->Arg(1)->Arg(4);

}  // namespace
