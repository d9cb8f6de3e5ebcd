#include "common.hpp"
#include "describer.hpp"
#include "logcov/features/flow_describer.hpp"
#include "logcov/features/kinematics.hpp"

namespace logcov::bindings {
namespace {

flow::Method method_of(bool extended) {
  return extended ? flow::Method::kExtended : flow::Method::kThesis;
}

/// Returns the selected pixels, and the flow at each of them in pixels a tick.
py::tuple seen(const py::array_t<std::uint8_t>& pixels, const Array<double>& times, bool extended) {
  const std::vector<Frame> frames = to_frames(pixels, times);
  require(frames.size() == 2, "expected two frames");
  const std::int64_t interval = to_microseconds(frames[1].time) - to_microseconds(frames[0].time);
  require(interval > 0, "the frames' times must increase");
  const flow::Method method = method_of(extended);
  const flow::Motion motion = [&] {
    const py::gil_scoped_release released;
    const float ticks = static_cast<float>(interval) / kMicrosecondsPerTick;
    return flow::find_motion(flow::prepare(frames[0].image, method),
                             flow::prepare(frames[1].image, method), ticks, method);
  }();

  const py::ssize_t height = pixels.shape(1), width = pixels.shape(2);
  Array<bool> selected({height, width});
  Array<float> velocity({height, width, py::ssize_t{2}});
  std::fill_n(selected.mutable_data(), selected.size(), false);
  std::fill_n(velocity.mutable_data(), velocity.size(), 0.f);
  KinematicsSampler sampler(motion, motion);
  for (const flow::Pixel& pixel : motion.pixels) {
    const int scale = motion.scale();
    const Kinematics kinematics = sampler.at(pixel.x, pixel.y) * scale;
    for (int k = 0; k < scale * scale; ++k) {
      const int x = scale * pixel.x + k % scale, y = scale * pixel.y + k / scale;
      if (x >= width || y >= height) continue;
      selected.mutable_at(y, x) = true;
      std::copy_n(kinematics.data(), 2, velocity.mutable_data(y, x));
    }
  }
  return py::make_tuple(selected, velocity);
}

/// Returns, for each frame, whether the describer would use it.
Array<bool> picks(flow::FramePicker& picker, const py::array_t<std::uint8_t>& pixels,
                  const Array<double>& times) {
  const std::vector<Frame> frames = to_frames(pixels, times);
  Array<bool> picked(times.size());
  std::transform(frames.begin(), frames.end(), picked.mutable_data(), [&](const Frame& frame) {
    return picker.picks(frame.image, to_microseconds(frame.time));
  });
  return picked;
}

}  // namespace

void bind_flow(py::module_ module) {
  module.attr("LONGEST_GAP") = kLongestGap / 1e6;
  bind_describer<FlowDescriber>(module, "Describer")
      .def(py::init([](int length, int step, bool extended) {
             return new Guarded(FlowDescriber({length, step}, method_of(extended)));
           }),
           "length"_a, "step"_a, "extended"_a);
  py::class_<flow::FramePicker>(module, "FramePicker")
      .def(py::init())
      .def("picks", &picks, "pixels"_a, "times"_a);
  module.def("seen", &seen, "pixels"_a, "times"_a, "extended"_a);
}

}  // namespace logcov::bindings
