#include <string>

#include "logcov/simd/product_kernels.hpp"
#include "logcov/spd/functions.hpp"
#include "logcov/spd/mean.hpp"
#include "logcov/spd/nearest.hpp"
#include "logcov/spd/regularise.hpp"
#include "rows.hpp"

namespace logcov::bindings {
namespace {

using namespace spd;
using Stack = const Array<double>&;

Matrices to_matrices(Stack array, const char* name = "matrix") {
  require(array.ndim() == 3 && array.shape(1) == array.shape(2),
          "expected matrices of shape (n, d, d)");
  return {array.data(), array.shape(0), array.shape(1), name};
}

Metric to_metric(const std::string& name) {
  if (name == "riemann") return Metric::riemann;
  if (name == "logeuclid") return Metric::logeuclid;
  if (name == "euclid") return Metric::euclid;
  throw Error("the metric must be 'riemann', 'logeuclid' or 'euclid'");
}

/// Runs `function(matrices, execution)` without the GIL.
template <class Function>
auto on_matrices(Stack array, int threads, Function function) {
  const Matrices matrices = to_matrices(array);
  return released(threads, [&](const Execution& run) { return function(matrices, run); });
}

/// The same, for a function that gives one matrix for each.
template <class Function>
Array<double> map_matrices(Stack array, int threads, Function function) {
  Rows mapped = on_matrices(array, threads, function);
  return to_array(std::move(mapped), {array.shape(0), array.shape(1), array.shape(2)});
}

Array<double> bound_tangent(Stack array, const py::object& root, int threads) {
  if (root.is_none()) {
    return to_array(
        on_matrices(array, threads, [](auto& all, auto& run) { return tangent(all, run); }));
  }
  const Whitener whitener{to_rows(Array<double>(root))};
  return to_array(on_matrices(array, threads,
                              [&](auto& all, auto& run) { return tangent(all, whitener, run); }));
}

template <class T>
Array<T> rowwise_product(const Array<T>& rows, const Array<T>& table,
                         simd::TableProducts<T> kernel) {
  require(rows.ndim() == 2 && table.ndim() == 2 && rows.shape(1) == table.shape(1),
          "expected two tables with rows of one length");
  const Index count = rows.shape(0), width = table.shape(0), length = rows.shape(1);
  Array<T> products({count, width});
  T* out = products.mutable_data();
  released(1, [&](auto&& run) {
    // A judgement: 48 rows stay in the cache while the table passes by.
    parallel_for(count, 48, run, [&](Index begin, Index end) {
      kernel(rows.data() + begin * length, end - begin, table.data(), nullptr, width, length,
             out + begin * width);
    });
  });
  return products;
}

void bind_functions(py::module_& module) {
  module.attr("MAX_SIZE") = kMaxSize;
  module.def("logm", [](Stack array, int threads) { return map_matrices(array, threads, logm); });
  module.def("expm", [](Stack array, int threads) { return map_matrices(array, threads, expm); });
  module.def("tangent", bound_tangent);
  module.def("inverse_root", [](Stack array) {
    const Matrices reference = to_matrices(array, "reference matrix");
    return to_array(
        released(1, [&](auto&& run) { return Rows(inverse_root(reference, run).matrix); }));
  });
  module.def("float_products", [](const Array<float>& rows, const Array<float>& table) {
    return rowwise_product(rows, table, simd::product_kernels().float_table_products);
  });
  module.def("double_products", [](const Array<double>& rows, const Array<double>& table) {
    return rowwise_product(rows, table, simd::product_kernels().double_table_products);
  });
  module.def("mean", [](Stack array, const std::string& metric, int threads) {
    return to_array(on_matrices(
        array, threads, [&](auto& all, auto& run) { return mean(all, to_metric(metric), run); }));
  });
  module.def("distances", [](Stack a, Stack b, const std::string& metric, int threads) {
    const Matrices from = to_matrices(a, "A: matrix"), to = to_matrices(b, "B: matrix");
    return to_array(
        released(threads, [&](auto&& run) { return distances(from, to, to_metric(metric), run); }));
  });
  module.def("typical_variances", [](Stack array, int threads) {
    Eigen::VectorXd variances = on_matrices(array, threads, typical_variances);
    return to_array(std::move(variances), {array.shape(1)});
  });
  module.def("regularise", [](Stack array, const Array<double>& typical, int threads) {
    const Eigen::VectorXd variances = RowsView(typical.data(), typical.size(), 1);
    return map_matrices(array, threads,
                        [&](auto& all, auto& run) { return regularise(all, variances, run); });
  });
}

void bind_nearest(py::module_& module) {
  py::class_<NearestSearch>(module, "NearestSearch")
      .def(py::init([](Stack training, const std::string& metric, int threads) {
        return on_matrices(training, threads, [&](auto& all, auto& run) {
          return NearestSearch(all, to_metric(metric), run);
        });
      }))
      .def("nearest",
           [](const NearestSearch& self, Stack queries, Index k, int threads) {
             Neighbours found = on_matrices(
                 queries, threads, [&](auto& all, auto& run) { return self.nearest(all, k, run); });
             return py::make_tuple(to_array(std::move(found.distances)),
                                   to_array(std::move(found.indices)));
           })
      .def("class_distances",
           [](const NearestSearch& self, Stack queries, const Array<Index>& codes, int threads) {
             const std::vector<Index> classes = to_classes(codes);
             return to_array(on_matrices(queries, threads, [&](auto& all, auto& run) {
               return self.nearest_by_class(all, classes, run).distances;
             }));
           });
}

}  // namespace

void bind_spd(py::module_ module) {
  bind_functions(module);
  bind_nearest(module);
}

}  // namespace logcov::bindings
