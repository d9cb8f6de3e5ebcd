#include "logcov/figure/backdrop.hpp"

#include <cmath>
#include <utility>

#include "logcov/figure/figure.hpp"
#include "logcov/flow/camera.hpp"

namespace logcov::figure {
namespace {

// All are judgements.
/// Statistics are taken on every so many rows, and unrest in so many cells each way.
constexpr int kRowStep = 4, kCells = 6;
/// A cell is restless if this share of it differs.
constexpr float kRestless = 0.03f;
/// With these shares of restless cells, the camera may have moved, and the scene is another.
constexpr float kCameraUnrest = 0.25f, kCutUnrest = 0.6f;
/// In grey levels: a shifted texture differs by the first, and another scene by the second.
constexpr float kShifted = 10, kReplaced = 24;
/// Four standard deviations, in upper quartiles of the differences' sizes.
constexpr float kNoiseInQuartiles = 3.5f;
/// What is not an actor fades into the scene by this many grey levels a second.
constexpr float kFading = 25;
constexpr float kSecondsOfAMeter = 2;

/// `old` as it lies in `fresh`, whose corner is `moved` from its own. The rest is `fresh`.
Picture laid_over(const Picture& old, Picture fresh, const Eigen::Vector2i& moved) {
  const Bounds both = padded(
      {-moved.x(), -moved.y(), int(old.cols()) - moved.x(), int(old.rows()) - moved.y()}, 0, fresh);
  each_pixel(both, [&](int x, int y) { fresh(y, x) = old(y + moved.y(), x + moved.x()); });
  return fresh;
}

}  // namespace

Backdrop::Backdrop(const Picture& picture, Picture scene)
    : picture_(picture),
      previous_(picture),
      scene_(std::move(scene)),
      covered_(picture),
      meter_(view_of(scene_)) {}

std::optional<Point> Backdrop::look(const Picture& picture, Eigen::Vector2i moved,
                                    const Bounds& actor) {
  previous_.swap(picture_);
  if (!moved.isZero() || picture.rows() != scene_.rows() || picture.cols() != scene_.cols()) {
    for (Picture* each : {&previous_, &scene_, &covered_}) *each = laid_over(*each, picture, moved);
    metered_ = kSecondsOfAMeter;
  }
  if (metered_ >= kSecondsOfAMeter) meter_ = actors::LightMeter(view_of(scene_)), metered_ = 0;
  picture_.resizeLike(picture);
  actors::undo(meter_.measure(view_of(picture)), view_of(picture), picture_.data());

  Point shift = -moved.cast<float>();
  if (unrest(actor, kShifted) > kCameraUnrest) {
    shift += follow_camera();
    if (unrest(actor, kReplaced) > kCutUnrest) return std::nullopt;
  }
  // A guess gives way to the first thing that is far more like it than like what was painted out.
  std::uint8_t *scene = scene_.data(), *covered = covered_.data();
  const std::uint8_t* now = picture_.data();
  for (std::ptrdiff_t i = 0, size = scene_.size(); i < size; ++i) {
    const bool bare = difference(now[i], scene[i]) < difference(now[i], covered[i]) / 2;
    const std::uint8_t level = now[i], known = scene[i], hidden = covered[i];
    scene[i] = bare ? level : known;
    covered[i] = bare ? level : hidden;
  }
  return shift;
}

float Backdrop::unrest(const Bounds& actor, float least) {
  const int width = picture_.cols(), height = picture_.rows();
  Histogram all;
  Eigen::Array<int, kCells, kCells> seen = decltype(seen)::Zero(), differ = seen;
  for (int y = kRowStep / 2; y < height; y += kRowStep) {
    for (int cell = 0; cell < kCells; ++cell) {
      const int left = (cell * width + kCells / 2) / kCells;
      const int right = ((cell + 1) * width + kCells / 2) / kCells;
      int count = 0, over = 0;
      for (int x = left; x < right; ++x) {
        if (holds(actor, x, y)) continue;
        const std::uint8_t change = difference(picture_(y, x), scene_(y, x));
        all.add(change);
        ++count, over += change > int(least);
      }
      seen(y * kCells / height, cell) += count, differ(y * kCells / height, cell) += over;
    }
  }
  noise_ = kNoiseInQuartiles * all.quantile(0.75f);
  return (differ.cast<float>() > kRestless * seen.cast<float>()).count() / float(kCells * kCells);
}

Point Backdrop::follow_camera() {
  const flow::Pyramid now = flow::Pyramid(flow::Plane(view_of(picture_)));
  const auto camera = flow::estimate_camera(now, flow::Pyramid(flow::Plane(view_of(scene_))));
  if (!camera) return Point::Zero();
  for (Picture* each : {&previous_, &scene_, &covered_}) {
    const flow::Plane steady = flow::stabilise(now[0], flow::Plane(view_of(*each)), *camera);
    each_pixel({0, 0, steady.width(), steady.height()},
               [&](int x, int y) { (*each)(y, x) = std::uint8_t(*steady.at(x, y) + 0.5f); });
  }
  metered_ = kSecondsOfAMeter;
  return -camera->pan;
}

void Backdrop::take_in(const actors::Piece& ghost, int threshold) {
  each_pixel(ghost, [&](int x, int y) {
    if (difference(picture_(y, x), previous_(y, x)) > threshold) return;
    scene_(y, x) = covered_(y, x) = picture_(y, x);
  });
}

void Backdrop::learn(const std::vector<Bounds>& actors, int threshold, float seconds) {
  metered_ += seconds;
  const std::uint8_t step = std::clamp(kFading * seconds + 0.5f, 1.f, 255.f);
  Picture steps = Picture::Constant(scene_.rows(), scene_.cols(), step);
  for (const Bounds& box : actors) {
    each_pixel(box, [&](int x, int y) {
      steps(y, x) = 2 * difference(picture_(y, x), scene_(y, x)) < threshold;
    });
  }
  std::uint8_t *scene = scene_.data(), *covered = covered_.data();
  const std::uint8_t *now = picture_.data(), *most = steps.data();
  for (std::ptrdiff_t i = 0, size = scene_.size(); i < size; ++i) {
    const std::uint8_t level = now[i], known = scene[i], hidden = covered[i];
    const std::uint8_t by = std::min(difference(level, known), most[i]);
    const std::uint8_t learnt = level > known ? known + by : known - by;
    scene[i] = learnt;
    covered[i] = hidden == known ? learnt : hidden;
  }
}

}  // namespace logcov::figure
