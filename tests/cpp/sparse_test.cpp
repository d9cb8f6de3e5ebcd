// The sparse solver, judged by the conditions that only an optimal code meets.
#include "check.hpp"
#include "logcov/sparse/dictionary.hpp"
#include "random_rows.hpp"

using namespace logcov;
using namespace logcov::sparse;

namespace {

Eigen::RowVectorXd residual(const Rows& atoms, Eigen::RowVectorXd query, const Code& code) {
  for (std::size_t i = 0; i < code.atoms.size(); ++i) {
    query -= code.coefficients[i] * atoms.row(code.atoms[i]);
  }
  return query;
}

double largest_correlation(const Rows& atoms, const Eigen::RowVectorXd& rest) {
  return atoms.lazyProduct(rest.transpose()).cwiseAbs().maxCoeff();
}

void check_optimal(const Rows& atoms, const Rows& queries, double epsilon) {
  const std::vector<Code> codes = Dictionary(atoms).solve(view(queries), epsilon, {2, {}});
  for (Index q = 0; q < queries.rows(); ++q) {
    const Code& code = codes[q];
    const Eigen::RowVectorXd rest = residual(atoms, queries.row(q), code);
    CHECK(code.reached);
    CHECK_NEAR(rest.norm(), epsilon, 1e-10);
    const double penalty = largest_correlation(atoms, rest);
    for (std::size_t i = 0; i < code.atoms.size(); ++i) {
      const double expected = std::copysign(penalty, code.coefficients[i]);
      CHECK_NEAR(atoms.row(code.atoms[i]).dot(rest), expected, 1e-10);
    }
  }
}

}  // namespace

TEST(codes_are_optimal_at_any_length) {
  for (const int length : {2, 3, 4, 9, 30}) {
    check_optimal(coherent_rows(1, 203, length), coherent_rows(2, 10, length), 0.04);
    check_optimal(normal_rows(3, 70, length), normal_rows(4, 3, length), 0);
  }
}

TEST(duplicate_and_nearly_duplicate_atoms_do_no_harm) {
  for (const double noise : {0.0, 1e-14, 1e-10, 1e-6}) {
    const Rows atoms = coherent_rows(1, 40, 11).replicate(3, 1) + noise * normal_rows(2, 120, 11);
    check_optimal(atoms, coherent_rows(3, 5, 11), 0.04);
  }
}

TEST(atoms_that_all_tie_share_the_query) {
  check_optimal(Rows::Identity(50, 50), Rows::Ones(1, 50), 0.5);
}

TEST(with_too_few_atoms_the_residual_is_orthogonal_to_them) {
  const Rows atoms = normal_rows(1, 4, 12), query = normal_rows(2, 1, 12);
  const Code code = Dictionary(atoms).solve(view(query), 0.04)[0];
  CHECK(!code.reached);
  CHECK_NEAR(largest_correlation(atoms, residual(atoms, query, code)), 0, 1e-12);
}

TEST(an_atom_is_explained_by_its_own_class_alone) {
  const Rows atoms = coherent_rows(1, 4, 9), query = atoms.row(2);
  const Rows residuals = Dictionary(atoms).class_residuals(view(query), {0, 0, 1, 2}, 0.04);
  CHECK_NEAR(residuals(0), 1, 1e-12);
  CHECK_NEAR(residuals(1), 0.04, 1e-12);
  CHECK_NEAR(residuals(2), 1, 1e-12);
}

TEST(the_screen_keeps_within_its_tolerance) {
  const Rows vectors = coherent_rows(1, 45, 91), queries = coherent_rows(2, 3, 91);
  const Screen screen(view(vectors), 1);
  Eigen::MatrixXf products(screen.stride(), 3);
  screen.multiply(queries.data(), 3, products.data());
  for (Index q = 0; q < 3; ++q) {
    for (Index i = 0; i < 45; ++i) {
      CHECK_NEAR(products(i, q), vectors.row(i).dot(queries.row(q)), screen.tolerance());
    }
  }
}

TEST(bad_atoms_queries_and_epsilons_are_refused) {
  const Rows atoms = normal_rows(1, 4, 3), spoilt = Rows::Constant(1, 3, NAN);
  CHECK_REFUSED(Dictionary{spoilt});
  CHECK_REFUSED(Dictionary(atoms).solve(view(spoilt), 0.04));
  CHECK_REFUSED(Dictionary(atoms).solve(view(atoms), -1));
  CHECK_REFUSED(Dictionary(atoms).class_residuals(view(atoms), {0, 1}, 0.04));
}
