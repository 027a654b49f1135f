#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <string_view>

#include <hrtfup/backend/unfolded.hpp>
#include <hrtfup/backend/view.hpp>

namespace hrtfup::backend {

/// The simplest element-wise functor. Like all of them, it serves scalars and SIMD batches.
struct Identity {
  template <class V>
  HRTFUP_ELEMENT V operator()(V x) const {
    return x;
  }
};

/// A functor returns one value, or an array with one for each output.
template <class V>
HRTFUP_ELEMENT std::array<V, 1> as_outputs(const V& value) {
  return {value};
}

template <class V, std::size_t Count>
HRTFUP_ELEMENT std::array<V, Count> as_outputs(const std::array<V, Count>& values) {
  return values;
}

/// A functor whose result depends on totals over its row. For each of its `folds` in turn, it gives
/// an element's `term<Fold>(totals, inputs…)`, which may read the totals before that one. Its call
/// then takes all totals and the inputs.
template <class F>
concept RowFunctor = std::same_as<typename decltype(F::folds)::value_type, Combine>;

/// Memory that may live on a device.
/// - `allocate` leaves the elements undefined.
/// - While a `Workspace` lives, the backend may keep what its thread frees, for reuse.
template <class B, class T>
concept SuppliesMemory = requires(T* memory, std::span<T> host, std::span<const T> constant) {
  { B::template allocate<T>(Index{}) } -> std::same_as<std::shared_ptr<T>>;
  B::upload(memory, constant);
  B::download(host, memory);
  typename B::Workspace;
};

/// The kernels that everything else is written in.
/// - `map`: outputs ∘= f(inputs…), all of one extent. Where the outputs have stride 0, which they
///   all have on the same axes, this reduces.
/// - `map_rows`: the same for a `RowFunctor`, with one output, on dense matrices.
/// - `gemm`: c ∘= a·b over the last two axes; the last of `c` has stride 1. Where `c` has
///   stride 0 in a leading axis, the products are summed.
/// - `gemm_unfolded`: c ∘= a·b, where `c` has dense rows and no padding. This convolves.
/// - `gather`: row r of `out` ∘= the sum of the rows of `in` that the table lists for r. With the
///   transposed table it scatters. Rows are dense and run along axis 2.
template <class B, class T>
concept SuppliesKernels =
    requires(Combine combine, View<T> view, Unfolded<T> matrix, RowTable table) {
      B::map(combine, Identity{}, std::array{view}, std::array{view});
      B::gemm(combine, view, view, view);
      B::gemm_unfolded(combine, matrix, matrix, matrix);
      B::gather(combine, view, view, table);
    };

/// A backend may choose how to run several `gemm_unfolded` that do not depend on each other.
template <class B, class T>
concept SharesProducts = requires(Combine combine, std::span<const Factors<T>> products) {
  B::gemm_together(combine, products);
};

/// A backend on the host may multiply faster by weights that lie in panels of this many floats.
template <class B>
concept ReadsPanels = requires { Index{B::panel_width}; };

template <class B, class T>
concept Backend = std::floating_point<T> && SuppliesMemory<B, T> && SuppliesKernels<B, T> &&
                  std::convertible_to<decltype(B::name), std::string_view>;

}  // namespace hrtfup::backend
