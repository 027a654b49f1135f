#pragma once

#include <algorithm>

#include <hrtfup/backend/cpu/tile.hpp>

namespace hrtfup::backend::cpu {

/// A block of a product's right operand, as the panels that tiles read.
template <class T>
class RightBlock {
 public:
  RightBlock() = default;

  /// Packs the block into `buffer`, unless it `may_stay` in place and can.
  RightBlock(const Unfolded<T>& b, Span depth, Span columns, Index widest, bool may_stay, T* buffer)
      : depth_(depth), columns_(columns), widest_(widest), data_(buffer) {
    if (may_stay && is_plain(b)) {
      data_ = b.find(depth.begin, columns.begin);
      step_in_place_ = b.view.stride[1];
    } else {
      pack_panels(b);
    }
  }

  /// Of the panel that starts at `column` of the block. Four that are left go as two and two.
  [[nodiscard]] Index batches(Index column) const {
    const Index left = groups_of(lanes<T>, columns_.size - column);
    return left == 4 ? 2 : std::min(left, widest_);
  }

  [[nodiscard]] Panel<T> panel(Index column) const {
    if (step_in_place_ != 0) return {data_ + column, step_in_place_};
    return {packed(column), batches(column) * lanes<T>};
  }

 private:
  /// Whether the block is whole batches of evenly spaced rows.
  [[nodiscard]] bool is_plain(const Unfolded<T>& b) const {
    const auto& [data, extent, stride] = b.view;
    const bool even = stride[0] == extent[1] * stride[1] ||
                      depth_.begin / extent[1] == (depth_.end() - 1) / extent[1];
    return even && b.bounds.step == Axes{} && extent[2] == 1 && stride[1] != 0 && stride[3] == 1 &&
           columns_.size % lanes<T> == 0;
  }

  /// Packed panels lie one after another, each as [depth in whole batches, width].
  [[nodiscard]] T* packed(Index column) const {
    return data_ + column * groups_of(lanes<T>, depth_.size) * lanes<T>;
  }

  void pack_panels(const Unfolded<T>& b) const {
    const Index streams = b.by_columns() ? depth_.size : 16;  // rows that are read side by side
    for (Index k = 0; k < depth_.size; k += streams) {
      for (Index column = 0, width = 0; column < columns_.size; column += width) {
        width = batches(column) * lanes<T>;
        pack(b, depth_.piece(depth_.begin + k, streams),
             columns_.piece(columns_.begin + column, width), packed(column) + k * width, width);
      }
    }
  }

  Span depth_{};
  Span columns_{};
  Index widest_ = 0;  ///< Batches in a panel.
  T* data_ = nullptr;
  Index step_in_place_ = 0;
};

}  // namespace hrtfup::backend::cpu
