#include "logcov/shrink/shrink.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "logcov/error.hpp"
#include "logcov/simd/image_kernels.hpp"

namespace logcov {
namespace {

void require_picture(int width, int height, int channels) {
  require(width >= 1 && height >= 1 && width <= kMaxFrameSide && height <= kMaxFrameSide,
          "a frame's sides must be from 1 to 16384 pixels");
  require(channels == 1 || channels == 3, "a picture has one channel or three");
}

/// The weights with which consecutive inputs, from `first` on, make one output.
struct Taps {
  int first;
  std::vector<float> weights;
};

std::vector<Taps> triangle_taps(int inputs, int outputs) {
  const double scale = static_cast<double>(inputs) / outputs, radius = std::max(scale, 1.0);
  std::vector<Taps> all(outputs);
  for (int i = 0; i < outputs; ++i) {
    const double centre = (i + 0.5) * scale - 0.5;
    const int first = std::max(0, static_cast<int>(std::floor(centre - radius)) + 1);
    const int last = std::min(inputs - 1, static_cast<int>(std::ceil(centre + radius)) - 1);
    all[i] = {first, std::vector<float>(last - first + 1)};
    float total = 0;
    for (int j = first; j <= last; ++j) {
      total += all[i].weights[j - first] = static_cast<float>(radius - std::abs(j - centre));
    }
    for (float& weight : all[i].weights) weight /= total;
  }
  return all;
}

}  // namespace

void shrink(const ImageView& image, int channels, int factor, bool limited, std::uint8_t* out) {
  require_picture(image.width, image.height, channels);
  require(factor >= 1 && factor <= std::min({kMaxShrinkFactor, image.width, image.height}),
          "the factor must be from 1 to 256, and fit in the picture");
  const simd::ImageKernels& kernels = simd::image_kernels();
  const int width = image.width / factor, height = image.height / factor, count = width * channels;
  std::vector<std::uint16_t> sums(factor > 1 ? count * factor : 0);
  std::vector<std::uint8_t> means(factor > 1 && limited ? count : 0);
  for (int y = 0; y < height; ++y, out += count) {
    const std::uint8_t* const top = image.row(y * factor);
    std::uint8_t* const row = means.empty() ? out : means.data();
    if (factor == 1) {
      if (!limited) std::copy_n(top, count, out);
    } else if (channels == 1 && (factor == 2 || factor == 4)) {
      kernels.average_even_boxes(top, image.stride, factor, width, row);
    } else {
      kernels.sum_columns(top, image.stride, factor, count * factor, sums.data());
      kernels.average_boxes(sums.data(), factor, channels, width, row);
    }
    if (limited)
      kernels.expand_range(factor == 1 ? top : row, factor == 1 ? image.stride : 0, count, out);
  }
}

void resize(const ImageView& image, int channels, int width, int height, std::uint8_t* out) {
  require_picture(image.width, image.height, channels);
  require_picture(width, height, channels);
  const std::vector<Taps> across = triangle_taps(image.width, width);
  std::vector<float> blend(image.width * channels);
  for (const Taps& down : triangle_taps(image.height, height)) {
    std::fill(blend.begin(), blend.end(), 0.0f);
    int y = down.first;
    for (const float weight : down.weights) {
      const std::uint8_t* row = image.row(y++);
      for (std::size_t x = 0; x < blend.size(); ++x) blend[x] += weight * row[x];
    }
    for (const Taps& taps : across) {
      for (int channel = 0; channel < channels; ++channel) {
        float total = 0.5f;
        int x = taps.first;
        for (const float weight : taps.weights) total += weight * blend[x++ * channels + channel];
        *out++ = static_cast<std::uint8_t>(std::min(total, 255.0f));
      }
    }
  }
}

void luma(const ImageView& rgb, std::uint8_t* out) {
  require_picture(rgb.width, rgb.height, 3);
  const simd::ImageKernels& kernels = simd::image_kernels();
  for (int y = 0; y < rgb.height; ++y, out += rgb.width) kernels.luma(rgb.row(y), rgb.width, out);
}

}  // namespace logcov
