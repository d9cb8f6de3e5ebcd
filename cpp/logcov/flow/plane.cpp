#include "logcov/flow/plane.hpp"

#include <algorithm>
#include <utility>

#include "logcov/simd/flow_kernels.hpp"

namespace logcov::flow {

Plane::Plane(int width, int height)
    : width_(width),
      height_(height),
      stride_((width + simd::kPatch - 1) / simd::kPatch * simd::kPatch + 2 * kBorder),
      storage_(new float[stride_ * (height + 2 * kBorder) + simd::kPatch]) {
  const auto misalignment = reinterpret_cast<std::uintptr_t>(storage_.get()) / 4 % simd::kPatch;
  origin_ = storage_.get() + (simd::kPatch - misalignment) + kBorder * (stride_ + 1);
}

Plane::Plane(const ImageView& image) : Plane(image.width, image.height) {
  const auto widen = simd::flow_kernels().widen;
  for (int y = 0; y < height_; ++y) widen(image.row(y), width_, at(0, y));
  fill_border();
}

void Plane::fill_border() {
  for (int y = 0; y < height_; ++y) {
    const float first = *at(0, y), last = *at(width_ - 1, y);
    std::fill_n(at(-kBorder, y), kBorder, first);
    std::fill_n(at(width_, y), kBorder, last);
    std::fill_n(at(-2 * kBorder, y + 1), kBorder, last);  // The padding.
  }
  for (int y = 0; y < kBorder; ++y) {
    std::copy_n(at(-kBorder, 0), stride(), at(-kBorder, -1 - y));
    std::copy_n(at(-kBorder, height_ - 1), stride(), at(-kBorder, height_ + y));
  }
}

Plane Plane::blurred(const ImageView& image) {
  const auto blur_row = simd::flow_kernels().blur_row;
  Plane result(image.width, image.height);
  std::vector<std::uint16_t> scratch(image.width + 2);
  for (int y = 0; y < image.height; ++y) {
    blur_row(image.row(std::max(y - 1, 0)), image.row(y),
             image.row(std::min(y + 1, image.height - 1)), image.width, scratch.data(),
             result.at(0, y));
  }
  result.fill_border();
  return result;
}

Plane Plane::halved() const {
  const auto halve_row = simd::flow_kernels().halve_row;
  Plane half((width_ + 1) / 2, (height_ + 1) / 2);
  std::vector<float> scratch(2 * (half.width_ + 2 * simd::kPatch));
  for (int y = 0; y < half.height_; ++y) {
    halve_row(at(0, 2 * y), stride(), half.width_, scratch.data(), half.at(0, y));
  }
  half.fill_border();
  return half;
}

Plane Plane::overlaid(const Plane& other, int x, int y) const {
  Plane result(width_, height_);
  // The outermost pixels of `other` are left out: the blur has mixed its border into them.
  const int left = std::max(x + 1, 0), right = std::min(x + other.width_ - 1, width_);
  for (int row = 0; row < height_; ++row) {
    std::copy_n(at(0, row), width_, result.at(0, row));
    if (row <= y || row >= y + other.height_ - 1 || left >= right) continue;
    std::copy_n(other.at(left - x, row - y), right - left, result.at(left, row));
  }
  result.fill_border();
  return result;
}

Pyramid::Pyramid(Plane base) : levels_(new Levels{std::move(base)}) {
  int side = std::min(levels_->base.width(), levels_->base.height());
  for (; side >= 3 * simd::kPatch; side = (side + 1) / 2) ++levels_->count;
}

const Plane& Pyramid::operator[](int level) const {
  Levels& it = *levels_;
  if (level == 0) return it.base;
  std::call_once(it.made, [&] {
    std::vector<Plane> halves;
    halves.reserve(it.count - 1);
    for (int k = 1; k < it.count; ++k)
      halves.push_back((k == 1 ? it.base : halves.back()).halved());
    it.halves = std::move(halves);
  });
  return it.halves[level - 1];
}

}  // namespace logcov::flow
