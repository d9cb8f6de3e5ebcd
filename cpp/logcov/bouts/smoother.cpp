#include "logcov/bouts/smoother.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/error.hpp"

namespace logcov::bouts {

/// A path through the first `end` cells: `before`, then one run of `state`.
struct Smoother::Path {
  std::int64_t end = 0;
  int state = -1;
  double score = 0;
  Sums sums;
  Link before;

  ~Path() {  // One at a time, since a long path would overflow the stack.
    while (before.use_count() == 1) before = Link(std::move(before->before));
  }

  const Path* origin() const {
    const Path* path = this;
    while (path->before) path = path->before.get();
    return path;
  }

  Run last_run() const {
    Run run{before->end, end, state, *sums};
    for (std::size_t i = 0; i < run.mean.size(); ++i) {
      run.mean[i] = (run.mean[i] - (*before->sums)[i]) / static_cast<double>(end - run.start);
    }
    return run;
  }
};

Smoother::Smoother(std::vector<double> tolls, int width, std::int64_t shortest, std::int64_t lag)
    : tolls_(std::move(tolls)), width_(width), shortest_(shortest), lag_(lag) {
  require(!tolls_.empty() && static_cast<int>(tolls_.size()) <= width,
          "a row must hold the evidence for each state");
  constexpr int kWidest = 1 << 20;  // A judgement: far more than any model's classes need.
  require(width <= kWidest, "the smoother's rows are too wide");
  final_ = best_ = std::make_shared<Path>();
  final_->sums = std::make_shared<std::vector<double>>(width);
  entries_.assign(tolls_.size(), final_);
  offsets_.assign(tolls_.size(), 0);
}

std::vector<Run> Smoother::push(const double* rows, std::int64_t count) {
  std::vector<Run> runs;
  for (; count > 0; --count, rows += width_) {
    extend(rows);
    const Link* oldest = &best_;
    while ((*oldest)->before != final_) oldest = &(*oldest)->before;
    if (best_->end - (*oldest)->end >= lag_) {
      runs.push_back((*oldest)->last_run());
      finalise(*oldest);
    }
  }
  return runs;
}

std::vector<Run> Smoother::open_runs(const double* rows, std::int64_t count) const {
  Smoother trial = *this;  // It shares the paths, which only `finalise` would change.
  for (; count > 0; --count, rows += width_) trial.extend(rows);
  std::vector<Run> runs;
  for (const Path* path = trial.best_.get(); path->before; path = path->before.get()) {
    runs.push_back(path->last_run());
  }
  std::reverse(runs.begin(), runs.end());
  return runs;
}

void Smoother::extend(const double* row) {
  const std::int64_t end = best_->end + 1;
  const auto sums = std::make_shared<std::vector<double>>(*best_->sums);
  for (int i = 0; i < width_; ++i) (*sums)[i] += row[i];
  if (!waiting_.empty() && end - waiting_.front()->end >= shortest_) {
    offer(waiting_.front());
    waiting_.pop_front();
  }
  best_ = best_of(end, sums, false);
  if (end >= shortest_) waiting_.push_back(best_of(end, sums, true));
}

/// A path that is `leaving` its state has paid that state's toll.
Smoother::Link Smoother::best_of(std::int64_t end, const Sums& sums, bool leaving) const {
  const Link path = std::make_shared<Path>();
  for (std::size_t s = 0; s < tolls_.size(); ++s) {
    const double score = offsets_[s] + (*sums)[s] - (leaving ? tolls_[s] : 0);
    if (s == 0 || score > path->score) path->state = static_cast<int>(s), path->score = score;
  }
  path->end = end, path->sums = sums, path->before = entries_[path->state];
  return path;
}

/// Lets every other state begin where `path` ends, if that beats the way it has.
void Smoother::offer(const Link& path) {
  for (std::size_t s = 0; s < tolls_.size(); ++s) {
    const double offset = path->score - tolls_[s] - (*path->sums)[s];
    if (static_cast<int>(s) == path->state || !(offset > offsets_[s])) continue;
    entries_[s] = path, offsets_[s] = offset;
  }
}

/// Forgets the past, and every path that disagrees with `path`.
void Smoother::finalise(Link path) {
  path->before = nullptr;
  final_ = std::move(path);
  const auto disagrees = [&](const Link& other) { return other->origin() != final_.get(); };
  waiting_.erase(std::remove_if(waiting_.begin(), waiting_.end(), disagrees), waiting_.end());
  for (std::size_t s = 0; s < tolls_.size(); ++s) {
    if (disagrees(entries_[s])) entries_[s] = final_, offsets_[s] = -INFINITY;
  }
  offer(final_);
}

}  // namespace logcov::bouts
