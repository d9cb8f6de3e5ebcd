#include "common.hpp"
#include "describer.hpp"
#include "logcov/shrink/shrink.hpp"
#include "logcov/windows/change_finder.hpp"
#include "logcov/windows/framer.hpp"
#include "planes.hpp"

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

/// Returns the pictures as one block, shrunk and of the full range.
Array<std::uint8_t> gather(Planes planes, const std::vector<bool>& limited, int factor) {
  const std::vector<ImageView> views = to_views(planes, limited);
  require(factor >= 1, "the factor must be at least 1");
  const int height = views[0].height / factor, width = views[0].width / factor;
  Array<std::uint8_t> block({static_cast<int>(views.size()), height, width});
  std::uint8_t* out = block.mutable_data();
  {
    const py::gil_scoped_release released;
    for (std::size_t i = 0; i < views.size(); ++i) {
      shrink(views[i], 1, factor, limited[i], out + i * height * width);
    }
  }
  return block;
}

py::tuple to_tuple(const Cut& cut) {
  return py::make_tuple(cut.corner[0], cut.corner[1], cut.sides[0], cut.sides[1], cut.factor);
}

py::tuple aimed(const std::array<int, 5>& cut, const Extents& box, const std::array<int, 2>& size) {
  return to_tuple(Cut{{cut[0], cut[1]}, {cut[2], cut[3]}, cut[4]}.aimed(box, size));
}

/// Returns each stay's stop, state, window and places. NaN fills the places of absent rivals.
py::list find_stays(Framer& self, const Array<double>& times, const Array<float>& boxes,
                    const Array<float>& headings, const Array<std::uint8_t>& states) {
  require(states.ndim() == 2 && states.shape(0) == times.size() &&
              headings.size() == states.size() && boxes.size() == 4 * states.size(),
          "expected a box, a heading and a state for each frame and actor");
  py::list stays;
  for (const Framer::Stay& stay :
       self.push({int(states.shape(0)), int(states.shape(1)), times.data(), boxes.data(),
                  headings.data(), states.data()})) {
    std::size_t rows = 0;
    for (const auto& frame : stay.places) rows = std::max(rows, frame.size());
    Array<float> places({stay.places.size(), rows, std::size_t{4}});
    std::fill_n(places.mutable_data(), places.size(), NAN);
    for (std::size_t i = 0; i < stay.places.size(); ++i) {
      float* out = places.mutable_data(i);
      for (const auto& row : stay.places[i]) out = std::copy(row.begin(), row.end(), out);
    }
    stays.append(py::make_tuple(stay.stop, stay.state, to_tuple(stay.cut), places));
  }
  return stays;
}

}  // namespace

void bind_windows(py::module_ module) {
  module.def("gather", &gather, "planes"_a, "limited"_a, "factor"_a);
  module.def("aimed", &aimed, "window"_a, "box"_a, "size"_a);
  py::class_<Length>(module, "Length")
      .def(py::init())
      .def("update", &Length::update, "box"_a, "seconds"_a)
      .def_property_readonly("factor", &Length::factor);
  py::class_<Framer>(module, "Framer")
      .def(py::init<int, const std::array<int, 4>&, const std::array<int, 2>&, bool>(), "own"_a,
           "region"_a, "view"_a, "shrinks"_a)
      .def("push", &find_stays, "times"_a, "boxes"_a, "headings"_a, "states"_a)
      .def("hidden", &Framer::hidden, "start"_a, "end"_a);
  module.def("isolate", &isolate, "masks"_a, "windows"_a);
  py::class_<Guarded<ChangeFinder>>(module, "ChangeFinder")
      .def(py::init([] { return std::make_unique<Guarded<ChangeFinder>>(ChangeFinder()); }))
      .def("push", &find_change, "pixels"_a, "times"_a);
}

}  // namespace logcov::bindings
