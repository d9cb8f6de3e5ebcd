#include <optional>

#include "common.hpp"
#include "logcov/features/blindness.hpp"
#include "logcov/shrink/shrink.hpp"
#include "planes.hpp"

namespace logcov::bindings {
namespace {

using Bytes = py::array_t<std::uint8_t, 0>;

bool is_side(py::ssize_t length) { return length >= 1 && length <= kMaxFrameSide; }

/// A borrowed (height, width) or (height, width, 3) array, copied only if its rows have gaps.
struct Picture {
  explicit Picture(const Bytes& given) : array(given), channels(given.ndim() == 3 ? 3 : 1) {
    require(array.ndim() == 2 || (array.ndim() == 3 && array.shape(2) == 3),
            "expected a (height, width) or (height, width, 3) picture");
    require(is_side(array.shape(0)) && is_side(array.shape(1)),
            "a frame's sides must be from 1 to 16384 pixels");
    if (array.strides(1) != channels || array.strides(array.ndim() - 1) != 1) {
      array = Array<std::uint8_t>(array);
    }
    view = {array.data(), static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0)),
            array.strides(0)};
  }

  /// Returns a new picture, written by `fill`.
  template <class Fill>
  Bytes derive(int width, int height, int depth, Fill fill) const {
    require(is_side(width) && is_side(height), "the result's sides must be from 1 to 16384 pixels");
    Bytes result = depth == 1 ? Bytes({height, width}) : Bytes({height, width, depth});
    std::uint8_t* out = result.mutable_data();
    // Getting the GIL back can take longer than the work on a small picture.
    std::optional<py::gil_scoped_release> released;
    if (array.size() > 100'000) released.emplace();
    fill(out);
    released.reset();
    return result;
  }

  Bytes array;
  int channels;
  ImageView view{};
};

// A look at a frame is too brief to give up the GIL for, which also guards `self`.
std::vector<bool> blind_frames(Blindness& self, const Bytes& pixels, const Array<double>& times) {
  const std::vector<Frame> frames = to_frames(pixels, times);
  // Of a mask, little but the top row's start is read: the time goes in waiting for each in turn.
  constexpr std::size_t kTogether = 64;  // Measured: better than fetching 8 frames ahead.
  std::vector<bool> blind(frames.size());
  for (std::size_t first = 0; first < frames.size(); first += kTogether) {
    const std::size_t last = std::min(first + kTogether, frames.size());
    for (std::size_t i = first; i < last; ++i) {
      __builtin_prefetch(frames[i].image.pixels);
      __builtin_prefetch(frames[i].image.pixels + 64);
    }
    for (std::size_t i = first; i < last; ++i) {
      blind[i] = self.is_blind(frames[i].image, false, frames[i].time);
    }
  }
  return blind;
}

std::vector<bool> blind_planes(Blindness& self, Planes planes, const std::vector<bool>& limited,
                               const Array<double>& times) {
  require(times.ndim() == 1 && times.size() == py::ssize_t(planes.size()),
          "expected one time for each frame");
  std::vector<bool> blind;
  for (const ImageView& view : to_views(planes, limited)) {
    blind.push_back(self.is_blind(view, limited[blind.size()], times.at(blind.size())));
  }
  return blind;
}

}  // namespace

void bind_image(py::module_ module) {
  py::class_<Blindness>(module, "Blindness")
      .def(py::init<bool>(), "masks"_a)
      .def("push", &blind_frames, "pixels"_a, "times"_a)
      .def("push_planes", &blind_planes, "planes"_a, "limited"_a, "times"_a);
  module.attr("MAX_SIDE") = kMaxFrameSide;
  module.attr("MAX_FACTOR") = kMaxShrinkFactor;
  module.def(
      "shrink",
      [](const Bytes& pixels, int factor, bool limited) {
        require(factor >= 1, "the factor must be at least 1");
        const Picture in(pixels);
        return in.derive(in.view.width / factor, in.view.height / factor, in.channels,
                         [&](auto* out) { shrink(in.view, in.channels, factor, limited, out); });
      },
      "pixels"_a, "factor"_a, "limited"_a);
  module.def(
      "resize",
      [](const Bytes& pixels, int width, int height) {
        const Picture in(pixels);
        return in.derive(width, height, in.channels,
                         [&](auto* out) { resize(in.view, in.channels, width, height, out); });
      },
      "pixels"_a, "width"_a, "height"_a);
  module.def(
      "luma",
      [](const Bytes& rgb) {
        const Picture in(rgb);
        require(in.channels == 3, "expected a (height, width, 3) picture");
        return in.derive(in.view.width, in.view.height, 1, [&](auto* out) { luma(in.view, out); });
      },
      "rgb"_a);
}

}  // namespace logcov::bindings
