#include "logcov/actors/pieces.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace logcov::actors {
namespace {

// A judgement: a ghost's outline is clearly weaker in the frame than in the scene.
constexpr float kGhostEdge = 0.6f;
// A judgement: the gap that a body may have, over the root of its larger piece's area. It is about
// the length of a neck.
constexpr float kGap = 0.4f;
// A judgement: fainter pieces, as a share of the contrast, join a body only by touching it.
constexpr float kFaint = 0.3f;

// Judgements: the pixels by which a scene may tremble and sway, and the share of the contrast by
// which a shifted edge may differ from itself.
constexpr int kTremor = 2, kSway = 5;
constexpr float kTremorSlack = 0.25f;

/// Disjoint sets, each named by its first member.
struct Sets {
  std::vector<int> parents;

  explicit Sets(int count) : parents(count) { std::iota(parents.begin(), parents.end(), 0); }
  int find(int i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  }
  void join(int a, int b) {
    a = find(a), b = find(b);
    parents[std::max(a, b)] = std::min(a, b);
  }
};

std::vector<Run> find_runs(const Comparison& view) {
  const std::uint8_t* signs = view.signs;
  const int size = view.width * view.height;
  std::vector<Run> runs;
  runs.reserve(64);
  for (int i = 0;;) {
    for (std::uint64_t words[2]; i + 16 <= size; i += 16) {  // Most of the view is bare.
      std::memcpy(words, signs + i, 16);
      if (words[0] | words[1]) break;
    }
    while (i < size && !signs[i]) ++i;
    if (i == size) return runs;
    const int first = i, y = i / view.width, row = y * view.width;
    while (i < row + view.width && signs[i] == signs[first]) ++i;
    runs.push_back({y, first - row, i - row});
  }
}

/// Sets the peak, and compares the steps across the outline in the frame and in the scene.
void examine(const Comparison& view, Piece& piece) {
  int in_frame = 0, in_scene = 0, outline = 0, bare = 0;
  const auto cross = [&](int inside, int step, bool in_view) {
    if (!in_view || view.signs[inside + step] == view.signs[inside]) return;
    ++outline;
    const int outside = inside + 2 * step;
    if (view.signs[inside + step] || view.signs[outside]) return;
    ++bare;
    in_frame += std::abs(view.frame[inside] - view.frame[outside]);
    in_scene += std::abs(view.scene[inside] - view.scene[outside]);
  };
  for (const Run& run : piece.runs) {
    const int row = run.y * view.width;
    cross(row + run.left, -1, run.left >= 2);
    cross(row + run.right - 1, 1, run.right + 2 <= view.width);
    for (int i = row + run.left; i < row + run.right; ++i) {
      piece.peak = std::max(piece.peak, std::abs(view.frame[i] - view.scene[i]));
      cross(i, -view.width, run.y >= 2);
      cross(i, view.width, run.y + 2 < view.height);
    }
  }
  // A mark on the floor that an actor covers has no bare outline.
  piece.ghost = 3 * bare > outline && in_frame < kGhostEdge * in_scene;
}

/// Whether a piece is only an edge of the scene that has shifted a little: then the frame and the
/// scene each have the other's grey level nearby.
/// A ghost is also one if what it shows has turned up a little further away, as a wire does.
bool is_tremor(const Comparison& view, const Piece& piece) {
  const int reach = piece.ghost ? kSway : kTremor;
  const int slack = static_cast<int>(kTremorSlack * view.contrast);
  int allowed = piece.area / 10;
  for (const Run& run : piece.runs) {
    for (int x = run.left, i = run.y * view.width + x; x < run.right; ++x, ++i) {
      const int sign = view.signs[i] == kLighter ? 1 : -1;
      bool in_scene = false, in_frame = false;
      const int last = std::min(run.y + reach, view.height - 1);
      for (int v = std::max(run.y - reach, 0); v <= last && !(in_scene && in_frame); ++v) {
        for (int u = std::max(x - reach, 0); u <= std::min(x + reach, view.width - 1); ++u) {
          const int j = v * view.width + u;
          if (!view.signs[j] && std::max(std::abs(u - x), std::abs(v - run.y)) > kTremor) continue;
          in_scene |= sign * (view.frame[i] - view.scene[j]) <= slack;
          in_frame |= sign * (view.frame[j] - view.scene[i]) <= slack;
        }
      }
      if (!(in_scene && in_frame) && --allowed < 0) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<Piece> find_pieces(const Comparison& view, int least_area) {
  const std::vector<Run> runs = find_runs(view);
  const int count = static_cast<int>(runs.size());
  Sets sets(count);
  const auto sign = [&](const Run& run) { return view.signs[run.y * view.width + run.left]; };
  for (int i = 0, above = 0; i < count; ++i) {
    const Run& run = runs[i];
    while (std::pair(runs[above].y, runs[above].right) < std::pair(run.y - 1, run.left)) ++above;
    for (int j = above; runs[j].y < run.y && runs[j].left <= run.right; ++j) {
      if (sign(runs[j]) == sign(run)) sets.join(i, j);
    }
  }
  struct Total {
    int area, runs, place;
  };
  std::vector<Total> totals(count);
  for (int i = 0; i < count; ++i) {
    Total& total = totals[sets.find(i)];
    total.area += runs[i].right - runs[i].left, ++total.runs;
  }
  std::vector<Piece> pieces;
  for (int i = 0; i < count; ++i) {
    const int root = sets.find(i);
    Total& total = totals[root];
    if (total.area < least_area) continue;
    if (root == i) {
      total.place = static_cast<int>(pieces.size());
      pieces.emplace_back().runs.reserve(total.runs);
    }
    Piece& piece = pieces[total.place];
    piece.runs.push_back(runs[i]);
    piece.box.add({runs[i].left, runs[i].y, runs[i].right, runs[i].y + 1});
    piece.area = total.area;
  }
  for (Piece& piece : pieces) examine(view, piece);
  const auto trembles = [&](const Piece& piece) { return is_tremor(view, piece); };
  pieces.erase(std::remove_if(pieces.begin(), pieces.end(), trembles), pieces.end());

  return pieces;
}

bool are_near(const Piece& a, const Piece& b, int gap) {
  if (a.box.left > b.box.right + gap || b.box.left > a.box.right + gap) return false;
  if (a.box.top > b.box.bottom + gap || b.box.top > a.box.bottom + gap) return false;
  auto first = b.runs.begin();
  for (const Run& run : a.runs) {
    while (first != b.runs.end() && first->y < run.y - gap - 1) ++first;
    for (auto other = first; other != b.runs.end() && other->y <= run.y + gap + 1; ++other) {
      const int across = std::max({other->left - run.right, run.left - other->right, 0});
      const int down = std::max(std::abs(other->y - run.y) - 1, 0);
      if (across * across + down * down <= gap * gap) return true;
    }
  }
  return false;
}

std::vector<Body> find_bodies(const std::vector<Piece>& pieces, float contrast) {
  const int count = static_cast<int>(pieces.size());
  int largest = 0;
  for (const Piece& piece : pieces) largest = std::max(largest, piece.area);
  const int widest = 1 + static_cast<int>(kGap * std::sqrt(largest));
  Sets sets(count);
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < i && !pieces[i].ghost; ++j) {
      if (pieces[i].box.top > pieces[j].box.bottom + widest) continue;
      const float root = std::sqrt(static_cast<float>(std::max(pieces[i].area, pieces[j].area)));
      const bool faint = std::min(pieces[i].peak, pieces[j].peak) < kFaint * contrast;
      const int gap = faint ? 1 : static_cast<int>(kGap * root + 0.5f);
      if (!pieces[j].ghost && are_near(pieces[i], pieces[j], gap)) sets.join(i, j);
    }
  }
  std::vector<Body> bodies;
  std::vector<int> places(count);
  for (int i = 0; i < count; ++i) {
    if (pieces[i].ghost) continue;
    if (sets.find(i) == i) places[i] = static_cast<int>(bodies.size()), bodies.emplace_back();
    Body& body = bodies[places[sets.find(i)]];
    body.pieces.push_back(&pieces[i]);
    body.box.add(pieces[i].box);
    body.area += pieces[i].area;
    body.strength = std::max(body.strength, pieces[i].peak / contrast);
    for (const Run& run : pieces[i].runs) {
      body.centre += (run.right - run.left) * Point((run.left + run.right) / 2.0f, run.y + 0.5f);
    }
  }
  for (Body& body : bodies) body.centre /= body.area;
  return bodies;
}

float Body::distance(const Point& point) const {
  float least = INFINITY;
  for (const Piece* piece : pieces) {
    for (const Run& run : piece->runs) {
      const float across = std::max({run.left - point.x(), point.x() - run.right, 0.0f});
      const float down = run.y + 0.5f - point.y();
      least = std::min(least, across * across + down * down);
    }
  }
  return std::sqrt(least);
}

}  // namespace logcov::actors
