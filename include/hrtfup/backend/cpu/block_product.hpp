#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include <hrtfup/backend/cpu/right_block.hpp>

namespace hrtfup::backend::cpu {

/// One thread's part of a matrix product. A block of the right operand stays in the L2 cache while
/// slabs of the left operand pass over it.
template <class T>
class BlockProduct {
 public:
  /// The part of `c` in these rows and columns ∘= the terms of a·b within `depth`.
  static void run(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a, const Unfolded<T>& b,
                  Span rows, Span columns, Span depth) {
    static thread_local const auto buffers = std::make_unique<Buffers>();
    if (a.by_columns()) {
      BlockProduct(*buffers, c, a.transposed(), b, rows, 0)
          .multiply<Form::turned>(combine, columns, depth);
      return;
    }
    const Index half = depth.size == a.columns() && columns.size >= 2 * lanes<T> ? overlap(a) : 0;
    BlockProduct product(*buffers, c, a, b, rows, half);
    if (half > 0) product.multiply<Form::paired>(combine, columns, {0, half});
    if (const Span rest = depth.piece(depth.begin + 2 * half, depth.size); rest.size > 0) {
      product.multiply<Form::plain>(half > 0 ? Combine::add : combine, columns, rest);
    }
  }

 private:
  static constexpr Index block_size = (1 << 19) / sizeof(T);

  static constexpr Index few_rows = 256;

  struct Buffers {
    alignas(64) std::array<T, block_size> block{};
    Slab<T> slab;
    Lookahead<T> ahead;
  };

  /// In the paired form, `depth` lies in the first half, and stands for the same in the second too.
  struct Block {
    Span depth;
    Span columns;
  };

  BlockProduct(Buffers& buffers, const Unfolded<T>& c, const Unfolded<T>& left,
               const Unfolded<T>& b, Span rows, Index half_depth)
      : buffers_(&buffers), c_(c), left_(left), b_(b), rows_(rows), half_(half_depth) {}

  /// The length of each half that the paired form can take from the start of a's rows, or 0.
  static Index overlap(const Unfolded<T>& a) {
    const auto& [data, extent, stride] = a.view;
    const Index taps = extent[2] / 2;
    const bool overlaps = extent[1] % 2 == 0 && stride[1] == taps * stride[2] &&
                          a.bounds.step[1] == taps * a.bounds.step[2];
    const bool repays = extent[2] % 2 == 0 || extent[3] >= Slab<T>::depth / 4;  // a second pass
    return has_32_registers && overlaps && repays ? taps * extent[3] : 0;
  }

  static constexpr Index halves(Form form) { return form == Form::paired ? 2 : 1; }

  [[nodiscard]] Span in_half(Span depth, Index half) const {
    return {depth.begin + half * half_, depth.size};
  }

  /// Whole batches, at most `most` elements, such that the last share is not much shorter.
  static Index even_share(Index total, Index most) {
    return groups_of(lanes<T>, groups_of(groups_of(most / lanes<T> * lanes<T>, total), total)) *
           lanes<T>;
  }

  template <Form Kind>
  void multiply(Combine combine, Span columns, Span depth) {
    // Few rows wait for the right operand's memory more than for arithmetic. Then its blocks are
    // wide and shallow, so that they are read in order. Nor do few rows repay packing them, unless
    // their rows lie so far apart that they would crowd into a few sets of the cache.
    const bool few = rows_.size <= few_rows;
    const bool very_few = rows_.size <= few_rows / 8;
    const bool may_stay = very_few || (few && b_.view.stride[1] <= 2 * Slab<T>::depth);
    const Index size = (very_few ? block_size / 2 : block_size) / halves(Kind);
    const bool streams = few && !b_.by_columns() && depth.size * columns.size > size;
    const Index most =
        streams ? std::clamp(4 * rows_.size, 2 * lanes<T>, Slab<T>::depth) : Slab<T>::depth;
    const Index deepest = even_share(depth.size, most / halves(Kind));
    const Index widest = even_share(columns.size, size / deepest);

    Block block{depth.piece(depth.begin, deepest), columns.piece(columns.begin, widest)};
    if (few && !b_.by_columns() && depth.size * columns.size >= block_size / 8)
      start_early<Kind>(block);
    while (block.columns.size > 0) {
      Block next{depth.piece(block.depth.end(), deepest), block.columns};
      if (next.depth.size == 0) {
        next = {depth.piece(depth.begin, deepest), columns.piece(block.columns.end(), widest)};
      }
      for (Index half = 0; half < halves(Kind); ++half) {
        right_[half] = RightBlock<T>(b_, in_half(block.depth, half), block.columns, Kind, may_stay,
                                     &buffers_->block[half * size]);
      }
      multiply_slabs<Kind>(block.depth.begin == depth.begin ? combine : Combine::add, block, next);
      block = next;
    }
  }

  template <Form Kind>
  void multiply_slabs(Combine combine, Block block, Block next) {
    constexpr Index slab_rows = Kind == Form::turned ? Slab<T>::turned_rows : tile_rows;
    for (Index first = rows_.begin; first < rows_.end(); first += slab_rows) {
      const Span slab = rows_.piece(first, slab_rows);
      pack_slab<Kind>(slab, block.depth);
      look_ahead<Kind>(slab, block, next);
      for (Index row = 0; row < slab.size; row += tile_rows) {
        Tile<T> tile{combine, block.depth.size, &buffers_->slab.values[row], {}, {}, 0, 0};
        for_each_run(c_, slab.piece(first + row, tile_rows), {0, 1},
                     [&](Index each, Index /*column*/, T* start, Index /*count*/) {
                       tile.targets[each] = start + block.columns.begin;
                     });
        multiply_strip<Kind>(tile, block.columns.size);
      }
    }
  }

  template <Form Kind>
  void multiply_strip(Tile<T>& tile, Index columns) {
    while (tile.column < columns) {
      for (Index half = 0; half < halves(Kind); ++half) {
        tile.right[half] = right_[half].panel(tile.column);
      }
      tile.columns = columns - tile.column;
      const Index batches = right_[0].batches(tile.column);
      for_each_index<tile_batches(Kind)>([&](auto fewer) {
        constexpr Index count = decltype(fewer)::value + 1;
        if (batches == count) tile.template multiply<Kind, count>(buffers_->ahead);
      });
      tile.column += batches * lanes<T>;
    }
  }

  template <Form Kind>
  void pack_slab(Span slab, Span depth) {
    constexpr Index pitch = Slab<T>::pitch;
    constexpr Index second = Slab<T>::depth / 2;
    T* const packed = buffers_->slab.values.data();
    if constexpr (Kind == Form::turned) {
      pack(left_, depth, slab, packed, Slab<T>::turned_rows);
    } else {
      for (Index half = 0; half < halves(Kind); ++half) {
        pack(left_, slab, in_half(depth, half), packed + half * second, pitch);
      }
    }
    for (Index row = 0; Kind == Form::paired && row < slab.size; row += 2) {
      for (T* at = packed + row * pitch; at < packed + row * pitch + depth.size; at += lanes<T>) {
        const auto shared = Batch<T>::load_unaligned(at + second);
        store(Combine::add, -shared, at);
        store(Combine::add, -shared, at + pitch + second);
      }
    }
  }

  /// No arithmetic hides the wait for a product's first block, so that one is small.
  template <Form Kind>
  void start_early(Block& first) {
    first.depth.size = std::min(first.depth.size, Slab<T>::depth / 4 / halves(Kind));
    buffers_->ahead.clear();
    for (Index half = 0; half < halves(Kind); ++half) {
      buffers_->ahead.add(b_, in_half(first.depth, half), first.columns);
    }
    buffers_->ahead.fetch_all();
  }

  /// While `slab` is multiplied, the next slab and a share of the next block come into the cache.
  template <Form Kind>
  void look_ahead(Span slab, Block block, Block next) {
    const auto share = [&](Span whole) {
      const Index begin = whole.size * (slab.begin - rows_.begin) / rows_.size;
      return Span{whole.begin + begin,
                  whole.size * (slab.end() - rows_.begin) / rows_.size - begin};
    };
    const Span later = rows_.piece(slab.end(), slab.size);
    const Index panels = groups_of(tile_batches(Kind) * lanes<T>, block.columns.size);
    Lookahead<T>& ahead = buffers_->ahead;
    ahead.clear();
    for (Index half = 0; half < halves(Kind); ++half) {
      const Span depth = in_half(block.depth, half);
      if (later.size > 0 && panels > 1) {
        ahead.add(left_, Kind == Form::turned ? depth : later,
                  Kind == Form::turned ? later : depth);
      }
      if (next.columns.size == 0) continue;
      if (b_.by_columns()) {
        ahead.add(b_.transposed(), share(next.columns), in_half(next.depth, half));
      } else {
        ahead.add(b_, share(in_half(next.depth, half)), next.columns);
      }
    }
    ahead.pace(groups_of(tile_rows, slab.size) * panels * block.depth.size);
  }

  Buffers* buffers_;
  Unfolded<T> c_;
  Unfolded<T> left_;  ///< Transposed in the turned form.
  Unfolded<T> b_;
  Span rows_;
  Index half_;
  std::array<RightBlock<T>, 2> right_;
};

}  // namespace hrtfup::backend::cpu
