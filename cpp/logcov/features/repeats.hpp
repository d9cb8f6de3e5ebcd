// A recorder fills its frame rate by repeating each picture of a slower camera. This takes the
// repeats out, so that the describers see the camera's own frames at their own times.
//
// A held picture is a repeat if a lone jump leads into it and another out of it, at about the pace
// of the pictures before. Motion into or out of a real stop lasts several frames. Only the end of
// a hold tells the two apart, so its frames wait here until then.
//
// Still scenes that are cut together have lone jumps too. They are known by noise that goes on
// changing, or by motion at the full rate earlier in the video.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "logcov/image.hpp"

namespace logcov {

class Silhouette;

/// A frame that keeps its pixels alive, unless they are still the caller's. Of a mask, only the
/// silhouette is kept.
struct Shot {
  ImageView image;
  std::int64_t time;  ///< In microseconds.
  Window window = {};
  bool after_repeats = false;  ///< The time since the shot before is no gap: repeats filled it.
  std::shared_ptr<const std::vector<std::uint8_t>> storage = nullptr;
  std::shared_ptr<const Silhouette> silhouette = nullptr;
};

class RepeatRemover {
 public:
  /// Of `kAllReal` no frame is taken out.
  enum class Content { kFootage, kMasks, kAllReal };
  explicit RepeatRemover(Content content) : content_(content) {}

  /// Returns the shots that are now known to be no repeats, with times from the first frame.
  /// Refuses times that go backwards, and a new size unless the frame is a window on an actor.
  /// Masks come with a silhouette each.
  std::vector<Shot> push(const std::vector<Frame>& frames,
                         std::vector<std::shared_ptr<const Silhouette>> silhouettes = {});
  /// Returns those of the waiting shots that are no repeats.
  std::vector<Shot> close();
  bool holds_frames() const { return !hold_.empty(); }

 private:
  Shot admit(const Frame& frame);
  void take(const Shot& shot, bool resized, std::vector<Shot>& out);
  void begin_picture(const Shot& shot, double change, std::vector<Shot>& out);
  void note_picture(std::int64_t time);
  bool hold_is_alive() const;
  void end_hold(bool repeats, std::vector<Shot>& out);
  bool fools_picker(const Shot& next);
  bool is_quiet(const Shot& shot, double change) const;
  std::int64_t patience() const;

  double change_between(const Shot& a, const Shot& b) const;
  double least_change() const;

  Content content_;
  int width_ = 0, height_ = 0;  ///< Of the latest frame.
  std::int64_t origin_ = 0;
  std::optional<Shot> previous_;

  std::int64_t since_ = 0;  ///< When the current picture came.
  double jump_ = 0;         ///< The change that brought it, or 0 for the first.
  double stir_ = 0;         ///< The change of late from frame to frame.
  bool is_held_ = false;    ///< Whether it has lasted more than one frame.
  bool may_repeat_ = true;  ///< Whether its further frames wait in `hold_`.
  double touched_up_ = 0;   ///< The pixels that its first repeat changed.
  std::vector<Shot> hold_;
  std::optional<Shot> successor_;  ///< The picture after `hold_`, until it is seen to be held too.

  double pace_ = 0;  ///< How long pictures were held of late, in microseconds. 0 if they were not.
  int trust_ = 0;    ///< For how many more pictures the camera is taken to be slow.
  int brisk_ = 0;    ///< Pictures in a row that came at the full rate.
  bool was_brisk_ = false;
  int slow_pictures_ = 0;  ///< Since the start, or since the last motion at the full rate.
  int fooled_ = 0;  ///< Short holds that the FramePicker would miss, less those that it would not.
};

}  // namespace logcov
