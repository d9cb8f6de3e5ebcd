#include "common.hpp"
#include "describer.hpp"
#include "logcov/features/figure_describer.hpp"
#include "logcov/features/posture.hpp"

namespace logcov::bindings {
namespace {

using Describer = Shelved<FigureDescriber>;

/// Returns how surely each pixel of the next frame is the actor's.
Array<float> find(Guarded<figure::Finder>& self, const py::array_t<std::uint8_t>& pixels,
                  double seconds, const std::optional<Array<float>>& windows) {
  const Frame frame = in_windows(to_frames(pixels, Array<double>(1)), windows)[0];
  Array<float> weights({frame.image.height, frame.image.width});
  float* out = weights.mutable_data();
  std::fill_n(out, weights.size(), 0.f);
  self.with_lock([&](figure::Finder& finder) {
    const auto seen = finder.find(frame, seconds);
    if (!seen) return;
    const int k = finder.factor();
    for (const figure::Dot& dot : seen->figure.dots) {
      figure::each_pixel({k * dot.x, k * dot.y, k * dot.x + k, k * dot.y + k},
                         [&](int x, int y) { out[y * frame.image.width + x] = dot.weight; });
    }
  });
  return weights;
}

}  // namespace

void bind_figure(py::module_ module) {
  py::class_<Describer>(module, "Describer")
      .def(py::init([](int length, int step, bool posture, bool travel, bool top,
                       const std::optional<py::array_t<std::uint8_t>>& others) {
             std::vector<ImageView> views;
             if (others) {
               const Array<double> times(others->ndim() ? others->shape(0) : 0);
               for (const Frame& frame : to_frames(*others, times)) views.push_back(frame.image);
             }
             return new Describer(FigureDescriber({length, step}, {posture, travel, top}, views),
                                  {Shelf(kPostureFeatures), Shelf(kTravelFeatures)});
           }),
           "length"_a, "step"_a, "posture"_a, "travel"_a, "top"_a, "others"_a = py::none())
      .def(
          "push",
          [](Describer& self, const py::array_t<std::uint8_t>& pixels, const Array<double>& times,
             int /*threads*/, const std::optional<Array<float>>& windows) {
            const std::vector<Frame> frames = in_windows(to_frames(pixels, times), windows);
            auto found = self.with_lock([&](FigureDescriber& it) { return it.push(frames); });
            self.shelves[0].add(std::move(found.posture));
            self.shelves[1].add(std::move(found.travel));
            return self.settled();
          },
          "pixels"_a, "times"_a, "threads"_a, "windows"_a = py::none())
      .def(
          "close", [](Describer& self, double /*end*/) { return self.settled(); }, "end"_a)
      .def("take", &Describer::take, "until"_a);
  py::class_<Guarded<figure::Finder>>(module, "Finder")
      .def(py::init([] { return new Guarded(figure::Finder()); }))
      .def("find", &find, "pixels"_a, "seconds"_a, "windows"_a = py::none());
}

}  // namespace logcov::bindings
