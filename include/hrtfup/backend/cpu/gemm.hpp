#pragma once

#include <vector>

#include <hrtfup/backend/cpu/block_product.hpp>
#include <hrtfup/base/parallel.hpp>

/// Shares matrix products among threads. One kernel serves every stride and transposition, and
/// convolutions too, where Eigen or a BLAS would need their windows copied out first.
namespace hrtfup::backend::cpu {

/// Below this many multiplications, waking a second thread costs more than it saves.
inline constexpr Index min_parallel_products = 1 << 18;

/// Up to this many elements, an operand is cheap for every thread to hold a copy of.
inline constexpr Index small_matrix = 1 << 15;

/// Calls `body(thread, Span)` on parts of `total`, which all but the last are multiples of `group`.
template <class Body>
void share_groups(Index total, Index group, const Body& body) {
  parallel_chunks(groups_of(group, total), [&](Chunk chunk) {
    body(chunk.number, Span{0, total}.piece(chunk.begin * group, chunk.size() * group));
  });
}

/// All threads but the first sum their terms apart, and those sums are added in a fixed order.
template <class T>
void gemm_sharing_depth(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                        const Unfolded<T>& b) {
  const Span rows{0, c.rows()};
  const Span columns{0, c.columns()};
  std::vector<std::vector<T>> sums(thread_count());
  share_groups(a.columns(), lanes<T>, [&](Index thread, Span depth) {
    if (thread == 0) {
      BlockProduct<T>::run(combine, c, a, b, rows, columns, depth);
      return;
    }
    sums[thread].resize(rows.size * columns.size);
    const auto own = View<T>::dense(sums[thread].data(), {1, 1, rows.size, columns.size});
    BlockProduct<T>::run(Combine::assign, Unfolded<T>::plane(own), a, b, rows, columns, depth);
  });
  for (const std::vector<T>& sum : sums) {
    if (sum.empty()) continue;
    for_each_run(c, rows, {0, 1}, [&](Index row, Index /*column*/, T* target, Index /*count*/) {
      using Row = Eigen::Array<T, Eigen::Dynamic, 1>;
      Row::Map(target, columns.size) += Row::Map(&sum[row * columns.size], columns.size);
    });
  }
}

/// Threads split the side that leaves the smallest operand for all of them to read or write.
template <class T>
void gemm(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a, const Unfolded<T>& b) {
  const Span rows{0, c.rows()};
  const Span columns{0, c.columns()};
  const Span depth{0, a.columns()};
  if (rows.size * columns.size * depth.size < min_parallel_products || thread_count() == 1) {
    BlockProduct<T>::run(combine, c, a, b, rows, columns, depth);
  } else if (a.by_columns() && rows.size * columns.size <= small_matrix &&
             depth.size >= 2 * std::max(rows.size, columns.size)) {
    gemm_sharing_depth(combine, c, a, b);
  } else if (rows.size > columns.size) {
    share_groups(rows.size, tile_rows, [&](Index /*thread*/, Span part) {
      BlockProduct<T>::run(combine, c, a, b, part, columns, depth);
    });
  } else {
    share_groups(columns.size, lanes<T>, [&](Index /*thread*/, Span part) {
      BlockProduct<T>::run(combine, c, a, b, rows, part, depth);
    });
  }
}

/// Threads take whole matrices where there are enough of them.
template <class T>
void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
  const auto multiply = [&](Span outer, Span inner) {
    for (Index i = outer.begin; i < outer.end(); ++i) {
      for (Index j = inner.begin; j < inner.end(); ++j) {
        gemm(combine, Unfolded<T>::plane(c, i, j), Unfolded<T>::plane(a, i, j),
             Unfolded<T>::plane(b, i, j));
      }
    }
  };
  const auto splits = [&](int axis) {
    return c.size() * a.extent[3] >= min_parallel_products && c.stride[axis] != 0 &&
           (c.extent[axis] % thread_count() == 0 || c.extent[axis] >= 8 * Index{thread_count()});
  };
  const Span outer{0, c.extent[0]};
  const Span inner{0, c.extent[1]};
  if (splits(0)) {
    share_groups(outer.size, 1, [&](Index /*thread*/, Span part) { multiply(part, inner); });
  } else if (splits(1)) {
    share_groups(inner.size, 1, [&](Index /*thread*/, Span part) { multiply(outer, part); });
  } else {
    multiply(outer, inner);
  }
}

}  // namespace hrtfup::backend::cpu
