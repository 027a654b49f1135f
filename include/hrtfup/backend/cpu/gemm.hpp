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
  parallel_kernel(groups_of(group, total), [&](Chunk chunk) {
    body(chunk.number, Span{0, total}.piece(chunk.begin * group, chunk.size() * group));
  });
}

/// All threads but the first sum their terms apart, and those sums are added in a fixed order.
template <class T>
void share_depth(const Product<T>& product) {
  const Span rows = product.rows();
  const Span columns = product.columns();
  std::vector<std::vector<T>> sums(thread_count());
  const auto sum_of = [&](Index thread) {
    return View<T>::dense(sums[thread].data(), {1, product.form.results, rows.size, columns.size});
  };
  share_groups(product.depth().size, lanes<T>, [&](Index thread, Span depth) {
    Product<T> own = product;
    if (thread > 0) {
      sums[thread].resize(sum_of(thread).size() + lanes<T>);  // rows are read in whole batches
      own.combine = Combine::assign;
      for (Index result = 0; result < own.form.results; ++result) {
        own.c[result] = Unfolded<T>::plane(sum_of(thread), 0, result);
      }
    }
    BlockProduct<T>::run(own, rows, columns, depth);
  });
  for (Index thread = 1; thread < std::ssize(sums) && !sums[thread].empty(); ++thread) {
    for (Index result = 0; result < product.form.results; ++result) {
      for_each_run(product.c[result], rows, {0, 1}, [&](Index row, Index, T* target, Index) {
        const T* const terms = sum_of(thread).at(0, result, row);
        for (Index column = 0; column < columns.size; column += lanes<T>) {
          store(Combine::add, Batch<T>::load_unaligned(terms + column), target + column,
                columns.size - column);
        }
      });
    }
  }
}

/// Threads split the side that leaves the smallest operand for all of them to read or write. Rows
/// count double, since the next operation splits them too, and finds them in the same cache.
template <class T>
void share(const Product<T>& product) {
  const Span rows = product.rows();
  const Span columns = product.columns();
  const Span depth = product.depth();
  const Index all_rows = product.form.results * rows.size;
  const Index all_depth = product.form.terms * depth.size;
  if (all_rows * columns.size * all_depth < min_parallel_products || thread_count() == 1) {
    BlockProduct<T>::run(product, rows, columns, depth);
  } else if (product.left[0].by_columns() && all_rows * columns.size <= small_matrix &&
             all_depth >= 2 * std::max(all_rows, columns.size)) {
    share_depth(product);
  } else if (2 * all_rows >= columns.size) {
    share_groups(rows.size, product.form.tile_rows(), [&](Index /*thread*/, Span part) {
      BlockProduct<T>::run(product, part, columns, depth);
    });
  } else {
    share_groups(columns.size, lanes<T>, [&](Index /*thread*/, Span part) {
      BlockProduct<T>::run(product, rows, part, depth);
    });
  }
}

template <class T>
void gemm(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a, const Unfolded<T>& b) {
  const auto winograd = as_winograd(combine, c, a, b);
  share(winograd ? *winograd : Product<T>::plain(combine, c, a, b));
}

/// Calls `multiply` with each number below `count`. Products of few rows are shared badly, since
/// each thread would pack all of those rows, so threads then take whole products.
template <class Body>
void share_products(Index count, Index rows, Index weights, const Body& multiply) {
  const auto run = [&](Chunk chunk) {
    for (Index number = chunk.begin; number < chunk.end; ++number) multiply(number);
  };
  if (rows <= few_rows && rows * weights >= min_parallel_products && count % thread_count() == 0) {
    parallel_kernel(count, run);
  } else {
    run({0, 0, count});
  }
}

/// Threads take whole matrices where there are enough of them.
template <class T>
void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
  const auto multiply = [&](Span outer, Span inner) {
    for (Index i = outer.begin; i < outer.end(); ++i) {
      for (Index j = inner.begin; j < inner.end(); ++j) {
        share(Product<T>::plain(combine, Unfolded<T>::plane(c, i, j), Unfolded<T>::plane(a, i, j),
                                Unfolded<T>::plane(b, i, j)));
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
