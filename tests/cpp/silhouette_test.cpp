#include <algorithm>
#include <limits>
#include <random>

#include "check.hpp"
#include "logcov/covariance/covariance.hpp"
#include "logcov/features/silhouette_describer.hpp"

using namespace logcov;

namespace {

struct Masks {
  int frames, height, width;
  std::vector<std::uint8_t> pixels;

  bool at(int t, int y, int x) const {
    return y >= 0 && y < height && x >= 0 && x < width && pixels[(t * height + y) * width + x];
  }
  std::vector<Frame> play(double first_time = 0) const {
    std::vector<Frame> all;
    for (int t = 0; t < frames; ++t) {
      all.push_back({{&pixels[t * height * width], width, height, width}, first_time + t / 25.0});
    }
    return all;
  }
};

Masks speckled(int frames, int height, int width, unsigned percent) {
  Masks masks{frames, height, width, std::vector<std::uint8_t>(frames * height * width)};
  std::mt19937 random(width);
  for (auto& pixel : masks.pixels) pixel = random() % 100 < percent ? 1 + random() % 255 : 0;
  return masks;
}

/// The features by their definition: from each pixel, walk to the boundary.
Covariance walk(const Masks& masks, int start, int length) {
  constexpr int kSteps[10][3] = {{0, 0, 1},  {0, 0, -1}, {0, -1, 0},  {0, 1, 0}, {0, -1, 1},
                                 {0, 1, -1}, {0, 1, 1},  {0, -1, -1}, {1, 0, 0}, {-1, 0, 0}};
  const auto inside = [&](int t, int y, int x) {
    return t >= 0 && t < length && masks.at(start + t, y, x);
  };
  std::vector<double> bag;
  for (int i = 0; i < length * masks.height * masks.width; ++i) {
    const int x = i % masks.width, y = i / masks.width % masks.height;
    const int t = i / masks.width / masks.height;
    if (!inside(t, y, x)) continue;
    bag.insert(bag.end(), {double(x), double(y), double(t)});
    for (const auto& [dt, dy, dx] : kSteps) {
      int n = 1;
      while (inside(t + n * dt, y + n * dy, x + n * dx)) ++n;
      bag.push_back((n - 1) * (dx && dy ? std::sqrt(2.0) : 1));
    }
  }
  const std::size_t count = bag.size() / 13;
  for (std::size_t i = 0; i < bag.size(); ++i) {
    if (i % 13 != 2 && i % 13 < 11) bag[i] /= std::sqrt(count);
  }
  Covariance sums(13);
  sums.update(Eigen::Map<Covariance::Samples>(bag.data(), count, 13));
  return sums;
}

/// Masks that start unchanging wait, in case they are a slow camera's repeats, until `close`.
std::vector<Segment> describe_all(const Masks& masks, SegmentGrid grid) {
  SilhouetteDescriber describer(grid);
  std::vector<Segment> segments = describer.push(masks.play());
  for (Segment& segment : describer.close(masks.frames / 25.0)) segments.push_back(segment);
  return segments;
}

void check_against_walk(const Masks& masks, SegmentGrid grid) {
  const std::vector<Segment> segments = describe_all(masks, grid);
  CHECK(int(segments.size()) == (masks.frames - grid.length) / grid.step + 1);
  for (std::size_t k = 0; k < segments.size(); ++k) {
    const Covariance expected = walk(masks, k * grid.step, grid.length);
    CHECK(segments[k].start == int(k) * grid.step && segments[k].count == expected.count());
    CHECK(segments[k].mean.isApprox(expected.mean(), 1e-11));
    CHECK(segments[k].covariance.isApprox(expected.covariance(), 1e-11));
  }
}

bool same(const Segment& a, const Segment& b) {
  return a.count == b.count && a.change == b.change && a.mean == b.mean &&
         a.covariance == b.covariance;
}

}  // namespace

TEST(silhouette_features_follow_their_definition_at_any_width) {
  for (const int width : {1, 2, 15, 16, 17, 31, 32, 33, 63, 64, 65, 128, 150}) {
    for (const unsigned percent : {50, 93, 100}) {
      check_against_walk(speckled(8, width < 15 ? 60 : 7, width, percent), {4, 2});
    }
  }
}

TEST(a_silhouette_may_lie_anywhere_in_its_frame) {
  for (const int width : {5, 64, 70}) {
    const Masks shape = speckled(2, 15, width, 97);
    for (const int left : {0, 1, 31, 37, 64, 99 - width % 64, 100}) {
      Masks masks{2, 23, 100 + width, std::vector<std::uint8_t>(2 * 23 * (100 + width))};
      for (int row = 0; row < 2 * 15; ++row) {
        const int y = row / 15 * 23 + left % 9 + row % 15;
        std::copy_n(&shape.pixels[row * width], width, &masks.pixels[y * masks.width + left]);
      }
      check_against_walk(masks, {2, 1});
    }
  }
}

TEST(silhouettes_on_either_side_of_what_bytes_hold_follow_their_definition) {
  for (const int side : {128, 129}) {
    check_against_walk(speckled(2, side, 40, 100), {2, 1});
    check_against_walk(speckled(2, 3, side, 100), {2, 1});
  }
  for (const int length : {31, 32, 33}) {
    check_against_walk(speckled(length + 40, 4, 11, 98), {length, 9});
  }
}

TEST(silhouettes_traced_together_keep_their_own_pixels) {
  std::vector<Masks> masks;
  std::vector<Frame> frames;
  for (const int width : {64, 3, 200, 127, 65, 128})
    masks.push_back(speckled(1, width % 7 + 2, width, 4));
  for (const Masks& mask : masks) frames.push_back(mask.play()[0]);
  std::vector<Silhouette::Shared> traced(frames.size());
  Silhouette::trace(frames.data(), frames.size(), traced.data());
  for (std::size_t k = 0; k < masks.size(); ++k) {
    int wrong = 0;
    for (int y = -1; y <= masks[k].height; ++y) {
      for (int x = -70; x < masks[k].width + 70; ++x) {
        const Silhouette::Word bits = Silhouette::Strip(*traced[k], x)[y];
        wrong += (bits & 1) != masks[k].at(0, y, x) || (bits >> 63) != masks[k].at(0, y, x + 63);
      }
    }
    CHECK(wrong == 0);
  }
}

TEST(silhouette_segments_may_overlap_abut_or_lie_apart) {
  for (const SegmentGrid grid : {SegmentGrid{2, 1}, {7, 3}, {5, 5}, {3, 7}, {250, 20}}) {
    check_against_walk(speckled(grid.length + 25, 4, 11, 95), grid);
  }
}

TEST(silhouette_sums_do_not_overflow_in_the_largest_frames) {
  check_against_walk(speckled(2, 2, kMaxFrameSide, 50), {2, 1});
  check_against_walk(speckled(2, kMaxFrameSide, 1, 90), {2, 1});

  // In one long bar, x and dW are uniform, and dE is their mirror image.
  const Segment bar = describe_all(speckled(2, 1, kMaxFrameSide, 100), {2, 1}).at(0);
  const double variance = (std::pow(kMaxFrameSide, 2) - 1) / 12 / (bar.count - 1);
  CHECK_NEAR(bar.covariance(4, 0), variance, 1e-9);
  CHECK_NEAR(bar.covariance(4, 3), -variance, 1e-9);
}

TEST(silhouette_bits_do_not_depend_on_blocks_or_threads) {
  const Masks masks = speckled(600, 5, 9, 80);
  const std::vector<Frame> frames = masks.play();
  const std::vector<Segment> whole = SilhouetteDescriber({8, 4}, true).push(frames, {3, {}});
  SilhouetteDescriber describer({8, 4}, true);
  std::vector<Segment> streamed;
  for (const Frame& frame : frames) {
    for (const Segment& segment : describer.push({frame})) streamed.push_back(segment);
    CHECK(describer.settled() == 4 * int(streamed.size()));
  }
  CHECK(whole.size() == 149);
  CHECK(std::equal(whole.begin(), whole.end(), streamed.begin(), streamed.end(), same));
}

TEST(repeats_are_sifted_in_order_whichever_thread_traces_them) {
  // Frames this large are traced 24 at a time, so the holds of 7 frames straddle the chunks.
  constexpr int kSide = 600, kPictures = 20, kHold = 7;
  std::vector<std::uint8_t> pixels((kSide + 5 * kPictures) * kSide);
  for (int y = 200; y < 240; ++y) std::fill_n(&pixels[y * kSide + 100], y - 190, 1);
  std::vector<Frame> repeated, own;
  for (int t = 0; t < kPictures * kHold; ++t) {
    repeated.push_back({{&pixels[t / kHold * 5 * kSide], kSide, kSide, kSide}, t / 25.0});
    if (t % kHold == 0) own.push_back(repeated.back());
  }
  const std::vector<Segment> sifted = SilhouetteDescriber({8, 4}).push(repeated, {4, {}});
  const std::vector<Segment> slow = SilhouetteDescriber({8, 4}).push(own);
  CHECK(slow.size() == 32);
  CHECK(std::equal(sifted.begin(), sifted.end(), slow.begin(), slow.end(), same));
}

TEST(silhouettes_a_century_later_are_the_same) {
  const Masks masks = speckled(16, 9, 9, 80);
  SilhouetteDescriber describer({8, 4});
  const std::vector<Segment> first = describer.push(masks.play());
  const std::vector<Segment> later = describer.push(masks.play(3.2e9));
  CHECK(first.size() == 3 && later.at(0).start == 80'000'000'000);
  CHECK(std::equal(first.begin(), first.end(), later.begin(), later.end(), same));
  CHECK(describer.close(3.9e9).size() <= kLongestGap / 160'000 + 1);
}

TEST(a_cancelled_push_of_silhouettes_takes_nothing) {
  const Masks masks = speckled(16, 9, 9, 80);
  SilhouetteDescriber describer({8, 4});
  CHECK_REFUSED(describer.push(masks.play(), {1, [] { throw Error("cancelled"); }}));
  CHECK(describer.push(masks.play()).size() == 3);
}

TEST(bad_silhouette_streams_are_refused) {
  const Masks masks = speckled(4, 9, 9, 80), wider = speckled(4, 9, 10, 80);
  CHECK_REFUSED(SilhouetteDescriber({1, 1}));
  SilhouetteDescriber describer({8, 4});
  describer.push(masks.play());
  CHECK_REFUSED(describer.push(masks.play()));
  CHECK_REFUSED(describer.push(wider.play(1)));
  CHECK_REFUSED(describer.push(masks.play(std::numeric_limits<double>::quiet_NaN())));
  describer.close(0.16);
  CHECK_REFUSED(describer.push(masks.play(1)));
}
