#pragma once

#include <algorithm>
#include <array>
#include <span>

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
    } else if (has_whole_rows(b)) {
      copy_panels(b);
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
  static constexpr Index side_by_side = 16;  ///< Rows that are read in turn, a panel at a time.

  /// Whether each row of the block is either whole batches in one run, or padding.
  [[nodiscard]] bool has_whole_rows(const Unfolded<T>& b) const {
    return b.view.extent[2] == 1 && b.view.stride[3] == 1 && b.bounds.step[3] == 0 &&
           columns_.size % lanes<T> == 0;
  }

  /// Whether they are evenly spaced too, and none is padding.
  [[nodiscard]] bool is_plain(const Unfolded<T>& b) const {
    const auto& [data, extent, stride] = b.view;
    const bool even = stride[0] == extent[1] * stride[1] ||
                      depth_.begin / extent[1] == (depth_.end() - 1) / extent[1];
    return has_whole_rows(b) && even && b.bounds.step == Axes{} && stride[1] != 0;
  }

  /// Packed panels lie one after another, each as [depth in whole batches, width].
  [[nodiscard]] T* packed(Index column) const {
    return data_ + column * groups_of(lanes<T>, depth_.size) * lanes<T>;
  }

  /// Finds each row once, which takes longer than copying a panel's share of it.
  void copy_panels(const Unfolded<T>& b) const {
    for (Index k = 0; k < depth_.size; k += side_by_side) {
      const Span rows = depth_.piece(depth_.begin + k, side_by_side);
      std::array<const T*, side_by_side> sources{};
      for_each_run(b, rows, columns_,
                   [&](Index row, Index, const T* source, Index) { sources[row] = source; });
      for (Index column = 0, width = 0; column < columns_.size; column += width) {
        width = batches(column) * lanes<T>;
        T* target = packed(column) + k * width;
        for (const T* source : std::span(sources).first(rows.size)) {
          for (Index at = column; at < column + width; at += lanes<T>, target += lanes<T>) {
            (source == nullptr ? Batch<T>(T{0}) : Batch<T>::load_unaligned(source + at))
                .store_unaligned(target);
          }
        }
      }
    }
  }

  void pack_panels(const Unfolded<T>& b) const {
    const Index streams = b.by_columns() ? depth_.size : side_by_side;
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
