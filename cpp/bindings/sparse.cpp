#include "logcov/sparse/dictionary.hpp"
#include "rows.hpp"

namespace logcov::bindings {
namespace {

using sparse::Code;
using sparse::Dictionary;

/// Returns (coefficients, reached).
py::tuple solve(const Dictionary& self, const Array<double>& queries, double epsilon, int threads) {
  const RowsView rows = to_rows(queries);
  const std::vector<Code> codes =
      released(threads, [&](auto&& run) { return self.solve(rows, epsilon, run); });
  // NumPy's zeros leaves untouched pages unmapped, and nearly all of these stay untouched.
  Array<double> coefficients(
      py::module_::import("numpy").attr("zeros")(py::make_tuple(rows.rows(), self.count())));
  Array<bool> reached(rows.rows());
  for (Index i = 0; i < rows.rows(); ++i) {
    reached.mutable_at(i) = codes[i].reached;
    for (std::size_t j = 0; j < codes[i].atoms.size(); ++j) {
      coefficients.mutable_at(i, codes[i].atoms[j]) = codes[i].coefficients[j];
    }
  }
  return py::make_tuple(coefficients, reached);
}

Array<double> class_residuals(const Dictionary& self, const Array<double>& queries,
                              const Array<Index>& codes, double epsilon, int threads) {
  const RowsView rows = to_rows(queries);
  const std::vector<Index> classes = to_classes(codes);
  return to_array(released(
      threads, [&](auto&& run) { return self.class_residuals(rows, classes, epsilon, run); }));
}

}  // namespace

void bind_sparse(py::module_ module) {
  py::class_<Dictionary>(module, "Dictionary")
      .def(py::init([](const Array<double>& atoms) {
        const RowsView rows = to_rows(atoms);
        const py::gil_scoped_release release;
        return Dictionary(rows);
      }))
      .def("solve", solve)
      .def("class_residuals", class_residuals);
}

}  // namespace logcov::bindings
