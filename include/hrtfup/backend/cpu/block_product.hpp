#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include <hrtfup/backend/cpu/blocking.hpp>
#include <hrtfup/backend/cpu/right_block.hpp>
#include <hrtfup/base/handover.hpp>

namespace hrtfup::backend::cpu {

/// One thread's part of a product. A block of the right operand stays in the L2 cache while slabs
/// of the left operand pass over it.
template <class T>
class BlockProduct {
 public:
  /// Only these rows and columns of the result, and of their sums only the terms within `depth`.
  BlockProduct(const Product<T>& product, Span rows, Span columns, Span depth)
      : product_(&product),
        form_(product.form),
        rows_(rows),
        blocks_(product, rows.size, columns, depth),
        block_(blocks_.first()) {}

  explicit BlockProduct(const Product<T>& product)
      : BlockProduct(product, product.rows(), product.columns(), product.depth()) {}

  void run() {
    Handover<BlockProduct> unseen;
    run(unseen);
  }

  void run(Handover<BlockProduct>& handover) {
    static thread_local const auto buffers = std::make_unique<Buffers>();
    buffers_ = buffers.get();
    const bool is_open = blocks_.area_from(block_) * rows_.size >= min_handed_products;
    if (is_open) handover.open();
    for (; block_.columns.size > 0; block_ = blocks_.after(block_)) {
      for (Index term = 0; term < form_.terms; ++term) {
        right_[term] =
            RightBlock<T>(product_->right[term], block_.depth, block_.columns, form_.tile_batches(),
                          blocks_.may_stay(), &buffers_->block[term * blocks_.term_size()]);
        if (blocks_.starts_early(block_)) right_[term].fetch();
      }
      for (Index row = rows_.begin; row < rows_.end(); row = multiply_slab(slab_at(row))) {
        if (is_open && handover.is_asked()) hand_over(row, handover);
      }
    }
    if (is_open) handover.close();
  }

 private:
  /// Less than this is over before another thread has packed its first block.
  static constexpr Index min_handed_products = 1 << 20;

  struct Buffers {
    alignas(64) std::array<T, Blocking<T>::capacity> block{};
    Slab<T> slab;
    Lookahead<T> ahead;
  };

  /// Gives away the last rows, from this block on: about half of the work that is left, less a tile
  /// for the other's packing. Each element's terms keep their order, so no result changes.
  void hand_over(Index next_row, Handover<BlockProduct>& handover) {
    const Index tile = form_.tile_rows();
    const Index done = (next_row - rows_.begin) * block_.area() / blocks_.area_from(block_);
    const Index kept = groups_of(tile, (rows_.size + done + tile) / 2) * tile;
    const Index split = std::max(rows_.begin + kept, next_row + tile);
    if (split + tile / 2 > rows_.end()) return;
    BlockProduct part = *this;
    part.rows_ = rows_.piece(split, rows_.size);
    rows_.size -= part.rows_.size;
    handover.give(part);
  }

  /// A left operand that must be turned is packed many tiles at a time.
  [[nodiscard]] Span slab_at(Index first) const {
    if (product_->left[0].by_columns()) return rows_.piece(first, Slab<T>::rows(form_));
    return {first, form_.next_rows(rows_.end() - first)};
  }

  /// Returns the row after it.
  Index multiply_slab(Span slab) {
    pack_slab(slab);
    look_ahead(slab);
    const Combine combine = blocks_.is_topmost(block_) ? product_->combine : Combine::add;
    for (Index row = 0, count = 0; row < slab.size; row += count) {
      count = form_.next_rows(slab.size - row);
      Tile<T> tile{combine, count, block_.depth.size, buffers_->slab.row(form_, row), {}, {}, 0, 0};
      for (Index result = 0; result < form_.results; ++result) {
        for_each_run(product_->c[result], {slab.begin + row, count}, {block_.columns.begin, 1},
                     [&](Index each, Index /*column*/, T* start, Index /*count*/) {
                       tile.targets[each * form_.results + result] = start;
                     });
      }
      multiply_strip(tile);
    }
    return slab.end();
  }

  void multiply_strip(Tile<T>& tile) {
    while (tile.column < block_.columns.size) {
      for (Index term = 0; term < form_.terms; ++term) {
        tile.right[term] = right_[term].panel(tile.column);
      }
      tile.columns = block_.columns.size - tile.column;
      const Index batches = right_[0].batches(tile.column);
      tile.multiply(form_, batches, buffers_->ahead);
      tile.column += batches * lanes<T>;
    }
  }

  void pack_slab(Span slab) {
    Slab<T>& packed = buffers_->slab;
    for (Index part = 0; part < form_.lefts(); ++part) {
      pack(product_->left[part], slab, block_.depth,
           packed.row(form_, 0) + part * Slab<T>::part_pitch, Slab<T>::pitch(form_));
    }
    if (!form_.is_plain()) packed.form_factors(slab.size, block_.depth.size);
  }

  /// While `slab` is multiplied, the next slab and a share of the next block come into the cache.
  void look_ahead(Span slab) {
    const auto share = [&](Span whole) {
      const Index begin = whole.size * (slab.begin - rows_.begin) / rows_.size;
      return Span{whole.begin + begin,
                  whole.size * (slab.end() - rows_.begin) / rows_.size - begin};
    };
    const Block next = blocks_.after(block_);
    const bool is_last = slab.end() == rows_.end() && next.columns.size > 0;
    const Span later = slab_at(is_last ? rows_.begin : slab.end());
    const Index panels = groups_of(form_.tile_batches() * lanes<T>, block_.columns.size);
    Lookahead<T>& ahead = buffers_->ahead;
    ahead.clear();
    // In Winograd's forms, the first part is among those of the row before.
    for (Index part = form_.is_plain() ? 0 : 1; part < form_.lefts(); ++part) {
      if (later.size > 0 && panels > 1)
        ahead.add(product_->left[part], later, is_last ? next.depth : block_.depth);
    }
    for (Index term = 0; term < form_.terms && next.columns.size > 0; ++term) {
      const Unfolded<T>& b = product_->right[term];
      if (const auto runs = panel_runs(b, next.depth, next.columns)) {
        ahead.add(Unfolded<T>::plane(*runs), {0, runs->extent[2]}, share({0, runs->extent[3]}));
      } else {
        ahead.add(b, b.by_columns() ? next.depth : share(next.depth),
                  b.by_columns() ? share(next.columns) : next.columns);
      }
    }
    ahead.pace(groups_of(form_.tile_rows(), slab.size) * panels * form_.passes() *
               block_.depth.size);
  }

  const Product<T>* product_;
  Form form_;
  Span rows_;
  Blocking<T> blocks_;
  Block block_;
  Buffers* buffers_ = nullptr;
  std::array<RightBlock<T>, 3> right_;
};

}  // namespace hrtfup::backend::cpu
