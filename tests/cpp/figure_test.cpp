#include <random>

#include "check.hpp"
#include "logcov/features/figure_describer.hpp"
#include "logcov/features/posture.hpp"
#include "logcov/figure/standout.hpp"

namespace {

using namespace logcov;
using figure::Picture;

/// A dark block of 8 by 30 pixels on a light wall above a dark floor.
Picture room(int left) {
  Picture picture = Picture::Constant(60, 90, 180);
  picture.bottomRows(15) = 60;
  figure::each_pixel(figure::padded({left, 15, left + 8, 45}, 0, picture),
                     [&](int x, int y) { picture(y, x) = 60; });
  return picture;
}

}  // namespace

TEST(a_body_stands_out_from_a_floor_of_its_own_shade) {
  const auto found = figure::find_standout(room(40));
  CHECK(found && found->box.left == 40 && found->box.top == 15 && found->box.bottom == 45);
  CHECK((found->scene == room(-8)).all());
  CHECK(!figure::find_standout(room(-8)));
}

TEST(a_block_has_the_moments_of_a_rectangle) {
  figure::Finder finder;
  const Picture picture = room(40);
  const figure::Figure block = finder.find({figure::view_of(picture), 0}, 0)->figure;
  CHECK_NEAR(block.area, 240, 1e-3);
  CHECK_NEAR(block.length, 30, 0.01);
  CHECK_NEAR(block.height, 30, 0.01);
  const Eigen::MatrixXd C = sum_posture(block, Eigen::Matrix2f::Identity()).covariance();
  CHECK_NEAR(C(0, 0), 64. / (64 + 900), 0.02);
  CHECK_NEAR(C(1, 1), 900. / (64 + 900), 0.04);
}

TEST(travel_is_the_known_speed_up_to_the_edge) {
  FigureDescriber describer({}, {});
  std::vector<Segment> travel;
  for (int k = 0; k < 80; ++k) {
    const Picture picture = room(20 + k);
    for (const Segment& each : describer.push({{figure::view_of(picture), k / 25.}}).travel)
      travel.push_back(each);
  }
  CHECK(travel.size() >= 15 && travel.back().start < 70);
  for (const Segment& each : travel) CHECK_NEAR(0.15 * std::sinh(each.mean[0]), 25. / 30, 0.05);
  const Picture picture = room(0);
  CHECK_REFUSED(describer.push({{figure::view_of(picture), 1}}));
}

TEST(any_frames_and_windows_give_finite_features) {
  std::mt19937 random(0);
  const auto any = [&](int below) { return int(random() % below); };
  for (int trial = 0; trial < 30; ++trial) {
    FigureDescriber describer({2 + any(8), 1 + any(4)}, {true, true, trial % 2 == 0});
    Picture picture;
    Window window;
    for (int k = 0; k < 24; ++k) {
      if (k == 0 || any(10) == 0) {
        picture = Picture::Constant(1 + any(trial % 3 ? 150 : 4), 1 + any(trial % 5 ? 200 : 4), 99);
        window.x = any(9), window.y = any(9), window.scale = any(3);
      }
      const int x = any(picture.cols()), y = any(picture.rows()), level = any(256);
      figure::each_pixel(figure::padded({x, y, x, y}, any(12), picture),
                         [&](int u, int v) { picture(v, u) = level; });
      if (trial % 4 < 2) {
        window.actor = Box{float(x - any(30)), float(y - any(30)), float(any(40)), float(any(40))};
        window.rivals = {{float(any(400) - 200), float(any(400) - 200), 9, 9}};
      }
      const auto found = describer.push({{figure::view_of(picture), k / 12., window}});
      for (const auto* block : {&found.posture, &found.travel}) {
        for (const Segment& each : *block)
          CHECK(each.count > 0 && each.mean.allFinite() && each.covariance.allFinite());
      }
    }
  }
}
