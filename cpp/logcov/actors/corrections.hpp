// Two mistakes that following from frame to frame can make, and that later frames reveal.
#pragma once

#include "logcov/actors/actor.hpp"

namespace logcov::actors {

/// Gives back their names to two actors who have just parted, if each has the other's looks.
class Partings {
 public:
  void note_contact(int a, int b, double time);
  /// Whether an actor's name is still in question, so that its looks must not be learnt.
  bool concerns(int a) const;
  void review(std::vector<Actor>& actors, double time);

 private:
  struct Pair {
    int a, b;
    double touched;
    float evidence;  // For a swap.
  };
  std::vector<Pair> pairs_;
};

/// Watches a body that is nobody's. If it travels, it takes the name of one that lies still and
/// has never travelled, and so may be a thing.
class Stray {
 public:
  /// Changes `homes`, each actor's body, and marks an actor who is moved as lost until then.
  void review(std::vector<Actor>& actors, const std::vector<Body>& bodies, std::vector<int>& homes);

 private:
  bool watching_ = false;
  Point start_, place_;
};

}  // namespace logcov::actors
