#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include <hrtfup/backend/cpu/product.hpp>
#include <hrtfup/backend/cpu/right_block.hpp>

namespace hrtfup::backend::cpu {

/// A product of up to this many rows waits for memory more than for arithmetic.
inline constexpr Index few_rows = 288;

/// One thread's part of a product. A block of the right operand stays in the L2 cache while slabs
/// of the left operand pass over it.
template <class T>
class BlockProduct {
 public:
  /// Only these rows and columns of the result, and of their sums only the terms within `depth`.
  static void run(const Product<T>& product, Span rows, Span columns, Span depth) {
    static thread_local const auto buffers = std::make_unique<Buffers>();
    BlockProduct(*buffers, product, rows).multiply(columns, depth);
  }

 private:
  /// Half of the L2 cache, which tends to be 1 MB beside 32 registers and 512 KB beside 16.
  static constexpr Index block_size = (has_32_registers ? 1 << 19 : 1 << 18) / sizeof(T);

  struct Buffers {
    alignas(64) std::array<T, block_size> block{};
    Slab<T> slab;
    Lookahead<T> ahead;
  };

  struct Block {
    Span depth;
    Span columns;
  };

  BlockProduct(Buffers& buffers, const Product<T>& product, Span rows)
      : buffers_(&buffers), product_(&product), form_(product.form), rows_(rows) {}

  /// Whole batches, at most `most` elements, such that the last share is not much shorter.
  static Index even_share(Index total, Index most) {
    return groups_of(lanes<T>, groups_of(groups_of(most / lanes<T> * lanes<T>, total), total)) *
           lanes<T>;
  }

  void multiply(Span columns, Span depth) {
    // For few rows, the right operand's blocks are wide and shallow, so that they are read in
    // order. Nor do few rows repay packing them, unless their rows lie so far apart that they would
    // crowd into a few sets of the cache, as three terms side by side do, or narrow panels.
    const Unfolded<T>& b = product_->right[0];
    const Index rows = form_.results * rows_.size;
    const bool few = rows <= few_rows;
    const bool very_few = rows <= few_rows / 8;
    const bool crowds = !has_32_registers || b.view.stride[1] > 2 * Slab<T>::depth ||
                        (form_.terms == 3 && rows > few_rows / 3);
    const bool may_stay = very_few || (few && !crowds);
    const Index size = (very_few ? block_size / 2 : block_size) / form_.terms / lanes<T> * lanes<T>;
    const bool streams = few && !b.by_columns() && depth.size * columns.size > size;
    Index most = streams ? std::clamp(8 * rows, 2 * lanes<T>, Slab<T>::depth) : Slab<T>::depth;
    // A left operand that must be turned is dear to pack, so its blocks are wide, and few.
    if (product_->left[0].by_columns()) most = std::min(most, Slab<T>::depth / 2);
    // A panel must stay in the L1 cache from one pass to the next.
    if (form_.passes() > 1) most = std::min(most, form_.terms * Slab<T>::depth / 4);
    const Index deepest = even_share(depth.size, std::max(most / form_.terms, lanes<T>));
    const Index widest = even_share(columns.size, size / deepest);

    Block block{depth.piece(depth.begin, deepest), columns.piece(columns.begin, widest)};
    if (rows <= few_rows / 3 && !b.by_columns() && depth.size * columns.size >= block_size / 8) {
      start_early(block);
    }
    while (block.columns.size > 0) {
      Block next{depth.piece(block.depth.end(), deepest), block.columns};
      if (next.depth.size == 0) {
        next = {depth.piece(depth.begin, deepest), columns.piece(block.columns.end(), widest)};
      }
      for (Index term = 0; term < form_.terms; ++term) {
        right_[term] = RightBlock<T>(product_->right[term], block.depth, block.columns,
                                     form_.tile_batches(), may_stay, &buffers_->block[term * size]);
      }
      multiply_slabs(block.depth.begin == depth.begin ? product_->combine : Combine::add, block,
                     next);
      block = next;
    }
  }

  void multiply_slabs(Combine combine, Block block, Block next) {
    const Index strip_rows = form_.tile_rows();
    const Index slab_rows = product_->left[0].by_columns() ? Slab<T>::rows(form_) : strip_rows;
    for (Index first = rows_.begin; first < rows_.end(); first += slab_rows) {
      const Span slab = rows_.piece(first, slab_rows);
      pack_slab(slab, block.depth);
      look_ahead(slab, block, next);
      for (Index row = 0; row < slab.size; row += strip_rows) {
        Tile<T> tile{combine, block.depth.size, buffers_->slab.row(form_, row), {}, {}, 0, 0};
        for (Index result = 0; result < form_.results; ++result) {
          for_each_run(product_->c[result], slab.piece(first + row, strip_rows),
                       {block.columns.begin, 1},
                       [&](Index each, Index /*column*/, T* start, Index /*count*/) {
                         tile.targets[each * form_.results + result] = start;
                       });
        }
        multiply_strip(tile, block.columns.size);
      }
    }
  }

  void multiply_strip(Tile<T>& tile, Index columns) {
    while (tile.column < columns) {
      for (Index term = 0; term < form_.terms; ++term) {
        tile.right[term] = right_[term].panel(tile.column);
      }
      tile.columns = columns - tile.column;
      const Index batches = right_[0].batches(tile.column);
      tile.multiply(form_, batches, buffers_->ahead);
      tile.column += batches * lanes<T>;
    }
  }

  void pack_slab(Span slab, Span depth) {
    Slab<T>& packed = buffers_->slab;
    for (Index part = 0; part < form_.lefts(); ++part) {
      pack(product_->left[part], slab, depth, packed.row(form_, 0) + part * Slab<T>::part_pitch,
           Slab<T>::pitch(form_));
    }
    if (!form_.is_plain()) packed.form_factors(slab.size, depth.size);
  }

  /// No arithmetic hides the wait for a product's first block, so that one is small.
  void start_early(Block& first) {
    first.depth.size = std::min(first.depth.size, Slab<T>::depth / (form_.is_plain() ? 4 : 8));
    buffers_->ahead.clear();
    for (Index term = 0; term < form_.terms; ++term) {
      buffers_->ahead.add(product_->right[term], first.depth, first.columns);
    }
    buffers_->ahead.fetch_all();
  }

  /// While `slab` is multiplied, the next slab and a share of the next block come into the cache.
  void look_ahead(Span slab, Block block, Block next) {
    const auto share = [&](Span whole) {
      const Index begin = whole.size * (slab.begin - rows_.begin) / rows_.size;
      return Span{whole.begin + begin,
                  whole.size * (slab.end() - rows_.begin) / rows_.size - begin};
    };
    const Span later = rows_.piece(slab.end(), slab.size);
    const Index panels = groups_of(form_.tile_batches() * lanes<T>, block.columns.size);
    Lookahead<T>& ahead = buffers_->ahead;
    ahead.clear();
    // In Winograd's forms, the first part is among those of the row before.
    for (Index part = form_.is_plain() ? 0 : 1; part < form_.lefts(); ++part) {
      if (later.size > 0 && panels > 1) ahead.add(product_->left[part], later, block.depth);
    }
    for (Index term = 0; term < form_.terms && next.columns.size > 0; ++term) {
      const Unfolded<T>& b = product_->right[term];
      ahead.add(b, b.by_columns() ? next.depth : share(next.depth),
                b.by_columns() ? share(next.columns) : next.columns);
    }
    ahead.pace(groups_of(form_.tile_rows(), slab.size) * panels * form_.passes() *
               block.depth.size);
  }

  Buffers* buffers_;
  const Product<T>* product_;
  Form form_;
  Span rows_;
  std::array<RightBlock<T>, 3> right_;
};

}  // namespace hrtfup::backend::cpu
