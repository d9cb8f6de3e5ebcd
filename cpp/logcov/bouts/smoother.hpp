// A fixed-lag Viterbi smoother, in constant memory.
//
// Time is a row of equal cells. A path gives each cell a state. Its score is the evidence for those
// states, less a toll for each change, and each of its runs lasts `shortest` cells or more. A run
// is final once the best path has it ending `lag` cells ago. Until then both its state and its end
// may change, so a long run is named by all of its evidence, and not by its first second.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

namespace logcov::bouts {

/// The cells from `start` up to `end` have `state`. `mean` is the mean of their rows.
struct Run {
  std::int64_t start, end;
  int state;
  std::vector<double> mean;
};

class Smoother {
 public:
  /// A change pays the `tolls` of both its states. A row has `width` numbers: first each state's
  /// evidence, and then any that are only to be averaged.
  Smoother(std::vector<double> tolls, int width, std::int64_t shortest, std::int64_t lag);

  /// Adds a cell for each of `count` rows, and returns the runs that become final.
  std::vector<Run> push(const double* rows, std::int64_t count);

  /// Returns the best guess at the runs that are not yet final, as if these `count` rows were next.
  std::vector<Run> open_runs(const double* rows = nullptr, std::int64_t count = 0) const;

  int width() const { return width_; }

 private:
  struct Path;
  using Link = std::shared_ptr<Path>;
  using Sums = std::shared_ptr<const std::vector<double>>;

  void extend(const double* row);
  Link best_of(std::int64_t end, const Sums& sums, bool leaving) const;
  void offer(const Link& path);
  void finalise(Link path);

  std::vector<double> tolls_;
  int width_;
  std::int64_t shortest_, lag_;
  Link final_, best_;
  // The best path that ends in state s leaves `entries_[s]` for s. Its score is `offsets_[s]` plus
  // all the evidence ever seen for s, so staying in a state needs no update.
  std::vector<Link> entries_;
  std::vector<double> offsets_;
  std::deque<Link> waiting_;
};

}  // namespace logcov::bouts
