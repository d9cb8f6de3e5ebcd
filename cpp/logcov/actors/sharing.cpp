#include "logcov/actors/sharing.hpp"

#include <Eigen/LU>

namespace logcov::actors {
namespace {

// A filled ellipse ends at this squared Mahalanobis distance.
constexpr float kInside = 4;
constexpr int kRounds = 5;
// A judgement: an actor with less than this share of its area in a piece is not in that piece.
constexpr float kToehold = 0.25f;
// A judgement: added to each shade's share, so that no grey level rules an actor out.
constexpr float kAnyShade = 0.02f;

struct Pixel {
  Point place;
  float weight;
  int shade, piece, owner;
};

std::vector<Pixel> pixels_of(const Body& body, const Comparison& view) {
  std::vector<Pixel> pixels;
  pixels.reserve(static_cast<std::size_t>(body.area));
  for (int piece = 0; piece < static_cast<int>(body.pieces.size()); ++piece) {
    for (const Run& run : body.pieces[piece]->runs) {
      for (int x = run.left, i = run.y * view.width + x; x < run.right; ++x, ++i) {
        const float weight = std::min(std::abs(view.frame[i] - view.scene[i]) / view.contrast, 1.f);
        pixels.push_back(
            {{x + 0.5f, run.y + 0.5f}, weight, view.frame[i] * kShades / 256, piece, 0});
      }
    }
  }
  return pixels;
}

/// Describes the pixels that `counts` accepts. Without any, the sighting stays as it was.
template <class Counts>
void measure(const std::vector<Pixel>& pixels, Sighting& sighting, Counts counts) {
  Sighting found;
  Eigen::Matrix2f squares = Eigen::Matrix2f::Zero();
  float mass = 0;
  for (const Pixel& pixel : pixels) {
    if (!counts(pixel)) continue;
    const Point offset = pixel.place - sighting.centre;
    const int x = static_cast<int>(pixel.place.x()), y = static_cast<int>(pixel.place.y());
    found.box.add({x, y, x + 1, y + 1});
    found.centre += pixel.weight * offset;
    squares += pixel.weight * offset * offset.transpose();
    mass += pixel.weight, ++found.area, ++found.shades[pixel.shade];
  }
  if (mass == 0) return void(sighting.area = 0);
  found.centre /= mass;
  // A pixel is a square, whose own variance is a twelfth.
  found.spread = squares / mass - found.centre * found.centre.transpose() + found.spread / 12;
  found.centre += sighting.centre;
  found.shades /= found.area;
  sighting = found;
}

/// Puts each actor who was not in the body at the end of it that is furthest from the others.
void seat(const std::vector<Pixel>& pixels, const Body& body, const std::vector<Actor*>& actors) {
  std::vector<Actor*> seated, standing;
  for (Actor* actor : actors) {
    const bool here = actor->present() && body.distance(actor->centre) < actor->length();
    (here ? seated : standing).push_back(actor);
  }
  for (Actor* actor : standing) {
    float furthest = -1;
    for (const Pixel& pixel : pixels) {
      float room = seated.empty() ? (pixel.place - body.centre).norm() : INFINITY;
      for (const Actor* other : seated) room = std::min(room, (pixel.place - other->centre).norm());
      if (room > furthest) furthest = room, actor->centre = pixel.place;
    }
    actor->state = State::kLost;
    seated.push_back(actor);
  }
}

/// Returns the ellipse `known`, turned towards the long axis of `seen` as far as that is trusted.
Eigen::Matrix2f turned(const Eigen::Matrix2f& known, const Eigen::Matrix2f& seen, float trust) {
  const auto stretch = [](const Eigen::Matrix2f& m) {
    return Point((m(0, 0) - m(1, 1)) / 2, m(0, 1));
  };
  const Point axis =
      (trust * stretch(seen) + stretch(known) / 4).normalized() * stretch(known).norm();
  const float mean = known.trace() / 2;
  return (Eigen::Matrix2f() << mean + axis.x(), axis.y(), axis.y(), mean - axis.x()).finished();
}

/// Gives each pixel to the likeliest actor, and moves each ellipse onto all that it may cover.
void fit(std::vector<Pixel>& pixels, const std::vector<Actor*>& actors,
         std::vector<Sighting>& sightings) {
  const int count = static_cast<int>(actors.size());
  Eigen::ArrayXXf distances(count, pixels.size());
  Eigen::ArrayXXf oddness(count, kShades);
  for (int a = 0; a < count; ++a) {
    for (int s = 0; s < kShades; ++s)
      oddness(a, s) = -2 * std::log(actors[a]->looks.shades[s] + kAnyShade);
  }
  for (int round = 0; round < kRounds; ++round) {
    for (int a = 0; a < count; ++a) {
      const Eigen::Matrix2f inverse = sightings[a].spread.inverse();
      for (std::size_t i = 0; i < pixels.size(); ++i) {
        const Point offset = pixels[i].place - sightings[a].centre;
        distances(a, i) = offset.dot(inverse * offset);
      }
    }
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      (distances.col(i) + oddness.col(pixels[i].shade)).minCoeff(&pixels[i].owner);
    }
    for (int a = 0; a < count; ++a) {
      float clear = 0;
      measure(pixels, sightings[a], [&](const Pixel& pixel) {
        const auto own = distances.col(&pixel - pixels.data());
        if (pixel.owner != a) return own(a) < kInside;
        clear += (own < kInside).count() == (own(a) < kInside);
        return true;
      });
      sightings[a].clear = clear / std::max(sightings[a].area, 1.0f);
      sightings[a].spread =
          turned(actors[a]->spread, sightings[a].spread, std::pow(sightings[a].clear, 2.0f));
    }
  }
}

/// Hands over whole each piece that only one actor is in. Returns who touches another.
std::vector<bool> settle(std::vector<Pixel>& pixels, const Body& body,
                         const std::vector<Actor*>& actors) {
  const int count = static_cast<int>(actors.size()), pieces = static_cast<int>(body.pieces.size());
  Eigen::ArrayXXf held = Eigen::ArrayXXf::Zero(count, pieces);
  for (const Pixel& pixel : pixels) ++held(pixel.owner, pixel.piece);
  Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> in(count, pieces);
  for (int a = 0; a < count; ++a) in.row(a) = held.row(a) >= kToehold * held.row(a).sum();
  std::vector<int> owners(pieces, -1);
  std::vector<bool> touching(count);
  for (int p = 0; p < pieces; ++p) {
    if (in.col(p).count() <= 1) held.col(p).maxCoeff(&owners[p]);
    for (int a = 0; a < count; ++a) touching[a] = touching[a] || (owners[p] < 0 && in(a, p));
    for (int q = 0; q < p; ++q) {  // A light actor and a dark one are never in one piece.
      if (std::min(owners[p], owners[q]) < 0 || owners[p] == owners[q]) continue;
      if (are_near(*body.pieces[p], *body.pieces[q], 0))
        touching[owners[p]] = touching[owners[q]] = true;
    }
  }
  for (Pixel& pixel : pixels) {
    if (owners[pixel.piece] >= 0) pixel.owner = owners[pixel.piece];
  }
  return touching;
}

}  // namespace

std::vector<Sighting> share(const Body& body, const std::vector<Actor*>& actors,
                            const Comparison& view) {
  std::vector<Pixel> pixels = pixels_of(body, view);
  const int count = static_cast<int>(actors.size());
  if (count > 1) seat(pixels, body, actors);
  std::vector<Sighting> sightings(count);
  for (int a = 0; a < count; ++a) {
    sightings[a].centre = count == 1 ? body.centre : actors[a]->centre;
    sightings[a].spread = actors[a]->spread;
  }
  if (count > 1) fit(pixels, actors, sightings);
  const std::vector<bool> touching = count > 1 ? settle(pixels, body, actors) : std::vector{false};
  for (int a = 0; a < count; ++a) {
    Sighting& sighting = sightings[a];
    if (!touching[a]) {
      measure(pixels, sighting, [&](const Pixel& pixel) { return pixel.owner == a; });
      continue;
    }
    // A limb may lie over another actor, so its box also takes in what is within its usual reach.
    const Eigen::Array4f reach = actors[a]->extent + sighting.centre.replicate<2, 1>().array();
    Sighting covered = sighting;
    measure(pixels, covered, [&](const Pixel& pixel) {
      const auto place = pixel.place.array();
      return pixel.owner == a ||
             ((place > reach.head<2>()).all() && (place < reach.tail<2>()).all());
    });
    sighting.box = covered.box;
    sighting.touching = true;
  }
  return sightings;
}

}  // namespace logcov::actors
