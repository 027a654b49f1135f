#pragma once

#include <hrtfup/core/autodiff.hpp>

namespace hrtfup {

namespace detail {

/// c ∘= a·b, with the two batch axes of all three broadcast to their common extent.
template <class B, class T>
void gemm(Combine combine, const View<T>& c, const View<T>& a, const View<T>& b) {
  const auto batched = [&](const View<T>& view) {
    backend::Axes extent = view.extent;
    for (const int axis : {0, 1}) {
      extent[axis] = std::max({a.extent[axis], b.extent[axis], c.extent[axis]});
    }
    return view.broadcast(extent);
  };
  B::gemm(combine, batched(c), batched(a), batched(b));
}

inline Index batch_size(const backend::Axes& extent) { return extent[0] * extent[1]; }

/// Adds a·b to `sink`, summed over the batch axes that its tensor lacks.
template <class T, class B>
void add_product(const GradientSink<T, B>& sink, bool sums_batches, const View<T>& a,
                 const View<T>& b) {
  if (!sink) return;
  using Target = typename GradientSink<T, B>::Target;
  const Target target = sums_batches ? Target{Combine::add, sink.partial()} : sink.whole();
  gemm<B>(target.combine, target.view, a, b);
}

template <class T, class B>
Tensor<T, B> product(const Tensor<T, B>& a, const Tensor<T, B>& b, bool transpose_b) {
  const auto right = transpose_b ? b.view().transposed() : b.view();
  require(a.shape()[-1] == right.extent[2], "matmul: shapes ", a.shape(), " and ", b.shape(),
          transpose_b ? " (transposed)" : "", " do not chain");
  const Shape batch =
      broadcast(a.shape().with(-1, 1).with(-2, 1), b.shape().with(-1, 1).with(-2, 1));
  Tensor<T, B> result(batch.with(-2, a.shape()[-2]).with(-1, right.extent[3]));
  gemm<B>(Combine::assign, result.view(), a.view(), right);
  return record(result, {a, b}, [=](const Tensor<T, B>& gradient) {
    const auto g = gradient.view();
    const bool shared_a = batch_size(a.shape().axes()) < batch.size();
    const bool shared_b = batch_size(b.shape().axes()) < batch.size();
    add_product(GradientSink(a), shared_a, g, right.transposed());
    if (transpose_b) {
      add_product(GradientSink(b), shared_b, g.transposed(), a.view());
    } else {
      add_product(GradientSink(b), shared_b, a.view().transposed(), g);
    }
  });
}

}  // namespace detail

/// [..., m, k] · [..., k, n] → [..., m, n]. Batch axes are broadcast.
template <class T, class B>
Tensor<T, B> matmul(const Tensor<T, B>& a, const Tensor<T, B>& b) {
  return detail::product(a, b, false);
}

/// [..., m, k] · [..., n, k]ᵀ → [..., m, n], without copying `b`.
template <class T, class B>
Tensor<T, B> matmul_transposed(const Tensor<T, B>& a, const Tensor<T, B>& b) {
  return detail::product(a, b, true);
}

}  // namespace hrtfup
