#include "common.hpp"
#include "describer.hpp"
#include "logcov/windows/change_finder.hpp"

namespace logcov::bindings {
namespace {

/// Returns masks with only the pixels that are their actor's.
Array<std::uint8_t> isolate(const py::array_t<std::uint8_t>& masks, const Array<float>& windows) {
  const std::vector<Frame> frames =
      in_windows(to_frames(masks, Array<double>(masks.ndim() > 0 ? masks.shape(0) : 0)), windows);
  Array<std::uint8_t> own({masks.shape(0), masks.shape(1), masks.shape(2)});
  std::uint8_t* out = own.mutable_data();
  for (const auto& [image, time, window] : frames) {
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        *out++ = image.row(y)[x] && window.is_the_actors(x + 0.5f, y + 0.5f);
      }
    }
  }
  return own;
}

py::object find_change(Guarded<ChangeFinder>& self, const py::array_t<std::uint8_t>& pixels,
                       const Array<double>& times) {
  const std::vector<Frame> frames = to_frames(pixels, times);
  require(frames.size() == 1, "expected one frame");
  const auto box = self.with_lock([&](ChangeFinder& it) { return it.push(frames[0]); });
  if (!box) return py::none();
  return py::make_tuple(box->x, box->y, box->width, box->height);
}

}  // namespace

void bind_windows(py::module_ module) {
  module.attr("REACH") = Window::kReach;
  module.def("isolate", &isolate, "masks"_a, "windows"_a);
  py::class_<Guarded<ChangeFinder>>(module, "ChangeFinder")
      .def(py::init([] { return std::make_unique<Guarded<ChangeFinder>>(ChangeFinder()); }))
      .def("push", &find_change, "pixels"_a, "times"_a);
}

}  // namespace logcov::bindings
