#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "check.hpp"
#include "logcov/features/flow_describer.hpp"
#include "logcov/flow/camera.hpp"
#include "logcov/flow/peaks.hpp"
#include "logcov/simd/dispatch.hpp"

using namespace logcov;
using flow::Method;
using flow::Shift;

namespace {

/// A smooth texture with detail at several scales, defined between pixels too.
double texture(double x, double y) {
  double grey = 128;
  for (int k = 0; k < 12; ++k) {
    const double frequency = 0.05 * std::pow(1.27, k), angle = 2.4 * k;
    grey += 13 * std::sin(frequency * (x * std::cos(angle) + y * std::sin(angle)) + k * k);
  }
  return grey;
}

struct Picture {
  int width, height;
  std::vector<std::uint8_t> pixels;

  Picture(int w, int h, const std::function<double(int, int)>& grey) : width(w), height(h) {
    for (int k = 0; k < w * h; ++k) {
      pixels.push_back(static_cast<std::uint8_t>(std::clamp(grey(k % w, k / w) + 0.5, 0., 255.)));
    }
  }
  ImageView view() const { return {pixels.data(), width, height, width}; }
};

Picture shifted(double u, double v) {
  return {96, 80, [=](int x, int y) { return texture(x - u, y - v); }};
}

/// A textured square that crosses a faint, still scene.
std::vector<Segment> describe_square(Method method, double origin, int threads) {
  std::vector<Picture> pictures;
  for (int t = 0; t < 14; ++t) {
    pictures.emplace_back(96, 80, [t](int x, int y) {
      const bool inside = std::abs(x - 25 - 2 * t) < 12 && std::abs(y - 40) < 12;
      return inside ? texture(x - 2 * t, y) : 40 + texture(y, x) / 4;
    });
  }
  std::vector<Frame> frames;
  for (const Picture& picture : pictures) {
    frames.push_back({picture.view(), origin + 0.04 * frames.size()});
  }
  return FlowDescriber({8, 4}, method).push(frames, {threads, {}});
}

}  // namespace

TEST(flow_finds_subpixel_and_large_shifts) {
  const flow::Pyramid from = flow::prepare(shifted(0, 0).view(), Method::kThesis);
  std::vector<flow::Place> cells;
  for (int k = 0; k < 24 * 20; ++k) cells.push_back({k % 24, k / 24});
  for (const Shift& truth : {Shift(0.3f, -0.2f), Shift(-2.5f, 1.25f), Shift(9, -6)}) {
    const flow::Pyramid to = flow::prepare(shifted(truth.x(), truth.y()).view(), Method::kThesis);
    const flow::FlowField field = flow::estimate_flow(from, to, 0, cells);
    for (int j = 5; j <= 15; ++j) {
      for (int i = 5; i <= 19; ++i) CHECK_NEAR((field(i, j).shift - truth).norm(), 0, 0.1);
    }
  }
}

TEST(camera_motion_is_found_and_a_still_camera_has_none) {
  const Picture moved(96, 80, [](int x, int y) {
    return texture(47.5 + (x - 47.5 - 1.6) / 1.01, 39.5 + (y - 39.5 + 0.7) / 1.01);
  });
  const flow::Pyramid from = flow::prepare(shifted(0, 0).view(), Method::kExtended);
  const auto camera = flow::estimate_camera(from, flow::prepare(moved.view(), Method::kExtended));
  CHECK(camera.has_value());
  CHECK_NEAR((camera->pan - Shift(1.6f, -0.7f)).norm(), 0, 0.05);
  CHECK_NEAR(camera->zoom, 0.01, 0.002);
  CHECK_NEAR(camera->roll, 0, 0.002);
  CHECK(!flow::estimate_camera(from, from).has_value());
}

TEST(a_slight_pan_changes_the_view_widely_and_an_actor_does_not) {
  const Picture actor(96, 80, [](int x, int y) { return x < 20 && y < 40 ? 0 : texture(x, y); });
  const flow::Plane from = flow::Plane::blurred(shifted(0, 0).view());
  CHECK(flow::changes_widely(from, flow::Plane::blurred(shifted(0.05, 0).view())));
  CHECK(!flow::changes_widely(from, flow::Plane::blurred(actor.view())));
  // A codec that refreshes three blocks in eight, all over the view.
  const Picture refreshed(96, 80,
                          [](int x, int y) { return texture(x, y) + ((x - 4) / 11 % 3 == 0); });
  CHECK(!flow::changes_widely(from, flow::Plane::blurred(refreshed.view())));
}

TEST(blurring_and_halving_follow_their_definitions_at_any_width) {
  std::mt19937 random(3);
  for (const int width : {1, 2, 7, 8, 9, 31, 32, 33, 65}) {
    const Picture noise(width, 5, [&](int, int) { return double(random() % 256); });
    const flow::Plane blurred = flow::Plane::blurred(noise.view());
    const flow::Plane half = flow::Plane(noise.view()).halved();
    flow::Raster<float> floats(width, 5);
    for (int k = 0; k < 5 * width; ++k) *floats.at(k % width, k / width) = noise.pixels[k];
    const flow::Plane half_of_floats = flow::Plane(std::move(floats)).halved();
    const auto filter = [&](int left, int top, const std::vector<float>& taps) {
      float sum = 0;
      for (int k = 0, n = int(taps.size()); k < n * n; ++k) {
        const int x = std::clamp(left + k % n, 0, width - 1), y = std::clamp(top + k / n, 0, 4);
        sum += taps[k % n] * taps[k / n] * noise.view().row(y)[x];
      }
      return sum;
    };
    for (int k = 0; k < 5 * width; ++k) {
      const int x = k % width, y = k / width;
      CHECK(*blurred.at(x, y) == filter(x - 1, y - 1, {1, 2, 1}) / 16);
      CHECK(*half.at(x / 2, y / 2) == filter(x / 2 * 2 - 1, y / 2 * 2 - 1, {1, 3, 3, 1}) / 64);
      CHECK(*half_of_floats.at(x / 2, y / 2) == *half.at(x / 2, y / 2));
    }
  }
}

TEST(a_patch_and_its_rim_may_be_read_wherever_a_frame_is_first_asked) {
  const Picture picture(37, 21, texture);
  for (int k = 0; k < 45 * 29; ++k) {
    const int x = k % 45 - 8, y = k / 45 - 8;
    const flow::Plane plane(picture.view());
    const float* patch = plane.at(x, y);
    for (int v = std::max(y - 1, -8); v <= y + 8; ++v) {
      for (int u = std::max(x - 1, -8); u <= x + 8; ++u) {
        const int level = picture.view().row(std::clamp(v, 0, 20))[std::clamp(u, 0, 36)];
        CHECK(patch[(v - y) * plane.stride() + u - x] == level);
      }
    }
  }
}

TEST(bytes_frames_and_floats_have_the_peaks_of_their_definition) {
  std::mt19937 random(4);
  for (const auto& [width, height] : {std::pair{1, 1}, {13, 4}, {32, 9}, {71, 18}}) {
    const Picture a(width, height, texture);
    const Picture b(width, height, [&](int x, int y) {
      return texture(x, y) + (random() % 20 ? 0 : double(random() % 21) - 10);
    });
    std::set<std::pair<int, int>> expected;
    flow::Raster<float> floats(width, height);
    for (int k = 0; k < width * height; ++k) {
      *floats.at(k % width, k / width) = b.pixels[k];
      if (std::abs(a.pixels[k] - b.pixels[k]) > 3) expected.insert({k % width / 4, k / width / 4});
    }
    const flow::Plane from(a.view());
    for (const flow::Peaks& peaks :
         {flow::Peaks(a.view(), b.view()), flow::Peaks(from, flow::Plane(b.view())),
          flow::Peaks(from, flow::Plane(std::move(floats)))}) {
      std::set<std::pair<int, int>> found;
      for (const flow::Place& cell : peaks.cells_above(3)) found.insert({cell.column, cell.row});
      CHECK(found == expected);
    }
  }
}

TEST(flow_describer_is_the_same_on_threads_and_a_day_later) {
  for (const Method method : {Method::kThesis, Method::kExtended}) {
    const auto first = describe_square(method, 0, 1), later = describe_square(method, 86400, 3);
    CHECK(first.size() == 2 && later.size() == 2 && first[1].start == 4);
    CHECK(first[1].covariance == later[1].covariance);
    // x grows by 2 a tick.
    CHECK_NEAR(first[0].covariance(0, 2) / first[0].covariance(2, 2), 2, 0.2);
  }
}

TEST(flow_describer_agrees_with_the_plain_path) {
  const std::string path = simd::active_path();
  for (const Method method : {Method::kThesis, Method::kExtended}) {
    simd::use_path(path);
    const Eigen::MatrixXd ours = describe_square(method, 0, 1)[0].covariance;
    simd::use_path("plain");
    const Eigen::MatrixXd plain = describe_square(method, 0, 1)[0].covariance;
    const Eigen::VectorXd spread = plain.diagonal().cwiseSqrt();
    const Eigen::MatrixXd unit = spread * spread.transpose();
    CHECK_NEAR((ours - plain).cwiseQuotient(unit).cwiseAbs().maxCoeff(), 0, 1e-3);
  }
}

TEST(flow_describer_takes_noise_of_any_size) {
  std::mt19937 random(1);
  for (const auto& [w, h] : {std::pair{1, 1}, {3, 70}, {70, 3}, {25, 31}, {49, 50}, {241, 203}}) {
    for (const Method method : {Method::kThesis, Method::kExtended}) {
      FlowDescriber describer({2, 1}, method);
      for (int t = 0; t < 5; ++t) {
        const Picture picture(w, h, [&, w = w](int x, int y) {
          return x < w / 3 ? 255. * (random() % 2) : texture(x + 3 * t, y - 2 * t);
        });
        for (const Segment& segment : describer.push({{picture.view(), 0.04 * t}})) {
          CHECK(segment.covariance.allFinite() && segment.count > kTooFewPixels);
        }
      }
      describer.close(0.2);
      CHECK(describer.settled() >= 1);
    }
  }
}

TEST(flow_describer_refuses_another_size_and_earlier_times) {
  const Picture small(8, 8, texture), large(9, 8, texture);
  FlowDescriber describer({8, 4}, Method::kThesis);
  describer.push({{small.view(), 1}});
  CHECK_REFUSED(describer.push({{large.view(), 2}}));
  CHECK_REFUSED(describer.push({{small.view(), 0.5}}));
}

TEST(flow_describer_takes_windows_of_any_size_and_place) {
  std::mt19937 random(2);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (const Method method : {Method::kThesis, Method::kExtended}) {
    FlowDescriber describer({4, 2}, method, View::kTop);
    int described = 0;
    for (int t = 0; t < 60; ++t) {
      const int width = 1 + below(90), height = 1 + below(90);
      const Box box{float(below(60) - 20), float(below(60) - 20), 40, 40};
      const Window window{below(30), below(30), 1.f + t / 40, box, std::nullopt, {{0, 0, 9, 9}}};
      const Picture picture(width, height,
                            [&](int x, int y) { return texture(x + window.x - t, y + window.y); });
      for (const Segment& segment : describer.push({{picture.view(), 0.04 * t, window}})) {
        CHECK(segment.covariance.allFinite());
        ++described;
      }
    }
    CHECK(described > 0);
  }
}
