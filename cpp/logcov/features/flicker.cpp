#include "logcov/features/flicker.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace logcov {
namespace {

using Word = Silhouette::Word;
/// A judgement: a clump of this many pixels is a speck, unless the actor is hardly larger.
constexpr int kSpeck = 12;
/// Chosen on the Weizmann masks, whose edges flicker much even while the actor moves slowly.
constexpr int kFlickersToOne = 16;

/// std::bitset's is a call to the library, unless the processor is known to have the instruction.
int count(Word word) {
  word -= word >> 1 & 0x5555555555555555;
  word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
  return static_cast<int>(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

/// The top left corner and the size of the box that holds them all.
template <class Silhouettes>
std::pair<Eigen::Array2i, Eigen::Array2i> box_of(const Silhouettes& silhouettes) {
  Eigen::Array2i low = Eigen::Array2i::Constant(kMaxFrameSide), high(0, 0);
  for (const Silhouette* silhouette : silhouettes) {
    if (silhouette->area() == 0) continue;
    low = low.min(silhouette->corner());
    high = high.max(silhouette->corner() + silhouette->size());
  }
  return {low, (high - low).max(0)};
}

/// Silhouettes as rows of bits, in a box that holds them all with background around it.
class Board {
 public:
  using Bits = std::vector<Word>;

  explicit Board(const std::vector<const Silhouette*>& silhouettes) {
    const auto [low, size] = box_of(silhouettes);
    low_ = low;
    pitch_ = size.x() / 64 + 1;
    first_ = pitch_ + 1;
    last_ = first_ + pitch_ * size.y();
  }

  Bits blank() const { return Bits(last_ + first_); }

  Bits draw(const Silhouette& silhouette) const {
    Bits bits = blank();
    for (std::size_t k = 0; k < pitch_; ++k) {
      const Silhouette::Strip strip(silhouette, low_.x() + 64 * static_cast<int>(k));
      int y = low_.y();
      for (std::size_t i = first_ + k; i < last_; i += pitch_) bits[i] = strip[y++];
    }
    return bits;
  }

  /// Whether over `most` pixels of `a` are neither in `b` nor next to it, and are joined.
  bool sticks_out(const Bits& a, const Bits& b, int most) const {
    Bits clear = blank();
    int joined = 0;
    // A word's neighbours are known a row and a word later.
    for (std::size_t i = first_, known = 0; known < last_ && joined <= most; ++i, ++known) {
      if (const Word outside = a[i] & ~b[i]) clear[i] = outside & ~neighbours(b, i).one;
      if (clear[known]) joined += count(clear[known] & neighbours(clear, known).two);
    }
    return joined > most;
  }

  /// How many pixels have two or more neighbours, as those of a line or a patch do.
  int count_joined(const Bits& bits) const {
    int joined = 0;
    for (std::size_t i = first_; i < last_; ++i) {
      if (bits[i]) joined += count(bits[i] & neighbours(bits, i).two);
    }
    return joined;
  }

 private:
  /// The pixels of a word with at least one, and at least two, of their eight neighbours set.
  struct Neighbours {
    Word one = 0, two = 0;
    void add(Word word) {
      two |= one & word;
      one |= word;
    }
  };

  Neighbours neighbours(const Bits& bits, std::size_t i) const {
    Neighbours found;
    for (const std::size_t k : {i - pitch_, i, i + pitch_}) {
      found.add(bits[k] << 1 | bits[k - 1] >> 63);
      found.add(bits[k] >> 1 | bits[k + 1] << 63);
      if (k != i) found.add(bits[k]);
    }
    return found;
  }

  Eigen::Array2i low_;
  std::size_t pitch_, first_, last_;
};

}  // namespace

bool really_moves(const std::vector<const Silhouette*>& silhouettes) {
  const Board board(silhouettes);
  const std::ptrdiff_t area = std::max(silhouettes.front()->area(), silhouettes.back()->area());
  const int speck = static_cast<int>(std::clamp<std::ptrdiff_t>(area / 4, 3, kSpeck));
  const Board::Bits last = board.draw(*silhouettes.back());
  Board::Bits before, changed, flickered;
  // The first silhouette is the furthest from the last, and nearly always settles it.
  for (const Silhouette* silhouette : silhouettes) {
    Board::Bits now = board.draw(*silhouette);
    if (board.sticks_out(now, last, speck) || board.sticks_out(last, now, speck)) return true;
    changed.resize(now.size());
    flickered.resize(now.size());
    for (std::size_t i = 0; i < before.size(); ++i) {
      flickered[i] |= changed[i] & (now[i] ^ before[i]);
      changed[i] |= now[i] ^ before[i];
    }
    before = std::move(now);
  }
  int flickers = 0;
  for (std::size_t i = 0; i < changed.size(); ++i) {
    changed[i] &= ~flickered[i];
    flickers += count(flickered[i]);
  }
  return board.count_joined(changed) > flickers / kFlickersToOne + speck / 3;
}

int count_flipped(const Silhouette& a, const Silhouette& b, int step) {
  const auto [low, size] = box_of(std::array{&a, &b});
  int pairs = 0;
  for (int x = low.x(); x < low.x() + size.x(); x += 63) {
    const Silhouette::Strip ours(a, x), theirs(b, x);
    for (int y = (low.y() + step - 1) / step * step; y < low.y() + size.y(); y += step) {
      const Word flipped = ours[y] ^ theirs[y];
      pairs += count(flipped & flipped >> 1);
    }
  }
  return pairs;
}

double share_changed(const Silhouette& a, const Silhouette& b) {
  const Board board({&a, &b});
  const Board::Bits ours = board.draw(a), theirs = board.draw(b);
  double changed = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) changed += count(ours[i] ^ theirs[i]);
  return changed / static_cast<double>(std::max<std::ptrdiff_t>(a.area() + b.area(), 1));
}

}  // namespace logcov
