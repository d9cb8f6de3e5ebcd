#include "logcov/flow/persistence.hpp"

#include <cstdint>

namespace logcov::flow {
namespace {

using Counts = Grid<std::uint8_t>;

bool is_speck(const Counts& counts, int i, int j) {
  int cells = 0;
  for (int k = 0; k < 9; ++k) cells += counts(i + k % 3 - 1, j + k / 3 - 1) > 0;
  return cells < kCluster;
}

Shift shift_of_cell(const FlowField& flow, int i, int j) {
  return (flow(i, j).shift + flow(i + 1, j).shift + flow(i, j + 1).shift +
          flow(i + 1, j + 1).shift) /
         4;
}

}  // namespace

double count_lasting(const Motion& motion, const Motion& next) {
  if (motion.pixels.empty() || next.pixels.empty()) return 0;
  const Counts &now = motion.counts, &later = next.counts;
  double lasting = 0;
  for (auto pixel = motion.pixels.begin(); pixel != motion.pixels.end();) {
    const int i = pixel->x / kCell, j = pixel->y / kCell;
    pixel += now(i, j);
    if (is_speck(now, i, j)) continue;
    const Shift shift = shift_of_cell(motion.flow, i, j);
    const Shift target = (kCell * Shift(i + 0.5f, j + 0.5f) + shift) * motion.scale() + motion.pan;
    const Shift cell = target / (kCell * next.scale());
    if (!((cell.array() >= 0).all() && (cell.array() < kMaxFrameSide).all())) continue;
    const int column = static_cast<int>(cell.x()), row = static_cast<int>(cell.y());
    if (later.or_blank(column, row) == 0 || is_speck(later, column, row)) continue;
    if (shift_of_cell(next.flow, column, row).dot(shift) > 0) lasting += now(i, j);
  }
  return lasting * motion.scale() * motion.scale();
}

}  // namespace logcov::flow
