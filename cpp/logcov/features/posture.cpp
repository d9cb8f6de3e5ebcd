#include "logcov/features/posture.hpp"

#include <cmath>

namespace logcov {
namespace {

using figure::Point;

/// The figure is redrawn at one size. Judgements: a cell is then about a limb wide, and only the
/// tip of a tail lies beyond the sheet.
constexpr float kCellsInARadius = 5;
constexpr int kSide = 32;
constexpr float kMiddle = (kSide - 1) / 2.f;
/// A cell that is covered less adds too little to be worth summing.
constexpr float kLeastCover = 0.05f;

using Sheet = Eigen::Array<float, kSide, kSide>;  // By x, and then y.

Sheet blurred(const Sheet& sheet) {
  constexpr int n = kSide - 2;
  Sheet across = Sheet::Zero(), both = across;
  across.middleRows<n>(1) = sheet.topRows<n>() + 2 * sheet.middleRows<n>(1) + sheet.bottomRows<n>();
  both.middleCols<n>(1) =
      across.leftCols<n>() + 2 * across.middleCols<n>(1) + across.rightCols<n>();
  return both / 16;
}

/// Draws how much of each cell the figure covers, and the same times its shade.
void draw(const figure::Figure& figure, const Eigen::Matrix2f& axes, Sheet& cover, Sheet& shade) {
  const float scale = kCellsInARadius / figure.radius;
  const int parts = std::ceil(scale);  // A pixel that is larger than a cell is drawn in parts.
  const float share = scale * scale / (parts * parts);
  const Eigen::Matrix2f to_cells = scale * axes;
  for (int k = 0; k < parts * parts; ++k) {
    const Point part = (Point(k % parts, k / parts).array() + 0.5f) / parts - 0.5f;
    const Point origin = to_cells * (part - figure.centre) + Point::Constant(kMiddle);
    for (const figure::Dot& dot : figure.dots) {
      const Point at = origin + to_cells * Point(dot.x, dot.y);
      if (at.minCoeff() <= 1 || at.maxCoeff() >= kSide - 2) continue;
      const int x = at.x(), y = at.y();
      const Point next = at - Point(x, y);
      const Eigen::Array22f spread = (share * dot.weight * Point(1 - next.x(), next.x())) *
                                     Point(1 - next.y(), next.y()).transpose();
      cover.block<2, 2>(x, y) += spread;
      shade.block<2, 2>(x, y) += dot.shade * spread;
    }
  }
}

}  // namespace

Covariance sum_posture(const figure::Figure& figure, const Eigen::Matrix2f& axes) {
  Sheet cover = Sheet::Zero(), shade = cover;
  draw(figure, axes, cover, shade);
  const Sheet soft = blurred(cover), depth = blurred(blurred(soft));

  using Features = Eigen::Matrix<float, kPostureFeatures + 1, 1>;  // The last is 1.
  Eigen::Matrix<float, kPostureFeatures + 1, kPostureFeatures + 1> sums = decltype(sums)::Zero();
  for (int row = 1; row < kSide - 1; ++row) {
    for (int column = 1; column < kSide - 1; ++column) {
      const float weight = cover(column, row);
      if (weight <= kLeastCover) continue;
      const float x = (column - kMiddle) / kCellsInARadius, y = (row - kMiddle) / kCellsInARadius;
      const float u = soft(column + 1, row) - soft(column - 1, row);
      const float v = soft(column, row + 1) - soft(column, row - 1);
      const float far = std::sqrt(x * x + y * y), steep = std::sqrt(u * u + v * v) + 1e-6f;
      Features f;
      f << x, y, 0, far, (x * x - y * y) / far, 2 * x * y / far, std::abs(x),
          (u * u - v * v) / steep, 2 * u * v / steep, depth(column, row),
          shade(column, row) / weight, 1;
      sums.noalias() += ((weight - kLeastCover) * f).lazyProduct(f.transpose());
    }
  }
  constexpr int d = kPostureFeatures;
  if (sums(d, d) == 0) return Covariance(d);
  const Eigen::MatrixXd moments = sums.cast<double>() / sums(d, d);
  const Eigen::VectorXd mean = moments.col(d).head(d);
  const Eigen::MatrixXd products = moments.topLeftCorner(d, d).selfadjointView<Eigen::Lower>();
  return {figure.area, mean, figure.area * (products - mean * mean.transpose())};
}

}  // namespace logcov
