#include "logcov/features/silhouette.hpp"

#include <algorithm>

#include "logcov/error.hpp"

namespace logcov {
namespace {

int length(const simd::Span& span) { return std::min<int>(span.rest, simd::kSpanPixels); }

/// `room` is for its bits, and for one more word.
simd::Packing to_pack(const ImageView& mask, std::vector<Silhouette::Word>& room) {
  require(
      std::min(mask.width, mask.height) >= 1 && std::max(mask.width, mask.height) <= kMaxFrameSide,
      "a frame's sides must be from 1 to 16384 pixels");
  room.resize(std::size_t(mask.width / 64 + 1) * mask.height + 1);
  return {mask.pixels, mask.stride, mask.width, mask.height, room.data()};
}

}  // namespace

Silhouette::Silhouette(const ImageView& mask) {
  std::vector<Word> room;
  simd::Packing packing = to_pack(mask, room);
  simd::silhouette_kernels().pack(&packing, 1);
  read(packing);
}

void Silhouette::trace(const Frame* masks, std::ptrdiff_t count, Shared* silhouettes) {
  const std::ptrdiff_t apart = (count + kStreams - 1) / kStreams;
  std::vector<Word> rooms[kStreams];
  for (std::ptrdiff_t first = 0; first < apart; ++first) {
    simd::Packing packings[kStreams]{};
    int streams = 0;
    for (std::ptrdiff_t i = first; i < count; i += apart, ++streams) {
      packings[streams] = to_pack(masks[i].image, rooms[streams]);
    }
    simd::silhouette_kernels().pack(packings, streams);
    for (int k = 0; k < streams; ++k) {
      auto silhouette = std::make_shared<Silhouette>();
      silhouette->read(packings[k]);
      silhouettes[first + k * apart] = std::move(silhouette);
    }
  }
}

void Silhouette::read(const simd::Packing& mask) {
  const auto [top, bottom] = mask.rows;
  if (top >= bottom) return;
  const int pitch = mask.width / 64 + 1;
  int left = mask.width, right = 0;
  for (int k = 0; k < pitch; ++k) {
    Word any = 0;
    for (int y = top; y < bottom; ++y) any |= mask.bits[y * pitch + k];
    if (!any) continue;
    left = std::min(left, 64 * k + __builtin_ctzll(any));
    right = 64 * k + 64 - __builtin_clzll(any);
  }
  corner_ = {left, top};
  size_ = {right - left, bottom - top};

  pitch_ = size_.x() / 64 + 1;
  bits_.resize(std::size_t(pitch_) * size_.y());
  for (int k = 0, words = pitch_; k < words; ++k) {
    // The last word may reach into the next row.
    const Word inside = k + 1 < words ? ~Word{0} : (Word{1} << size_.x() % 64) - 1;
    for (int y = top; y < bottom; ++y) {
      const Word* from = &mask.bits[y * pitch + left / 64 + k];
      bits_[(y - top) * words + k] = from_bit(from[0], from[1], left % 64) & inside;
    }
  }

  constexpr int kRoom = kMaxFrameSide / 2;  // A row of alternating pixels, at the greatest width.
  simd::Span found[kRoom];
  const auto find_spans = simd::silhouette_kernels().find_spans;
  const int rows = kRoom / ((size_.x() + 1) / 2);
  for (int y = top; y < bottom; y += rows) {
    const simd::Rows part{y, std::min(y + rows, bottom)};
    spans_.insert(spans_.end(), found,
                  find_spans(&bits_[(y - top) * pitch_], pitch_, left, part, found));
  }
  for (const simd::Span& span : spans_) area_ += length(span);
}

Eigen::Array2d Silhouette::centroid() const {
  Eigen::Array2d total(0, 0);
  for (const simd::Span& span : spans_) {
    total += length(span) * Eigen::Array2d(span.x + (length(span) - 1) / 2.0, span.y);
  }
  return total / static_cast<double>(std::max<std::ptrdiff_t>(area_, 1));
}

}  // namespace logcov
