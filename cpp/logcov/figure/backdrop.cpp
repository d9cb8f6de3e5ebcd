#include "logcov/figure/backdrop.hpp"

#include <cmath>
#include <utility>

#include "logcov/figure/figure.hpp"
#include "logcov/flow/camera.hpp"

namespace logcov::figure {
namespace {

// All are judgements.
/// Unrest is judged in so many cells each way. It and the noise are sampled on a few rows.
constexpr int kCells = 6, kRowsOfABand = 8, kNoiseRows = 7;
/// A cell is restless if this share of it differs.
constexpr float kRestless = 0.03f;
/// With these shares of restless cells, the camera may have moved, and the scene is another.
constexpr float kCameraUnrest = 0.2f, kCutUnrest = 0.7f;
/// It is another too if this share turns restless at once, all across the view.
constexpr float kSuddenUnrest = 0.15f;
/// In grey levels: a shifted texture differs by the first, and another scene by the second.
constexpr std::uint8_t kShifted = 12, kReplaced = 24;
/// Four standard deviations, in upper quartiles of the differences' sizes.
constexpr float kNoiseInQuartiles = 3.5f;
/// What is not an actor fades into the scene by this many grey levels a second.
constexpr float kFading = 25;
/// Around an actor it follows only slight changes, by this many levels at a time.
constexpr int kCreeping = 2;
/// The scene and its noise are learnt so often, and the light is compared with a scene so old.
constexpr float kSecondsToLearn = 0.3f, kSecondsOfAMeter = 2;

/// `old` as it lies in `fresh`, whose corner is `moved` from its own. The rest is `fresh`.
Picture laid_over(const Picture& old, Picture fresh, const Eigen::Vector2i& moved) {
  const Bounds both = padded(
      {-moved.x(), -moved.y(), int(old.cols()) - moved.x(), int(old.rows()) - moved.y()}, 0, fresh);
  for (int y = both.top; y < both.bottom && both.left < both.right; ++y) {
    std::copy_n(&old(y + moved.y(), both.left + moved.x()), both.right - both.left,
                &fresh(y, both.left));
  }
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
  Unrest found = {0, 0};
  if (unrest(actor, kShifted).cells > kCameraUnrest) {
    shift += follow_camera();
    found = unrest(actor, kReplaced);
  }
  const bool sudden = found.cells - std::exchange(unrest_, found.cells) > kSuddenUnrest;
  if (found.cells > kCutUnrest || (sudden && found.columns > kCutUnrest)) return std::nullopt;
  if (unlearnt_ == 0 || found.cells > 0) measure_noise(actor);
  // A guess gives way to the first thing that is far more like it than like what was painted out.
  std::uint8_t *scene = scene_.data(), *covered = covered_.data();
  const std::uint8_t* now = picture_.data();
  for (std::ptrdiff_t first = 0, width = scene_.cols(); first < scene_.size(); first += width) {
    if (std::equal(scene + first, scene + first + width, covered + first)) continue;
    for (std::ptrdiff_t i = first; i < first + width; ++i) {
      const std::uint8_t level = now[i], known = scene[i], hidden = covered[i];
      const bool bare = difference(level, known) < std::uint8_t(difference(level, hidden) / 2);
      scene[i] = bare ? level : known;
      covered[i] = bare ? level : hidden;
    }
  }
  return shift;
}

Backdrop::Unrest Backdrop::unrest(const Bounds& actor, std::uint8_t least) const {
  const int width = picture_.cols(), height = picture_.rows();
  Eigen::Array<bool, kCells, kCells> restless;
  Eigen::Array<std::uint8_t, Eigen::Dynamic, 1> counts(width);  // For each column of a band.
  for (int band = 0; band < kCells; ++band) {
    const int top = band * height / kCells, bottom = (band + 1) * height / kCells;
    const int step = 1 + (bottom - top) / kRowsOfABand;
    counts = 0;
    int rows = 0;
    for (int y = top; y < bottom; y += step, ++rows) {
      const std::uint8_t *now = &picture_(y, 0), *known = &scene_(y, 0);
      std::uint8_t* count = counts.data();
      for (int x = 0; x < width; ++x) count[x] += difference(now[x], known[x]) > least;
    }
    if (actor.top < bottom && actor.bottom > top)
      counts.segment(actor.left, actor.right - actor.left) = 0;
    for (int cell = 0; cell < kCells; ++cell) {
      const int left = (cell * width + kCells / 2) / kCells;
      const int across = ((cell + 1) * width + kCells / 2) / kCells - left;
      restless(band, cell) =
          counts.segment(left, across).cast<int>().sum() > kRestless * rows * across;
    }
  }
  return {restless.count() / float(restless.size()),
          restless.colwise().any().count() / float(kCells)};
}

void Backdrop::measure_noise(const Bounds& actor) {
  Histogram all;
  for (int k = 0; k < kNoiseRows; ++k) {
    const int y = (2 * k + 1) * scene_.rows() / (2 * kNoiseRows);
    for (int x = 0; x < scene_.cols(); ++x) {
      if (!holds(actor, x, y)) all.add(difference(picture_(y, x), scene_(y, x)));
    }
  }
  noise_ = kNoiseInQuartiles * all.quantile(0.75f);
}

Point Backdrop::follow_camera() {
  const flow::Pyramid now = flow::Pyramid(flow::Plane(view_of(picture_)));
  const auto camera = flow::estimate_camera(now, flow::Pyramid(flow::Plane(view_of(scene_))));
  if (!camera) return Point::Zero();
  for (Picture* each : {&previous_, &scene_, &covered_}) {
    const flow::Plane steady = flow::stabilise(now[0], flow::Plane(view_of(*each)), *camera);
    for (int y = 0; y < steady.height(); ++y) {
      const Eigen::Map<const Eigen::ArrayXf> row(steady.whole().at(0, y), steady.width());
      each->row(y) = (row + 0.5f).cast<std::uint8_t>();
    }
  }
  metered_ = kSecondsOfAMeter;
  return -camera->pan;
}

void Backdrop::take_in(const std::vector<actors::Run>& ghost, int threshold) {
  for (const auto& [y, left, right] : ghost) {
    for (int x = left; x < right; ++x) {
      if (difference(picture_(y, x), previous_(y, x)) > threshold) continue;
      scene_(y, x) = covered_(y, x) = picture_(y, x);
    }
  }
}

void Backdrop::learn(const std::vector<Bounds>& actors, int threshold, float seconds) {
  metered_ += seconds;
  if ((unlearnt_ += seconds) < kSecondsToLearn) return;
  seconds = std::exchange(unlearnt_, 0);
  const std::uint8_t step = std::clamp(kFading * seconds + 0.5f, 1.f, 255.f);
  Picture steps = Picture::Constant(scene_.rows(), scene_.cols(), step);
  for (const Bounds& box : actors) {
    each_pixel(box, [&](int x, int y) {
      steps(y, x) = 2 * difference(picture_(y, x), scene_(y, x)) < threshold ? kCreeping : 0;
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
