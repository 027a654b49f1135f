#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include <hrtfup/backend/cpu/pack.hpp>

/// One thread's part of a matrix product. A block of the right operand is packed into the L2
/// cache, slabs of the left operand pass over it, and each tile of the result stays in registers.
namespace hrtfup::backend::cpu {

/// A tile fills 24 registers where there are 32, and else 12 of 16.
inline constexpr Index tile_rows = sizeof(Batch<float>) >= 64 || XSIMD_WITH_NEON64 ? 8 : 4;
inline constexpr Index tile_batches = 3;

template <class T>
class BlockProduct {
 public:
  /// The part of `c` in these rows and columns ∘= the terms of a·b within `depth`.
  static void run(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a, const Unfolded<T>& b,
                  Span rows, Span columns, Span depth) {
    static thread_local const auto own = std::make_unique<BlockProduct>();
    const bool few = rows.size <= few_rows;
    const Index size = few ? block_size / 2 : block_size;
    const bool streams = few && !b.by_columns() && depth.size * columns.size > size;
    const Index deepest = even_share(
        depth.size, streams ? std::clamp(4 * rows.size, lanes<T>, block_depth / 4) : block_depth);
    const Index widest = even_share(columns.size, size / deepest / lanes<T> * lanes<T>);
    Block block{depth.piece(depth.begin, deepest), columns.piece(columns.begin, widest)};
    for (; block.columns.size > 0; block = own->next_) {
      own->now_ = block;
      own->next_ = block.depth.end() < depth.end()
                       ? Block{depth.piece(block.depth.end(), deepest), block.columns}
                       : Block{depth.piece(depth.begin, deepest),
                               columns.piece(block.columns.end(), widest)};
      own->combine_ = block.depth.begin == depth.begin ? combine : Combine::add;
      own->in_place_ = few ? in_place(b, block) : View<T>{};
      if (own->in_place_.data == nullptr) own->pack_right(b);
      if (a.by_columns()) {
        own->template multiply_slabs<true>(c, a.transposed(), b, rows);
      } else {
        own->template multiply_slabs<false>(c, a, b, rows);
      }
    }
  }

 private:
  static constexpr Index block_depth = 2048 / sizeof(T);
  static constexpr Index block_size = (1 << 19) / sizeof(T);
  /// So few rows do not repay packing the right operand, and wait for its memory instead. Then it
  /// is read in place, in wide, shallow blocks that leave room in the cache for the next.
  static constexpr Index few_rows = 256;
  /// A slab keeps the order that its source has in memory. Its pitch is no power of two, which
  /// would put all of its rows into one set of the cache.
  static constexpr Index slab_pitch = block_depth + lanes<T>;
  static constexpr Index turned_slab_rows = 64;

  struct Block {
    Span depth;
    Span columns;
  };

  /// Whole batches, at most `most` elements, such that the last share is not much shorter.
  static Index even_share(Index total, Index most) {
    return groups_of(lanes<T>, groups_of(groups_of(most, total), total)) * lanes<T>;
  }

  /// The block as a plain matrix, if it is one of whole batches in memory; else empty.
  static View<T> in_place(const Unfolded<T>& b, Block block) {
    const auto [depth, columns] = block;
    const auto [data, extent, stride] = b.view;
    const bool even_rows = depth.begin / extent[1] == (depth.end() - 1) / extent[1] ||
                           stride[0] == extent[1] * stride[1];
    if (!even_rows || b.bounds.step != Axes{} || extent[2] > 1 || stride[3] != 1 ||
        columns.size % lanes<T> != 0)
      return {};
    return {
        b.find(depth.begin, columns.begin), {1, 1, depth.size, columns.size}, {0, 0, stride[1], 1}};
  }

  /// The width of the panel that starts at `column` of the block. Four batches go as two and two.
  [[nodiscard]] Index panel_width(Index column) const {
    const Index batches = groups_of(lanes<T>, now_.columns.size - column);
    return (batches == tile_batches + 1 ? 2 : std::min(batches, tile_batches)) * lanes<T>;
  }

  /// The panels lie one after another, each as [depth in whole batches, width].
  T* panel_at(Index column) {
    return block_.data() + column * groups_of(lanes<T>, now_.depth.size) * lanes<T>;
  }

  void pack_right(const Unfolded<T>& b) {
    const auto [depth, columns] = now_;
    if (b.by_columns()) {
      pack_right_turned(b.transposed());
      return;
    }
    constexpr Index streams = 16;  // rows of the source that are read side by side
    for (Index k = 0; k < depth.size; k += streams) {
      for (Index column = 0; column < columns.size; column += panel_width(column)) {
        const Index width = panel_width(column);
        pack(b, depth.piece(depth.begin + k, streams), columns.piece(columns.begin + column, width),
             panel_at(column) + k * width, width);
      }
    }
  }

  void pack_right_turned(const Unfolded<T>& turned) {
    const auto [depth, columns] = now_;
    for (Index column = 0; column < columns.size; column += panel_width(column)) {
      const Index width = panel_width(column);
      for (Index within = 0; within < width; within += lanes<T>) {
        pack(turned, columns.piece(columns.begin + column + within, lanes<T>), depth, slab_.data(),
             slab_pitch);
        for (Index k = 0; k < depth.size; k += lanes<T>) {
          transpose_square(slab_.data() + k, slab_pitch, panel_at(column) + k * width + within,
                           width);
        }
      }
    }
  }

  /// The share of the next block that goes with `slab`.
  void look_ahead(const Unfolded<T>& b, Span slab, Span rows) {
    const auto share = [&](Span whole) {
      const Index begin = whole.size * (slab.begin - rows.begin) / rows.size;
      return Span{whole.begin + begin, whole.size * (slab.end() - rows.begin) / rows.size - begin};
    };
    if (b.by_columns()) {
      ahead_.add(b.transposed(), share(next_.columns), next_.depth);
    } else {
      ahead_.add(b, share(next_.depth), next_.columns);
    }
  }

  /// `source` is the left operand or, if `Turned`, its transpose.
  template <bool Turned>
  void multiply_slabs(const Unfolded<T>& c, const Unfolded<T>& source, const Unfolded<T>& b,
                      Span rows) {
    constexpr Index slab_rows = Turned ? turned_slab_rows : tile_rows;
    const auto [depth, columns] = now_;
    const Index steps =
        slab_rows / tile_rows * groups_of(tile_batches * lanes<T>, columns.size) * depth.size;
    for (Index first = rows.begin; first < rows.end(); first += slab_rows) {
      const Span slab = rows.piece(first, slab_rows);
      const Span later = rows.piece(slab.end(), slab_rows);
      pack(source, Turned ? depth : slab, Turned ? slab : depth, slab_.data(),
           Turned ? turned_slab_rows : slab_pitch);
      ahead_.clear();
      if (later.size > 0 && columns.size > tile_batches * lanes<T>)
        ahead_.add(source, Turned ? depth : later, Turned ? later : depth);
      if (next_.columns.size > 0) look_ahead(b, slab, rows);
      steps_per_fetch_ = std::max<Index>(1, steps / std::max<Index>(1, ahead_.size()));
      for (Index row = 0; row < slab.size; row += tile_rows) {
        multiply_strip<Turned>(c, slab.piece(first + row, tile_rows), slab_.data() + row);
      }
    }
  }

  template <bool Turned>
  void multiply_strip(const Unfolded<T>& c, Span rows, const T* left) {
    std::array<T*, tile_rows> targets{};
    for_each_run(c, rows, {0, 1}, [&](Index row, Index /*column*/, T* start, Index /*count*/) {
      targets[row] = start + now_.columns.begin;
    });
    for (Index column = 0; column < now_.columns.size; column += panel_width(column)) {
      switch (panel_width(column) / lanes<T>) {
        case 1: multiply_tile<Turned, 1>(left, targets, column); break;
        case 2: multiply_tile<Turned, 2>(left, targets, column); break;
        default: multiply_tile<Turned, 3>(left, targets, column);
      }
    }
  }

  /// Past the matrix's edge, where `targets` are null, the buffers hold stale values. Their
  /// products are never stored.
  template <bool Turned, Index Batches>
  [[gnu::flatten, gnu::noinline]] void multiply_tile(const T* left,
                                                     const std::array<T*, tile_rows>& targets,
                                                     Index column) {
    constexpr Index row_step = Turned ? 1 : slab_pitch;
    std::array<std::array<Batch<T>, Batches>, tile_rows> sums;
    for_each_index<tile_rows>([&](auto row) {
      for_each_index<Batches>([&](auto batch) {
        sums[row][batch] = Batch<T>(T{0});
        if (targets[row] != nullptr)
          __builtin_prefetch(targets[row] + column + batch * lanes<T>, 1);
      });
    });
    const bool packed = in_place_.data == nullptr;
    const T* right = packed ? panel_at(column) : in_place_.data + column;
    const Index right_step = packed ? Batches * lanes<T> : in_place_.stride[2];
    for (Index steps = now_.depth.size; steps > 0; steps -= steps_per_fetch_) {
      ahead_.fetch_piece();
      for (Index k = std::min(steps, steps_per_fetch_); k > 0;
           --k, right += right_step, left += Turned ? turned_slab_rows : 1) {
        std::array<Batch<T>, Batches> factors;
        for_each_index<Batches>([&](auto batch) {
          factors[batch] = Batch<T>::load_unaligned(right + batch * lanes<T>);
        });
        for_each_index<tile_rows>([&](auto row) {
          const Batch<T> factor(left[row * row_step]);
          for_each_index<Batches>([&](auto batch) { sums[row][batch] += factor * factors[batch]; });
        });
      }
    }
    const Combine combine = combine_;
    const Index count = now_.columns.size - column;
    for_each_index<tile_rows>([&](auto row) {
      if (targets[row] == nullptr) return;
      for_each_index<Batches>([&](auto batch) {
        constexpr Index within = decltype(batch)::value * lanes<T>;
        store(combine, sums[row][batch], targets[row] + column + within,
              within + lanes<T> < Batches * lanes<T> ? lanes<T> : count - within);
      });
    });
  }

  alignas(64) std::array<T, block_size> block_{};
  alignas(64) std::array<T, std::max(turned_slab_rows, lanes<T>) * slab_pitch> slab_{};
  Lookahead<T> ahead_;
  Index steps_per_fetch_ = 1;
  View<T> in_place_{};
  Block now_{};
  Block next_{};
  Combine combine_{};
};

}  // namespace hrtfup::backend::cpu
