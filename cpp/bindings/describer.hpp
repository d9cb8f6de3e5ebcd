// The Python face that the flow and silhouette describers share.
#pragma once

#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "common.hpp"
#include "logcov/covariance/segment.hpp"

namespace logcov::bindings {

/// Returns (start ticks, counts, changes, means, covariances).
inline py::tuple to_arrays(const std::vector<Segment>& segments, py::ssize_t d) {
  const auto n = static_cast<py::ssize_t>(segments.size());
  Array<std::int64_t> starts(n);
  Array<double> counts(n), changes(n), means({n, d}), covariances({n, d, d});
  for (py::ssize_t i = 0; i < n; ++i) {
    starts.mutable_at(i) = segments[i].start;
    counts.mutable_at(i) = segments[i].count;
    changes.mutable_at(i) = segments[i].change;
    std::copy_n(segments[i].mean.data(), d, means.mutable_data(i));
    std::copy_n(segments[i].covariance.data(), d * d, covariances.mutable_data(i));
  }
  return py::make_tuple(starts, counts, changes, means, covariances);
}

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

  py::tuple arrays(const std::vector<Segment>& segments) const {
    return to_arrays(segments, describer_.dimension());
  }

 private:
  Describer describer_;
  std::mutex lock_;
};

/// A Describer has:
///   std::vector<Segment> push(const std::vector<Frame>&, const Execution&);  // those completed
///   std::vector<Segment> close(double end);  // the rest, for a video that ends at `end` seconds
///   std::int64_t settled() const;  // every segment that starts before this tick has been returned
///   bool holds_frames() const;  // whether `close` has frames still to describe
///   int dimension() const;
template <class Describer>
auto bind_describer(py::module_& module, const char* name) {
  using Self = Guarded<Describer>;
  return py::class_<Self>(module, name)
      .def(
          "push",
          [](Self& self, const py::array_t<std::uint8_t>& pixels, const Array<double>& times,
             int threads, const std::optional<Array<float>>& windows) {
            const std::vector<Frame> frames = in_windows(to_frames(pixels, times), windows);
            return self.arrays(self.with_lock(
                [&](Describer& it) { return it.push(frames, interruptible(threads)); }));
          },
          "pixels"_a, "times"_a, "threads"_a, "windows"_a = py::none())
      .def(
          "close",
          [](Self& self, double end) {
            const auto close = [&](Describer& it) { return it.close(end); };
            const bool busy = self.briefly([](Describer& it) { return it.holds_frames(); });
            return self.arrays(busy ? self.with_lock(close) : self.briefly(close));
          },
          "end"_a)
      .def("settled",
           [](Self& self) { return self.briefly([](Describer& it) { return it.settled(); }); });
}

}  // namespace logcov::bindings
