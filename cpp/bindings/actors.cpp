#include <pybind11/stl.h>

#include <mutex>

#include "common.hpp"
#include "logcov/actors/assignment.hpp"
#include "logcov/actors/follower.hpp"
#include "planes.hpp"

namespace logcov::bindings {
namespace {

using actors::Follower;
using actors::Scene;
using Grey = Array<std::uint8_t>;

ImageView grey_view(const Grey& picture) {
  require(picture.ndim() == 2 && picture.size() > 0 && picture.shape(0) <= kMaxFrameSide &&
              picture.shape(1) <= kMaxFrameSide,
          "expected a (height, width) picture with sides from 1 to 16384 pixels");
  const int height = static_cast<int>(picture.shape(0)), width = static_cast<int>(picture.shape(1));
  return {picture.data(), width, height, width};
}

/// Returns a map of the frame's ghosts (-1) and bodies (1, 2, ...), and a row for each body.
py::object find_bodies(const Scene& given, const Grey& frame, int least_area) {
  const ImageView image = grey_view(frame);
  Array<std::int16_t> map({image.height, image.width});
  std::int16_t* labels = map.mutable_data();
  std::vector<std::array<float, 8>> rows;
  bool visible = false;
  {
    const py::gil_scoped_release released;
    Scene scene = given;
    if ((visible = scene.look(image))) {
      std::fill_n(labels, image.width * image.height, 0);
      const auto paint = [&](const actors::Piece& piece, std::size_t label) {
        for (const actors::Run& run : piece.runs) {
          std::fill_n(labels + run.y * image.width + run.left, run.right - run.left,
                      static_cast<std::int16_t>(label));
        }
      };
      const auto pieces = actors::find_pieces(scene.comparison(), least_area);
      for (const actors::Piece& piece : pieces) paint(piece, -1);
      for (const actors::Body& body : actors::find_bodies(pieces, scene.comparison().contrast)) {
        const auto& [left, top, right, bottom] = body.box;
        rows.push_back({body.centre.x(), body.centre.y(), body.area, body.strength, float(left),
                        float(top), float(right), float(bottom)});
        for (const actors::Piece* piece : body.pieces) paint(*piece, rows.size());
      }
    }
  }
  return visible ? py::object(py::make_tuple(map, rows)) : py::none();
}

struct GuardedFollower {
  GuardedFollower(const Scene& scene, int factor, const std::vector<float>& areas, bool arriving)
      : follower(scene, {factor, areas, arriving}), count(static_cast<py::ssize_t>(areas.size())) {}

  py::tuple push(Planes planes, const std::vector<bool>& limited, const Array<double>& times) {
    const std::vector<ImageView> views = to_views(planes, limited);
    require(times.size() == py::ssize_t(views.size()), "expected one time for each frame");
    Array<float> boxes({times.size(), count, py::ssize_t{4}});
    Grey states({times.size(), count});
    float* box = boxes.mutable_data();
    std::uint8_t* state = states.mutable_data();
    double blind = 0;
    {
      const py::gil_scoped_release released;
      const std::lock_guard lock(mutex);
      for (std::size_t i = 0; i < views.size(); ++i) {
        for (const actors::Place& place :
             follower.follow({views[i], times.data()[i]}, limited[i])) {
          box = std::copy(place.box.begin(), place.box.end(), box);
          *state++ = static_cast<std::uint8_t>(place.state);
        }
      }
      blind = follower.blind();
    }
    return py::make_tuple(boxes, states, blind);
  }

  Follower follower;
  py::ssize_t count;
  std::mutex mutex;
};

}  // namespace

void bind_actors(py::module_ module) {
  module.attr("STRONG") = actors::kStrong;
  module.def("threshold", &actors::threshold, "contrast"_a, "noise"_a);
  py::class_<Scene>(module, "Scene")
      .def(py::init([](const Grey& picture, const Grey& ignored, float contrast, float noise) {
             return Scene(grey_view(picture), grey_view(ignored), contrast, noise);
           }),
           "picture"_a, "ignored"_a, "contrast"_a, "noise"_a)
      .def("bodies", &find_bodies, "frame"_a, "least_area"_a);
  py::class_<GuardedFollower>(module, "Follower")
      .def(py::init<const Scene&, int, const std::vector<float>&, bool>(), "scene"_a, "factor"_a,
           "areas"_a, "arriving"_a)
      .def("push", &GuardedFollower::push, "planes"_a, "limited"_a, "times"_a);
}

}  // namespace logcov::bindings
