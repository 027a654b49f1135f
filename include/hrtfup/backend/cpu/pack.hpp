#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include <Eigen/Core>

#include <hrtfup/backend/cpu/simd.hpp>
#include <hrtfup/backend/unfolded.hpp>

/// Copies blocks of a product's operands into the cache, in the order that its kernel reads them.
/// Strides, transposition, a convolution's windows and its padding all end here.
namespace hrtfup::backend::cpu {

/// Calls `visit(row, column, source, count)` for each run of a block that lies along the matrix's
/// last axis. The row and column count from the block's corner. The source is null for padding.
template <class T, class Visit>
[[gnu::always_inline]] inline void for_each_run(const Unfolded<T>& matrix, Span rows, Span columns,
                                                const Visit& visit) {
  const auto [data, extent, stride] = matrix.view;
  const auto [first, step, length] = matrix.bounds;
  const Index longest = step[3] == 0 ? extent[3] : 1;
  const Index first_tap = columns.begin / extent[3];
  const Index first_channel = columns.begin % extent[3];
  // Where the taps follow each other in memory, a row without padding is one run.
  const bool joins = step[3] == 0 && (extent[2] == 1 || stride[2] == extent[3] * stride[3]);
  const Index reach = joins ? (first_channel + columns.size - 1) / extent[3] * step[2] : 0;
  const auto inside = [end = length](Index place) { return place >= 0 && place < end; };
  Index item = rows.begin / extent[1];
  Index position = rows.begin % extent[1];
  for (Index row = 0; row < rows.size; ++row) {
    const Index place = first + item * step[0] + position * step[1] + first_tap * step[2];
    const Index at =
        matrix.offset + item * stride[0] + position * stride[1] + first_tap * stride[2];
    if (joins && inside(place) && inside(place + reach)) {
      visit(row, 0, data + (at + first_channel * stride[3]), columns.size);
    } else {
      for (Index column = 0, tap = 0, channel = first_channel; column < columns.size;) {
        const Index count = std::min({longest, extent[3] - channel, columns.size - column});
        const bool stored = inside(place + tap * step[2] + channel * step[3]);
        visit(row, column, stored ? data + (at + tap * stride[2] + channel * stride[3]) : nullptr,
              count);
        column += count;
        channel += count;
        if (channel == extent[3]) std::tie(tap, channel) = std::pair{tap + 1, 0};
      }
    }
    if (++position == extent[1]) std::tie(item, position) = std::pair{item + 1, 0};
  }
}

/// The most rows or columns that are packed at once.
template <class T>
inline constexpr Index max_packed = 2048 / sizeof(T);

template <class T>
void copy_rows(const Unfolded<T>& matrix, Span rows, Span columns, T* packed, Index pitch) {
  const Index stride = matrix.view.stride[3];
  for_each_run(matrix, rows, columns, [=](Index row, Index column, const T* source, Index count) {
    T* const target = packed + row * pitch + column;
    if (source == nullptr) {
      std::fill_n(target, count, T{0});
    } else if (stride != 1 || count < lanes<T>) {
      for (Index i = 0; i < count; ++i) target[i] = source[i * stride];
    } else {
      const Index last = count - lanes<T>;  // this batch may overlap the one before it
      for (Index i = 0; i < last; i += lanes<T>) {
        Batch<T>::load_unaligned(source + i).store_unaligned(target + i);
      }
      Batch<T>::load_unaligned(source + last).store_unaligned(target + last);
    }
  });
}

/// Transposes a square of one batch per row, in registers.
template <class T>
void transpose_square(const T* source, Index source_pitch, T* target, Index target_pitch) {
  Eigen::Matrix<T, lanes<T>, lanes<T>> square;
  for_each_index<lanes<T>>([&](auto line) {
    Batch<T>::load_unaligned(source + line * source_pitch)
        .store_unaligned(square.data() + line * lanes<T>);
  });
  square.transposeInPlace();
  for_each_index<lanes<T>>([&](auto line) {
    Batch<T>::load_unaligned(square.data() + line * lanes<T>)
        .store_unaligned(target + line * target_pitch);
  });
}

/// Copies a block into rows that are `pitch` apart. A matrix that lies by columns is turned in
/// whole squares, so there must be room for its rows and columns in whole batches.
template <class T>
void pack(const Unfolded<T>& matrix, Span rows, Span columns, T* packed, Index pitch) {
  if (!matrix.by_columns()) {
    copy_rows(matrix, rows, columns, packed, pitch);
    return;
  }
  constexpr Index staged_pitch = max_packed<T> + lanes<T>;
  alignas(64) static thread_local std::array<T, lanes<T> * staged_pitch> staged{};
  const Unfolded<T> turned = matrix.transposed();
  for (Index column = 0; column < columns.size; column += lanes<T>) {
    copy_rows(turned, columns.piece(columns.begin + column, lanes<T>), rows, staged.data(),
              staged_pitch);
    for (Index row = 0; row < rows.size; row += lanes<T>) {
      transpose_square(&staged[row], staged_pitch, packed + row * pitch + column, pitch);
    }
  }
}

}  // namespace hrtfup::backend::cpu
