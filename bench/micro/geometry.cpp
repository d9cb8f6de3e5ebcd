// The matrix and product kernels, and what is built on them. Items are matrices, rows or queries.
#include <benchmark/benchmark.h>

#include <numeric>
#include <vector>

#include "../../tests/cpp/random_rows.hpp"
#include "logcov/covariance/covariance.hpp"
#include "logcov/simd/product_kernels.hpp"
#include "logcov/sparse/dictionary.hpp"
#include "logcov/spd/functions.hpp"
#include "logcov/spd/nearest.hpp"

namespace {

using namespace logcov;
using namespace logcov::spd;

constexpr Index kCount = 64;
constexpr int kLength = packed_length(13);

template <class Work>
void measure(benchmark::State& state, Index items, Work work) {
  for (auto _ : state) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * items);
}

/// The argument is the matrices' size.
struct Workbench {
  explicit Workbench(const benchmark::State& state)
      : size(static_cast<int>(state.range(0))), covariances(1, kCount, size), solver(size) {}

  int size;
  RandomCovariances covariances;
  Solver solver;
  Rows factors = factorise(covariances.all(), {});
  Rows results = factors;
};

void spd_cholesky(benchmark::State& state) {
  Workbench bench(state);
  measure(state, kCount, [&] {
    bench.solver.factorise(bench.covariances.all(), 0, kCount, bench.results.data());
  });
}

void spd_logarithms(benchmark::State& state) {
  Workbench bench(state);
  measure(state, kCount,
          [&] { bench.solver.logarithms(bench.factors.data(), kCount, {}, bench.results.data()); });
}

void spd_distances(benchmark::State& state) {
  Workbench bench(state);
  const Whitener origin = invert_factor(bench.factors.data(), bench.size);
  std::vector<Index> all(kCount);
  std::iota(all.begin(), all.end(), 0);
  measure(state, kCount, [&] {
    bench.solver.distances(origin, bench.factors, all.data(), kCount, bench.results.data());
  });
}

void spd_general_solver(benchmark::State& state) {
  const Workbench bench(state);
  measure(state, kCount, [&] {
    for (Index i = 0; i < kCount; ++i)
      benchmark::DoNotOptimize(Spectrum(bench.covariances.all()[i]));
  });
}

// From here on, the argument is the number of rows.

void products_screen(benchmark::State& state) {
  const Screen screen(view(coherent_rows(1, state.range(0), kLength)), 1);
  const Eigen::MatrixXd queries = Eigen::MatrixXd::Ones(kLength, state.range(1));
  Eigen::MatrixXf products(screen.stride(), queries.cols());
  measure(state, products.size(), [&] {
    screen.multiply(queries.data(), static_cast<int>(queries.cols()), products.data());
  });
}

void products_rows(benchmark::State& state) {
  const Rows rows = coherent_rows(1, state.range(0), kLength);
  Eigen::VectorXd products(rows.rows());
  measure(state, rows.rows(), [&] {
    simd::product_kernels().one_row_products(rows.data(), 1, rows.data(), nullptr, rows.rows(),
                                             kLength, products.data());
  });
}

void products_subtract(benchmark::State& state) {
  const Rows rows = coherent_rows(1, state.range(0), kLength + 1);  // Whole registers.
  Eigen::VectorXd vector = Eigen::VectorXd::Zero(kLength + 1);
  measure(state, rows.rows(), [&] {
    simd::product_kernels().subtract_rows(rows.data(), rows.rows(), kLength + 1, rows.data(),
                                          vector.data());
  });
}

void covariance_update(benchmark::State& state) {
  const Rows samples = normal_rows(1, state.range(0), 13);
  Covariance sums(13);
  measure(state, samples.rows(), [&] { sums.update(samples); });
}

void nearest_search(benchmark::State& state) {
  const NearestSearch search(RandomCovariances(1, state.range(0), 13).all(), Metric::riemann);
  const RandomCovariances queries(2, kCount, 13);
  measure(state, kCount, [&] { benchmark::DoNotOptimize(search.nearest(queries.all(), 1)); });
}

void sparse_codes(benchmark::State& state) {
  const sparse::Dictionary dictionary(coherent_rows(1, state.range(0), kLength));
  const Rows queries = coherent_rows(2, 8, kLength);
  measure(state, 8, [&] { benchmark::DoNotOptimize(dictionary.solve(view(queries), 0.15)); });
}

BENCHMARK(spd_cholesky)->Arg(13)->Arg(26);
BENCHMARK(spd_logarithms)->Arg(13)->Arg(26);
BENCHMARK(spd_distances)->Arg(13)->Arg(26);
BENCHMARK(spd_general_solver)->Arg(13)->Arg(26);
BENCHMARK(products_screen)->Args({1024, 1})->Args({1024, 16});
BENCHMARK(products_rows)->Arg(40);
BENCHMARK(products_subtract)->Arg(16);
BENCHMARK(covariance_update)->Arg(4096);
BENCHMARK(nearest_search)->Arg(1000)->Arg(10000);
BENCHMARK(sparse_codes)->Arg(1000)->Arg(10000);

}  // namespace
