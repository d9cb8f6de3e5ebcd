#include "logcov/features/silhouette.hpp"

#include <algorithm>

#include "logcov/error.hpp"

namespace logcov {
namespace {

int length(const simd::Span& span) { return std::min<int>(span.rest, simd::kSpanPixels); }

/// A mask that is too narrow for the kernels is copied to `room`, with background to its right.
simd::Bounding to_bound(const ImageView& mask, std::vector<std::uint8_t>& room) {
  require(
      std::min(mask.width, mask.height) >= 1 && std::max(mask.width, mask.height) <= kMaxFrameSide,
      "a frame's sides must be from 1 to 16384 pixels");
  constexpr int kWidth = simd::kWidestVector;
  if (mask.width >= kWidth) return {mask.pixels, mask.stride, mask.width, mask.height};
  room.assign(kWidth * mask.height, 0);
  for (int y = 0; y < mask.height; ++y) std::copy_n(mask.row(y), mask.width, &room[y * kWidth]);
  return {room.data(), kWidth, kWidth, mask.height};
}

}  // namespace

void Silhouette::trace(const Frame* masks, std::ptrdiff_t count, Shared* silhouettes) {
  struct Traced : Store {
    std::vector<Silhouette> silhouettes;
  };
  constexpr int kUsual = 128;  // A Weizmann mask has about 90 spans and 70 words.
  const auto traced = std::make_shared<Traced>();
  traced->spans.reserve(count * kUsual);
  traced->bits.reserve(count * kUsual);
  traced->silhouettes.reserve(count);

  const std::ptrdiff_t apart = (count + kStreams - 1) / kStreams;
  std::vector<std::uint8_t> rooms[kStreams];
  for (std::ptrdiff_t first = 0; first < apart; ++first) {
    simd::Bounding bounded[kStreams]{};
    int streams = 0;
    for (std::ptrdiff_t i = first; i < count; i += apart, ++streams) {
      bounded[streams] = to_bound(masks[i].image, rooms[streams]);
    }
    simd::silhouette_kernels().bound(bounded, streams);
    for (int k = 0; k < streams; ++k) {
      traced->silhouettes.push_back({bounded[k], *traced});
      silhouettes[first + k * apart] = Shared(traced, &traced->silhouettes.back());
    }
  }
}

Silhouette::Silhouette(const simd::Bounding& mask, Store& store)
    : store_(&store),
      first_span_(store.spans.size()),
      last_span_(first_span_),
      first_word_(store.bits.size()) {
  const auto [left, top, right, bottom] = mask.box;
  if (top >= bottom) return;
  corner_ = {left, top};
  size_ = {right - left, bottom - top};
  pitch_ = size_.x() / 64 + 1;
  store.bits.resize(first_word_ + std::size_t(pitch_) * size_.y());
  Word* const bits = &store.bits[first_word_];
  const simd::SilhouetteKernels& kernels = simd::silhouette_kernels();
  kernels.pack(mask, bits);

  constexpr int kRoom = kMaxFrameSide / 2;  // A row of alternating pixels, at the greatest width.
  simd::Span room[kRoom];
  const int rows = kRoom / ((size_.x() + 1) / 2);
  for (int y = top; y < bottom; y += rows) {
    const simd::Box part{left, y, right, std::min(y + rows, bottom)};
    const simd::Spans found = kernels.find_spans(bits + (y - top) * pitch_, part, room);
    store.spans.insert(store.spans.end(), found.first, found.last);
    area_ += found.pixels;
  }
  last_span_ = store.spans.size();
}

Silhouette::Strip::Strip(const Silhouette& silhouette, int x)
    : top_(silhouette.corner_.y()),
      bottom_(top_ + silhouette.size_.y()),
      pitch_(silhouette.pitch_) {
  const auto words = [&](int k) {
    return k >= 0 && k < pitch_ ? &silhouette.store_->bits[silhouette.first_word_ + k] : nullptr;
  };
  const int column = x - silhouette.corner_.x();
  bit_ = column & 63;
  low_ = words(column >> 6);
  high_ = bit_ ? words((column >> 6) + 1) : nullptr;
}

Eigen::Array2d Silhouette::centroid() const {
  Eigen::Array2d total(0, 0);
  for (std::size_t i = first_span_; i < last_span_; ++i) {
    const simd::Span& span = store_->spans[i];
    total += length(span) * Eigen::Array2d(span.x + (length(span) - 1) / 2.0, span.y);
  }
  return total / static_cast<double>(std::max<std::ptrdiff_t>(area_, 1));
}

}  // namespace logcov
