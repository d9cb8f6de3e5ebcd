// Finds the actor's own pixels in each frame, whether or not it moves. It uses no later frame.
//
// They are what differs from the scene: in the actor's box if it has one, or else where the actor
// last was, unless something else has taken to moving. An actor that is there from the start is
// found by how it stands out, and is painted out of the scene.
#pragma once

#include <optional>
#include <vector>

#include "logcov/figure/backdrop.hpp"
#include "logcov/figure/figure.hpp"

namespace logcov::figure {

struct Sighting {
  Figure figure;
  /// How far the scene has shifted since the last picture, if that showed the same actor.
  std::optional<Point> shift;
  bool cut;                    ///< By the picture's edge.
  std::optional<Point> rival;  ///< From the actor to the nearest other one.
};

class Finder {
 public:
  /// `others` are frames from other times of the recording, by which the actor in the first frame
  /// is found.
  explicit Finder(const std::vector<ImageView>& others = {});

  /// `seconds` have passed since the last frame.
  std::optional<Sighting> find(const Frame& frame, float seconds);

  /// Figures are in the pixels of its pictures, each of which is `factor` of the frame's wide.
  const Backdrop& backdrop() const { return *backdrop_; }
  int factor() const { return factor_; }

 private:
  /// What is remembered of the actor.
  struct Actor {
    std::optional<Bounds> box;  ///< Unless it has gone.
    float area = 0, length = 0, contrast = 0;
    bool has_moved = false;
  };
  using Bodies = std::vector<const actors::Body*>;

  std::optional<Point> take(const Picture& picture, const Window& window);
  void start(const Picture& picture, const Window& window);
  Bodies choose(const std::vector<actors::Body>& bodies, int threshold, bool& same);
  bool is_an_arrival(const actors::Body& body, float moving) const;
  void clear_ghosts(const std::vector<actors::Piece>& pieces, int threshold);
  Figure trace(const Bodies& bodies, int threshold, float seconds);

  std::vector<Picture> others_;
  std::optional<Backdrop> backdrop_;
  Picture signs_;
  int factor_ = 1;
  Window window_;  ///< The last picture's.
  Actor actor_;
  std::optional<Bounds> origin_;  ///< Where the actor was first seen.
  bool has_left_ = false;
  /// Where something other than the actor moves, and for how many pictures in a row it has.
  Bounds stir_ = {0, 0, 0, 0};
  int stirs_ = 0;
  int upsets_ = 0;  ///< Pictures in a row that each showed another scene, up to 2.
};

}  // namespace logcov::figure
