#include "common.hpp"
#include "describer.hpp"
#include "logcov/shrink/shrink.hpp"
#include "logcov/windows/framer.hpp"
#include "logcov/windows/zoom.hpp"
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

/// Returns one block of the pictures, shrunk. `write` makes each, from its index, without the GIL.
template <class Write>
Array<std::uint8_t> shrunken_block(const std::vector<ImageView>& views, int factor, Write write) {
  require(factor >= 1, "the factor must be at least 1");
  const int height = views[0].height / factor, width = views[0].width / factor;
  Array<std::uint8_t> block({static_cast<int>(views.size()), height, width});
  std::uint8_t* out = block.mutable_data();
  {
    const py::gil_scoped_release released;
    for (std::size_t i = 0; i < views.size(); ++i) write(i, out + i * height * width);
  }
  return block;
}

/// Returns the pictures as one block, shrunk and of the full range.
Array<std::uint8_t> gather(Planes planes, const std::vector<bool>& limited, int factor) {
  const std::vector<ImageView> views = to_views(planes, limited);
  return shrunken_block(views, factor, [&](std::size_t i, std::uint8_t* out) {
    shrink(views[i], 1, factor, limited[i], out);
  });
}

py::tuple to_tuple(const Cut& cut) {
  return py::make_tuple(cut.corner[0], cut.corner[1], cut.sides[0], cut.sides[1], cut.factor);
}

py::object closer_window(Zoom& self, const Array<std::uint8_t>& pixels, double time) {
  require(pixels.ndim() == 2 && pixels.size() > 0, "expected one grey frame");
  const int height = pixels.shape(0), width = pixels.shape(1);
  const std::optional<Cut>& cut = self.push({{pixels.data(), width, height, width}, time});
  return cut ? py::object(to_tuple(*cut)) : py::none();
}

/// Returns the block, and each frame's closer window or None.
py::tuple zoomed_block(Zoom& self, Planes planes, const std::vector<bool>& limited,
                       const std::vector<double>& times, int factor) {
  const std::vector<ImageView> views = to_views(planes, limited);
  require(times.size() == views.size(), "expected one time for each frame");
  std::vector<std::optional<Cut>> cuts;
  const auto block = shrunken_block(views, factor, [&](std::size_t i, std::uint8_t* out) {
    cuts.push_back(self.shrink({views[i], times[i]}, factor, limited[i], out));
  });
  py::list windows;
  for (const auto& cut : cuts) windows.append(cut ? py::object(to_tuple(*cut)) : py::none());
  return py::make_tuple(block, windows);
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
  py::class_<Zoom>(module, "Zoom")
      .def(py::init<const std::array<int, 2>&>(), "size"_a)
      .def("push", &closer_window, "pixels"_a, "time"_a)
      .def("shrink", &zoomed_block, "planes"_a, "limited"_a, "times"_a, "factor"_a);
}

}  // namespace logcov::bindings
