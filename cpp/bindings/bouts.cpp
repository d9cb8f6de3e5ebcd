#include <pybind11/stl.h>

#include "common.hpp"
#include "logcov/bouts/smoother.hpp"

namespace logcov::bindings {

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
            require(rows.ndim() == 2 && rows.shape(1) == self.width(),
                    "expected a row of the smoother's width for each cell");
            return self.push(rows.data(), rows.shape(0));
          },
          "rows"_a)
      .def("open_runs", &Smoother::open_runs);
}

}  // namespace logcov::bindings
