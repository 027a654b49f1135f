#pragma once

#include <algorithm>

#include <hrtfup/backend/cpu/panels.hpp>
#include <hrtfup/backend/cpu/product.hpp>

namespace hrtfup::backend::cpu {

/// A product of up to this many rows waits for memory more than for arithmetic.
inline constexpr Index few_rows = 288;

/// Of a product's right operand.
struct Block {
  Span depth;
  Span columns;

  [[nodiscard]] Index area() const { return depth.size * columns.size; }
};

/// Cuts part of a right operand into blocks that fit the cache. They go down, then across.
template <class T>
class Blocking {
 public:
  /// Half of the L2 cache, which tends to be 1 MB beside 32 registers and 512 KB beside 16.
  static constexpr Index capacity = (has_32_registers ? 1 << 19 : 1 << 18) / sizeof(T);

  Blocking(const Product<T>& product, Index left_rows, Span columns, Span depth)
      : whole_{depth, columns} {
    // For few rows, the blocks are wide and shallow, so that they are read in order. Nor do few
    // rows repay packing them, unless their rows lie so far apart that they would crowd into a few
    // sets of the cache, as three terms side by side do, or narrow panels.
    const Form form = product.form;
    const Unfolded<T>& b = product.right[0];
    const Index rows = form.results * left_rows;
    const bool few = rows <= few_rows;
    const bool very_few = rows <= few_rows / 8;
    const bool crowds = !has_32_registers || b.view.stride[1] > 2 * Slab<T>::depth ||
                        (form.terms == 3 && rows > few_rows / 3);
    may_stay_ = very_few || (few && !crowds);
    term_size_ = (very_few ? capacity / 2 : capacity) / form.terms / lanes<T> * lanes<T>;
    const bool streams = few && lies_in_rows(b) && whole_.area() > term_size_;
    Index most = Slab<T>::depth;
    if (streams) most = std::min(most, (has_32_registers ? 8 : 2) * std::max<Index>(rows, 4));
    // A left operand that must be turned is dear to pack, so its blocks are wide, and few.
    if (product.left[0].by_columns()) most = std::min(most, Slab<T>::depth / 2);
    if (lies_in_panels(b)) {
      if (!is_evenly_spaced(b, depth)) most = std::min(most, b.view.extent[1]);  // one tap
    } else if (form.passes() > 1) {  // a panel should stay in the L1 cache from pass to pass
      most = std::min(most, form.terms * Slab<T>::depth / 4);
    }
    deepest_ = even_share(depth.size, std::max(most / form.terms, lanes<T>), lanes<T>);
    widest_ = even_share(columns.size, term_size_ / deepest_, column_group(b));
    starts_early_ = rows <= few_rows / 3 && lies_in_rows(b) && whole_.area() >= capacity / 8;
    first_depth_ = starts_early_ ? Slab<T>::depth / (form.is_plain() ? 4 : 8) : deepest_;
  }

  /// Whether blocks may be read where they lie.
  [[nodiscard]] bool may_stay() const { return may_stay_; }

  /// Room for one term's block.
  [[nodiscard]] Index term_size() const { return term_size_; }

  [[nodiscard]] Block first() const {
    return top(whole_.columns.begin, std::min(first_depth_, deepest_));
  }

  /// After the last comes one without columns.
  [[nodiscard]] Block after(Block block) const {
    const Span below = whole_.depth.piece(block.depth.end(), deepest_);
    return below.size > 0 ? Block{below, block.columns} : top(block.columns.end(), deepest_);
  }

  [[nodiscard]] bool is_topmost(Block block) const {
    return block.depth.begin == whole_.depth.begin;
  }

  /// No arithmetic hides the wait for the first block. With few rows it is small, and is fetched at
  /// once.
  [[nodiscard]] bool starts_early(Block block) const {
    return starts_early_ && is_topmost(block) && block.columns.begin == whole_.columns.begin;
  }

  /// Of this block and all after it.
  [[nodiscard]] Index area_from(Block block) const {
    return (whole_.depth.end() - block.depth.begin) * block.columns.size +
           whole_.depth.size * (whole_.columns.end() - block.columns.end());
  }

 private:
  /// Whole groups, at most `most` elements, such that the last share is not much shorter.
  static Index even_share(Index total, Index most, Index group) {
    return groups_of(group, groups_of(groups_of(most / group * group, total), total)) * group;
  }

  [[nodiscard]] Block top(Index column, Index depth) const {
    return {whole_.depth.piece(whole_.depth.begin, depth), whole_.columns.piece(column, widest_)};
  }

  Block whole_;
  Index term_size_;
  Index first_depth_;
  Index deepest_;
  Index widest_;
  bool may_stay_;
  bool starts_early_;
};

}  // namespace hrtfup::backend::cpu
