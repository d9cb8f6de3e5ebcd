#include <deque>
#include <optional>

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
    const flow::Pyramid from = flow::prepare(frames[0].image, method);
    const flow::Pyramid to = flow::prepare(frames[1].image, method);
    flow::Motion found = flow::find_motion(from, to, ticks, method);
    const bool lost = extended && interval >= kSlowInterval && found.pixels.size() <= kTooFewPixels;
    return lost ? flow::find_leap(from, to, ticks) : found;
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

/// Gives the frames that the describer would use, as (time, pixels).
class FrameChooser {
 public:
  py::list push(const py::array_t<std::uint8_t>& pixels, const Array<double>& times) {
    RepeatRemover repeats = repeats_;
    const std::vector<Shot> shots = repeats.push(to_frames(pixels, times));
    repeats_ = std::move(repeats);
    if (!origin_ && times.size() > 0) origin_ = to_microseconds(times.at(0));
    waiting_.insert(waiting_.end(), times.data(), times.data() + times.size());
    return picked(shots);
  }
  py::list close() { return picked(repeats_.close()); }

 private:
  py::list picked(const std::vector<Shot>& shots) {
    py::list found;
    for (const Shot& shot : shots) {
      const ImageView& image = shot.image;
      if (!picker_.picks(image, shot.time)) continue;
      picker_.keep();
      const py::array_t<std::uint8_t> copy({py::ssize_t{image.height}, py::ssize_t{image.width}},
                                           {py::ssize_t{image.stride}, py::ssize_t{1}},
                                           image.pixels);
      while (to_microseconds(waiting_.front()) - *origin_ < shot.time) waiting_.pop_front();
      found.append(py::make_tuple(waiting_.front(), copy));
    }
    return found;
  }

  RepeatRemover repeats_{RepeatRemover::Content::kFootage};
  flow::FramePicker picker_;
  std::optional<std::int64_t> origin_;
  std::deque<double> waiting_;  ///< The times as they were given: a shot's is rounded.
};

}  // namespace

void bind_flow(py::module_ module) {
  module.attr("LONGEST_GAP") = kLongestGap / 1e6;
  bind_describer<FlowDescriber>(module, "Describer")
      .def(py::init([](int length, int step, bool extended, bool top, int version) {
             return shelved(FlowDescriber({length, step}, method_of(extended),
                                          top ? View::kTop : View::kSide, Version(version)));
           }),
           "length"_a, "step"_a, "extended"_a, "top"_a = false, "version"_a = 2);
  py::class_<FrameChooser>(module, "FrameChooser")
      .def(py::init())
      .def("push", &FrameChooser::push, "pixels"_a, "times"_a)
      .def("close", &FrameChooser::close);
  module.def("seen", &seen, "pixels"_a, "times"_a, "extended"_a);
}

}  // namespace logcov::bindings
