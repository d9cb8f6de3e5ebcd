#include <random>

#include "check.hpp"
#include "logcov/actors/follower.hpp"

namespace {

using namespace logcov;
using namespace logcov::actors;

struct Picture {
  Picture(int w, int h, int level) : width(w), height(h), pixels(w * h, level) {}
  Picture& square(int left, int top, int side, int level) {
    for (int y = top; y < top + side; ++y) std::fill_n(&pixels[y * width + left], side, level);
    return *this;
  }
  ImageView view() const { return {pixels.data(), width, height, width}; }

  int width, height;
  std::vector<std::uint8_t> pixels;
};

Scene scene_of(const Picture& picture) {
  return Scene(picture.view(), Picture(picture.width, picture.height, 0).view(), 100, 1);
}

int flood(std::vector<std::uint8_t>& signs, int width, int height, int x, int y, int sign) {
  if (x < 0 || y < 0 || x >= width || y >= height || signs[y * width + x] != sign) return 0;
  signs[y * width + x] = 0;
  int area = 1;
  for (int i = 0; i < 9; ++i)
    area += flood(signs, width, height, x + i % 3 - 1, y + i / 3 - 1, sign);
  return area;
}

TEST(pieces_are_those_of_a_flood_fill) {
  std::mt19937 random(1);
  for (const int width : {1, 2, 15, 16, 17, 50}) {
    const int height = 23;
    const Picture scene(width, height, 120);
    Picture frame = scene, signs(width, height, 0);
    for (int i = 0; i < width * height; ++i) {
      if (random() % 2) continue;
      signs.pixels[i] = random() % 2 ? kDarker : kLighter;
      frame.pixels[i] = signs.pixels[i] == kDarker ? 20 : 220;
    }
    std::vector<int> found, expected;
    const Comparison view{
        frame.pixels.data(), scene.pixels.data(), signs.pixels.data(), width, height, 100};
    for (const Piece& piece : find_pieces(view, 1)) found.push_back(piece.area);
    for (int i = 0; i < width * height; ++i) {
      const int sign = signs.pixels[i];
      if (sign) expected.push_back(flood(signs.pixels, width, height, i % width, i / width, sign));
    }
    CHECK(found == expected);
  }
}

TEST(the_place_that_an_actor_has_left_is_a_ghost) {
  for (const int level : {20, 220}) {
    Scene scene = scene_of(Picture(64, 48, 120).square(5, 5, 8, level));
    CHECK(scene.look(Picture(64, 48, 120).square(40, 30, 8, level).view()));
    const std::vector<Piece> pieces = find_pieces(scene.comparison(), 1);
    CHECK(pieces.size() == 2 && pieces[0].ghost && !pieces[1].ghost && pieces[1].area == 64);
  }
}

TEST(a_gain_and_an_offset_are_undone) {
  Picture reference(64, 48, 0), frame = reference, undone = reference;
  for (int i = 0; i < 64 * 48; ++i) {
    reference.pixels[i] = 20 + 3 * (i % 64);
    frame.pixels[i] = reference.pixels[i] / 2 + 30;
  }
  undo(LightMeter(reference.view()).measure(frame.view()), frame.view(), undone.pixels.data());
  for (int i = 0; i < 64 * 48; ++i) CHECK_NEAR(undone.pixels[i], reference.pixels[i], 4);
}

TEST(boxes_are_in_the_pixels_of_the_frame) {
  Follower follower(scene_of(Picture(50, 30, 120)), {2, {36}, false});
  for (int i = 0; i < 20; ++i) {
    const Place place =
        follower.follow({Picture(101, 61, 120).square(4 * i, 20, 12, 20).view(), i / 25.0})[0];
    CHECK(place.state == State::kSeen && place.box == std::array<float, 4>{4.0f * i, 20, 12, 12});
  }
  CHECK_REFUSED(follower.follow({Picture(101, 61, 120).view(), 0}));
  CHECK_REFUSED(follower.follow({Picture(90, 61, 120).view(), 9}));
}

TEST(any_frames_give_boxes_within_the_view) {
  std::mt19937 random(2);
  for (const int side : {1, 2, 3, 9, 40}) {
    Follower follower(scene_of(Picture(side, side, 120)), {1, {4, 9, 30}, true});
    for (int i = 0; i < 300; ++i) {
      Picture frame(side, side, 120);
      for (int n = random() % 6; n > 0; --n) {
        const int size = 1 + random() % std::min(side, 7), room = side - size + 1;
        frame.square(random() % room, random() % room, size, random() % 256);
      }
      for (const auto& [box, state] : follower.follow({frame.view(), i / 25.0})) {
        const bool within = box[0] >= 0 && box[1] >= 0 && box[2] > 0 && box[3] > 0 &&
                            box[0] + box[2] <= side + 1e-3 && box[1] + box[3] <= side + 1e-3;
        CHECK(within == (state <= State::kDoubtful));
      }
    }
  }
}

}  // namespace
