#include "logcov/covariance/covariance.hpp"

#include "logcov/covariance/segment.hpp"
#include "logcov/covariance/window_moments.hpp"
#include "logcov/spd/matrices.hpp"
#include "rows.hpp"

namespace logcov::bindings {
namespace {

Index checked_dimension(Index dimension) {
  require(dimension >= 1 && dimension <= spd::kMaxSize, "a covariance has from 1 to 512 features");
  return dimension;
}

Covariance finite(Covariance sums) {
  require(sums.mean().allFinite() && sums.scatter().allFinite(),
          "the samples are so large that their covariance overflows");
  return sums;
}

Covariance of_samples(const Array<double>& samples) {
  const RowsView rows = to_rows(samples);
  Covariance sums(checked_dimension(rows.cols()));
  released(1, [&](const Execution& run) {
    parallel_for(rows.rows(), 1024, run,
                 [&](Index begin, Index end) { sums.update(rows.middleRows(begin, end - begin)); });
  });
  return finite(std::move(sums));
}

Covariance of_moments(double count, const Array<double>& mean, const Array<double>& scatter) {
  const RowsView column(mean.data(), checked_dimension(mean.size()), 1);
  return finite({count, column, to_rows(scatter)});
}

/// Holds the GIL, so no other thread sees half of it. A failure changes nothing.
void merge(Covariance& self, const Covariance& other) {
  Covariance both = self;
  both.merge(other);
  self = finite(std::move(both));
}

Array<double> of_windows(const Array<double>& samples, const Array<double>& weights,
                         const Array<Index>& first, const Array<Index>& last) {
  const RowsView rows = to_rows(samples);
  require(weights.size() == rows.rows(), "expected one weight for each sample");
  const Index size = checked_dimension(rows.cols()) + 2;
  return to_array(window_moments(rows, weights.data(), to_classes(first), to_classes(last)),
                  {first.size(), size, size});
}

// NumPy could do these two, but out of the cache its arithmetic is 4% of a short clip of masks.

Array<double> frame_times(Index first, Index last, double rate) {
  require(0 <= first && first <= last && last <= 1'000'000'000,
          "an array may have at most a billion frames");
  Array<double> times(last - first);
  for (Index i = first; i < last; ++i) times.mutable_data()[i - first] = double(i) / rate;
  return times;
}

py::tuple spans(const Array<double>& ticks, int length, double origin) {
  constexpr double kRate = 1e6 / kMicrosecondsPerTick;
  Array<double> starts(ticks.size()), ends(ticks.size());
  for (Index i = 0; i < ticks.size(); ++i) {
    starts.mutable_data()[i] = ticks.data()[i] / kRate + origin;
    ends.mutable_data()[i] = (ticks.data()[i] + length) / kRate + origin;
  }
  return py::make_tuple(starts, ends);
}

}  // namespace

void bind_covariance(py::module_ module) {
  module.def("frame_times", frame_times);
  module.def("spans", spans);
  module.def("window_moments", of_windows);
  py::class_<Covariance>(module, "Sums")
      .def(py::init(&of_samples))
      .def(py::init(&of_moments))
      .def("merge", merge)
      .def("count", [](const Covariance& self) { return self.count(); })
      .def("mean",
           [](const Covariance& self) { return to_array(self.mean(), {self.mean().size()}); })
      .def("scatter", [](const Covariance& self) { return to_array(Rows(self.scatter())); })
      .def("covariance", [](const Covariance& self) { return to_array(Rows(self.covariance())); });
}

}  // namespace logcov::bindings
