#include "logcov/sparse/active_set.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/simd/product_kernels.hpp"

namespace logcov::sparse {
namespace {

void rotate(double& first, double& second, double cosine, double sine) {
  const double old_first = first;
  first = cosine * old_first + sine * second;
  second = cosine * second - sine * old_first;
}

}  // namespace

ActiveSet::ActiveSet(int length, int capacity)
    : length_(length),
      q_(capacity + 1, length),
      qy_(capacity),
      z_(capacity),
      scratch_(capacity),
      parts_(2, length) {
  indices_.reserve(capacity);
  signs_.reserve(capacity);
  r_.reserve(column_start(capacity + 1));
}

void ActiveSet::reset(const double* query) {
  indices_.clear();
  signs_.clear();
  parts_.set(0, query, length_);
  in_slope_ = 0;
}

double ActiveSet::consider(const double* atom) {
  const int n = size();
  std::copy_n(atom, q_.stride(), q_[n].data());
  r_.resize(column_start(n));
  r_.resize(column_start(n + 1));
  // Gram-Schmidt, twice: once leaves an atom that is close to the others far from orthogonal.
  for (int pass = 0; pass < 2; ++pass) project_out(q_[n].data(), &r_[column_start(n)]);
  return r_.back() = q_[n].norm();
}

template <int N>
void ActiveSet::back_substitute(double* const (&vectors)[N]) const {
  for (int j = size() - 1; j >= 0; --j) {
    const double* column = &r_[column_start(j)];
    const double reciprocal = 1 / column[j];
    double solved[N];
    for (int v = 0; v < N; ++v) solved[v] = vectors[v][j] *= reciprocal;
    for (int i = 0; i < j; ++i) {
      for (int v = 0; v < N; ++v) vectors[v][i] -= column[i] * solved[v];
    }
  }
}

void ActiveSet::combination(double* weights) const {
  std::copy_n(&r_[column_start(size())], size(), weights);
  back_substitute({weights});
}

void ActiveSet::coefficients(double* base, double* rate) const {
  std::copy_n(qy_.data(), size(), base);
  std::copy_n(z_.data(), size(), rate);
  back_substitute({base, rate});
}

void ActiveSet::add(Index index, double sign) {
  const int n = size();
  q_[n] *= 1 / r_.back();
  qy_[n] = q_[n].dot(parts_[0]);
  parts_[0] -= qy_[n] * q_[n];
  indices_.push_back(index);
  signs_.push_back(sign);
  solve_z(n);
}

// Without the atom's column, R has one entry below the diagonal in each later column. Givens
// rotations clear them, and leave in Q's last column the direction that only this atom gave.
void ActiveSet::remove(int position) {
  const int last = size() - 1;
  for (int i = position; i < last; ++i) {
    double* column = &r_[column_start(i + 1)];
    const double radius = std::sqrt(column[i] * column[i] + column[i + 1] * column[i + 1]);
    const double cosine = column[i] / radius, sine = column[i + 1] / radius;
    for (int j = i + 1; j <= last; ++j) {
      rotate(r_[column_start(j) + i], r_[column_start(j) + i + 1], cosine, sine);
    }
    std::copy_n(column, i + 1, &r_[column_start(i)]);
    rotate(qy_[i], qy_[i + 1], cosine, sine);
    simd::product_kernels().rotate_rows(q_[i].data(), q_[i + 1].data(), q_.stride(), cosine, sine);
  }
  parts_[0] += qy_[last] * q_[last];
  indices_.erase(indices_.begin() + position);
  signs_.erase(signs_.begin() + position);
  in_slope_ = 0;
  solve_z(position);  // Rotating z would keep the rounding of a nearly dependent atom's huge entry.
}

void ActiveSet::polish() { project_out(parts_[0].data(), qy_.data()); }

void ActiveSet::write_residual(double penalty, Eigen::Map<Eigen::VectorXd> residual) {
  if (in_slope_ == 0) parts_[1].setZero();
  const int added = size() - in_slope_;
  scratch_.head(added) = -z_.segment(in_slope_, added);
  simd::product_kernels().subtract_rows(q_[in_slope_].data(), added, q_.stride(), scratch_.data(),
                                        parts_[1].data());
  in_slope_ = size();
  residual = parts_[0] + penalty * parts_[1];
}

/// Takes from `vector` its part along each column of Q, and adds their sizes to `parts`.
void ActiveSet::project_out(double* vector, double* parts) {
  const simd::ProductKernels& kernels = simd::product_kernels();
  kernels.one_row_products(vector, 1, q_.data(), nullptr, size(), q_.stride(), scratch_.data());
  kernels.subtract_rows(q_.data(), size(), q_.stride(), scratch_.data(), vector);
  for (int i = 0; i < size(); ++i) parts[i] += scratch_[i];
}

void ActiveSet::solve_z(int first) {
  for (int j = first; j < size(); ++j) {
    const double* column = &r_[column_start(j)];
    double turn = signs_[j];
    for (int i = 0; i < j; ++i) turn -= column[i] * z_[i];
    z_[j] = turn * (1 / column[j]);
  }
}

}  // namespace logcov::sparse
