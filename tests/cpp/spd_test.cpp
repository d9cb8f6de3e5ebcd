// The kernels against each other and SelfAdjointEigenSolver, and the search against trying
// everything.
#include <algorithm>

#include "check.hpp"
#include "logcov/spd/functions.hpp"
#include "logcov/spd/mean.hpp"
#include "logcov/spd/nearest.hpp"
#include "logcov/spd/regularise.hpp"
#include "random_rows.hpp"

using namespace logcov;
using namespace logcov::spd;

namespace {

constexpr int kSizes[] = {1, 2, 3, 7, 12, 13, 20, 21, 32, 33};

Rows reference_log(const Rows& matrix) {
  const Spectrum spectrum(matrix);
  return spectrum.with_values(spectrum.values.array().log());
}

Rows reference_whitened(const Rows& matrix, const Rows& origin) {
  const Spectrum spectrum(origin);
  const Rows whitener = spectrum.with_values(spectrum.values.array().rsqrt());
  return product(product(whitener, matrix), whitener);
}

double gap(const double* entries, const Rows& expected) {
  return (RowsView(entries, expected.rows(), expected.cols()) - expected).norm();
}

}  // namespace

TEST(logarithms_equal_the_general_solvers_and_expm_undoes_them) {
  for (const int size : kSizes) {
    const RandomCovariances c(1, 5, size);
    const Rows logs = logm(c.all()), back = expm({logs.data(), 5, size});
    for (Index i = 0; i < 5; ++i) {
      CHECK_NEAR(gap(logs.row(i).data(), reference_log(c.all()[i])), 0, 1e-11);
      CHECK_NEAR(gap(back.row(i).data(), c.all()[i]), 0, 1e-11);
    }
  }
}

TEST(distances_and_tangents_equal_the_general_solvers) {
  for (const int size : kSizes) {
    const RandomCovariances a(1, 1, size), b(2, 5, size);
    const Rows riemann = distances(a.all(), b.all(), Metric::riemann);
    const Rows logeuclid = distances(a.all(), b.all(), Metric::logeuclid);
    const Rows vectors = tangent(b.all(), a.all());
    for (Index j = 0; j < 5; ++j) {
      const Rows log = reference_log(reference_whitened(b.all()[j], a.rows));
      CHECK_NEAR(riemann(0, j), log.norm(), 1e-11);
      CHECK_NEAR(logeuclid(0, j), (reference_log(a.rows) - reference_log(b.all()[j])).norm(),
                 1e-11);
      CHECK_NEAR(gap(vectors.row(j).data(), flatten({log.data(), 1, size})), 0, 1e-11);
    }
  }
}

// Jacobi rotations are accurate in any units, and share no arithmetic with the rules.
TEST(every_rule_agrees_with_jacobi_up_to_the_spread_at_which_it_takes_over) {
  constexpr int kSize = 18, kLength = packed_length(kSize);
  alignas(64) double workspace[simd::workspace_length(kSize)];
  const simd::WhitenerView identity{nullptr, true};
  for (double decades = 0; decades < 8; decades += 0.25) {
    RandomCovariances c(10, 1, kSize);
    c.rows = 0.1 * c.rows + Rows::Identity(kSize, kSize);
    for (int i = 0; i < kSize; ++i) {
      const double unit = std::pow(10.0, decades / 2 * (i * 7 % kSize) / (kSize - 1));
      c.rows.row(i) *= unit;
      c.rows.col(i) *= unit;
    }
    const Rows factor = factorise(c.all(), {});
    Rows fast(1, kLength), careful(1, kLength);
    const auto into = [&](Rows& result) {
      return simd::MatrixBatch{{factor.data()}, {result.data()}, 1, kSize, workspace};
    };
    simd::jacobi_kernels().logarithms(into(careful), identity);
    const bool declined = simd::tridiagonal_kernels().logarithms(into(fast), identity);
    CHECK(declined ? decades > 6 : decades < 7);
    if (declined) continue;
    const double spread = std::pow(10.0, decades);
    CHECK_NEAR((fast - careful).cwiseAbs().maxCoeff(), 0, 1e-14 + 5e-16 * std::sqrt(spread));
    simd::jacobi_kernels().log_norms(into(careful), identity);
    if (simd::tridiagonal_kernels().log_norms(into(fast), identity)) continue;
    CHECK_NEAR(fast(0), careful(0), 5e-14 + 1e-16 * spread);
  }
}

TEST(a_badly_scaled_matrix_keeps_its_determinant) {
  for (const int size : {6, 13, 33}) {
    RandomCovariances c(3, 1, size);
    double log_determinant = reference_log(c.rows).trace();
    for (int i = 0; i < size; ++i) {
      const double unit = std::pow(10.0, i * 7 % 17 - 8);
      c.rows.row(i) *= unit;
      c.rows.col(i) *= unit;
      log_determinant += 2 * std::log(unit);
    }
    const Rows log = logm(c.all()), identity = Rows::Identity(size, size);
    CHECK_NEAR(RowsView(log.data(), size, size).trace(), log_determinant, 1e-9);
    CHECK_NEAR(distances({identity.data(), 1, size}, c.all(), Metric::riemann)(0), log.norm(),
               1e-9);
  }
}

TEST(a_matrix_gets_the_same_bits_in_any_batch) {
  for (const int size : {5, 13}) {
    const RandomCovariances c(4, 70, size);
    const Execution three{3, {}};
    const Rows logs = logm(c.all(), three);
    const Rows table = distances(c.only(0), c.all(), Metric::riemann, three);
    for (Index i = 0; i < 70; ++i) {
      CHECK(logm(c.only(i)) == logs.row(i));
      CHECK(distances(c.only(0), c.only(i), Metric::riemann)(0) == table(i));
    }
  }
}

TEST(the_mean_of_two_matrices_is_halfway) {
  const RandomCovariances c(5, 2, 7);
  const Rows middle = mean(c.all(), Metric::riemann);
  const Rows to_ends = distances({middle.data(), 1, 7}, c.all(), Metric::riemann);
  const double half = distances(c.only(0), c.only(1), Metric::riemann)(0) / 2;
  CHECK_NEAR(to_ends(0), half, 1e-10);
  CHECK_NEAR(to_ends(1), half, 1e-10);
}

TEST(the_search_is_exact_and_skips_most_distances) {
  const RandomCovariances training(6, 301, 6), queries(7, 19, 6);
  std::vector<Index> classes(301);
  for (Index i = 0; i < 301; ++i) classes[i] = i % 3;
  for (const Metric metric : {Metric::riemann, Metric::logeuclid, Metric::euclid}) {
    const Rows table = distances(queries.all(), training.all(), metric);
    const NearestSearch search(training.all(), metric);
    const Neighbours best = search.nearest(queries.all(), 2);
    const Neighbours by_class = search.nearest_by_class(queries.all(), classes);
    CHECK(best.evaluated < table.size() / 20);
    for (Index i = 0; i < 19; ++i) {
      std::vector<double> row(table.row(i).begin(), table.row(i).end());
      for (Index j = 0; j < 301; ++j) CHECK(by_class.distances(i, classes[j]) <= row[j]);
      for (Index c = 0; c < 3; ++c) CHECK(by_class.distances(i, c) == row[by_class.indices(i, c)]);
      CHECK(best.distances(i, 0) == row[best.indices(i, 0)]);
      std::sort(row.begin(), row.end());
      CHECK(best.distances(i, 0) == row[0] && best.distances(i, 1) == row[1]);
    }
  }
}

TEST(a_singular_matrix_is_refused_until_it_is_regularised) {
  RandomCovariances c(8, 9, 4);
  c.rows.bottomRows(4).setOnes();
  CHECK_REFUSED(logm(c.all()));
  const Rows regular = regularise(c.all(), typical_variances(c.all()));
  CHECK(logm({regular.data(), 9, 4}).allFinite());
  CHECK_NEAR(gap(regular.data(), c.rows), 0, 1e-9);
}

TEST(nan_asymmetry_and_bad_sizes_are_refused) {
  RandomCovariances c(9, 3, 4);
  CHECK_REFUSED(NearestSearch(c.all(), Metric::riemann).nearest(c.all(), 4));
  CHECK_REFUSED(Matrices(c.rows.data(), 1, kMaxSize + 1));
  c.rows(5, 0) += 0.1;
  CHECK_REFUSED(logm(c.all()));
  c.rows(0, 0) = NAN;
  CHECK_REFUSED(logm(c.only(0)));
}
