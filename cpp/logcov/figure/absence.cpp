#include "logcov/figure/absence.hpp"

#include <algorithm>

#include "logcov/figure/backdrop.hpp"
#include "logcov/figure/figure.hpp"
#include "logcov/figure/ghosts.hpp"

namespace logcov::figure {
namespace {

/// A judgement: the share of an actor's outline that shows in the picture.
constexpr float kReal = 0.3f;
/// A judgement: the share of the contrast of all that differs which an actor has itself.
constexpr float kLeastStrength = 0.5f;

std::optional<Standout> missing_from(const Picture& other, const Picture& picture) {
  if (other.rows() != picture.rows() || other.cols() != picture.cols()) return std::nullopt;
  // The roles are swapped, so that `other` is brought into the picture's light.
  Backdrop backdrop(picture, picture);
  const std::optional<Point> shift = backdrop.look(other, {0, 0}, {});
  if (!shift || shift->norm() >= 1) return std::nullopt;
  const Picture& scene = backdrop.picture();
  const float peak = picture.binaryExpr(scene, &difference).maxCoeff();
  const int threshold = threshold_for(peak / 2, backdrop.noise());
  if (peak < 2 * threshold) return std::nullopt;
  const Picture signs = signs_of(picture, scene, threshold);
  const std::vector<actors::Piece> pieces = pieces_of(picture, scene, signs, peak);

  const std::vector<actors::Body> bodies = actors::find_bodies(pieces, peak);
  const actors::Body* best = nullptr;
  float most = 0;
  for (const actors::Body& body : bodies) {
    const Outline outline = outline_of(body, picture, scene, signs);
    if (!outline.is_real(kReal) || body.area < kLeastArea) continue;
    if (body.strength >= kLeastStrength && outline.evidence > most)
      best = &body, most = outline.evidence;
  }
  if (!best) return std::nullopt;
  Standout found{picture, best->box, kLeastStrength * best->strength * peak, most};
  each_pixel(padded(best->box, length_of(best->box) / 2, picture),
             [&](int x, int y) { found.scene(y, x) = scene(y, x); });
  return found;
}

std::optional<Standout> find_by_absence(const Picture& picture,
                                        const std::vector<Picture>& others) {
  std::vector<Standout> candidates;
  for (const Picture& other : others) {
    if (auto candidate = missing_from(other, picture)) candidates.push_back(std::move(*candidate));
  }
  // The clearest view of what is missing most often.
  std::optional<Standout> best;
  float most = 0;
  for (const Standout& found : candidates) {
    float score = 0;
    for (const Standout& each : candidates)
      score += gap_between(each.box, found.box) < 0 ? found.score : 0;
    if (score > most) best = found, most = score;
  }
  return best;
}

}  // namespace

std::optional<Standout> find_first(const Picture& picture, const std::vector<Picture>& others) {
  const std::optional<Standout> alone = find_standout(picture);
  const std::optional<Standout> absent = find_by_absence(picture, others);
  if (!alone) return absent;
  // Where the two agree, the first is taken, since a stream has no other.
  if (absent) return gap_between(absent->box, alone->box) < 0 ? alone : absent;
  const auto shows_another = [&](const Picture& other) {
    const std::optional<Standout> comer = missing_from(picture, other);
    return comer && gap_between(comer->box, alone->box) > length_of(alone->box) / 4;
  };
  return std::any_of(others.begin(), others.end(), shows_another) ? std::nullopt : alone;
}

}  // namespace logcov::figure
