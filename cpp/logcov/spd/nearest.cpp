#include "logcov/spd/nearest.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/classes.hpp"
#include "logcov/error.hpp"
#include "logcov/smallest.hpp"
#include "logcov/spd/functions.hpp"
#include "logcov/spd/mean.hpp"

namespace logcov::spd {
namespace {

constexpr Index kQueriesPerPass = 16;  // They share one reading of the screen from memory.
constexpr int kQueue = 16;             // Enough to fill the lanes. More would postpone the pruning.
constexpr double kFarAway = 1e6;       // In radii. Pulling a query in this far keeps it a bound.

/// Any centre gives the same answers, and a rough mean prunes as well as the exact one.
Whitener rough_whitener(const Rows& factors, int size, const Execution& execution) {
  const Index count = std::min<Index>(factors.rows(), 64);
  Rows sample(count, factors.cols());
  for (Index i = 0; i < count; ++i) sample.row(i) = factors.row(i * factors.rows() / count);
  return karcher_mean(sample, size, 2, execution).whitener;
}

}  // namespace

/// Finds the k nearest of each class, for one query after another.
class NearestSearch::Query {
 public:
  Query(const NearestSearch& search, const std::vector<Index>& classes, Index class_count, Index k)
      : search_(search),
        classes_(classes),
        solver_(search.size_),
        likeliest_(class_count, Smallest(k)),
        nearest_(class_count, Smallest(k)),
        reach_(class_count) {}

  /// `bounds` are squared, and in the screen's units. Returns the number of exact distances.
  Index run(const double* point, float* bounds) {
    point_ = point;
    evaluated_ = 0;
    if (search_.metric_ == Metric::riemann) origin_ = invert_factor(point, search_.size_);
    try_likeliest(bounds);
    try_within_reach(bounds);
    return evaluated_;
  }

  void write(Index k, double* distances, Index* indices) {
    for (const Smallest& of_class : nearest_) {
      candidates_ = of_class.entries();
      std::sort(candidates_.begin(), candidates_.end());
      candidates_.resize(k, {INFINITY, -1});
      for (const auto& [distance, index] : candidates_) {
        *distances++ = distance;
        *indices++ = index;
      }
    }
  }

 private:
  void try_likeliest(float* bounds) {
    for (Smallest& of_class : likeliest_) of_class.clear();
    for (Smallest& of_class : nearest_) of_class.clear();
    for (std::size_t i = 0; i < classes_.size(); ++i) likeliest_[classes_[i]].offer(bounds[i], i);
    for (const Smallest& of_class : likeliest_) {
      for (const auto& [bound, index] : of_class.entries()) {
        enqueue(index);
        bounds[index] = NAN;  // Not within any reach, so not tried twice.
      }
    }
    flush();
  }

  void try_within_reach(const float* bounds) {
    candidates_.clear();
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      if (bounds[i] <= reach_[classes_[i]]) candidates_.emplace_back(bounds[i], i);
    }
    std::sort(candidates_.begin(), candidates_.end());
    for (const auto& [bound, index] : candidates_) {
      if (bound <= reach_[classes_[index]]) enqueue(index);
    }
    flush();
  }

  void enqueue(Index index) {
    queue_[queued_++] = index;
    if (queued_ == kQueue) flush();
  }

  void flush() {
    double distances[kQueue], rounding = 0;
    const Rows& points = search_.points_;
    if (search_.metric_ == Metric::riemann) {
      solver_.distances(origin_, points, queue_, queued_, distances);
      rounding = 1e-7;  // The bound and the distance come from different eigenproblems.
    } else {
      const RowsView point(point_, 1, points.cols());
      for (int i = 0; i < queued_; ++i) distances[i] = (points.row(queue_[i]) - point).norm();
    }
    for (int i = 0; i < queued_; ++i) {
      const Index c = classes_[queue_[i]];
      nearest_[c].offer(distances[i], queue_[i]);
      reach_[c] = std::pow((nearest_[c].limit() + rounding) / search_.radius_ + 1e-15, 2);
    }
    evaluated_ += std::exchange(queued_, 0);
  }

  const NearestSearch& search_;
  const std::vector<Index>& classes_;
  Solver solver_;
  std::vector<Smallest> likeliest_, nearest_;
  std::vector<double> reach_;  ///< The largest bound that could still improve each class.
  std::vector<Smallest::Entry> candidates_;
  const double* point_ = nullptr;
  Whitener origin_;
  Index queue_[kQueue] = {};
  int queued_ = 0;
  Index evaluated_ = 0;
};

NearestSearch::NearestSearch(const Matrices& training, Metric metric, const Execution& execution)
    : metric_(metric), size_(training.size()), points_(points_of(training, execution)) {
  require(training.count() > 0, "there are no training matrices");
  if (metric == Metric::riemann) whitener_ = rough_whitener(points_, size_, execution);
  Rows vectors = flat_vectors(points_, execution);
  centre_.setZero(vectors.cols());
  for (Index i = 0; i < vectors.rows(); ++i) centre_ += vectors.row(i);
  centre_ /= static_cast<double>(vectors.rows());
  vectors.rowwise() -= centre_;
  const Eigen::ArrayXd norms = vectors.rowwise().norm();
  radius_ = norms.maxCoeff() > 0 ? norms.maxCoeff() : 1;
  screen_ = Screen(view(vectors), radius_);
  squared_norms_ = (norms / radius_).square().cast<float>();
}

Neighbours NearestSearch::nearest(const Matrices& queries, Index k,
                                  const Execution& execution) const {
  require(k >= 1 && k <= points_.rows(),
          "the number of neighbours must be from 1 to the number of training matrices");
  return search(queries, std::vector<Index>(points_.rows()), k, execution);
}

Neighbours NearestSearch::nearest_by_class(const Matrices& queries,
                                           const std::vector<Index>& classes,
                                           const Execution& execution) const {
  return search(queries, classes, 1, execution);
}

Neighbours NearestSearch::search(const Matrices& queries, const std::vector<Index>& classes,
                                 Index k, const Execution& execution) const {
  require(queries.size() == size_, "the matrices differ in size from the training ones");
  const Index class_count = count_classes(classes, points_.rows());
  const Rows points = points_of(queries, execution);
  Rows vectors = (flat_vectors(points, execution).rowwise() - centre_);
  for (auto vector : vectors.rowwise()) vector /= std::max(radius_, vector.norm() / kFarAway);

  Neighbours found{Rows(points.rows(), class_count * k), IndexRows(points.rows(), class_count * k)};
  std::vector<Index> evaluated(points.rows());
  parallel_for(points.rows(), kQueriesPerPass, execution, [&](Index begin, Index end) {
    Eigen::ArrayXXf products(screen_.stride(), end - begin);
    screen_.multiply(vectors.row(begin).data(), static_cast<int>(end - begin), products.data());
    // Twice a product is off by 2 |a| |q| tolerances, which is at most |a|^2 + |q|^2 of them.
    const float shrink = 1 - screen_.tolerance();
    Query query(*this, classes, class_count, k);
    for (Index i = begin; i < end; ++i) {
      auto bounds = products.col(i - begin).head(points_.rows());
      const auto own = static_cast<float>(vectors.row(i).squaredNorm());
      bounds = shrink * (squared_norms_ + own) - 2 * std::sqrt(own) * bounds;
      evaluated[i] = query.run(points.row(i).data(), bounds.data());
      query.write(k, found.distances.row(i).data(), found.indices.row(i).data());
    }
  });
  for (const Index count : evaluated) found.evaluated += count;
  return found;
}

Rows NearestSearch::points_of(const Matrices& matrices, const Execution& execution) const {
  return metric_ == Metric::riemann ? factorise(matrices, execution)
                                    : embed(matrices, metric_, execution);
}

Rows NearestSearch::flat_vectors(const Rows& points, const Execution& execution) const {
  return metric_ == Metric::riemann ? tangent(points, size_, whitener_, execution) : points;
}

}  // namespace logcov::spd
