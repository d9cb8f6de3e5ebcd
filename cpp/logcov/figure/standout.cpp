#include "logcov/figure/standout.hpp"

#include <cmath>
#include <vector>

#include "logcov/figure/figure.hpp"

namespace logcov::figure {
namespace {

// All were chosen on first frames of Weizmann, KTH and the lab files, with and without the actor.
/// The median reaches these shares of the picture to each side. The wider is tried last.
constexpr float kReach = 0.2f, kWideReach = 0.6f;
/// The scene's own texture is this quantile of what stands out. An actor's pixels pass it, and its
/// contrast is several times as much.
constexpr float kTexture = 0.9f, kOverTexture = 1.5f, kContrastOverTexture = 3.5f;
/// How many times the runner-up's prominence an actor has.
constexpr float kDominance = 3;
/// Rows keep the line between a floor and a wall, so columns must do this many times better.
constexpr float kUprightFirst = 1.3f;
/// An actor covers at least this share of its length squared, and at most this of the picture.
constexpr float kLeastStoutness = 0.06f, kMostArea = 0.2f;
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
  float score;  ///< The sum of the squared heights, and far less unless all is shown.
};

Prominence prominence(const actors::Body& body, const Picture& picture, const Picture& heights,
                      const Picture& signs) {
  float energy = 0, shown = 0, claimed = 1;
  const Bounds view = bounds_of(picture);
  each_pixel(body, [&](int x, int y) {
    energy += heights(y, x) * heights(y, x);
    for (const auto& [u, v] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      if (!holds(view, x + 2 * u, y + 2 * v) || signs(y + v, x + u)) continue;
      claimed += heights(y, x);
      shown += std::min(heights(y, x), difference(picture(y, x), picture(y + 2 * v, x + 2 * u)));
    }
  });
  return {shown / claimed, energy * std::pow(shown / claimed, 4.f)};
}

std::optional<Standout> standing_out(const Picture& picture, const Picture& guess) {
  const Picture heights = cut_off(picture.binaryExpr(guess, &difference));
  Histogram all;
  for (const std::uint8_t height : heights.reshaped<Eigen::RowMajor>()) all.add(height);
  const float texture = all.quantile(kTexture),
              peak = all.quantile(1 - kLeastArea / 2 / heights.size());
  const float threshold = std::max({kOverTexture * texture, kFaintest * peak, kLeastDifference});
  const Picture signs = (heights.cast<float>() > threshold).select(signs_of(picture, guess, 0), 0);
  const std::vector<actors::Piece> pieces = pieces_of(picture, guess, signs, peak);

  const std::vector<actors::Body> bodies = actors::find_bodies(pieces, peak);
  std::vector<float> scores;
  for (const actors::Body& body : bodies)
    scores.push_back(prominence(body, picture, heights, signs).score);
  if (bodies.empty()) return std::nullopt;
  const std::size_t best = std::max_element(scores.begin(), scores.end()) - scores.begin();

  if (prominence(bodies[best], picture, heights, signs).shown < kLeastShown) return std::nullopt;

  Standout found{picture, {}, 0};
  Histogram own;
  float area = 0, runner_up = 0;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    if (!is_part_of(bodies[k], bodies[best], 0)) {
      runner_up = std::max(runner_up, scores[k]);
      continue;
    }
    found.box.add(bodies[k].box);
    area += bodies[k].area, found.score += scores[k];
    each_pixel(bodies[k], [&](int x, int y) {
      own.add(heights(y, x));
      each_pixel(padded({x, y, x + 1, y + 1}, 1, picture),
                 [&](int u, int v) { found.scene(v, u) = guess(v, u); });
    });
  }
  found.contrast = own.quantile(kContrastQuantile);
  const float length = length_of(found.box);
  const bool solid = area >= std::max(kLeastArea, kLeastStoutness * length * length) &&
                     area <= kMostArea * picture.size();
  const bool clear =
      found.contrast >= std::max(kContrastOverTexture * texture, 2 * kLeastDifference);
  if (!solid || !clear || found.score < kDominance * runner_up) return std::nullopt;
  return found;
}

}  // namespace

std::optional<Standout> find_standout(const Picture& picture) {
  const auto upright = standing_out(picture, row_medians(picture, kReach * picture.cols()));
  const Picture columns = row_medians(picture.transpose(), kReach * picture.rows());
  const auto lying = standing_out(picture, columns.transpose());
  if (upright || lying)
    return !lying || (upright && kUprightFirst * upright->score >= lying->score) ? upright : lying;
  return standing_out(picture, row_medians(picture, kWideReach * picture.cols()));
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
