#include "logcov/actors/scene.hpp"

#include <algorithm>
#include <cmath>

#include "logcov/error.hpp"

namespace logcov::actors {
namespace {

// Judgements. A fifth of the contrast keeps limbs and wings, and leaves out soft shadows. Noise
// passes four deviations in one pixel of 16,000. Compression alone moves a pixel by a few levels.
constexpr float kShareOfContrast = 0.2f, kDeviations = 4, kLeastThreshold = 5;
// Judgements: the time constants, in seconds, of the bare scene and of a thing left in it.
constexpr float kLightSeconds = 2, kStraySeconds = 30;
constexpr int kMargin = 2;  // Pixels around a piece that hold its faint outline.
// Judgements: the camera has moved if most of a dozen or more edges of so many levels have gone.
constexpr float kLeastLandmark = 20;
constexpr int kTilesEachWay = 12, kFewestLandmarks = 12;

std::vector<std::uint8_t> packed(const ImageView& image) {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < image.height; ++y) {
    pixels.insert(pixels.end(), image.row(y), image.row(y) + image.width);
  }
  return pixels;
}

// The loops below take and give bytes, and promise no overlap, so that compilers vectorise them.
std::uint8_t least(std::uint8_t a, std::uint8_t b) { return a < b ? a : b; }
std::uint8_t most(std::uint8_t a, std::uint8_t b) { return a > b ? a : b; }

/// A pixel may go halfway to any neighbour, since edges tremble, and `slack` beyond that.
/// `beside` is the row with one more pixel at each end.
void bound_row(const std::uint8_t* above, const std::uint8_t* beside, const std::uint8_t* below,
               const std::uint8_t* ignored, std::uint8_t slack, int width,
               std::uint8_t* __restrict lowest, std::uint8_t* __restrict highest) {
  for (int x = 0; x < width; ++x) {
    const std::uint8_t a = above[x], b = below[x], c = beside[x], d = beside[x + 2],
                       e = beside[x + 1];
    const std::uint8_t low = (least(least(least(a, b), least(c, d)), e) + e + 1) >> 1;
    const std::uint8_t high = (most(most(most(a, b), most(c, d)), e) + e + 1) >> 1;
    const std::uint8_t room = slack | ignored[x];
    lowest[x] = most(low, room) - room;
    highest[x] = least(high, ~room) + room;
  }
}

}  // namespace

float threshold(float contrast, float noise) {
  return std::max({kShareOfContrast * contrast, kDeviations * noise, kLeastThreshold});
}

Scene::Scene(const ImageView& picture, const ImageView& ignored, float contrast, float noise)
    : width_(picture.width),
      height_(picture.height),
      contrast_(contrast),
      noise_(noise),
      meter_(picture),
      picture_(packed(picture)),
      ignored_(packed(ignored)) {
  require(ignored.width == width_ && ignored.height == height_, "the pictures differ in size");
  require(contrast > 0 && contrast <= 255 && noise >= 0 && noise <= 255,
          "the contrast and the noise must be grey levels");
  for (std::uint8_t& pixel : ignored_) pixel = pixel ? 255 : 0;
  lowest_ = highest_ = frame_ = signs_ = picture_;
  set_bounds();
  choose_landmarks();
}

bool Scene::look(const ImageView& frame) {
  require(frame.width == width_ && frame.height == height_, "the frames change in size");
  light_ = meter_.measure(frame);
  undo(light_, frame, frame_.data());
  const std::uint8_t *levels = frame_.data(), *lowest = lowest_.data(), *highest = highest_.data();
  std::uint8_t* signs = signs_.data();
  const int size = width_ * height_;
  int changed = 0;
  for (int first = 0; first < size; first += 240) {  // A byte can count this many.
    std::uint8_t count = 0;
    for (int i = first, end = std::min(size, first + 240); i < end; ++i) {
      signs[i] = (levels[i] < lowest[i] ? kDarker : 0) | (levels[i] > highest[i] ? kLighter : 0);
      count += signs[i] != 0;
    }
    changed += count;
  }
  const auto moved = std::count_if(landmarks_.begin(), landmarks_.end(), [&](const auto& sides) {
    const auto [dark, light] = sides;
    const int now = levels[light] - levels[dark], then = picture_[light] - picture_[dark];
    return 3 * now < then || now > 2 * then;
  });
  const bool too_dark = contrast_ * light_.gain < 2 * kLeastThreshold;
  return !too_dark && 2 * changed <= size && 2 * moved <= static_cast<int>(landmarks_.size());
}

Comparison Scene::comparison() const {
  return {frame_.data(), picture_.data(), signs_.data(), width_, height_, contrast_};
}

void Scene::adapt(const std::vector<const Piece*>& actors, const std::vector<const Piece*>& strays,
                  bool all_found, float seconds) {
  if (exact_.empty()) exact_.assign(picture_.begin(), picture_.end());
  const float usual = 1 - std::exp(-seconds / kLightSeconds);
  rates_.assign(exact_.size(), usual);
  const auto around = [&](const Box& box, int margin, auto visit) {
    for (int y = std::max(box.top - margin, 0); y < std::min(box.bottom + margin, height_); ++y) {
      const int end = std::min(box.right + margin, width_);
      for (int x = std::max(box.left - margin, 0); x < end; ++x) visit(y * width_ + x);
    }
  };
  const auto set_rate = [&](const std::vector<const Piece*>& pieces, float rate) {
    for (const Piece* piece : pieces) {
      for (const Run& run : piece->runs) {
        around({run.left, run.y, run.right, run.y + 1}, kMargin, [&](int i) { rates_[i] = rate; });
      }
    }
  };
  // Not quite zero, which marks the actors.
  set_rate(strays, all_found ? 1 - std::exp(-seconds / kStraySeconds) : 1e-9f);
  set_rate(actors, 0);
  // The floor under a resting actor follows the light on the floor around it.
  for (const Piece* piece : actors) {
    float change = 0, count = 1;
    around(piece->box, 2 * kMargin, [&](int i) {
      if (rates_[i] == usual && !signs_[i]) change += frame_[i] - exact_[i], ++count;
    });
    around(piece->box, kMargin, [&](int i) {
      if (rates_[i] != 0) return;
      exact_[i] = std::clamp(exact_[i] + usual * change / count, 0.0f, 255.0f);
      rates_[i] = 1e-9f;
    });
  }
  const std::uint8_t* levels = frame_.data();
  const float* rates = rates_.data();
  float* exact = exact_.data();
  std::uint8_t* picture = picture_.data();
  for (int i = 0, size = width_ * height_; i < size; ++i) {
    exact[i] += rates[i] * (levels[i] - exact[i]);
    picture[i] = static_cast<std::uint8_t>(exact[i] + 0.5f);
  }
  set_bounds();
}

void Scene::set_bounds() {
  const float least_change = threshold(contrast_, noise_ / std::min(light_.gain, 1.0f));
  const auto slack = static_cast<std::uint8_t>(std::min(least_change, 255.0f));
  const int width = width_;
  std::vector<std::uint8_t> padded(width + 2);
  for (int y = 0; y < height_; ++y) {
    const std::uint8_t* row = &picture_[y * width];
    const std::uint8_t *above = y ? row - width : row, *below = y + 1 < height_ ? row + width : row;
    std::copy_n(row, width, padded.begin() + 1);
    padded.front() = row[0], padded.back() = row[width - 1];
    bound_row(above, padded.data(), below, &ignored_[y * width], slack, width, &lowest_[y * width],
              &highest_[y * width]);
  }
}

/// The sharpest edge of each tile, where it is sharp enough to show that the camera has moved.
void Scene::choose_landmarks() {
  for (int tile = 0; tile < kTilesEachWay * kTilesEachWay; ++tile) {
    const auto edge = [](int index, int side) { return 1 + index * (side - 2) / kTilesEachWay; };
    const int row = tile / kTilesEachWay, column = tile % kTilesEachWay;
    int sharpest = static_cast<int>(std::max(kLeastLandmark, 2 * kDeviations * noise_));
    std::pair<int, int> sides{};
    for (int y = edge(row, height_); y < edge(row + 1, height_); y += 2) {
      const int end = y * width_ + edge(column + 1, width_);
      for (int i = y * width_ + edge(column, width_); i < end; ++i) {
        for (const int step : {1, width_}) {
          const int rise = picture_[i + step] - picture_[i - step];
          if (std::abs(rise) <= sharpest || ignored_[i]) continue;
          sharpest = std::abs(rise);
          sides = rise > 0 ? std::pair{i - step, i + step} : std::pair{i + step, i - step};
        }
      }
    }
    if (sides.first != sides.second) landmarks_.push_back(sides);
  }
  // Edges that lie close together may be those of a large actor at rest on a plain floor.
  Box span;
  for (const auto& [dark, light] : landmarks_) {
    span.add({dark % width_, dark / width_, dark % width_ + 1, dark / width_ + 1});
  }
  if (landmarks_.size() < kFewestLandmarks || 3 * (span.right - span.left) < 2 * width_ ||
      3 * (span.bottom - span.top) < 2 * height_) {
    landmarks_.clear();
  }
}

}  // namespace logcov::actors
