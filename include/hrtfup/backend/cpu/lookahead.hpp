#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include <hrtfup/backend/cpu/pack.hpp>

namespace hrtfup::backend::cpu {

template <class T>
inline constexpr Index line = 64 / sizeof(T);  // of the cache

/// Unless this is inlined at once, GCC finds that it has no effect and drops it.
template <class T, std::size_t... Line>
[[gnu::always_inline]] inline void prefetch(const T* first,
                                            std::index_sequence<Line...> /*lines*/) {
  (__builtin_prefetch(first + Line * line<T>), ...);
}

/// With 16 registers a kernel's step is so short that its loop's own instructions count.
inline constexpr int steps_per_round = has_32_registers ? 1 : 2;

/// Memory that a product will soon read. Its kernel asks for it bit by bit while it multiplies, so
/// that the wait for main memory overlaps with arithmetic.
template <class T>
class Lookahead {
 public:
  void clear() { count_ = next_ = 0; }

  void add(Unfolded<T> matrix, Span rows, Span columns) {
    if (matrix.by_columns()) {
      matrix = matrix.transposed();
      std::swap(rows, columns);
    }
    if (matrix.view.stride[3] != 1) return;
    Index added = count_;
    for_each_run(matrix, rows, columns, [&](Index, Index, const T* source, Index count) {
      if (source == nullptr) return;
      const Index fitting = std::min(groups_of(piece, count), capacity - added);
      for (Index each = 0; each < fitting; ++each) pieces_[added++] = source + each * piece;
    });
    count_ = added;
  }

  /// Spreads what was added over this many steps to come.
  void pace(Index steps) { interval_ = std::max<Index>(1, steps / std::max<Index>(1, count_)); }

  /// Calls `step()` `steps` times, and asks for memory in between.
  template <class Step>
  [[gnu::always_inline, gnu::flatten]] void during(Index steps, const Step& step) {
    for (; steps > 0; steps -= interval_) {
      if (next_ < count_) fetch_piece();
#pragma GCC unroll steps_per_round
      for (Index left = std::min(steps, interval_); left > 0; --left) step();
    }
  }

 private:
  static constexpr Index piece = 4 * line<T>;
  static constexpr Index capacity = 2048;

  [[gnu::always_inline]] void fetch_piece() {
    prefetch(pieces_[next_++], std::make_index_sequence<piece / line<T>>());
  }

  std::array<const T*, capacity> pieces_{};
  Index count_ = 0;
  Index next_ = 0;
  Index interval_ = 1;
};

}  // namespace hrtfup::backend::cpu
