#pragma once

#include <utility>

#include <hrtfup/core/autodiff.hpp>
#include <hrtfup/core/functors.hpp>

/// Element-wise operations and means. Operands are broadcast by NumPy's rule.
namespace hrtfup {

/// f(inputs…), outside the gradient graph.
template <class F, class T, class B, class... Rest>
Tensor<T, B> compute(const F& f, const Tensor<T, B>& first, const Rest&... rest) {
  Shape shape = first.shape();
  ((shape = broadcast(shape, rest.shape())), ...);
  Tensor<T, B> result(shape);
  launch<B>(Combine::assign, f, result.view(), first.view(), rest.view()...);
  return result;
}

/// The sum of f(inputs…) over the axes that are 1 or absent in `shape`, outside the graph.
template <class F, class T, class B, class... Rest>
Tensor<T, B> compute_sum(const Shape& shape, const F& f, const Tensor<T, B>& first,
                         const Rest&... rest) {
  auto result = Tensor<T, B>::zeros(shape);
  launch<B>(Combine::add, f, result.view(), first.view(), rest.view()...);
  return result;
}

/// f(inputs…) in one pass, with gradients from `f.slopes`.
template <class F, class... Tensors>
auto elementwise(const F& f, const Tensors&... inputs) {
  return record(compute(f, inputs...), {inputs...}, [=](const auto& gradient) {
    [&]<std::size_t... Argument>(std::index_sequence<Argument...>) {
      const auto pass = [&](const auto& input, const auto& chain) {
        GradientSink(input).add(chain, gradient.view(), inputs.view()...);
      };
      (pass(inputs, fn::Chain<F, Argument>{f}), ...);
    }(std::index_sequence_for<Tensors...>());
  });
}

/// Apart from `elementwise`, because its gradient needs neither operand kept in memory.
template <class T, class B>
Tensor<T, B> weighted_sum(double a_weight, const Tensor<T, B>& a, double b_weight,
                          const Tensor<T, B>& b) {
  return record(compute(fn::WeightedSum{a_weight, b_weight}, a, b), {a, b},
                [=, to_a = GradientSink(a), to_b = GradientSink(b)](const Tensor<T, B>& gradient) {
                  to_b.add(fn::Scaled<>{b_weight}, gradient.view());
                  to_a.take(gradient, a_weight);
                });
}

template <class T, class B>
Tensor<T, B> operator+(const Tensor<T, B>& a, const Tensor<T, B>& b) {
  return weighted_sum(1, a, 1, b);
}

template <class T, class B>
Tensor<T, B> operator-(const Tensor<T, B>& a, const Tensor<T, B>& b) {
  return weighted_sum(1, a, -1, b);
}

template <class T, class B>
Tensor<T, B> operator*(const Tensor<T, B>& a, const Tensor<T, B>& b) {
  return elementwise(fn::Multiply{}, a, b);
}

template <class T, class B>
Tensor<T, B> operator*(double factor, const Tensor<T, B>& x) {
  return elementwise(fn::Affine{factor}, x);
}

template <class T, class B>
Tensor<T, B> relu(const Tensor<T, B>& x) {
  return elementwise(fn::Relu{}, x);
}

template <class T, class B>
Tensor<T, B> gelu(const Tensor<T, B>& x) {
  return elementwise(fn::Gelu{}, x);
}

/// The sum of a · b along `axis`, which stays with extent 1. The products are never stored.
template <class T, class B>
Tensor<T, B> dot_along(int axis, const Tensor<T, B>& a, const Tensor<T, B>& b) {
  const Shape shape = broadcast(a.shape(), b.shape()).with(axis, 1);
  return record(compute_sum(shape, fn::Multiply{}, a, b), {a, b},
                [=](const Tensor<T, B>& gradient) {
                  GradientSink(a).add(fn::Multiply{}, gradient.view(), b.view());
                  GradientSink(b).add(fn::Multiply{}, gradient.view(), a.view());
                });
}

/// The mean of f(x) along `axis`, which stays with extent 1.
template <class T, class B, class F = fn::Affine>
Tensor<T, B> mean_along(int axis, const Tensor<T, B>& x, const F& f = {}) {
  const double share = 1.0 / static_cast<double>(x.shape()[axis]);
  return record(compute_sum(x.shape().with(axis, 1), fn::Scaled<F>{share, f}, x), {x},
                [=](const Tensor<T, B>& gradient) {
                  GradientSink(x).add(fn::Chain<F, 0>{f, share}, gradient.view(), x.view());
                });
}

/// The mean of f(x) over all elements. Rows are summed first, which keeps float sums accurate.
template <class T, class B, class F = fn::Affine>
Tensor<T, B> mean(const Tensor<T, B>& x, const F& f = {}) {
  const auto rows = mean_along(-1, x, f);
  return mean_along(-1, rows.reshaped({rows.size()})).reshaped({});
}

}  // namespace hrtfup
