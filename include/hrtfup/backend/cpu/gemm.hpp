#pragma once

#include <algorithm>

#include <hrtfup/backend/cpu/block_product.hpp>
#include <hrtfup/backend/cpu/sharing.hpp>
#include <hrtfup/backend/host_memory.hpp>

/// Shares matrix products among threads. One kernel serves every stride and transposition, and
/// convolutions too, where Eigen or a BLAS would need their windows copied out first.
namespace hrtfup::backend::cpu {

/// Below this many multiplications, waking a second thread costs more than it saves.
inline constexpr Index min_parallel_products = 1 << 18;

/// Up to this many elements, an operand is cheap for every thread to hold a copy of.
inline constexpr Index small_matrix = 1 << 15;

/// All threads but the first sum their terms apart, and those sums are added in a fixed order.
template <class T>
void share_depth(const Product<T>& product) {
  const Span rows = product.rows();
  const Span columns = product.columns();
  const Index results = product.form.results;
  const Index others = chunk_count(groups_of(lanes<T>, product.depth().size)) - 1;
  // One batch more, since rows are read in whole batches.
  const auto memory =
      HostMemory::allocate<T>(others * results * rows.size * columns.size + lanes<T>);
  const auto sums = View<T>::dense(memory.get(), {others, results, rows.size, columns.size});
  share_groups(product.depth().size, lanes<T>, [&](Index thread, Span depth) {
    Product<T> own = product;
    if (thread > 0) {
      own.combine = Combine::assign;
      for (Index result = 0; result < results; ++result) {
        own.c[result] = Unfolded<T>::plane(sums, thread - 1, result);
      }
    }
    BlockProduct<T>::run(own, rows, columns, depth);
  });
  share_out(rows.size, sums.size(), [&](Span part) {
    for (Index result = 0; result < results; ++result) {
      for_each_run(product.c[result], part, {0, 1}, [&](Index row, Index, T* target, Index) {
        for (Index other = 0; other < others && target != nullptr; ++other) {
          const T* const terms = sums.at(other, result, part.begin + row);
          for (Index column = 0; column < columns.size; column += lanes<T>) {
            store(Combine::add, Batch<T>::load_unaligned(terms + column), target + column,
                  columns.size - column);
          }
        }
      });
    }
  });
}

/// Whether threads had better split the sums than the result.
template <class T>
bool is_deep(const Product<T>& product) {
  const Index rows = product.form.results * product.rows().size;
  const Index columns = product.columns().size;
  const Index depth = product.form.terms * product.depth().size;
  if (product.left[0].by_columns()) {  // a weight's gradient
    return rows * columns <= small_matrix && depth >= 2 * std::max(rows, columns);
  }
  // Few rows wait for the weights, which come fastest if each thread reads its own stretch of them.
  const bool streams =
      rows <= few_rows && !product.right[0].by_columns() && depth * columns >= 4 * small_matrix;
  return streams && rows * columns <= 5 * small_matrix && depth >= 256 * Index{thread_count()};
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
  } else if (is_deep(product)) {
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
