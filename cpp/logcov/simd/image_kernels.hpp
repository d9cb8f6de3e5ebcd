// The row loops behind shrink/shrink.hpp. All are integer arithmetic, so every path gives the same
// bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "logcov/simd/kernel_table.hpp"

namespace logcov::simd {

struct ImageKernels {
  /// Adds up `rows` rows of `count` bytes, column by column.
  void (*sum_columns)(const std::uint8_t* top, std::ptrdiff_t stride, int rows, int count,
                      std::uint16_t* sums);
  /// Turns the column sums of `factor` rows into `width` rounded box means for each channel.
  void (*average_boxes)(const std::uint16_t* sums, int factor, int channels, int width,
                        std::uint8_t* means);
  /// Both steps at once, for one channel and a factor of 2 or 4.
  void (*average_even_boxes)(const std::uint8_t* top, std::ptrdiff_t stride, int factor, int width,
                             std::uint8_t* means);
  /// Maps 16..235 to 0..255. It fetches ahead the rows that follow, `stride` bytes apart.
  void (*expand_range)(const std::uint8_t* from, std::ptrdiff_t stride, int count,
                       std::uint8_t* to);
  void (*luma)(const std::uint8_t* rgb, int count, std::uint8_t* grey);
};

LOGCOV_DECLARE_KERNELS(ImageKernels, image_kernels)

}  // namespace logcov::simd
