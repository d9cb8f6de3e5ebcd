#include <pybind11/stl.h>

#include "common.hpp"
#include "logcov/bouts/smoother.hpp"

namespace logcov::bindings {
namespace {

py::ssize_t count_of(const Array<double>& rows, const bouts::Smoother& smoother) {
  require(rows.ndim() == 2 && rows.shape(1) == smoother.width(),
          "expected a row of the smoother's width for each cell");
  return rows.shape(0);
}

}  // namespace

void bind_bouts(py::module_ module) {
  using bouts::Run;
  using bouts::Smoother;
  py::class_<Run>(module, "Run")
      .def_readonly("start", &Run::start)
      .def_readonly("end", &Run::end)
      .def_readonly("state", &Run::state)
      .def_property_readonly(
          "mean", [](const Run& run) { return Array<double>(run.mean.size(), run.mean.data()); });
  py::class_<Smoother>(module, "Smoother")
      .def(py::init<std::vector<double>, int, std::int64_t, std::int64_t>(), "tolls"_a, "width"_a,
           "shortest"_a, "lag"_a)
      .def(
          "push",
          [](Smoother& self, const Array<double>& rows) {
            return self.push(rows.data(), count_of(rows, self));
          },
          "rows"_a)
      .def("open_runs", [](const Smoother& self) { return self.open_runs(); })
      .def("open_runs", [](const Smoother& self, const Array<double>& rows) {
        return self.open_runs(rows.data(), count_of(rows, self));
      });
}

}  // namespace logcov::bindings
