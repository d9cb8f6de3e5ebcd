#include "logcov/figure/standout.hpp"

#include <cmath>
#include <vector>

#include "logcov/figure/figure.hpp"

namespace logcov::figure {
namespace {

// All are judgements, checked on frames of Weizmann, KTH and the lab files, with and without
// actors.
/// The median reaches these shares of the picture to each side.
constexpr float kReach = 0.2f, kWideReach = 0.6f;
/// The scene's own texture is this quantile of what stands out. An actor's pixels pass it, and its
/// contrast is several times as much.
constexpr float kTexture = 0.9f, kOverTexture = 1.5f, kContrastOverTexture = 3.5f;
/// How many times the runner-up's prominence an actor has.
constexpr float kDominance = 3;
/// The columns' guess wins if it scores clearly better. The wide one must score far better, with no
/// more than so many times the area.
constexpr float kClearlyBetter = 1.15f, kFarBetter = 1.5f, kMostCompleted = 5;
/// An actor covers at least this share of its length squared, and at most this of the picture.
constexpr float kLeastStoutness = 0.06f, kMostArea = 0.2f;
/// What has its centre this near to the edge, as a share of the shorter side, is the scene's.
constexpr float kRim = 0.11f;
/// Against the upper quartile of all that the guess misses, and for a loose part against the peak.
constexpr float kContrastOverMisses = 4.5f, kFaintestPart = 0.35f;
/// The picture shows at least this share of its outline.
constexpr float kLeastShown = 0.6f;

/// The median of each pixel's row within `reach`, mirrored at the ends (Huang and others, 1979).
Picture row_medians(const Picture& picture, int reach) {
  const int width = picture.cols();
  reach = std::min(reach, width - 1);
  Picture medians(picture.rows(), width);
  for (int y = 0; y < picture.rows(); ++y) {
    const auto at = [&](int x) {
      return picture(y, x < 0 ? -1 - x : std::min(x, 2 * width - 1 - x));
    };
    int counts[256] = {}, median = 0, below = 0;
    for (int x = -reach; x <= reach; ++x) ++counts[at(x)];
    for (int x = 0; x < width; ++x) {
      while (below > reach) below -= counts[--median];
      while (below + counts[median] <= reach) below += counts[median++];
      medians(y, x) = median;
      const int leaves = at(x - reach), enters = at(x + reach + 1);
      --counts[leaves], ++counts[enters];
      below += (enters < median) - (leaves < median);
    }
  }
  return medians;
}

/// How far each pixel rises above the highest pass to the edge (Vincent's reconstruction, 1993).
Picture cut_off(const Picture& heights) {
  const int width = heights.cols(), height = heights.rows();
  if (std::min(width, height) < 3) return Picture::Zero(height, width);
  Picture joined = heights, before;
  joined.block(1, 1, height - 2, width - 2) = 0;
  do {
    before = joined;
    for (const int step : {1, -1}) {
      for (int row = 1; row < height - 1; ++row) {
        const int y = step > 0 ? row : height - 1 - row;
        std::uint8_t last = joined(y, step > 0 ? 0 : width - 1);
        for (int x = step > 0 ? 1 : width - 2; x > 0 && x < width - 1; x += step) {
          last = std::min(heights(y, x), std::max({last, joined(y, x), joined(y - step, x)}));
          joined(y, x) = last;
        }
      }
    }
  } while ((joined != before).any());
  return heights - joined;
}

struct Prominence {
  /// The share of the outline along which the picture has an edge. It has none where the guess has
  /// only cut a corner.
  float shown;
  float outline;  ///< In pixels.
  float score;    ///< The sum of the squared heights, and far less unless all is shown.
};

Prominence prominence(const actors::Body& body, const Picture& picture, const Picture& heights,
                      const Picture& signs) {
  float energy = 0, shown = 0, claimed = 1, outline = 0;
  const Bounds view = bounds_of(picture);
  each_pixel(body, [&](int x, int y) {
    energy += heights(y, x) * heights(y, x);
    for (const auto& [u, v] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      if (!holds(view, x + 2 * u, y + 2 * v) || signs(y + v, x + u)) continue;
      ++outline, claimed += heights(y, x);
      shown += std::min(heights(y, x), difference(picture(y, x), picture(y + 2 * v, x + 2 * u)));
    }
  });
  return {shown / claimed, outline, energy * std::pow(shown / claimed, 4.f)};
}

struct Candidate : Standout {
  float area = 0, runner_up = 0;
};

/// Returns what stands out most from one guess at the scene, if it could be an actor.
std::optional<Candidate> standing_out(const Picture& picture, const Picture& guess) {
  const Picture misses = picture.binaryExpr(guess, &difference), heights = cut_off(misses);
  Histogram all;
  for (const std::uint8_t height : heights.reshaped<Eigen::RowMajor>()) all.add(height);
  const float peak = all.quantile(1 - kLeastArea / 2 / heights.size());
  // A large actor would pass for texture.
  const float texture = std::min<float>(all.quantile(kTexture), peak / kContrastOverTexture);
  const float threshold = std::max({kOverTexture * texture, kFaintest * peak, kLeastDifference});
  const Picture signs = (heights.cast<float>() > threshold).select(signs_of(picture, guess, 0), 0);
  const std::vector<actors::Piece> pieces = pieces_of(picture, guess, signs, peak);

  std::vector<actors::Body> bodies = actors::find_bodies(pieces, peak);
  const auto on_rim = [&](const actors::Body& body) {
    const Point size(picture.cols(), picture.rows());
    return body.centre.cwiseMin(size - body.centre).minCoeff() < kRim * size.minCoeff();
  };
  bodies.erase(std::remove_if(bodies.begin(), bodies.end(), on_rim), bodies.end());
  std::vector<float> scores;
  for (const actors::Body& body : bodies)
    scores.push_back(prominence(body, picture, heights, signs).score);
  if (bodies.empty()) return std::nullopt;
  const std::size_t best = std::max_element(scores.begin(), scores.end()) - scores.begin();

  const Prominence main = prominence(bodies[best], picture, heights, signs);
  // With far more outline than area it is a patch of texture.
  if (main.shown < kLeastShown || main.outline > bodies[best].area + kLeastArea)
    return std::nullopt;

  Candidate found{{picture, {}, 0}};
  Histogram own;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    if (!is_part_of(bodies[k], bodies[best], 0) ||
        bodies[k].strength < kFaintestPart * bodies[best].strength) {
      found.runner_up = std::max(found.runner_up, scores[k]);
      continue;
    }
    found.box.add(bodies[k].box);
    found.area += bodies[k].area, found.score += scores[k];
    each_pixel(bodies[k], [&](int x, int y) {
      own.add(heights(y, x));
      each_pixel(padded({x, y, x + 1, y + 1}, 1, picture),
                 [&](int u, int v) { found.scene(v, u) = guess(v, u); });
    });
  }
  found.contrast = own.quantile(kContrastQuantile);
  const float length = length_of(found.box);
  const bool solid = found.area >= std::max(kLeastArea, kLeastStoutness * length * length) &&
                     found.area <= kMostArea * picture.size();
  Histogram around, missed;
  each_pixel(bounds_of(picture), [&](int x, int y) {
    if (!holds(found.box, x, y)) around.add(heights(y, x)), missed.add(misses(y, x));
  });
  const bool clear = found.contrast >=
                     std::max({kContrastOverTexture * around.quantile(kTexture),
                               kContrastOverMisses * missed.quantile(0.75f), 2 * kLeastDifference});
  if (!solid || !clear) return std::nullopt;
  return found;
}

}  // namespace

std::optional<Standout> find_standout(const Picture& picture) {
  const auto along_rows = [&](float reach) {
    return standing_out(picture, row_medians(picture, reach * picture.cols()));
  };
  const Picture columns = row_medians(picture.transpose(), kReach * picture.rows()).transpose();
  std::optional<Candidate> best = along_rows(kReach), other = standing_out(picture, columns);
  if (other && (!best || other->score > kClearlyBetter * best->score)) best.swap(other);
  if (best && other && gap_between(best->box, other->box) > 0)
    best->runner_up = std::max(best->runner_up, other->score);
  // A wider median completes a broad actor, but it would also find the dish that an actor is in.
  const std::optional<Candidate> wide = along_rows(kWideReach);
  const bool same = wide && best && gap_between(best->box, wide->box) < 0 &&
                    wide->area < kMostCompleted * best->area;
  if (wide && (!best || (same && wide->score > kFarBetter * best->score))) {
    best = wide;
  } else if (same) {
    // Its faint pixels may be the wall's, but its strong ones fill rows that the other missed.
    each_pixel(best->box, [&](int x, int y) {
      const auto height = [&](const Candidate& of) {
        return difference(picture(y, x), of.scene(y, x));
      };
      if (height(*wide) - height(*best) > kFaintest * best->contrast)
        best->scene(y, x) = wide->scene(y, x);
    });
  }
  if (best && best->score < kDominance * best->runner_up) return std::nullopt;
  return best;
}

Standout paint_out(const Picture& picture, const Bounds& box) {
  const int rows = box.bottom - box.top;
  const Picture guess = row_medians(picture.middleRows(box.top, rows), 3 * length_of(box) / 2);
  Standout found{picture, box, 0};
  Histogram all;
  each_pixel(box, [&](int x, int y) {
    found.scene(y, x) = guess(y - box.top, x);
    all.add(difference(picture(y, x), found.scene(y, x)));
  });
  found.contrast = all.quantile(0.98f);  // A judgement: an actor fills a fifth of its box.
  return found;
}

}  // namespace logcov::figure
