#include "logcov/features/repeats.hpp"

#include <algorithm>
#include <utility>

#include "logcov/covariance/segment.hpp"
#include "logcov/features/flicker.hpp"
#include "logcov/flow/frame_picker.hpp"
#include "logcov/simd/flow_kernels.hpp"

namespace logcov {
namespace {

// These are judgements, checked in two ways: footage and masks that were repeated and then
// compressed lose their repeats, and videos from a camera at full rate lose no frame.

/// Real motion does not rise or fall by this factor from one frame to the next.
constexpr double kJump = 20;
/// Nor is a picture held if it drifts by more than this share of the jump that ends it.
constexpr double kMostDrift = 1. / 4;
/// A mask has no faint changes, so an encoder disturbs its repeats far less.
constexpr double kMaskJump = 100;
/// In microseconds.
constexpr std::int64_t kLongestHold = 10'000'000;
/// The share of the pace that outlasts each picture.
constexpr double kMemory = 0.7;
/// For how many pictures that are not held a camera is still taken to be slow.
constexpr int kTrustPerHold = 2;
constexpr int kFooledOften = 3;
/// In microseconds. Taking a stop this long for repeats would show it as motion.
constexpr std::int64_t kLongHold = 500'000;
/// So many pictures in a row show a camera at the full rate. It then takes so many slow ones to
/// show that it has slowed down, and from the start so many to show a very slow one.
constexpr int kBrisk = 6, kSlowAfterBrisk = 8, kSlowAtStart = 2;
/// Noise is alive if this share of the pixels changes in three frames of four. Measured with x264,
/// MPEG-4 and MJPEG: repeats reach 1.6%, and noise of 3 grey levels gives 14% at x264's default.
constexpr double kAlive = 0.03;

/// Changes are measured on every so many rows, and scaled up to the whole frame.
constexpr int kFootageRows = 2, kMaskRows = 4;
/// In grey levels: what an encoder's touch-up seldom passes, what a jump must pass, and what only
/// real motion passes.
constexpr int kTouchUp = flow::FramePicker::kTouchUp, kClear = 12, kStrong = 32;
/// A jump changes more pixels than a clock's digit does, and a repeat hardly any.
constexpr int kPixelsOfJump = 100, kPixelsOfRepeat = 30;

template <class Count>
double sum_rows(const ImageView& a, const ImageView& b, int step, Count count) {
  double sum = 0;
  for (int y = 0; y < a.height; y += step) sum += count(a.row(y), b.row(y), a.width);
  return step * sum;
}

double pixels_changed(const Shot& a, const Shot& b, int threshold) {
  const auto count = simd::flow_kernels().count_changed;
  return sum_rows(a.image, b.image, kFootageRows,
                  [&](auto* p, auto* q, int width) { return count(p, q, width, threshold); });
}

/// Gives a shot pixels of its own, or those of `before` if they are the same.
void keep(Shot& shot, const Shot* before = nullptr) {
  if (shot.storage || shot.silhouette) return;
  const ImageView& image = shot.image;
  const auto differs = [](auto* p, auto* q, int width) { return !std::equal(p, p + width, q); };
  if (before && sum_rows(image, before->image, 1, differs) == 0) {
    shot.storage = before->storage;
  } else {
    auto copy = std::make_shared<std::vector<std::uint8_t>>();
    copy->reserve(std::size_t(image.width) * image.height);
    for (int y = 0; y < image.height; ++y) {
      copy->insert(copy->end(), image.row(y), image.row(y) + image.width);
    }
    shot.storage = std::move(copy);
  }
  shot.image = {shot.storage->data(), image.width, image.height, image.width};
}

}  // namespace

std::vector<Shot> RepeatRemover::push(const std::vector<Frame>& frames,
                                      std::vector<std::shared_ptr<const Silhouette>> silhouettes) {
  std::vector<Shot> out;
  out.reserve(frames.size());
  silhouettes.resize(frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const bool resized = frames[i].image.width != width_ || frames[i].image.height != height_;
    Shot shot = admit(frames[i]);
    shot.silhouette = std::move(silhouettes[i]);
    take(shot, resized, out);
    previous_ = std::move(shot);
  }
  if (previous_) keep(*previous_);
  if (successor_) keep(*successor_);
  for (std::size_t i = 0; i < hold_.size(); ++i) keep(hold_[i], i > 0 ? &hold_[i - 1] : nullptr);
  return out;
}

std::vector<Shot> RepeatRemover::close() {
  std::vector<Shot> out;
  // One jump, as when a light is switched on, does not make a slow camera.
  end_hold(trust_ > kTrustPerHold, out);
  return out;
}

Shot RepeatRemover::admit(const Frame& frame) {
  const ImageView& image = frame.image;
  const std::int64_t time = to_microseconds(frame.time);
  if (!previous_) origin_ = time;
  if (!previous_ || frame.window.actor) {
    require(std::min(image.width, image.height) >= 1 &&
                std::max(image.width, image.height) <= kMaxFrameSide,
            "a frame's sides must be from 1 to 16384 pixels");
    width_ = image.width;
    height_ = image.height;
  }
  require(image.width == width_ && image.height == height_, "the frames differ in size");
  require(!previous_ || time - origin_ >= previous_->time, "the frames' times go backwards");
  return {image, time - origin_, frame.window};
}

void RepeatRemover::take(const Shot& shot, bool resized, std::vector<Shot>& out) {
  if (!previous_ || content_ == Content::kAllReal) {
    out.push_back(shot);
  } else if (resized || !shot.window.lies_with(previous_->window)) {
    // A window that has moved shows a new picture, but is no sign of a slow camera.
    end_hold(trust_ > 0, out);
    out.push_back(shot);
    note_picture(shot.time);
    stir_ = jump_;
  } else {
    const double change = change_between(*previous_, shot);
    const bool quiet = is_quiet(shot, change);
    if (successor_) end_hold(quiet && kJump * change < jump_, out);
    if (shot.time - since_ > patience() || shot.time - previous_->time > kLongestGap) {
      end_hold(false, out);
      may_repeat_ = false;
      jump_ = std::max(jump_, least_change());
    }
    if (quiet) {
      stir_ = is_held_ ? (3 * stir_ + change) / 4 : change;
      if (may_repeat_ && !is_held_ && content_ == Content::kFootage) {
        touched_up_ = pixels_changed(*previous_, shot, kTouchUp);
      }
      is_held_ = true;
      (may_repeat_ ? hold_ : out).push_back(shot);
    } else {
      begin_picture(shot, change, out);
    }
  }
}

void RepeatRemover::begin_picture(const Shot& shot, double change, std::vector<Shot>& out) {
  const std::int64_t held_for = shot.time - since_;
  const bool jumps =
      change > kJump * stir_ &&
      (content_ == Content::kMasks || pixels_changed(*previous_, shot, kClear) >= kPixelsOfJump);
  bool fits =
      jumps && !hold_.empty() && change_between(hold_.front(), *previous_) < kMostDrift * change;
  if (fits && held_for < kSlowInterval) fits = content_ == Content::kFootage && fools_picker(shot);
  if (fits) {
    successor_ = shot;
    if (trust_ > 0) end_hold(true, out);
  } else {
    end_hold(false, out);
    out.push_back(shot);
    trust_ = std::max(trust_ - 1, 0);
  }
  may_repeat_ = jumps || trust_ > 0;
  const bool paced = may_repeat_ && held_for <= kLongestHold && (fits || pace_ > 0 || jump_ > 0);
  pace_ = paced ? std::max<double>(held_for, kMemory * pace_) : 0;
  note_picture(shot.time);
  jump_ = stir_ = change;
}

void RepeatRemover::note_picture(std::int64_t time) {
  const std::int64_t held_for = time - std::exchange(since_, time);
  is_held_ = false;
  brisk_ = held_for < kSlowInterval ? std::min(brisk_ + 1, kBrisk) : 0;
  was_brisk_ = was_brisk_ || brisk_ == kBrisk;
  if (brisk_ == kBrisk) slow_pictures_ = 0;
  if (held_for >= kSlowInterval) slow_pictures_ = std::min(slow_pictures_ + 1, kSlowAfterBrisk);
}

bool RepeatRemover::hold_is_alive() const {
  if (hold_.empty() || hold_.back().time - hold_.front().time < kLongHold) return false;
  std::size_t alive = 0;
  for (std::size_t i = 1; i < hold_.size(); ++i) {
    const Shot &a = hold_[i - 1], &b = hold_[i];
    alive += content_ == Content::kMasks
                 ? share_changed(*a.silhouette, *b.silhouette) > 0
                 : pixels_changed(a, b, 0) > kAlive * a.image.width * a.image.height;
  }
  return 4 * alive >= 3 * (hold_.size() - 1);
}

void RepeatRemover::end_hold(bool repeats, std::vector<Shot>& out) {
  repeats = repeats && !hold_is_alive();
  if (!repeats) out.insert(out.end(), hold_.begin(), hold_.end());
  hold_.clear();
  if (!successor_) return;
  successor_->after_repeats = repeats;
  out.push_back(*std::exchange(successor_, std::nullopt));
  if (repeats) trust_ = std::min(trust_ + kTrustPerHold, 2 * kTrustPerHold);
}

/// Short holds do masks no harm, and in footage the flow's FramePicker passes over them. It needs
/// help only where an encoder touches up one repeat after another.
bool RepeatRemover::fools_picker(const Shot& next) {
  const bool fooled = !flow::FramePicker::is_repeat(
      touched_up_, pixels_changed(*previous_, next, kTouchUp), double(width_) * height_);
  fooled_ = std::clamp(fooled_ + (fooled ? 1 : -1), 0, 4 * kFooledOften);
  return fooled_ >= kFooledOften;
}

bool RepeatRemover::is_quiet(const Shot& shot, double change) const {
  if (content_ == Content::kMasks) {
    const auto slight = [&](double by) { return by < least_change() || kMaskJump * by < jump_; };
    // Slow motion between two cuts changes little from frame to frame, but it adds up.
    if (hold_.empty() || successor_) return slight(change);
    const double drift = change_between(hold_.front(), shot);
    return slight(change) && slight(drift);
  }
  if (change < least_change()) return true;
  // The first picture has no jump to be measured against. And after a cut or a flash, an actor's
  // ordinary motion is small too.
  return (jump_ == 0 || kJump * change < jump_) &&
         pixels_changed(*previous_, shot, kStrong) < kPixelsOfRepeat;
}

/// The longest hold that is still taken for repeats, and not for a stop.
std::int64_t RepeatRemover::patience() const {
  const double uneven = 3 * pace_ + 2 * kMicrosecondsPerTick;
  const double paced = std::min(uneven, std::max<double>(kLongestGap, 1.5 * pace_));
  const std::int64_t longest = pace_ == 0 ? kLongestGap : static_cast<std::int64_t>(paced);
  if (was_brisk_ && slow_pictures_ < kSlowAfterBrisk) return std::min(longest, kLongHold);
  return slow_pictures_ < kSlowAtStart ? std::min(longest, kLongestGap) : longest;
}

double RepeatRemover::change_between(const Shot& a, const Shot& b) const {
  if (content_ == Content::kMasks) {
    return kMaskRows * count_flipped(*a.silhouette, *b.silhouette, kMaskRows);
  }
  const auto energy = simd::flow_kernels().change_energy;
  return sum_rows(a.image, b.image, kFootageRows,
                  [&](auto* p, auto* q, int width) { return energy(p, q, width, kTouchUp); });
}

/// A smaller change is never a new picture.
double RepeatRemover::least_change() const {
  return content_ == Content::kMasks ? 16
                                     : kPixelsOfJump * (kClear - kTouchUp) * (kClear - kTouchUp);
}

}  // namespace logcov
