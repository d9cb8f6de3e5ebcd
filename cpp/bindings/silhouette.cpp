#include "describer.hpp"
#include "logcov/features/silhouette_describer.hpp"

namespace logcov::bindings {

void bind_silhouette(py::module_ module) {
  bind_describer<SilhouetteDescriber>(module, "Describer")
      .def(py::init([](int length, int step, bool centre, int version) {
             return shelved(SilhouetteDescriber({length, step}, centre, Version(version)));
           }),
           "length"_a, "step"_a, "centre"_a, "version"_a = 2);
}

}  // namespace logcov::bindings
