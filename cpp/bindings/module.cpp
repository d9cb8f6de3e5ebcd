#include <pybind11/stl.h>

#include "common.hpp"
#include "logcov/simd/dispatch.hpp"

namespace logcov::bindings {

void bind_actors(py::module_ module);
void bind_bouts(py::module_ module);
void bind_covariance(py::module_ module);
void bind_figure(py::module_ module);
void bind_flow(py::module_ module);
void bind_image(py::module_ module);
void bind_silhouette(py::module_ module);
void bind_sparse(py::module_ module);
void bind_spd(py::module_ module);
void bind_windows(py::module_ module);

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const Error& error) {
      py::set_error(py::module_::import("logcov.base.errors").attr("LogcovError"), error.what());
    }
  });

  module.def("available_paths", &simd::available_paths);
  module.def("active_path", &simd::active_path);
  module.def("use_path", &simd::use_path, "path"_a);

  bind_actors(module.def_submodule("actors"));
  bind_bouts(module.def_submodule("bouts"));
  bind_covariance(module.def_submodule("covariance"));
  bind_figure(module.def_submodule("figure"));
  bind_flow(module.def_submodule("flow"));
  bind_image(module.def_submodule("image"));
  bind_silhouette(module.def_submodule("silhouette"));
  bind_sparse(module.def_submodule("sparse"));
  bind_spd(module.def_submodule("spd"));
  bind_windows(module.def_submodule("windows"));
}

}  // namespace logcov::bindings
