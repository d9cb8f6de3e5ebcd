// The Python face that the flow and silhouette describers share.
#pragma once

#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <mutex>
#include <optional>
#include <utility>

#include "common.hpp"
#include "logcov/covariance/segment.hpp"

namespace logcov::bindings {

/// The finished segments of one feature set, in order, until Python takes them.
class Shelf {
 public:
  explicit Shelf(py::ssize_t dimension) : d_(dimension) {}

  void add(std::vector<Segment> segments) {
    std::move(segments.begin(), segments.end(), std::back_inserter(kept_));
  }

  /// Returns (start ticks, counts, changes, means, covariances) of those that start before `until`.
  py::tuple take(double until) {
    const auto is_due = [&](const Segment& segment) { return double(segment.start) < until; };
    const py::ssize_t n = std::partition_point(kept_.begin(), kept_.end(), is_due) - kept_.begin();
    Array<double> starts(n), counts(n), changes(n), means({n, d_}), covariances({n, d_, d_});
    for (py::ssize_t i = 0; i < n; ++i) {
      starts.mutable_data()[i] = double(kept_[i].start);
      counts.mutable_data()[i] = kept_[i].count;
      changes.mutable_data()[i] = kept_[i].change;
      std::copy_n(kept_[i].mean.data(), d_, means.mutable_data() + i * d_);
      std::copy_n(kept_[i].covariance.data(), d_ * d_, covariances.mutable_data() + i * d_ * d_);
    }
    kept_.erase(kept_.begin(), kept_.begin() + n);
    return py::make_tuple(starts, counts, changes, means, covariances);
  }

 private:
  py::ssize_t d_;
  std::vector<Segment> kept_;
};

/// Gives each frame its window, from (frames, 2 + rivals, 4) numbers: x, y, scale and heading, then
/// the actor's box, and then the rivals'. NaN is what is unknown or absent.
inline std::vector<Frame> in_windows(std::vector<Frame> frames,
                                     const std::optional<Array<float>>& windows) {
  if (!windows) return frames;
  require(windows->ndim() == 3 && windows->shape(0) == py::ssize_t(frames.size()) &&
              windows->shape(1) >= 2 && windows->shape(2) == 4,
          "expected (frames, 2 + rivals, 4) numbers for the windows");
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const float* row = windows->data(i);
    require(std::abs(row[0]) <= kMaxFrameSide && std::abs(row[1]) <= kMaxFrameSide,
            "a window lies outside the view");
    Window& window = frames[i].window = {int(row[0]), int(row[1]), row[2]};
    if (std::isfinite(row[3])) window.heading = row[3];
    for (py::ssize_t k = 1; k < windows->shape(1); ++k) {
      row += 4;
      if (!std::isfinite(row[0] + row[1] + row[2] + row[3])) continue;
      (k == 1 ? window.actor.emplace() : window.rivals.emplace_back()) = {row[0], row[1], row[2],
                                                                          row[3]};
    }
  }
  return frames;
}

/// A describer runs without the GIL, so it needs a lock of its own.
template <class Describer>
class Guarded {
 public:
  explicit Guarded(Describer describer) : describer_(std::move(describer)) {}

  template <class Work>
  auto with_lock(Work work) {
    const py::gil_scoped_release released;
    const std::lock_guard guard(lock_);
    return work(describer_);
  }

  /// The same for brief work. Getting the GIL back from another thread would take far longer.
  template <class Work>
  auto briefly(Work work) {
    const std::unique_lock guard(lock_, std::try_to_lock);
    return guard ? work(describer_) : with_lock(work);
  }

 private:
  Describer describer_;
  std::mutex lock_;
};

/// A describer, and a shelf for each feature set that it serves. The GIL guards the shelves.
template <class Describer>
struct Shelved : Guarded<Describer> {
  Shelved(Describer describer, std::vector<Shelf> empty)
      : Guarded<Describer>(std::move(describer)), shelves(std::move(empty)) {}

  /// Every segment that starts before this tick has reached its shelf.
  std::int64_t settled() {
    return this->briefly([](Describer& it) { return it.settled(); });
  }

  py::list take(double until) {
    py::list rows;
    for (Shelf& shelf : shelves) rows.append(shelf.take(until));
    return rows;
  }

  std::vector<Shelf> shelves;
};

/// For a Describer that serves one feature set.
template <class Describer>
Shelved<Describer>* shelved(Describer describer) {
  const Shelf shelf(describer.dimension());
  return new Shelved(std::move(describer), {shelf});
}

/// A Describer has:
///   std::vector<Segment> push(const std::vector<Frame>&, const Execution&);  // those completed
///   std::vector<Segment> close(double end);  // the rest, for a video that ends at `end` seconds
///   std::int64_t settled() const;  // every segment that starts before this tick has been returned
///   bool holds_frames() const;  // whether `close` has frames still to describe
///   int dimension() const;
template <class Describer>
auto bind_describer(py::module_& module, const char* name) {
  using Self = Shelved<Describer>;
  return py::class_<Self>(module, name)
      .def(
          "push",
          [](Self& self, const py::array_t<std::uint8_t>& pixels, const Array<double>& times,
             int threads, const std::optional<Array<float>>& windows) {
            const std::vector<Frame> frames = in_windows(to_frames(pixels, times), windows);
            self.shelves[0].add(self.with_lock(
                [&](Describer& it) { return it.push(frames, interruptible(threads)); }));
            return self.settled();
          },
          "pixels"_a, "times"_a, "threads"_a, "windows"_a = py::none())
      .def(
          "close",
          [](Self& self, double end) {
            const auto close = [&](Describer& it) { return it.close(end); };
            const bool busy = self.briefly([](Describer& it) { return it.holds_frames(); });
            self.shelves[0].add(busy ? self.with_lock(close) : self.briefly(close));
            return self.settled();
          },
          "end"_a)
      .def("take", &Self::take, "until"_a);
}

}  // namespace logcov::bindings
