#include "logcov/features/lulls.hpp"

#include <utility>

namespace logcov {
namespace {

/// Ticks between the first start and the last. The lulls in the Weizmann masks span 4 at most.
constexpr std::int64_t kLongestLull = 7;

}  // namespace

std::vector<Segment> Lulls::decide(std::vector<Segment> segments, std::int64_t settled) {
  std::vector<Segment> out;
  out.reserve(segments.size());
  const auto end_wait = [&](std::int64_t now) {  // Segments that never come are empty.
    if (now - decided(now) > 2 * kLongestLull) release(after_motion_, out);
  };
  for (Segment& segment : segments) {
    end_wait(segment.start);
    if (segment.change >= 0) {
      release(after_motion_ || segment.change > 0, out);
      after_motion_ = segment.change > 0;
      lasts_ = false;
      out.push_back(std::move(segment));
      continue;
    }
    waiting_.push_back(std::move(segment));
    lasts_ = lasts_ || waiting_.back().start - waiting_.front().start > kLongestLull;
    if (lasts_) {
      after_motion_ = false;
      release(false, out);
    }
  }
  end_wait(settled);
  return out;
}

std::int64_t Lulls::decided(std::int64_t settled) const {
  return waiting_.empty() ? settled : waiting_.front().start;
}

void Lulls::release(bool lull, std::vector<Segment>& out) {
  for (Segment& segment : waiting_) {
    segment.change = lull ? -segment.change : 0;
    out.push_back(std::move(segment));
  }
  waiting_.clear();
}

}  // namespace logcov
