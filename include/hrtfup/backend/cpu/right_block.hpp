#pragma once

#include <algorithm>
#include <array>

#include <hrtfup/backend/cpu/panels.hpp>
#include <hrtfup/backend/cpu/tile.hpp>

namespace hrtfup::backend::cpu {

/// A block of a product's right operand, as the panels that tiles read.
template <class T>
class RightBlock {
 public:
  RightBlock() = default;

  /// Packs the block into `buffer`, unless it lies in panels, or `may_stay` in place and can.
  RightBlock(const Unfolded<T>& b, Span depth, Span columns, Index widest, bool may_stay, T* buffer)
      : depth_(depth), columns_(columns), widest_(widest), data_(buffer) {
    if (const auto runs = panel_runs(b, depth, columns)) {
      data_ = runs->data;
      widest_ = panel_width<T> / lanes<T>;
      step_in_place_ = panel_width<T>;
      column_step_ = runs->stride[2] / panel_width<T>;
    } else if (may_stay && is_plain(b)) {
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
    if (step_in_place_ != 0) return {data_ + column * column_step_, step_in_place_};
    return {packed(column), batches(column) * lanes<T>};
  }

  /// Brings a block that stayed in place into the cache, several times as fast as a kernel's walk
  /// down its columns would. Hints would not do: a processor drops those that it has no room for.
  void fetch() const {
    if (step_in_place_ == 0) return;
    in_streams([&](Index row, Index column, Index width) {
      for (Index at = column; at < column + width; at += line<T>) {
        [[maybe_unused]] const volatile T value = data_[row * step_in_place_ + at];
      }
    });
  }

 private:
  /// Calls `visit(row, column, width)` on each panel's share of each row. Memory comes fastest when
  /// a few long stretches of it are read side by side.
  template <class Visit>
  void in_streams(const Visit& visit) const {
    constexpr Index streams = 4;
    const RightBlock own = *this;  // a copy, which no store can change
    const Index stretch = groups_of(streams, own.depth_.size);
    for (Index first = 0; first < stretch; ++first) {
      for (Index column = 0, width = 0; column < own.columns_.size; column += width) {
        width = own.batches(column) * lanes<T>;
        for (Index row = first; row < own.depth_.size; row += stretch) visit(row, column, width);
      }
    }
  }

  /// Whether each row of the block is either whole batches in one run, or padding.
  [[nodiscard]] bool has_whole_rows(const Unfolded<T>& b) const {
    return b.view.extent[2] == 1 && b.view.stride[3] == 1 && b.bounds.step[3] == 0 &&
           columns_.size % lanes<T> == 0;
  }

  /// Whether they are evenly spaced too, and none is padding.
  [[nodiscard]] bool is_plain(const Unfolded<T>& b) const {
    return has_whole_rows(b) && is_evenly_spaced(b, depth_) && b.bounds.step == Axes{} &&
           b.view.stride[1] != 0;
  }

  /// Packed panels lie one after another, each as [depth in whole batches, width].
  [[nodiscard]] T* packed(Index column) const {
    return data_ + column * groups_of(lanes<T>, depth_.size) * lanes<T>;
  }

  /// Finds each row once, which takes longer than copying a panel's share of it.
  void copy_panels(const Unfolded<T>& b) const {
    std::array<const T*, max_packed<T>> sources;
    for_each_run(b, depth_, columns_,
                 [&](Index row, Index, const T* source, Index) { sources[row] = source; });
    in_streams([&sources, own = *this](Index row, Index column, Index width) {
      const T* const source = sources[row];
      T* const target = own.packed(column) + row * width;
      for (Index at = 0; at < width; at += lanes<T>) {
        (source == nullptr ? Batch<T>(T{0}) : Batch<T>::load_unaligned(source + column + at))
            .store_unaligned(target + at);
      }
    });
  }

  void pack_panels(const Unfolded<T>& b) const {
    constexpr Index side_by_side = 16;  // rows that are read in turn, a panel at a time
    const Index most = b.by_columns() ? depth_.size : side_by_side;
    for (Index k = 0; k < depth_.size; k += most) {
      for (Index column = 0, width = 0; column < columns_.size; column += width) {
        width = batches(column) * lanes<T>;
        pack(b, depth_.piece(depth_.begin + k, most),
             columns_.piece(columns_.begin + column, width), packed(column) + k * width, width);
      }
    }
  }

  Span depth_{};
  Span columns_{};
  Index widest_ = 0;  ///< Batches in a panel.
  T* data_ = nullptr;
  Index step_in_place_ = 0;
  Index column_step_ = 1;  ///< In place, a panel starts this far along for each column before it.
};

}  // namespace hrtfup::backend::cpu
