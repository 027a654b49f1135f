#pragma once

#include <algorithm>
#include <span>
#include <vector>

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

/// One task for each thread: `task(thread, Span)` of its part of `total`, in multiples of `group`.
template <class T, class MakeTask>
void share_tasks(Index total, Index group, const MakeTask& task) {
  const Index groups = groups_of(group, total);
  const Index count = chunk_count(groups);
  std::vector<BlockProduct<T>> tasks;
  tasks.reserve(count);
  for (Index number = 0; number < count; ++number) {
    const Chunk own = Chunk::of(groups, count, number);
    tasks.push_back(task(number, Span{0, total}.piece(own.begin * group, own.size() * group)));
  }
  parallel_tasks(std::span(tasks));
}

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
  std::vector apart(others, product);
  for (Index other = 0; other < others; ++other) {
    apart[other].combine = Combine::assign;
    for (Index result = 0; result < results; ++result) {
      apart[other].c[result] = Unfolded<T>::plane(sums, other, result);
    }
  }
  share_tasks<T>(product.depth().size, lanes<T>, [&](Index thread, Span depth) {
    return BlockProduct<T>(thread == 0 ? product : apart[thread - 1], rows, columns, depth);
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
      rows <= few_rows && lies_in_rows(product.right[0]) && depth * columns >= 4 * small_matrix;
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
    BlockProduct<T>(product).run();
  } else if (is_deep(product)) {
    share_depth(product);
  } else if (2 * all_rows >= columns.size) {
    share_tasks<T>(rows.size, product.form.tile_rows(), [&](Index /*thread*/, Span part) {
      return BlockProduct<T>(product, part, columns, depth);
    });
  } else {
    share_tasks<T>(columns.size, column_group(product.right[0]), [&](Index /*thread*/, Span part) {
      return BlockProduct<T>(product, rows, part, depth);
    });
  }
}

/// Products that do not depend on each other. Threads that share one would each pack all of one
/// operand. That is much of the work for few rows and for a weight's gradient, so there they take
/// whole products.
template <class T>
void gemm(Combine combine, std::span<const Factors<T>> all) {
  std::vector<Product<T>> products;
  products.reserve(all.size());
  Index work = 0;
  for (const auto& [c, a, b] : all) {
    products.push_back(cheapest_form(combine, c, a, b));
    work += c.rows() * b.rows() * b.columns();
  }
  const bool packs_much = all.front().c.rows() <= few_rows || all.front().a.by_columns();
  if (work >= min_parallel_products && packs_much && std::ssize(all) % thread_count() == 0) {
    std::vector<BlockProduct<T>> tasks(products.begin(), products.end());
    parallel_tasks(std::span(tasks));
  } else {
    for (const Product<T>& product : products) share(product);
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
  const Index products = c.size() * a.extent[3];
  const auto splits = [&](int axis) {
    return products >= min_parallel_products && c.stride[axis] != 0 &&
           (c.extent[axis] % thread_count() == 0 || c.extent[axis] >= 8 * Index{thread_count()});
  };
  const Span outer{0, c.extent[0]};
  const Span inner{0, c.extent[1]};
  const Index elements = products / 8;  // of a map that takes about as long
  if (splits(0)) {
    share_out(outer.size, elements, [&](Span part) { multiply(part, inner); });
  } else if (splits(1)) {
    share_out(inner.size, elements, [&](Span part) { multiply(outer, part); });
  } else {
    multiply(outer, inner);
  }
}

}  // namespace hrtfup::backend::cpu
